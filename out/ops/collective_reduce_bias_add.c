/* Generated from specs/collective_reduce_bias_add.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "collectives/all_reduce.h"
#include "collectives/repeat.h"
#include "cpu/typed.h"

#include "opforge/ops/collective_reduce_bias_add.h"

enum { attr_T, attr_group_size, attr_group_key, attr_instance_key, attr_timeout_seconds };
enum { input_input, input_bias, input_residual };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "group_size", .kind = OPF_ATTR_INT, .required = true, .initial.integer = OPF_UNSET_INT,
     .has_min = true, .min.integer = 1,
     .offset = offsetof(opf_collective_reduce_bias_add_attrs, group_size)},
    {.name = "group_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opf_collective_reduce_bias_add_attrs, group_key)},
    {.name = "instance_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opf_collective_reduce_bias_add_attrs, instance_key)},
    {.name = "timeout_seconds", .kind = OPF_ATTR_FLOAT, .initial.real = 0.0, .has_min = true,
     .min.real = 0.0, .offset = offsetof(opf_collective_reduce_bias_add_attrs, timeout_seconds)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "input", .type_attr = attr_T},
    {.name = "bias", .type_attr = attr_T, .per_channel = true},
    {.name = "residual", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "output", .type_attr = attr_T},
};

static const opf_effect_info the_effects[] = {
    {.resource = "CollectiveReduceOrdering", .writes = true, .per_device = false},
};

OPF_DEFINE_DIGEST(digest, opf_collective_reduce_bias_add_op)

static const opf_collective_info collective = {
    .size = attr_group_size,
    .key = attr_group_key,
    .instance = attr_instance_key,
    .timeout = attr_timeout_seconds,
    .hint = OPF_NO_ATTR,
    .on_refusal = opf_collective_refused,
    .digest = digest,
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_input, 1, error));
    OPF_TRY(opf_require_per_channel(call, input_bias, error));
    OPF_TRY(opf_require_same_shape(call, input_residual, error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_collective_reduce_bias_add_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_all_reduce, opf_collective_reduce_bias_add_kernels);

const opf_op opf_collective_reduce_bias_add_op = {
    .abi = 2,
    .name = "CollectiveReduceBiasAdd",
    .summary = "Ends a row-parallel linear layer: sums input over the ranks, then adds bias and "
               "residual.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_collective_reduce_bias_add_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .effects = the_effects,
    .effect_count = OPF_COUNT(the_effects),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ALL_REDUCE,
    .in_place = true,
    .primary = input_input,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .collective = &collective,
};

opf_status opf_collective_reduce_bias_add(opf_context *context, const opf_tensor *input,
                                          const opf_tensor *bias, const opf_tensor *residual,
                                          const opf_collective_reduce_bias_add_attrs *attrs,
                                          const opf_tensor *output, opf_error *error) {
    const opf_tensor *const inputs[] = {input, bias, residual};
    const opf_tensor *const outputs[] = {output};
    return opf_run_typed_collective(&opf_collective_reduce_bias_add_op, context, inputs, attrs, outputs, error);
}
