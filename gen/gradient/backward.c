#include "gradient/backward.h"

#include "gradient/kernels.h"
#include "gradient/key.h"
#include "ir/kernel.h"

static void keep_differentiable_types(Attr *attr) {
    Strings kept = {0};
    for (size_t i = 0; i < attr->values.count; i++)
        if (is_differentiable(attr->values.items[i]))
            PUSH(kept, attr->values.items[i]);
    attr->values = kept;
    if (attr->default_value && !strings_have(kept, attr->default_value->string))
        attr->default_value = NULL;
}

static const Attr *own_attr(const Op *op, const Attr *of_forward) {
    return of_forward ? &op->attrs[of_forward->index] : NULL;
}

/* The gradient of an output is an input, and that of an input is an output. */
static void add_gradient(Op *op, const Operand *of) {
    const bool is_output = !of->is_output;
    const char *name = unused_name(op, format("%s_grad", of->name));
    const int index = is_output ? op->output_count++ : op->input_count++;
    (is_output ? op->outputs : op->inputs)[index] =
        (Operand){.name = name,
                  .place = of->place,
                  .index = index,
                  .is_output = is_output,
                  .type_attr = own_attr(op, of->type_attr),
                  .dtype = of->dtype,
                  .role = of->role,
                  .min_rank = NO_RANK,
                  .rank = of->role == ROLE_SINGLE ? 0 : NO_RANK,
                  .gradient_of = of};
    if (of->type_attr)
        keep_differentiable_types(&op->attrs[of->type_attr->index]);
}

static void add_operands(Op *op, const Op *forward) {
    op->output_count = 0;
    op->primary = &op->inputs[forward->primary->index];
    for (int i = 0; i < op->input_count; i++)
        op->inputs[i].type_attr = own_attr(op, op->inputs[i].type_attr);
    for (int i = 0; i < forward->output_count; i++)
        if (may_have_gradient(&forward->outputs[i]))
            add_gradient(op, &forward->outputs[i]);
    for (size_t i = 0; i < forward->gradient.count; i++)
        add_gradient(op, forward->gradient.items[i]);
}

/* A call could not infer the type of an output that has no gradient, so it has to name it. */
static void turn_unused_types_into_enums(Op *op) {
    for (Attr *attr = op->attrs; attr < op->attrs + op->attr_count; attr++) {
        bool is_used = false;
        for (int i = 0; i < operand_count(op); i++)
            is_used |= operand_at(op, i)->type_attr == attr;
        if (attr->kind == ATTR_TYPE && !is_used)
            attr->kind = ATTR_ENUM;
    }
}

/* A transpose would change the order of a sum, and so its bits. */
static void choose_layout(Op *op, const Layout *of_forward) {
    op->layout = (Layout){.attr = own_attr(op, of_forward->attr)};
    if (op->runs_in_passes || of_forward->inputs.count == 0)
        return;
    op->layout.on_gpu = of_forward->on_gpu;
    for (int i = 0; i < op->input_count; i++)
        if (op->inputs[i].role == ROLE_ELEMENT)
            PUSH(op->layout.inputs, &op->inputs[i]);
    for (int i = 0; i < op->output_count; i++)
        PUSH(op->layout.outputs, &op->outputs[i]);
}

static bool has_values(const Op *op, const Variant *variant) {
    for (const Attr *attr = op->attrs; attr < op->attrs + op->attr_count; attr++)
        if (attr->is_selector && !strings_have(attr->values, variant->values[attr->index]))
            return false;
    return true;
}

static void add_variants(Op *op, const Op *forward) {
    for (size_t i = 0; i < forward->variants.count; i++) {
        Variant variant = forward->variants.items[i];
        variant.kernel = (Kernel){0};
        variant.on_rows = NULL;
        if (has_values(op, &variant))
            PUSH(op->variants, variant);
    }
}

static const char *summary_of(const Op *forward) {
    Strings names = {0};
    const size_t count = forward->gradient.count;
    for (size_t i = 0; i + 1 < count; i++)
        PUSH(names, forward->gradient.items[i]->name);
    return format("The gradient%s of %s's %s%s%s, derived from its spec.", count > 1 ? "s" : "",
                  forward->name, strings_join(names, ", "), count > 1 ? " and " : "",
                  forward->gradient.items[count - 1]->name);
}

Op *backward_of(Op *forward) {
    check_gradient(forward);
    if (forward->gradient.count == 0)
        return NULL;
    Op *op = arena_alloc(sizeof(Op));
    *op = (Op){.name = format("%sBackward", forward->name),
               .c_name = forward->c_name ? format("%s_backward", forward->c_name) : NULL,
               .source = forward->source,
               .place = value_field(forward->body, "gradient")->key_place,
               .body = forward->body,
               .summary = summary_of(forward),
               .attr_count = forward->attr_count,
               .input_count = forward->input_count,
               .devices = forward->devices,
               .forward = forward};
    for (int i = 0; i < op->attr_count; i++)
        op->attrs[i] = forward->attrs[i];
    for (int i = 0; i < op->input_count; i++)
        op->inputs[i] = forward->inputs[i];
    add_operands(op, forward);
    turn_unused_types_into_enums(op);
    add_variants(op, forward);
    const char *problem = derive_kernels(op);
    if (problem) {
        report_error(op->place, "%s cannot be derived: %s", op->name, problem);
        return NULL;
    }
    choose_layout(op, &forward->layout);
    return op;
}
