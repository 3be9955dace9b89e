/* Generated from specs/bias_add_grad.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/bias_add_grad.h"

enum { attr_T, attr_data_format };
enum { input_out_backprop };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_I16, OPF_I32,
                                      OPF_I64, OPF_U8, OPF_U16, OPF_U32, OPF_U64, OPF_C64,
                                      OPF_C128};
static const char *const choices_data_format[] = {"NHWC", "NCHW"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "data_format", .kind = OPF_ATTR_ENUM,
     .initial.integer = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NHWC, .names = choices_data_format,
     .choice_count = OPF_COUNT(choices_data_format),
     .offset = offsetof(opf_bias_add_grad_attrs, data_format)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "out_backprop", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "output", .type_attr = attr_T, .per_channel = true},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_out_backprop, 2, error));
    opf_infer_per_channel(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_bias_add_grad_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_reduce, opf_bias_add_grad_kernels);

const opf_op opf_bias_add_grad_op = {
    .abi = 2,
    .name = "BiasAddGrad",
    .summary = "Sums out_backprop over every axis but the channel axis: the gradient of "
               "BiasAdd's bias.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_bias_add_grad_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_SENSITIVE, .attr = attr_data_format,
               .channels_first = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NCHW},
    .pattern = OPF_REDUCE,
    .in_place = true,
    .primary = input_out_backprop,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opf_bias_add_grad(opf_context *context, const opf_tensor *out_backprop,
                             const opf_bias_add_grad_attrs *attrs, const opf_tensor *output,
                             opf_error *error) {
    const opf_tensor *const inputs[] = {out_backprop};
    const opf_tensor *const outputs[] = {output};
    return opf_run_typed(&opf_bias_add_grad_op, context, inputs, attrs, outputs, error);
}
