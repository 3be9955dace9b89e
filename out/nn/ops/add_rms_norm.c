/* Generated from nn/add_rms_norm.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/add_rms_norm.h"

enum { attr_T, attr_epsilon };
enum { input_x, input_residual, input_weight };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "epsilon", .kind = OPF_ATTR_FLOAT, .initial.real = 1e-06, .has_min = true,
     .min.real = 0.0, .offset = offsetof(opfnn_add_rms_norm_attrs, epsilon)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
    {.name = "residual", .type_attr = attr_T},
    {.name = "weight", .type_attr = attr_T, .per_channel = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "sum", .type_attr = attr_T},
    {.name = "y", .type_attr = attr_T},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_x, 1, error));
    OPF_TRY(opf_require_same_shape(call, input_residual, error));
    OPF_TRY(opf_require_per_channel(call, input_weight, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_same_shape(call, &results[1]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_add_rms_norm_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_rows, opfnn_add_rms_norm_kernels);

const opf_op opfnn_add_rms_norm_op = {
    .abi = 2,
    .name = "AddRMSNorm",
    .summary = "Adds residual to x, and takes RMSNorm of the sum, with the bits of those two "
               "calls.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_add_rms_norm_attrs),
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
};

opf_status opfnn_add_rms_norm(opf_context *context, const opf_tensor *x, const opf_tensor *residual,
                              const opf_tensor *weight, const opfnn_add_rms_norm_attrs *attrs,
                              const opf_tensor *sum, const opf_tensor *y, opf_error *error) {
    const opf_tensor *const inputs[] = {x, residual, weight};
    const opf_tensor *const outputs[] = {sum, y};
    return opf_run_typed(&opfnn_add_rms_norm_op, context, inputs, attrs, outputs, error);
}
