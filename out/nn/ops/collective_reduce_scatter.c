/* Generated from nn/collective_reduce_scatter.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "collectives/all_reduce.h"
#include "collectives/repeat.h"
#include "cpu/typed.h"

#include "opforge/nn/ops/collective_reduce_scatter.h"

enum { attr_T, attr_group_size, attr_group_key, attr_instance_key, attr_merge_op, attr_final_op,
       attr_order, attr_timeout_seconds };
enum { input_input };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I32, OPF_I64};
static const char *const choices_merge_op[] = {"Min", "Max", "Mul", "Add"};
static const char *const choices_final_op[] = {"Id", "Div"};
static const char *const choices_order[] = {"Ranks", "Pairs"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "group_size", .kind = OPF_ATTR_INT, .required = true, .initial.integer = OPF_UNSET_INT,
     .has_min = true, .min.integer = 1,
     .offset = offsetof(opfnn_collective_reduce_scatter_attrs, group_size)},
    {.name = "group_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opfnn_collective_reduce_scatter_attrs, group_key)},
    {.name = "instance_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opfnn_collective_reduce_scatter_attrs, instance_key)},
    {.name = "merge_op", .kind = OPF_ATTR_ENUM, .required = true, .names = choices_merge_op,
     .choice_count = OPF_COUNT(choices_merge_op),
     .offset = offsetof(opfnn_collective_reduce_scatter_attrs, merge_op)},
    {.name = "final_op", .kind = OPF_ATTR_ENUM, .required = true, .names = choices_final_op,
     .choice_count = OPF_COUNT(choices_final_op),
     .offset = offsetof(opfnn_collective_reduce_scatter_attrs, final_op)},
    {.name = "order", .kind = OPF_ATTR_ENUM,
     .initial.integer = OPFNN_COLLECTIVE_REDUCE_SCATTER_ORDER_RANKS, .names = choices_order,
     .choice_count = OPF_COUNT(choices_order),
     .offset = offsetof(opfnn_collective_reduce_scatter_attrs, order)},
    {.name = "timeout_seconds", .kind = OPF_ATTR_FLOAT, .initial.real = 0.0, .has_min = true,
     .min.real = 0.0, .offset = offsetof(opfnn_collective_reduce_scatter_attrs, timeout_seconds)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "input", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "output", .type_attr = attr_T},
};

static const opf_effect_info the_effects[] = {
    {.resource = "CollectiveReduceOrdering", .writes = true, .per_device = false},
};

OPF_DEFINE_DIGEST(digest, opfnn_collective_reduce_scatter_op)

static const opf_collective_info collective = {
    .size = attr_group_size,
    .key = attr_group_key,
    .instance = attr_instance_key,
    .timeout = attr_timeout_seconds,
    .hint = OPF_NO_ATTR,
    .order_plus_1 = attr_order + 1,
    .has_shares = true,
    .on_refusal = opf_collective_refused,
    .digest = digest,
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_input, 1, error));
    OPF_TRY(opf_infer_scattered(call, &results[0], error));
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_collective_reduce_scatter_op);

opf_status opfnn_collective_reduce_scatter_cpu(const opf_call *call, opf_error *error);
static const opf_cpu_op the_cpu_op = {.run = opfnn_collective_reduce_scatter_cpu};

const opf_op opfnn_collective_reduce_scatter_op = {
    .abi = 2,
    .name = "CollectiveReduceScatter",
    .summary = "Gives each rank of a group its equal share, along axis 0, of CollectiveReduce's "
               "result.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_collective_reduce_scatter_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .effects = the_effects,
    .effect_count = OPF_COUNT(the_effects),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_NATIVE,
    .in_place = true,
    .yields = true,
    .primary = input_input,
    .selectors = 0,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .collective = &collective,
};

opf_status opfnn_collective_reduce_scatter(opf_context *context, const opf_tensor *input,
                                           const opfnn_collective_reduce_scatter_attrs *attrs,
                                           const opf_tensor *output, opf_error *error) {
    const opf_tensor *const inputs[] = {input};
    const opf_tensor *const outputs[] = {output};
    return opf_run_typed_collective(&opfnn_collective_reduce_scatter_op, context, inputs, attrs, outputs, error);
}
