#include "ir/words.h"

#include "ir/arithmetic.h"

#include <math.h>

/* Returns the sample in a probe, and NULL in a trace. */
static const Sample *enter_row_word(lua_State *L, NodeOp op, const char *word) {
    const KernelCall call = arithmetic_call();
    if (!call.pattern)
        sandbox_error(L, word, "'%s' has a meaning only while the function of rows(...) runs",
                      word);
    if (!call.pattern->has_rows)
        sandbox_error(L, word, "'%s' needs a row, and %s knows none: use kernel = rows(...)", word,
                      call.pattern->name);
    if (!call.knows_rows)
        sandbox_error(L, word, "'%s' needs a row, and merge knows none: use it in finish", word);
    arithmetic_require_arguments(L, word, operations[op].arity);
    if (!call.sample)
        arithmetic_require(L, op, word);
    return call.sample;
}

static int push_place(lua_State *L, NodeOp op) {
    const Sample *sample = enter_row_word(L, op, operations[op].name);
    if (sample)
        lua_pushnumber(L, op == NODE_COLUMN ? sample->column : sample->column_count);
    else
        arithmetic_push(L, (Node){.op = op});
    return 1;
}

static int push_reduced(lua_State *L, NodeOp op, const char *word) {
    if (enter_row_word(L, op, word)) {
        lua_pushnumber(L, lua_tonumber(L, 1));
        return 1;
    }
    const int term = arithmetic_node(L, 1, false, format("the argument of '%s'", word));
    arithmetic_push(L, (Node){.op = op, .args = {term}});
    return 1;
}

static int column(lua_State *L) {
    return push_place(L, NODE_COLUMN);
}

static int column_count(lua_State *L) {
    return push_place(L, NODE_COLUMN_COUNT);
}

static int row_sum(lua_State *L) {
    return push_reduced(L, NODE_ROW_SUM, "row_sum");
}

static int row_max(lua_State *L) {
    return push_reduced(L, NODE_ROW_MAX, "row_max");
}

static int row_min(lua_State *L) {
    return push_reduced(L, NODE_ROW_MIN, "row_min");
}

/* A float's mean takes a rounded length, so that no row is too long for it. */
static int row_mean(lua_State *L) {
    push_reduced(L, NODE_ROW_SUM, "row_mean");
    const KernelCall call = arithmetic_call();
    if (call.sample) {
        lua_pushnumber(L, call.sample->column_count);
    } else {
        arithmetic_require(L, NODE_DIV, "row_mean");
        const bool is_float = call.recorder->compute->kind == KIND_FLOAT;
        arithmetic_push(L, (Node){.op = is_float ? NODE_ROW_LENGTH : NODE_COLUMN_COUNT});
    }
    lua_arith(L, LUA_OPDIV);
    return 1;
}

static const Dtype *cast_target(lua_State *L) {
    Strings choices = {0};
    const char *name = lua_type(L, 1) == LUA_TSTRING ? lua_tostring(L, 1) : NULL;
    const Dtype *target = name ? dtype_named(name) : NULL;
    if (target && (target->kind == KIND_FLOAT || dtype_is_integer(target)))
        return target;
    for (const Dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++)
        if (dtype->kind == KIND_FLOAT || dtype_is_integer(dtype))
            PUSH(choices, dtype->name);
    const Diagnostic diagnostic = {
        .message =
            name ? format("cast cannot make the type '%s'", name)
                 : "argument 1 of 'cast' must be a type, as in cast(\"i8\", x) or cast(v.T, x)"};
    sandbox_raise(L, "cast", with_choices(diagnostic, name ? name : "", choices));
}

static int cast_plain_number(lua_State *L, const Dtype *target) {
    if (lua_type(L, 2) != LUA_TNUMBER)
        sandbox_error(L, "cast", "argument 2 of 'cast' must be a number, not a %s",
                      luaL_typename(L, 2));
    const lua_Integer bits = lua_isinteger(L, 2) ? lua_tointeger(L, 2) : 0;
    const bool is_wrapped = bits < 0 && is_written_unsigned(sandbox_caller(L).source, bits);
    const double number = lua_tonumber(L, 2);
    /* A 64-bit integer type takes the bits of a hexadecimal numeral, as a kernel of that type does.
     */
    const double held = is_wrapped && dtype_is_integer(target) && target->bytes == 8
                            ? number
                            : dtype_cast(target, is_wrapped ? (double)(uint64_t)bits : number);
    /* Beyond 2^53 an integer is exact only if it stays one. */
    if (!lua_isinteger(L, 2) || !dtype_is_integer(target) || held != number ||
        arithmetic_call().sample)
        lua_pushnumber(L, held);
    return 1;
}

static int cast(lua_State *L) {
    arithmetic_require_arguments(L, "cast", 2);
    const Dtype *target = cast_target(L);
    if (!arithmetic_is_symbolic(L, 2))
        return cast_plain_number(L, target);
    arithmetic_require(L, NODE_CAST, "cast");
    const Dtype *compute = arithmetic_call().recorder->compute;
    if (dtype_is_integer(compute) && !dtype_is_integer(target))
        sandbox_error(L, "cast", "a kernel that computes in %s cannot hold a cast to %s",
                      compute->name, target->name);
    const int value = arithmetic_node(L, 2, false, "argument 2 of 'cast'");
    arithmetic_push(L, (Node){.op = NODE_CAST, .args = {value}, .index = target->number});
    return 1;
}

/* Its node, or -1 for a plain number. */
static int only_argument(lua_State *L, const char *word) {
    arithmetic_require_arguments(L, word, 1);
    if (arithmetic_is_symbolic(L, 1))
        return arithmetic_node(L, 1, false, format("the argument of '%s'", word));
    if (lua_type(L, 1) != LUA_TNUMBER)
        sandbox_error(L, word, "the argument of '%s' must be a number, not a %s", word,
                      luaL_typename(L, 1));
    return -1;
}

static int stop_gradient(lua_State *L) {
    const int value = only_argument(L, "stop_gradient");
    if (value >= 0)
        arithmetic_push(L, (Node){.op = NODE_STOP_GRADIENT, .args = {value}});
    return 1;
}

/* It leaves no node of its own, since the derivative's rules know this quotient however it is
 * written. */
static int sigmoid(lua_State *L) {
    const bool is_plain = only_argument(L, "sigmoid") < 0;
    if (!is_plain)
        arithmetic_require(L, NODE_EXP, "sigmoid");
    lua_arith(L, LUA_OPUNM);
    lua_pushinteger(L, 1);
    lua_pushinteger(L, 1);
    if (is_plain)
        lua_pushnumber(L, exp(lua_tonumber(L, 1)));
    else
        arithmetic_push(L, (Node){.op = NODE_EXP, .args = {arithmetic_node(L, 1, false, "")}});
    lua_arith(L, LUA_OPADD);
    lua_arith(L, LUA_OPDIV);
    return 1;
}

void words_add(lua_State *L) {
    static const luaL_Reg words[] = {{"column", column},   {"column_count", column_count},
                                     {"row_sum", row_sum}, {"row_mean", row_mean},
                                     {"row_max", row_max}, {"row_min", row_min},
                                     {"cast", cast},       {"stop_gradient", stop_gradient},
                                     {"sigmoid", sigmoid}, {0}};
    luaL_setfuncs(L, words, 0);
    arithmetic_add_intrinsics(L);
}
