#include "ir/arithmetic.h"

#include "lua/locate.h"
#include "spec/integers.h"

#include <stdio.h>

#define KERNEL_VALUE "kernel value"
#define BRANCH_ADVICE "use lt, le, gt, ge or eq, and choose with where(condition, a, b)"

typedef struct {
    uint64_t serial;
    int node;
} KernelValue;

static KernelCall running;

void arithmetic_enter(KernelCall call) {
    running = call;
}

KernelCall arithmetic_call(void) {
    return running;
}

static int add_node(lua_State *L, Node node) {
    int index = recorder_add(running.recorder, node);
    if (index < 0)
        sandbox_error(L, NULL, "the expression has more than the limit of %d nodes", MAX_NODES);
    return index;
}

void arithmetic_push(lua_State *L, Node node) {
    int index = add_node(L, node);
    if (operations[node.op].flags & COMPARES)
        running.recorder->places[index] =
            place_of_word(sandbox_caller(L), operations[node.op].name);
    KernelValue *value = lua_newuserdatauv(L, sizeof(KernelValue), 0);
    *value = (KernelValue){running.recorder->serial, index};
    luaL_setmetatable(L, KERNEL_VALUE);
}

static const KernelValue *to_kernel_value(lua_State *L, int index) {
    const KernelValue *value = luaL_testudata(L, index, KERNEL_VALUE);
    if (value && (!running.recorder || value->serial != running.recorder->serial))
        sandbox_error(L, NULL,
                      "a kernel value was kept from an earlier call: a kernel function runs "
                      "many times, and must keep nothing between them");
    return value;
}

bool arithmetic_is_symbolic(lua_State *L, int index) {
    return to_kernel_value(L, index) != NULL;
}

static _Noreturn void refuse_type(lua_State *L, int index, bool is_condition, const char *what) {
    const char *found = lua_isnoneornil(L, index) ? "nil" : format("a %s", luaL_typename(L, index));
    sandbox_error(L, NULL, "%s must be %s, not %s", what,
                  is_condition ? "a condition, such as gt(x, 0)" : "a number", found);
}

int arithmetic_node(lua_State *L, int index, bool is_condition, const char *what) {
    const KernelValue *value = to_kernel_value(L, index);
    if (value) {
        if (running.recorder->nodes[value->node].is_condition == is_condition)
            return value->node;
        sandbox_error(L, NULL,
                      is_condition
                          ? "%s must be a condition, such as gt(x, 0), not a number"
                          : "%s must be a number, not a condition: use where(condition, 1, 0)",
                      what);
    }
    if (is_condition || lua_type(L, index) != LUA_TNUMBER)
        refuse_type(L, index, is_condition, what);
    Constant constant = {.is_integer = lua_isinteger(L, index), .number = lua_tonumber(L, index)};
    if (constant.is_integer)
        constant.integer = lua_tointeger(L, index);
    const char *problem = constant_problem(&constant, running.recorder->compute,
                                           running.recorder->spec, sandbox_caller(L));
    if (problem)
        sandbox_error(L, NULL, "%s", problem);
    return add_node(L, (Node){.op = NODE_CONST, .constant = constant});
}

static const char *spelling(NodeOp op) {
    return operations[op].symbol ? operations[op].symbol : operations[op].name;
}

void arithmetic_require(lua_State *L, NodeOp op, const char *word) {
    const Dtype *compute = running.recorder->compute;
    int flags = operations[op].flags;
    if (dtype_is_integer(compute) && !(flags & ON_INTEGERS))
        sandbox_error(L, word, "'%s' does not exist for the integer type %s", word, compute->name);
    if (compute->kind == KIND_COMPLEX && !(flags & ON_COMPLEX))
        sandbox_error(L, word, "'%s' does not exist for the complex type %s, which has only + - *",
                      word, compute->name);
}

void arithmetic_require_arguments(lua_State *L, const char *word, int count) {
    if (lua_gettop(L) != count)
        sandbox_error(L, word, "'%s' takes %d argument%s, not %d", word, count,
                      count == 1 ? "" : "s", lua_gettop(L));
}

/* Exact on integers beyond 2^53, where doubles are not. Returns false for a float result. */
static bool fold_integers(lua_State *L, NodeOp op) {
    lua_Integer a = lua_tointeger(L, 1), b = lua_tointeger(L, 2), c = lua_tointeger(L, 3);
    if (operations[op].flags & COMPARES) {
        double order[MAX_ARGS] = {(a > b) - (a < b), 0};
        lua_pushboolean(L, operation_apply(op, order) != 0);
    } else if (op == NODE_MIN || op == NODE_MAX) {
        lua_pushinteger(L, (a < b) == (op == NODE_MIN) ? a : b);
    } else if (op == NODE_ABS) {
        lua_pushinteger(L, a < 0 ? (lua_Integer)(0 - (lua_Unsigned)a) : a);
    } else if (op == NODE_ROUND || op == NODE_FLOOR || op == NODE_CEIL) {
        lua_pushinteger(L, a);
    } else if (op == NODE_FMA) {
        lua_pushinteger(L, (lua_Integer)((lua_Unsigned)a * (lua_Unsigned)b + (lua_Unsigned)c));
    } else {
        return false;
    }
    return true;
}

