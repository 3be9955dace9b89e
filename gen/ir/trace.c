#include "ir/trace.h"

#include "ir/arithmetic.h"
#include "lua/locate.h"
#include "lua/ordering.h"

#include <string.h>

enum { CALL_INSTRUCTIONS = 1000000 };

typedef struct {
    Call *call;
    const Sample *sample; /* NULL when tracing */
    double *numbers;      /* the results on a sample */
} Run;

/* Not held by `v`, which a spec could keep beyond the call. */
static const Run *current;

bool stage_sees_input(const Op *op, Stage stage, const Operand *input) {
    if (input->role == ROLE_SINGLE)
        return stage != STAGE_MERGE;
    if (stage == STAGE_FINISH)
        return op->over == OVER_RANKS ? input != op->primary : input->role == ROLE_CHANNEL;
    return stage == STAGE_MAP || (stage == STAGE_TERM && input->role == ROLE_ELEMENT);
}

bool stage_sees_scalars(const Op *op, Stage stage) {
    return stage != STAGE_MERGE || op->over == OVER_RANKS;
}

bool stage_knows_rows(const Op *op, Stage stage) {
    return op->pattern->has_rows && stage != STAGE_MERGE;
}

const char *stage_name(const Op *op, Stage stage) {
    return stage == STAGE_MAP ? op->pattern->name : stage_names[stage];
}

int stage_param_count(Stage stage) {
    return stage == STAGE_MERGE ? 2 : stage == STAGE_FINISH;
}

Place stage_place(const Op *op, Stage stage) {
    return op->functions[stage] ? op->functions[stage]->place : op->kernel->place;
}

static void push_leaf(lua_State *L, NodeOp op, int index, bool is_condition) {
    const Sample *sample = current->sample;
    if (!sample)
        arithmetic_push(L, (Node){.op = op, .index = index, .is_condition = is_condition});
    else if (is_condition)
        lua_pushboolean(L, sample->inputs[index] != 0);
    else if (op == NODE_INPUT)
        lua_pushnumber(L, sample->inputs[index]);
    else
        lua_pushnumber(L, op == NODE_SCALAR ? sample->scalars[index] : sample->params[index]);
}

static bool is_bool(const Operand *operand) {
    return operand_dtype(operand, current->call->variant)->kind == KIND_BOOL;
}

static void push_input(lua_State *L, const Operand *input) {
    const Call *call = current->call;
    if (!stage_sees_input(call->op, call->stage, input)) {
        const char *seen = "no inputs, only its two arguments";
        if (call->stage == STAGE_TERM)
            seen = "only the inputs that have a value per element";
        else if (call->stage == STAGE_FINISH && call->op->over == OVER_CHANNEL)
            seen = "only the inputs that have a value per channel";
        else if (call->stage == STAGE_FINISH && call->op->over == OVER_ALL)
            seen = "only the inputs of rank 0";
        else if (call->stage == STAGE_FINISH)
            seen = "the merged value as its first argument";
        sandbox_error(L, input->name, "%s cannot read '%s': it gets %s", stage_names[call->stage],
                      input->name, seen);
    }
    push_leaf(L, NODE_INPUT, input->index, is_bool(input));
}

static void push_scalar(lua_State *L, const Attr *attr) {
    const Call *call = current->call;
    const Dtype *compute = call->variant->compute;
    if (!stage_sees_scalars(call->op, call->stage))
        sandbox_error(L, attr->name,
                      "merge cannot read the scalar '%s', since it also merges partial "
                      "sums: use it in term or finish",
                      attr->name);
    if (compute->kind == KIND_COMPLEX || (attr->kind == ATTR_FLOAT && dtype_is_integer(compute)))
        sandbox_error(L, attr->name,
                      "the %s scalar '%s' cannot be used in a kernel that computes in %s",
                      attr_kind_names[attr->kind], attr->name, compute->name);
    push_leaf(L, NODE_SCALAR, attr->index, false);
}

/* The string in `v.name == "string"` or `"string" == v.name`, given the token of the name. */
static const Token *compared_string(const Token *name, const Token *first) {
    if (name - first < 2 || !token_is(name - 1, "."))
        return NULL;
    if (token_is_equality(name + 1) && name[2].kind == TOKEN_STRING)
        return token_is(name + 3, "..") ? NULL : name + 2;
    if (name - first >= 5 && token_is_equality(name - 3) && name[-4].kind == TOKEN_STRING)
        return token_is(name - 5, "..") || token_is(name + 1, ":") ? NULL : name - 4;
    return NULL;
}

