/* Generated from specs/bias_add_gelu.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/bias_add_gelu_backward.h"

enum { attr_T, attr_data_format };
enum { input_value, input_bias, input_output_grad };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};
static const char *const choices_data_format[] = {"NHWC", "NCHW"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "data_format", .kind = OPF_ATTR_ENUM,
     .initial.integer = OPFNN_BIAS_ADD_GELU_BACKWARD_DATA_FORMAT_NHWC, .names = choices_data_format,
     .choice_count = OPF_COUNT(choices_data_format),
     .offset = offsetof(opfnn_bias_add_gelu_backward_attrs, data_format)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "value", .type_attr = attr_T},
    {.name = "bias", .type_attr = attr_T, .per_channel = true},
    {.name = "output_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_operand_info the_outputs[] = {
    {.name = "value_grad", .type_attr = attr_T, .gradient_of = 1},
    {.name = "bias_grad", .type_attr = attr_T, .per_channel = true, .gradient_of = 2},
};

static const opf_backward_info backward = {
    .forward = "BiasAddGelu",
    .forward_is_built_in = true,
    .passes[OPF_PASS_ROWS] = 1,
    .passes[OPF_PASS_PLANES] = 2,
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_value, 2, error));
    OPF_TRY(opf_require_per_channel(call, input_bias, error));
    OPF_TRY(opf_require_same_shape(call, input_output_grad, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_per_channel(call, &results[1]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_bias_add_gelu_backward_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_passes, opfnn_bias_add_gelu_backward_kernels);

const opf_op opfnn_bias_add_gelu_backward_op = {
    .abi = 2,
    .name = "BiasAddGeluBackward",
    .summary = "The gradients of BiasAddGelu's value and bias, derived from its spec.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_bias_add_gelu_backward_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_SENSITIVE, .attr = attr_data_format,
               .channels_first = OPFNN_BIAS_ADD_GELU_BACKWARD_DATA_FORMAT_NCHW},
    .pattern = OPF_ROWS,
    .in_place = true,
    .yields = true,
    .primary = input_value,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .is_backward = true,
    .backward = &backward,
};

opf_status opfnn_bias_add_gelu_backward(opf_context *context, const opf_tensor *value,
                                        const opf_tensor *bias, const opf_tensor *output_grad,
                                        const opfnn_bias_add_gelu_backward_attrs *attrs,
                                        const opf_tensor *value_grad, const opf_tensor *bias_grad,
                                        opf_error *error) {
    const opf_tensor *const inputs[] = {value, bias, output_grad};
    const opf_tensor *const outputs[] = {value_grad, bias_grad};
    return opf_run_typed(&opfnn_bias_add_gelu_backward_op, context, inputs, attrs, outputs, error);
}
