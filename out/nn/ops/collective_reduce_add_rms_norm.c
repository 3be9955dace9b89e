/* Generated from nn/collective_reduce_add_rms_norm.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "collectives/all_reduce.h"
#include "collectives/repeat.h"
#include "cpu/typed.h"

#include "opforge/nn/ops/collective_reduce_add_rms_norm.h"

enum { attr_T, attr_group_size, attr_group_key, attr_instance_key, attr_epsilon, attr_order,
       attr_timeout_seconds };
enum { input_input, input_residual, input_weight };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};
static const char *const choices_order[] = {"Ranks", "Pairs"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "group_size", .kind = OPF_ATTR_INT, .required = true, .initial.integer = OPF_UNSET_INT,
     .has_min = true, .min.integer = 1,
     .offset = offsetof(opfnn_collective_reduce_add_rms_norm_attrs, group_size)},
    {.name = "group_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opfnn_collective_reduce_add_rms_norm_attrs, group_key)},
    {.name = "instance_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opfnn_collective_reduce_add_rms_norm_attrs, instance_key)},
    {.name = "epsilon", .kind = OPF_ATTR_FLOAT, .initial.real = 1e-06, .has_min = true,
     .min.real = 0.0, .offset = offsetof(opfnn_collective_reduce_add_rms_norm_attrs, epsilon)},
    {.name = "order", .kind = OPF_ATTR_ENUM,
     .initial.integer = OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ORDER_RANKS, .names = choices_order,
     .choice_count = OPF_COUNT(choices_order),
     .offset = offsetof(opfnn_collective_reduce_add_rms_norm_attrs, order)},
    {.name = "timeout_seconds", .kind = OPF_ATTR_FLOAT, .initial.real = 0.0, .has_min = true,
     .min.real = 0.0,
     .offset = offsetof(opfnn_collective_reduce_add_rms_norm_attrs, timeout_seconds)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "input", .type_attr = attr_T},
    {.name = "residual", .type_attr = attr_T},
    {.name = "weight", .type_attr = attr_T, .per_channel = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "sum", .type_attr = attr_T},
    {.name = "y", .type_attr = attr_T},
};

static const opf_effect_info the_effects[] = {
    {.resource = "CollectiveReduceOrdering", .writes = true, .per_device = false},
};

OPF_DEFINE_DIGEST(digest, opfnn_collective_reduce_add_rms_norm_op)

static const opf_collective_info collective = {
    .size = attr_group_size,
    .key = attr_group_key,
    .instance = attr_instance_key,
    .timeout = attr_timeout_seconds,
    .hint = OPF_NO_ATTR,
    .order_plus_1 = attr_order + 1,
    .finishes_on_rows = true,
    .rounds_merged = true,
    .on_refusal = opf_collective_refused,
    .digest = digest,
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_input, 1, error));
    OPF_TRY(opf_require_same_shape(call, input_residual, error));
    OPF_TRY(opf_require_per_channel(call, input_weight, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_same_shape(call, &results[1]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_collective_reduce_add_rms_norm_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_all_reduce, opfnn_collective_reduce_add_rms_norm_kernels);

const opf_op opfnn_collective_reduce_add_rms_norm_op = {
    .abi = 2,
    .name = "CollectiveReduceAddRMSNorm",
    .summary = "Sums input over the ranks, adds residual and takes RMSNorm, with the bits of "
               "CollectiveReduce and then AddRMSNorm.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_collective_reduce_add_rms_norm_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .effects = the_effects,
    .effect_count = OPF_COUNT(the_effects),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ALL_REDUCE,
    .in_place = true,
    .yields = true,
    .primary = input_input,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .collective = &collective,
};

opf_status opfnn_collective_reduce_add_rms_norm(
    opf_context *context, const opf_tensor *input, const opf_tensor *residual,
    const opf_tensor *weight, const opfnn_collective_reduce_add_rms_norm_attrs *attrs,
    const opf_tensor *sum, const opf_tensor *y, opf_error *error) {
    const opf_tensor *const inputs[] = {input, residual, weight};
    const opf_tensor *const outputs[] = {sum, y};
    return opf_run_typed_collective(&opfnn_collective_reduce_add_rms_norm_op, context, inputs, attrs, outputs, error);
}
