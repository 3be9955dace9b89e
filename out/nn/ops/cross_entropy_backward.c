/* Generated from nn/cross_entropy.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/cross_entropy_backward.h"

enum { attr_T, attr_L, attr_ignore_index };
enum { input_logits, input_label, input_loss_grad };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32};
static const opf_dtype choices_L[] = {OPF_I32, OPF_I64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "L", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_L,
     .choice_count = OPF_COUNT(choices_L)},
    {.name = "ignore_index", .kind = OPF_ATTR_INT, .initial.integer = -100,
     .offset = offsetof(opfnn_cross_entropy_backward_attrs, ignore_index)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "logits", .type_attr = attr_T},
    {.name = "label", .type_attr = attr_L, .per_row = true},
    {.name = "loss_grad", .dtype = OPF_F32, .per_row = true, .gradient_of = 1},
};

static const opf_operand_info the_outputs[] = {
    {.name = "logits_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_backward_info backward = {
    .forward = "CrossEntropy",
};

static const opf_dtype column_types[] = {OPF_F32, OPF_F32, OPF_F32, OPF_F32, OPF_F32, OPF_F32};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_logits, 1, error));
    OPF_TRY(opf_require_outer_axes(call, input_label, error));
    OPF_TRY(opf_require_outer_axes(call, input_loss_grad, error));
    OPF_TRY(opf_require_exact_columns(call, column_types[call->variant], error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_cross_entropy_backward_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_rows, opfnn_cross_entropy_backward_kernels);

const opf_op opfnn_cross_entropy_backward_op = {
    .abi = 2,
    .name = "CrossEntropyBackward",
    .summary = "The gradient of CrossEntropy's logits, derived from its spec.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_cross_entropy_backward_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ROWS,
    .in_place = true,
    .yields = true,
    .primary = input_logits,
    .selectors = 1U << attr_T | 1U << attr_L,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .is_backward = true,
    .backward = &backward,
};

opf_status opfnn_cross_entropy_backward(opf_context *context, const opf_tensor *logits,
                                        const opf_tensor *label, const opf_tensor *loss_grad,
                                        const opfnn_cross_entropy_backward_attrs *attrs,
                                        const opf_tensor *logits_grad, opf_error *error) {
    const opf_tensor *const inputs[] = {logits, label, loss_grad};
    const opf_tensor *const outputs[] = {logits_grad};
    return opf_run_typed(&opfnn_cross_entropy_backward_op, context, inputs, attrs, outputs, error);
}
