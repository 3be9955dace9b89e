/* Generated from specs/ops.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "released_ops/ops/channel_norm.h"

#include "core/checks.h"
#include "core/verify.h"
#include "cpu/kernel.h"

enum { attr_T, attr_data_format };
enum { input_x };

static const opf_dtype choices_T[] = {OPF_F32};
static const char *const choices_data_format[] = {"NHWC", "NCHW"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "data_format", .kind = OPF_ATTR_ENUM,
     .initial.integer = OPF_CHANNEL_NORM_DATA_FORMAT_NHWC, .names = choices_data_format,
     .choice_count = OPF_COUNT(choices_data_format),
     .offset = offsetof(opf_channel_norm_attrs, data_format)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "norm", .type_attr = attr_T, .per_channel = true},
};

static opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_x, 2, error));
    opf_infer_per_channel(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_channel_norm_op);

OPF_DEFINE_CPU_OP(on_cpu, opf_cpu_reduce, opf_channel_norm_kernels);

const opf_op opf_channel_norm_op = {
    .abi = 2,
    .name = "ChannelNorm",
    .summary = "A reduce with a term and a finish.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_channel_norm_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_SENSITIVE, .attr = attr_data_format,
               .channels_first = OPF_CHANNEL_NORM_DATA_FORMAT_NCHW},
    .pattern = OPF_REDUCE,
    .in_place = true,
    .primary = input_x,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &on_cpu,
};

opf_status opf_channel_norm(opf_context *context, const opf_tensor *x,
                            const opf_channel_norm_attrs *attrs, const opf_tensor *norm,
                            opf_error *error) {
    const opf_tensor *const inputs[] = {x};
    const opf_tensor *const outputs[] = {norm};
    return opf_call_typed(&opf_channel_norm_op, context, inputs, attrs, outputs, error);
}