/* A misspelt value would be just a comparison that is never true. */
static void check_compared_strings(lua_State *L, const Attr *attr) {
    Place line = sandbox_caller(L);
    /* A shared module may well test for values that only its other users have. */
    if (attr->kind == ATTR_ENUM && line.source != current->call->op->place.source)
        return;
    const Token *token = locate_line(line);
    for (; token && token->kind != TOKEN_END && token->line == line.line; token++) {
        const Token *string =
            token_is(token, attr->name) ? compared_string(token, line.source->tokens.items) : NULL;
        if (!string || string->start[0] == '[')
            continue;
        const char *value = copy_string(string->start + 1, string->length - 2);
        if (attr->kind == ATTR_TYPE ? dtype_named(value) != NULL
                                    : strings_have(attr->values, value))
            continue;
        Diagnostic diagnostic = {
            .place = place_of_token(string, line),
            .message = format("'%s' is compared with '%s', which is not one of its values",
                              attr->name, value)};
        sandbox_raise(L, NULL, with_choices(diagnostic, value, attr->values));
    }
}

static void push_attr(lua_State *L, Attr *attr) {
    if (attr->kind == ATTR_INT || attr->kind == ATTR_FLOAT) {
        push_scalar(L, attr);
    } else if (attr->kind == ATTR_TYPE || attr->kind == ATTR_ENUM) {
        attr->is_selector = true;
        if (!current->sample)
            check_compared_strings(L, attr);
        lua_pushstring(L, current->call->variant->values[attr->index]);
    } else {
        sandbox_error(L, attr->name, "a kernel cannot read '%s': strings and lists do not reach it",
                      attr->name);
    }
}

static Strings readable_names(const Op *op, Stage stage) {
    Strings names = {0};
    for (int i = 0; i < op->input_count; i++)
        if (stage_sees_input(op, stage, &op->inputs[i]))
            PUSH(names, op->inputs[i].name);
    for (int i = 0; i < op->attr_count; i++)
        if (op->attrs[i].kind != ATTR_STRING && op->attrs[i].kind != ATTR_INTS)
            PUSH(names, op->attrs[i].name);
    return names;
}

static int read_view(lua_State *L) {
    Op *op = current->call->op;
    const char *name = lua_isstring(L, 2) ? lua_tostring(L, 2) : luaL_typename(L, 2);
    const Operand *operand = find_operand(op, name);
    Attr *attr = find_attr(op, name);
    if (attr) {
        push_attr(L, attr);
    } else if (operand && !operand->is_output) {
        push_input(L, operand);
    } else {
        Diagnostic diagnostic = {
            .message = format("the kernel uses '%s', which is not an input or attribute", name)};
        sandbox_raise(L, name,
                      with_choices(diagnostic, name, readable_names(op, current->call->stage)));
    }
    return 1;
}

static int write_view(lua_State *L) {
    sandbox_error(L, NULL,
                  "a kernel cannot assign to its inputs and attributes: return the result");
}

static void push_view(lua_State *L) {
    static const luaL_Reg events[] = {{"__index", read_view}, {"__newindex", write_view}, {0}};
    lua_newuserdatauv(L, 0, 0);
    if (luaL_newmetatable(L, "view of inputs and attributes")) {
        luaL_setfuncs(L, events, 0);
        lua_pushboolean(L, false);
        lua_setfield(L, -2, "__metatable");
    }
    lua_setmetatable(L, -2);
}

static bool gives_outputs(Stage stage) {
    return stage == STAGE_MAP || stage == STAGE_FINISH;
}

