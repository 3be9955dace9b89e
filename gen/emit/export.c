#include "emit/export.h"

#include "ir/phases.h"
#include "ir/ranks.h"

/* The set_ functions and append work on the table on top of the stack. */

static void set_string(lua_State *L, const char *key, const char *value) {
    lua_pushstring(L, value); /* nil for NULL */
    lua_setfield(L, -2, key);
}

static void set_integer(lua_State *L, const char *key, lua_Integer value) {
    lua_pushinteger(L, value);
    lua_setfield(L, -2, key);
}

static void set_boolean(lua_State *L, const char *key, bool value) {
    lua_pushboolean(L, value);
    lua_setfield(L, -2, key);
}

/* Pops a value onto the end of the list below it. */
static void append(lua_State *L) {
    lua_rawseti(L, -2, (lua_Integer)lua_rawlen(L, -2) + 1);
}

/* A part that appears in several places has one table, which the registry holds by its address. */
static void share(lua_State *L, const void *part) {
    lua_pushvalue(L, -1);
    lua_rawsetp(L, LUA_REGISTRYINDEX, part);
}

static void push_shared(lua_State *L, const void *part) {
    lua_rawgetp(L, LUA_REGISTRYINDEX, part); /* nil for NULL */
}

static void set_shared(lua_State *L, const char *key, const void *part) {
    push_shared(L, part);
    lua_setfield(L, -2, key);
}

static void set_attr_value(lua_State *L, const char *key, const Attr *attr, const Value *value) {
    if (!value)
        return;
    if (attr->kind == ATTR_INT) {
        lua_pushinteger(L, value->integer);
    } else if (attr->kind == ATTR_FLOAT) {
        lua_pushnumber(L, value->number);
    } else if (attr->kind == ATTR_INTS) {
        lua_newtable(L);
        for (size_t i = 0; i < value->items.count; i++) {
            lua_pushinteger(L, value->items.items[i]->integer);
            append(L);
        }
    } else {
        lua_pushstring(L, value->string);
    }
    lua_setfield(L, -2, key);
}

static void set_strings(lua_State *L, const char *key, Strings strings) {
    lua_newtable(L);
    for (size_t i = 0; i < strings.count; i++) {
        lua_pushstring(L, strings.items[i]);
        append(L);
    }
    lua_setfield(L, -2, key);
}

static void push_attr(lua_State *L, const Attr *attr) {
    lua_newtable(L);
    share(L, attr);
    set_string(L, "name", attr->name);
    set_integer(L, "index", attr->index);
    set_string(L, "kind", attr_kind_names[attr->kind]);
    if (attr->is_unsigned)
        set_boolean(L, "is_unsigned", true);
    if (attr->wraps)
        set_boolean(L, "wraps", true);
    set_attr_value(L, "default", attr, attr->default_value);
    set_attr_value(L, "min", attr, attr->min);
    set_attr_value(L, "max", attr, attr->max);
    if (attr->values.count > 0)
        set_strings(L, "values", attr->values);
}

static void set_attrs_and_selectors(lua_State *L, const Op *op) {
    lua_newtable(L);
    for (int i = 0; i < op->attr_count; i++) {
        push_attr(L, &op->attrs[i]);
        append(L);
    }
    lua_setfield(L, -2, "attrs");
    lua_newtable(L);
    for (int i = 0; i < op->attr_count; i++) {
        if (op->attrs[i].is_selector) {
            push_shared(L, &op->attrs[i]);
            append(L);
        }
    }
    lua_setfield(L, -2, "selectors");
}

static void set_operands(lua_State *L, const char *key, const Operand *operands, int count) {
    lua_newtable(L);
    for (const Operand *operand = operands; operand < operands + count; operand++) {
        lua_newtable(L);
        share(L, operand);
        set_string(L, "name", operand->name);
        set_integer(L, "index", operand->index);
        set_boolean(L, "is_output", operand->is_output);
        set_shared(L, "type_attr", operand->type_attr);
        set_string(L, "dtype", operand->dtype ? operand->dtype->name : NULL);
        set_string(L, "role", role_names[operand->role]);
        set_boolean(L, "host", operand->on_host);
        set_boolean(L, "optional", operand->is_optional);
        set_boolean(L, "variadic", operand->is_variadic);
        set_boolean(L, "broadcast", operand->is_broadcast);
        set_shared(L, "value_attr", operand->value_attr);
        set_shared(L, "value_input", operand->value_input);
        if (operand->is_summed)
            set_boolean(L, "is_summed", true);
        if (operand->gradient_of)
            set_integer(L, "gradient_of", operand->gradient_of->index);
        if (operand->min_rank != NO_RANK)
            set_integer(L, "min_rank", operand->min_rank);
        if (operand->rank != NO_RANK)
            set_integer(L, "rank", operand->rank);
        append(L);
    }
    lua_setfield(L, -2, key);
}

