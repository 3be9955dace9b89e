/* Generated from specs/collective_reduce.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "collectives/all_reduce.h"
#include "collectives/repeat.h"
#include "cpu/typed.h"

#include "opforge/ops/collective_reduce.h"

enum { attr_T, attr_group_size, attr_group_key, attr_instance_key, attr_merge_op, attr_final_op,
       attr_subdiv_offsets, attr_wait_for, attr_communication_hint, attr_timeout_seconds,
       attr_order };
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
     .offset = offsetof(opf_collective_reduce_attrs, group_size)},
    {.name = "group_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opf_collective_reduce_attrs, group_key)},
    {.name = "instance_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opf_collective_reduce_attrs, instance_key)},
    {.name = "merge_op", .kind = OPF_ATTR_ENUM, .required = true, .names = choices_merge_op,
     .choice_count = OPF_COUNT(choices_merge_op),
     .offset = offsetof(opf_collective_reduce_attrs, merge_op)},
    {.name = "final_op", .kind = OPF_ATTR_ENUM, .required = true, .names = choices_final_op,
     .choice_count = OPF_COUNT(choices_final_op),
     .offset = offsetof(opf_collective_reduce_attrs, final_op)},
    {.name = "subdiv_offsets", .kind = OPF_ATTR_INTS, .initial.list = {NULL, 0},
     .offset = offsetof(opf_collective_reduce_attrs, subdiv_offsets)},
    {.name = "wait_for", .kind = OPF_ATTR_INTS, .initial.list = {NULL, 0},
     .offset = offsetof(opf_collective_reduce_attrs, wait_for)},
    {.name = "communication_hint", .kind = OPF_ATTR_STRING, .initial.string = "auto",
     .offset = offsetof(opf_collective_reduce_attrs, communication_hint)},
    {.name = "timeout_seconds", .kind = OPF_ATTR_FLOAT, .initial.real = 0.0, .has_min = true,
     .min.real = 0.0, .offset = offsetof(opf_collective_reduce_attrs, timeout_seconds)},
    {.name = "order", .kind = OPF_ATTR_ENUM, .initial.integer = OPF_COLLECTIVE_REDUCE_ORDER_RANKS,
     .names = choices_order, .choice_count = OPF_COUNT(choices_order),
     .offset = offsetof(opf_collective_reduce_attrs, order)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "input", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "data", .type_attr = attr_T},
};

static const opf_effect_info the_effects[] = {
    {.resource = "CollectiveReduceOrdering", .writes = true, .per_device = false},
};

OPF_DEFINE_DIGEST(digest, opf_collective_reduce_op)

static const opf_collective_info collective = {
    .size = attr_group_size,
    .key = attr_group_key,
    .instance = attr_instance_key,
    .timeout = attr_timeout_seconds,
    .hint = attr_communication_hint,
    .order_plus_1 = attr_order + 1,
    .on_refusal = opf_collective_refused,
    .digest = digest,
};

static const opf_dtype holds_group_size[] = {OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_I32, OPF_NO_DTYPE, OPF_I32,
                                             OPF_NO_DTYPE, OPF_I32, OPF_NO_DTYPE, OPF_I32,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE, OPF_NO_DTYPE, OPF_NO_DTYPE,
                                             OPF_NO_DTYPE};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_attr_check_fit(call->op, attr_group_size, call->attrs[attr_group_size],
                               holds_group_size[call->variant], error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_collective_reduce_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_all_reduce, opf_collective_reduce_kernels);

const opf_op opf_collective_reduce_op = {
    .abi = 2,
    .name = "CollectiveReduce",
    .summary = "Merges one tensor from each rank of a group, in rank order, and gives all the "
               "result.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_collective_reduce_attrs),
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
    .selectors = 1U << attr_T | 1U << attr_merge_op | 1U << attr_final_op,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .collective = &collective,
};

opf_status opf_collective_reduce(opf_context *context, const opf_tensor *input,
                                 const opf_collective_reduce_attrs *attrs, const opf_tensor *data,
                                 opf_error *error) {
    const opf_tensor *const inputs[] = {input};
    const opf_tensor *const outputs[] = {data};
    return opf_run_typed_collective(&opf_collective_reduce_op, context, inputs, attrs, outputs, error);
}