/* Replaces the table on top of the stack by its values, in the order of the outputs. */
static void unpack_outputs(lua_State *L, const Op *op) {
    int table = lua_gettop(L);
    if (!current->sample) {
        Strings names = operand_names(op->outputs, op->output_count);
        push_sorted_keys(L, table);
        for (int i = 1; lua_rawgeti(L, table + 1, i) != LUA_TNIL; i++) {
            const char *key = luaL_tolstring(L, -1, NULL);
            if (!strings_have(names, key)) {
                Diagnostic diagnostic = {
                    .message = format("the kernel returns '%s', which is not an output", key)};
                sandbox_raise(L, NULL, with_choices(diagnostic, key, names));
            }
            lua_pop(L, 2);
        }
        lua_settop(L, table);
    }
    for (int i = 0; i < op->output_count; i++)
        if (lua_getfield(L, table, op->outputs[i].name) == LUA_TNIL)
            sandbox_error(L, NULL, "the kernel returns nothing for the output '%s'",
                          op->outputs[i].name);
    lua_remove(L, table);
}

/* Leaves the results, and nothing else, on the stack. */
static void call_function(lua_State *L, const Op *op, Stage stage) {
    lua_settop(L, 0);
    if (!op->functions[stage]) {
        if (stage == STAGE_TERM)
            push_input(L, op->primary);
        else
            for (int i = 0; i < op->output_count; i++)
                push_leaf(L, NODE_PARAM, 0, false);
        return;
    }
    lua_rawgeti(L, LUA_REGISTRYINDEX, op->functions[stage]->function);
    for (int i = 0; i < stage_param_count(stage); i++)
        push_leaf(L, NODE_PARAM, i, false);
    if (op->functions[stage]->function_source) /* an intrinsic, as in `merge = max`, takes no v */
        push_view(L);
    lua_call(L, lua_gettop(L) - 1, LUA_MULTRET);
    int returned = lua_gettop(L);
    luaL_checkstack(L, LUA_MINSTACK, NULL);
    if (returned == 0)
        sandbox_error(L, NULL, "the %s function returns nothing: is 'return' missing?",
                      stage_name(op, stage));
    if (gives_outputs(stage) && returned == 1 && lua_istable(L, 1))
        unpack_outputs(L, op);
    else if (gives_outputs(stage) && op->output_count > 1)
        sandbox_error(L, NULL, "with several outputs, %s must return a table by name: { %s = ... }",
                      stage_name(op, stage),
                      strings_join(operand_names(op->outputs, op->output_count), " = ..., "));
    else if (returned > 1)
        sandbox_error(L, NULL, "the %s function returns %d values, but must return one",
                      stage_name(op, stage), returned);
}

static int run_protected(lua_State *L) {
    Call *call = current->call;
    const Op *op = call->op;
    call_function(L, op, call->stage);
    int count = lua_gettop(L), results[MAX_OUTPUTS] = {0};
    for (int i = 0; i < count; i++) {
        if (current->sample) {
            current->numbers[i] =
                lua_isboolean(L, i + 1) ? lua_toboolean(L, i + 1) : lua_tonumber(L, i + 1);
        } else if (gives_outputs(call->stage)) {
            const Operand *output = &op->outputs[i];
            results[i] =
                arithmetic_node(L, i + 1, is_bool(output), format("the output '%s'", output->name));
        } else {
            results[i] = arithmetic_node(L, i + 1, false,
                                         format("the result of %s", stage_names[call->stage]));
        }
    }
    if (current->sample)
        return 0;
    Recorder *made = call->recorder;
    call->traced = expression_slice(made->nodes, made->count, results, count, made->kept);
    if (call->traced.node_count > MAX_NODES)
        sandbox_error(L, NULL, "the expression has more than the limit of %d nodes", MAX_NODES);
    return 0;
}

static bool run(const Run *run) {
    Call *call = run->call;
    current = run;
    arithmetic_enter((KernelCall){call->op->pattern, run->sample ? NULL : call->recorder,
                                  run->sample, stage_knows_rows(call->op, call->stage)});
    bool done = sandbox_run(call->L, run_protected, NULL, CALL_INSTRUCTIONS,
                            stage_place(call->op, call->stage), &call->failure);
    arithmetic_enter((KernelCall){0});
    current = NULL;
    if (!done && strstr(call->failure.message, "got kernel value"))
        call->failure.hint = "Lua's own functions and loops need plain numbers; kernels have min, "
                             "max, abs, sqrt, exp, log, floor and more of their own";
    return done;
}

bool trace(Call *call) {
    recorder_reset(call->recorder, call->op->source, call->variant->compute);
    return run(&(Run){.call = call});
}

bool run_on_numbers(Call *call, const Sample *sample, double results[MAX_OUTPUTS]) {
    return run(&(Run){call, sample, results});
}