static void set_listed_operands(lua_State *L, const char *key, Operands operands) {
    lua_newtable(L);
    for (size_t i = 0; i < operands.count; i++) {
        push_shared(L, operands.items[i]);
        append(L);
    }
    lua_setfield(L, -2, key);
}

static void set_layout(lua_State *L, const Layout *layout) {
    if (!layout->attr)
        return;
    lua_newtable(L);
    set_shared(L, "attr", layout->attr);
    set_listed_operands(L, "inputs", layout->inputs);
    set_listed_operands(L, "outputs", layout->outputs);
    set_string(L, "on_gpu", layout->on_gpu);
    lua_setfield(L, -2, "layout");
}

static void set_effects(lua_State *L, const Op *op) {
    lua_newtable(L);
    for (size_t i = 0; i < op->effects.count; i++) {
        const Effect *effect = &op->effects.items[i];
        lua_newtable(L);
        set_string(L, "access", effect->access);
        set_string(L, "resource", effect->resource);
        set_boolean(L, "per_device", effect->per_device);
        append(L);
    }
    lua_setfield(L, -2, "effects");
}

static void set_devices(lua_State *L, const Op *op) {
    Strings all = DEVICE_NAMES;
    lua_newtable(L);
    for (size_t i = 0; i < all.count; i++)
        set_boolean(L, all.items[i], strings_have(op->devices, all.items[i]));
    lua_setfield(L, -2, "devices");
}

static void set_group(lua_State *L, const Op *op) {
    if (!op->group[GROUP_SIZE])
        return;
    lua_newtable(L);
    for (int role = 0; role < GROUP_ROLE_COUNT; role++)
        set_shared(L, group_role_names[role], op->group[role]);
    lua_setfield(L, -2, "group");
}

/* Sets `key` to a list of nodes out of the list at stack index `nodes`. */
static void set_node_list(lua_State *L, const char *key, int nodes, const int *indices, int count) {
    lua_createtable(L, count, 0);
    for (int i = 0; i < count; i++) {
        lua_rawgeti(L, nodes, indices[i] + 1);
        append(L);
    }
    lua_setfield(L, -2, key);
}

/* Nodes are many, and sets of axes few, so they share them. */
static void set_axes(lua_State *L, Axes axes) {
    static const char *const names[AXIS_COUNT] = {"row", "channel", "rank"};
    static const char keys[1 << AXIS_COUNT];
    if (lua_rawgetp(L, LUA_REGISTRYINDEX, &keys[axes]) == LUA_TNIL) {
        lua_pop(L, 1);
        lua_newtable(L);
        share(L, &keys[axes]);
        for (int i = 0; i < AXIS_COUNT; i++)
            if (axes >> i & 1)
                set_boolean(L, names[i], true);
    }
    lua_setfield(L, -2, "axes");
}

static void push_node(lua_State *L, const Op *op, const Node *node, int nodes, int uses) {
    lua_newtable(L);
    set_string(L, "op", operations[node->op].name);
    set_node_list(L, "args", nodes, node->args, operations[node->op].arity);
    set_integer(L, "uses", uses);
    set_boolean(L, "is_condition", node->is_condition);
    set_axes(L, node->axes);
    if (node->op == NODE_INPUT) {
        set_shared(L, "operand", &op->inputs[node->index]);
    } else if (node->op == NODE_SCALAR) {
        set_shared(L, "attr", &op->attrs[node->index]);
    } else if (node->op == NODE_PARAM || node->op == NODE_KEPT) {
        set_integer(L, "index", node->index);
    } else if (node->op == NODE_CAST) {
        set_string(L, "dtype", dtypes[node->index - 1].name);
        set_boolean(L, "is_left_to_store", node->is_left_to_store);
    } else if (node->op == NODE_CONST && node->constant.is_integer) {
        set_integer(L, "value", node->constant.integer);
        if (node->constant.is_unsigned)
            set_boolean(L, "is_unsigned", true);
    } else if (node->op == NODE_CONST) {
        lua_pushnumber(L, node->constant.number);
        lua_setfield(L, -2, "value");
    }
}

static void push_expression(lua_State *L, const Op *op, const Expression *expression) {
    int *uses = arena_alloc((size_t)expression->node_count * sizeof(int));
    for (int i = 0; i < expression->node_count; i++)
        for (int k = 0; k < operations[expression->nodes[i].op].arity; k++)
            uses[expression->nodes[i].args[k]]++;
    for (int i = 0; i < expression->result_count; i++)
        uses[expression->results[i]]++;

    lua_newtable(L);
    int nodes = lua_gettop(L);
    for (int i = 0; i < expression->node_count; i++) {
        push_node(L, op, &expression->nodes[i], nodes, uses[i]);
        append(L);
    }
    lua_newtable(L);
    set_node_list(L, "results", nodes, expression->results, expression->result_count);
    lua_insert(L, nodes);
    lua_setfield(L, -2, "nodes");
}

