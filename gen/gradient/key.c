#include "gradient/key.h"

#include "ir/kernel.h"

bool is_differentiable(const char *type) {
    const Dtype *dtype = dtype_named(type);
    return dtype->kind == KIND_FLOAT && !dtype_needs_cast(dtype);
}

static Strings types_of(const Operand *operand) {
    Strings types = {0};
    if (operand->type_attr)
        return operand->type_attr->values;
    PUSH(types, operand->dtype->name);
    return types;
}

bool may_have_gradient(const Operand *operand) {
    const Strings types = types_of(operand);
    for (size_t i = 0; i < types.count; i++)
        if (is_differentiable(types.items[i]))
            return true;
    return false;
}

static bool is_sum(const Expression *merge) {
    return merge->node_count == 3 && merge->nodes[0].op == NODE_PARAM &&
           merge->nodes[1].op == NODE_PARAM && merge->nodes[2].op == NODE_ADD;
}

static bool only_sums(const Op *op) {
    for (size_t i = 0; i < op->variants.count; i++)
        if (!is_sum(&op->variants.items[i].kernel.reductions.items[0].merge))
            return false;
    return true;
}

static const char *kernel_problem(const Op *op) {
    if (op->group[GROUP_SIZE])
        return "a collective's gradient cannot be derived, since it needs the other ranks' too: "
               "call the collective that gives it";
    if (is_native(op))
        return "a native kernel's gradient cannot be derived, since the spec does not hold its "
               "arithmetic: write the backward op as another native one";
    if (op->pattern->reduces && !only_sums(op))
        return "a reduce's gradient can be derived only if its merge is a + b: along a row, use "
               "rows(...) with row_max or row_min";
    int upstream = 0;
    for (int i = 0; i < op->output_count; i++)
        upstream += may_have_gradient(&op->outputs[i]);
    if (upstream == 0)
        return "no output is f16, bf16, f32 or f64, so there is no gradient to start from";
    const int limit = MAX_INPUTS - op->pattern->reduces;
    if (op->input_count + upstream > limit)
        return format("%sBackward would have %d inputs, the op's %d and the gradient of each float "
                      "output, but the limit is %d",
                      op->name, op->input_count + upstream, op->input_count, limit);
    return NULL;
}

static void check_input(const Operand *input, Place place) {
    if (!may_have_gradient(input))
        report_error(place, "'%s' is %s, but only an f16, bf16, f32 or f64 input has a gradient",
                     input->name, strings_join(types_of(input), " or "));
    else if (input->is_broadcast)
        report_error(place,
                     "'%s' is broadcast, so the axes that its gradient sums over differ from call "
                     "to call: give it a fixed shape, such as channels_of or rank = 0",
                     input->name);
}

/* The key's inputs, without its options. */
static Operands read_inputs(Op *op, const Value *key) {
    Value list = *key;
    list.fields.count = 0;
    const Strings names =
        expect_choices(&list, operand_names(op->inputs, op->input_count), "gradient", "input");
    Operands inputs = {0};
    for (size_t i = 0; i < names.count; i++)
        PUSH(inputs, find_operand(op, names.items[i]));
    return inputs;
}

void check_gradient(Op *op) {
    const Value *key = value_field(op->body, "gradient");
    const size_t errors = error_count();
    if (key && key->type != LUA_TTABLE)
        report_error(key->place, "gradient must be a list of inputs, as in gradient = { \"%s\" }",
                     op->input_count ? op->inputs[0].name : "x");
    if (!key || error_count() > errors)
        return;
    expect_record(key, key->items.count, WORDS("library"), "gradient");
    const Value *library = value_field(key, "library");
    if (expect_choice(library, WORDS("nn"), "library") >= 0)
        op->gradient_library = library->string;
    const Operands inputs = read_inputs(op, key);
    const char *problem = kernel_problem(op);
    if (problem)
        report_error(key->key_place, "%s", problem);
    else if (key->items.count == 0)
        report_error(key->place, "gradient is empty: list the inputs that need one");
    for (size_t i = 0; error_count() == errors && i < inputs.count; i++)
        check_input(inputs.items[i], key->items.items[i]->place);
    if (error_count() == errors)
        op->gradient = inputs;
}
