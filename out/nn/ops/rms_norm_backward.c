/* Generated from nn/rms_norm.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/rms_norm_backward.h"

enum { attr_T, attr_epsilon };
enum { input_x, input_weight, input_y_grad };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "epsilon", .kind = OPF_ATTR_FLOAT, .initial.real = 1e-06, .has_min = true,
     .min.real = 0.0, .offset = offsetof(opfnn_rms_norm_backward_attrs, epsilon)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
    {.name = "weight", .type_attr = attr_T, .per_channel = true},
    {.name = "y_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_operand_info the_outputs[] = {
    {.name = "x_grad", .type_attr = attr_T, .gradient_of = 1},
    {.name = "weight_grad", .type_attr = attr_T, .per_channel = true, .gradient_of = 2},
};

static const opf_backward_info backward = {
    .forward = "RMSNorm",
    .passes[OPF_PASS_ROWS] = 1,
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_x, 1, error));
    OPF_TRY(opf_require_per_channel(call, input_weight, error));
    OPF_TRY(opf_require_same_shape(call, input_y_grad, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_per_channel(call, &results[1]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_rms_norm_backward_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_passes, opfnn_rms_norm_backward_kernels);

const opf_op opfnn_rms_norm_backward_op = {
    .abi = 2,
    .name = "RMSNormBackward",
    .summary = "The gradients of RMSNorm's x and weight, derived from its spec.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_rms_norm_backward_attrs),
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

opf_status opfnn_rms_norm_backward(opf_context *context, const opf_tensor *x,
                                   const opf_tensor *weight, const opf_tensor *y_grad,
                                   const opfnn_rms_norm_backward_attrs *attrs,
                                   const opf_tensor *x_grad, const opf_tensor *weight_grad,
                                   opf_error *error) {
    const opf_tensor *const inputs[] = {x, weight, y_grad};
    const opf_tensor *const outputs[] = {x_grad, weight_grad};
    return opf_run_typed(&opfnn_rms_norm_backward_op, context, inputs, attrs, outputs, error);
}
