/* Generated from nn/masked_softmax.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/masked_softmax_backward.h"

enum { attr_T, attr_scale };
enum { input_x, input_length, input_y_grad };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "scale", .kind = OPF_ATTR_FLOAT, .initial.real = 1.0,
     .offset = offsetof(opfnn_masked_softmax_backward_attrs, scale)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
    {.name = "length", .dtype = OPF_I32, .per_row = true, .broadcast = true},
    {.name = "y_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_operand_info the_outputs[] = {
    {.name = "x_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_backward_info backward = {
    .forward = "MaskedSoftmax",
};

static const opf_dtype column_types[] = {OPF_F32, OPF_F32, OPF_F32, OPF_F64};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_x, 1, error));
    OPF_TRY(opf_require_outer_axes(call, input_length, error));
    OPF_TRY(opf_require_same_shape(call, input_y_grad, error));
    OPF_TRY(opf_require_exact_columns(call, column_types[call->variant], error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_masked_softmax_backward_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_rows, opfnn_masked_softmax_backward_kernels);

const opf_op opfnn_masked_softmax_backward_op = {
    .abi = 2,
    .name = "MaskedSoftmaxBackward",
    .summary = "The gradient of MaskedSoftmax's x, derived from its spec.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_masked_softmax_backward_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ROWS,
    .in_place = true,
    .yields = true,
    .primary = input_x,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .is_backward = true,
    .backward = &backward,
};

opf_status opfnn_masked_softmax_backward(opf_context *context, const opf_tensor *x,
                                         const opf_tensor *length, const opf_tensor *y_grad,
                                         const opfnn_masked_softmax_backward_attrs *attrs,
                                         const opf_tensor *x_grad, opf_error *error) {
    const opf_tensor *const inputs[] = {x, length, y_grad};
    const opf_tensor *const outputs[] = {x_grad};
    return opf_run_typed(&opfnn_masked_softmax_backward_op, context, inputs, attrs, outputs, error);
}
