/* Generated from nn/adam_w.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/adam_w.h"

enum { attr_T, attr_beta1, attr_beta2, attr_epsilon, attr_decay };
enum { input_weight, input_slope, input_m, input_s, input_rate, input_step, input_slope_scale };

static const opf_dtype choices_T[] = {OPF_BF16, OPF_F32};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "beta1", .kind = OPF_ATTR_FLOAT, .initial.real = 0.9,
     .offset = offsetof(opfnn_adam_w_attrs, beta1)},
    {.name = "beta2", .kind = OPF_ATTR_FLOAT, .initial.real = 0.999,
     .offset = offsetof(opfnn_adam_w_attrs, beta2)},
    {.name = "epsilon", .kind = OPF_ATTR_FLOAT, .initial.real = 1e-08,
     .offset = offsetof(opfnn_adam_w_attrs, epsilon)},
    {.name = "decay", .kind = OPF_ATTR_FLOAT, .initial.real = 0.01,
     .offset = offsetof(opfnn_adam_w_attrs, decay)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "weight", .dtype = OPF_F32},
    {.name = "slope", .type_attr = attr_T},
    {.name = "m", .dtype = OPF_F32},
    {.name = "s", .dtype = OPF_F32},
    {.name = "rate", .dtype = OPF_F32, .single = true},
    {.name = "step", .dtype = OPF_F32, .single = true},
    {.name = "slope_scale", .dtype = OPF_F32, .single = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "new_weight", .dtype = OPF_F32},
    {.name = "new_m", .dtype = OPF_F32},
    {.name = "new_s", .dtype = OPF_F32},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_same_shape(call, input_slope, error));
    OPF_TRY(opf_require_same_shape(call, input_m, error));
    OPF_TRY(opf_require_same_shape(call, input_s, error));
    OPF_TRY(opf_require_rank(call, input_rate, 0, error));
    OPF_TRY(opf_require_rank(call, input_step, 0, error));
    OPF_TRY(opf_require_rank(call, input_slope_scale, 0, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_same_shape(call, &results[1]);
    opf_infer_same_shape(call, &results[2]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_adam_w_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opfnn_adam_w_kernels);

const opf_op opfnn_adam_w_op = {
    .abi = 2,
    .name = "AdamW",
    .summary = "One step of AdamW. What changes from step to step comes in tensors, so it can "
               "stay on the device.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_adam_w_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_MAP,
    .in_place = true,
    .yields = true,
    .primary = input_weight,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opfnn_adam_w(opf_context *context, const opf_tensor *weight, const opf_tensor *slope,
                        const opf_tensor *m, const opf_tensor *s, const opf_tensor *rate,
                        const opf_tensor *step, const opf_tensor *slope_scale,
                        const opfnn_adam_w_attrs *attrs, const opf_tensor *new_weight,
                        const opf_tensor *new_m, const opf_tensor *new_s, opf_error *error) {
    const opf_tensor *const inputs[] = {weight, slope, m, s, rate, step, slope_scale};
    const opf_tensor *const outputs[] = {new_weight, new_m, new_s};
    return opf_run_typed(&opfnn_adam_w_op, context, inputs, attrs, outputs, error);
}