static void push_reduction(lua_State *L, const Op *op, const Reduction *reduction) {
    lua_newtable(L);
    set_string(L, "over", over_names[reduction->over]);
    set_string(L, "word", reduction->word);
    push_expression(L, op, &reduction->merge);
    share(L, &reduction->merge);
    lua_setfield(L, -2, "merge");
    if (reduction->has_init) {
        push_node(L, op, &(Node){.op = NODE_CONST, .constant = reduction->init}, 0, 1);
        share(L, &reduction->init);
        lua_setfield(L, -2, "init");
    }
}

static void set_output(lua_State *L, const Op *op, const Kernel *kernel, int index) {
    const Node *value = &kernel->nodes.items[kernel->outputs[index]];
    set_shared(L, "output", &op->outputs[index]);
    if (value->op == NODE_CAST && !value->is_left_to_store)
        set_string(L, "cast_to", dtypes[value->index - 1].name);
}

/* Appends to the lists of targets and of reductions, which are on top of the stack. */
static void append_target(lua_State *L, const Op *op, const Kernel *kernel, Target target) {
    const int targets = lua_gettop(L) - 1, reductions = targets + 1;
    lua_newtable(L);
    if (target.kind == TO_OUTPUT)
        set_output(L, op, kernel, target.index);
    else
        set_integer(L, target.kind == TO_KEPT ? "kept" : "param", target.index);
    if (target.kind == TO_REDUCTION) {
        push_reduction(L, op, &kernel->reductions.items[target.index]);
        lua_pushvalue(L, -1);
        lua_rawseti(L, reductions, (lua_Integer)lua_rawlen(L, reductions) + 1);
        lua_setfield(L, -2, "reduction");
    }
    lua_rawseti(L, targets, (lua_Integer)lua_rawlen(L, targets) + 1);
}

static bool is_costly(const Expression *expression) {
    for (int i = 0; i < expression->node_count; i++)
        if (operations[expression->nodes[i].op].flags & IS_COSTLY &&
            expression->nodes[i].op != NODE_CAST)
            return true;
    return false;
}

static void set_phases(lua_State *L, const char *key, const Op *op, const Kernel *kernel,
                       Phases phases) {
    lua_newtable(L);
    for (const Phase *phase = phases.items; phase < phases.items + phases.count; phase++) {
        lua_newtable(L);
        set_string(L, "name", phase->name);
        set_boolean(L, "is_per_row", phase->is_per_row);
        set_boolean(L, "is_costly", is_costly(&phase->expression));
        push_expression(L, op, &phase->expression);
        share(L, &phase->expression);
        lua_setfield(L, -2, "expression");
        lua_newtable(L);
        lua_newtable(L);
        for (size_t i = 0; i < phase->targets.count; i++)
            append_target(L, op, kernel, phase->targets.items[i]);
        lua_setfield(L, -3, "reductions");
        lua_setfield(L, -2, "targets");
        append(L);
    }
    lua_setfield(L, -2, key);
}

/* The first release's names for the parts of a kernel that is not on rows. */
static void set_released_stages(lua_State *L, const Kernel *kernel, Phases phases) {
    const Phase *last = &phases.items[phases.count - 1];
    set_shared(L, last->name, &last->expression);
    if (kernel->reductions.count == 0)
        return;
    const Reduction *reduction = &kernel->reductions.items[0];
    set_shared(L, "merge", &reduction->merge);
    if (reduction->has_init) {
        set_shared(L, "init", &reduction->init);
        set_shared(L, "term", &phases.items[0].expression);
    }
}