/* Plain numbers are ordered as Lua orders them, in which a u64 of 2^63 or more is negative. */
static void refuse_unsigned_order(lua_State *L, NodeOp op) {
    if (!running.recorder || running.recorder->compute->kind != KIND_UINT || op == NODE_EQ ||
        op == NODE_FMA)
        return;
    for (int i = 1; i <= operations[op].arity; i++)
        if (lua_isinteger(L, i) && is_written_unsigned(running.recorder->spec, lua_tointeger(L, i)))
            sandbox_error(L, spelling(op),
                          "'%s' of plain numbers would take 0x%llX as negative: use math.ult",
                          spelling(op), (unsigned long long)lua_tointeger(L, i));
}

static int fold(lua_State *L, NodeOp op) {
    refuse_unsigned_order(L, op);
    double args[MAX_ARGS] = {0};
    bool all_integers = !running.sample;
    for (int i = 0; i < operations[op].arity; i++) {
        bool is_condition = op == NODE_WHERE && i == 0;
        if (lua_type(L, i + 1) != (is_condition ? LUA_TBOOLEAN : LUA_TNUMBER))
            refuse_type(L, i + 1, is_condition, format("argument %d of '%s'", i + 1, spelling(op)));
        args[i] = lua_tonumber(L, i + 1);
        all_integers &= lua_isinteger(L, i + 1) != 0;
    }
    if (all_integers && fold_integers(L, op))
        return 1;
    if (operations[op].flags & COMPARES)
        lua_pushboolean(L, operation_apply(op, args) != 0);
    else
        lua_pushnumber(L, operation_apply(op, args));
    return 1;
}

/* Every operator and intrinsic; the upvalue says which. */
static int apply(lua_State *L) {
    NodeOp op = (NodeOp)lua_tointeger(L, lua_upvalueindex(1));
    const Operation *operation = &operations[op];
    if (!operation->symbol)
        arithmetic_require_arguments(L, operation->name, operation->arity);
    if (op == NODE_WHERE && lua_isboolean(L, 1)) {
        lua_pushvalue(L, lua_toboolean(L, 1) ? 2 : 3);
        if (running.sample && lua_isinteger(L, -1))
            lua_pushnumber(L, lua_tonumber(L, -1));
        return 1;
    }
    bool is_symbolic = false;
    for (int i = 1; i <= operation->arity; i++)
        is_symbolic |= arithmetic_is_symbolic(L, i);
    if (!is_symbolic)
        return fold(L, op);

    arithmetic_require(L, op, spelling(op));
    Node node = {.op = op, .is_condition = operation->flags & COMPARES};
    for (int i = 0; i < operation->arity; i++) {
        char what[48];
        snprintf(what, sizeof(what), "argument %d of '%s'", i + 1, spelling(op));
        node.args[i] = arithmetic_node(L, i + 1, op == NODE_WHERE && i == 0, what);
    }
    arithmetic_push(L, node);
    return 1;
}

static void push_operation(lua_State *L, NodeOp op) {
    lua_pushinteger(L, op);
    lua_pushcclosure(L, apply, 1);
}

void arithmetic_add_intrinsics(lua_State *L) {
    for (NodeOp op = 0; op < NODE_OP_COUNT; op++) {
        if (operations[op].arity > 0 && !operations[op].symbol &&
            !(operations[op].flags & IS_NO_PLAIN_WORD)) {
            push_operation(L, op);
            lua_setfield(L, -2, operations[op].name);
        }
    }
}

static const struct {
    const char *event, *symbol, *message;
} refusals[] = {
    {"__lt", "<", "a kernel cannot branch on data with '<' or '>': " BRANCH_ADVICE},
    {"__le", "<=", "a kernel cannot branch on data with '<=' or '>=': " BRANCH_ADVICE},
    {"__eq", "==", "a kernel cannot branch on data with '==' or '~=': " BRANCH_ADVICE},
    {"__pow", "^", "kernel values have no '^': multiply, or use sqrt"},
    {"__mod", "%", "kernel values have no '%'; they have + - * /"},
    {"__idiv", "//", "kernel values have no '//': '/' truncates in an integer kernel"},
    {"__band", "&", "kernel values have no '&'; they have + - * /"},
    {"__bor", "|", "kernel values have no '|'; they have + - * /"},
    {"__bxor", "~", "kernel values have no '~'; they have + - * /"},
    {"__bnot", "~", "kernel values have no '~'; they have + - * /"},
    {"__shl", "<<", "kernel values have no '<<'; they have + - * /"},
    {"__shr", ">>", "kernel values have no '>>'; they have + - * /"},
    {"__concat", "..", "kernel values have no '..'; they have + - * /"},
    {"__len", "#", "a kernel value is one element, and has no length"},
    {"__index", "[", "a kernel value is one element, and cannot be indexed"},
    {"__newindex", "[", "a kernel value is one element, and cannot be indexed"},
    {"__call", NULL, "a kernel value cannot be called: is an operator missing?"},
};

static int refuse(lua_State *L) {
    lua_Integer i = lua_tointeger(L, lua_upvalueindex(1));
    sandbox_error(L, refusals[i].symbol, "%s", refusals[i].message);
}

void arithmetic_open(lua_State *L) {
    luaL_newmetatable(L, KERNEL_VALUE);
    for (NodeOp op = 0; op < NODE_OP_COUNT; op++) {
        if (operations[op].symbol) {
            push_operation(L, op);
            lua_setfield(L, -2, op == NODE_NEG ? "__unm" : format("__%s", operations[op].name));
        }
    }
    for (size_t i = 0; i < COUNT_OF(refusals); i++) {
        lua_pushinteger(L, (lua_Integer)i);
        lua_pushcclosure(L, refuse, 1);
        lua_setfield(L, -2, refusals[i].event);
    }
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_pop(L, 1);
}