static void push_variant(lua_State *L, Op *op, const Variant *variant, bool on_rows) {
    lua_newtable(L);
    lua_newtable(L);
    for (int i = 0; i < op->attr_count; i++)
        if (op->attrs[i].is_selector)
            set_string(L, op->attrs[i].name, variant->values[i]);
    lua_setfield(L, -2, "values");
    lua_newtable(L);
    for (int i = 0; i < operand_count(op); i++)
        set_string(L, operand_at(op, i)->name, operand_dtype(operand_at(op, i), variant)->name);
    lua_setfield(L, -2, "dtypes");
    set_string(L, "compute", variant->compute->name);
    const Kernel *kernel = &variant->kernel;
    if (!on_rows) {
        const Phases phases = cut_into_phases(op, kernel, CUT_AT_REDUCTIONS);
        set_phases(L, "phases", op, kernel, phases);
        set_released_stages(L, kernel, phases);
        return;
    }
    if (reduces_over(op, OVER_RANKS)) {
        push_expression(L, op, &kernel->reductions.items[0].merge);
        lua_setfield(L, -2, "merge");
    }
    const KernelOnRows *cut = variant->on_rows;
    if (!cut) /* its passes have the kernels */
        return;
    set_phases(L, "phases", op, &cut->kernel, cut->keeping);
    set_phases(L, "recomputing_phases", op, &cut->kernel, cut->recomputing);
    push_expression(L, op, &variant->traced);
    lua_setfield(L, -2, "rows");
}

static void set_reduces_over(lua_State *L, const Op *op) {
    lua_newtable(L);
    for (Over over = 0; over < OVER_COUNT; over++)
        if (reduces_over(op, over))
            set_boolean(L, over_names[over], true);
    lua_setfield(L, -2, "reduces_over");
}

static void set_forward_functions(lua_State *L, const Op *op, const Variant *variant) {
    push_expression(L, op, &variant->written);
    lua_setfield(L, -2, "forward");
    if (!op->forward->pattern->reduces)
        return;
    push_expression(L, op, &variant->written_term);
    lua_setfield(L, -2, "forward_term");
}

static void push_op(lua_State *L, Op *op, const char *pass);

static void set_passes(lua_State *L, const Op *op) {
    lua_newtable(L);
    for (PassKind kind = 0; kind < PASS_COUNT; kind++) {
        if (op->passes[kind]) {
            push_op(L, op->passes[kind], pass_names[kind]);
            append(L);
        }
    }
    lua_setfield(L, -2, "passes");
}

static void set_gradient(lua_State *L, const Op *op, const char *pass) {
    set_string(L, "pass", pass);
    if (op->gradient.count > 0)
        set_listed_operands(L, "gradient", op->gradient);
    if (!op->forward || pass)
        return;
    set_string(L, "forward", op->forward->name);
    set_boolean(L, "forward_is_built_in", op->forward->gradient_library != NULL);
    if (op->runs_in_passes)
        set_passes(L, op);
}

/* `pass` is NULL, unless the op is one. */
static void push_op(lua_State *L, Op *op, const char *pass) {
    lua_newtable(L);
    set_string(L, "name", op->name);
    set_string(L, "c_name", op->c_name);
    set_string(L, "source", op->source->label);
    set_string(L, "summary", op->summary);
    set_string(L, "description", op->description);
    set_attrs_and_selectors(L, op);
    set_operands(L, "inputs", op->inputs, op->input_count);
    set_operands(L, "outputs", op->outputs, op->output_count);
    set_shared(L, "primary", op->primary);
    set_layout(L, &op->layout);
    set_boolean(L, "layout_agnostic",
                is_element_wise(op) && !has_role(op, ROLE_CHANNEL) && !has_repeating_inputs(op));
    set_effects(L, op);
    set_devices(L, op);
    set_strings(L, "replaces", op->replaces);
    set_string(L, "pattern", op->pattern->name);
    set_reduces_over(L, op);
    const bool on_rows = is_on_rows(op);
    set_boolean(L, "on_rows", on_rows);
    if (finishes_on_rows(op))
        set_boolean(L, "rounds_merged", may_round_merged(op));
    set_string(L, "stem", op->stem);
    set_boolean(L, "in_place", !is_native(op) || op->in_place);
    set_group(L, op);
    set_gradient(L, op, pass);
    lua_newtable(L);
    for (size_t i = 0; i < op->variants.count; i++) {
        push_variant(L, op, &op->variants.items[i], on_rows);
        if (op->forward && !pass)
            set_forward_functions(L, op, &op->variants.items[i]);
        append(L);
    }
    lua_setfield(L, -2, "variants");
}

void push_ops(lua_State *L, Ops ops) {
    luaL_checkstack(L, 3 * LUA_MINSTACK, NULL);
    lua_newtable(L);
    for (size_t i = 0; i < ops.count; i++) {
        push_op(L, ops.items[i], NULL);
        append(L);
    }
}

void push_dtypes(lua_State *L) {
    lua_newtable(L);
    for (const Dtype *dtype = dtypes; dtype < dtypes + DTYPE_COUNT; dtype++) {
        lua_newtable(L);
        set_string(L, "name", dtype->name);
        set_integer(L, "number", dtype->number);
        set_string(L, "kind", kind_names[dtype->kind]);
        set_integer(L, "bytes", dtype->bytes);
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, dtype->name);
        lua_rawseti(L, -2, dtype->number);
    }
}
