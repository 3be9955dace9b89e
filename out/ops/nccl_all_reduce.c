/* Generated from specs/nccl_all_reduce.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "collectives/all_reduce.h"
#include "collectives/repeat.h"
#include "cpu/typed.h"

#include "opforge/ops/nccl_all_reduce.h"

enum { attr_T, attr_reduction, attr_num_devices, attr_shared_name };
enum { input_input };

static const opf_dtype choices_T[] = {OPF_F16, OPF_F32, OPF_F64, OPF_I32, OPF_I64};
static const char *const choices_reduction[] = {"min", "max", "prod", "sum"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "reduction", .kind = OPF_ATTR_ENUM, .required = true, .names = choices_reduction,
     .choice_count = OPF_COUNT(choices_reduction),
     .offset = offsetof(opf_nccl_all_reduce_attrs, reduction)},
    {.name = "num_devices", .kind = OPF_ATTR_INT, .required = true,
     .initial.integer = OPF_UNSET_INT, .has_min = true, .min.integer = 1,
     .offset = offsetof(opf_nccl_all_reduce_attrs, num_devices)},
    {.name = "shared_name", .kind = OPF_ATTR_STRING, .required = true, .initial.string = NULL,
     .offset = offsetof(opf_nccl_all_reduce_attrs, shared_name)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "input", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "data", .type_attr = attr_T},
};

static const opf_effect_info the_effects[] = {
    {.resource = "NcclAllReduceOrdering", .writes = true, .per_device = true},
};

OPF_DEFINE_DIGEST(digest, opf_nccl_all_reduce_op)

static const opf_collective_info collective = {
    .size = attr_num_devices,
    .key = OPF_NO_ATTR,
    .instance = OPF_NO_ATTR,
    .timeout = OPF_NO_ATTR,
    .hint = OPF_NO_ATTR,
    .on_refusal = opf_collective_refused,
    .digest = digest,
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    (void)error;
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_nccl_all_reduce_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_all_reduce, opf_nccl_all_reduce_kernels);

const opf_op opf_nccl_all_reduce_op = {
    .abi = 2,
    .name = "NcclAllReduce",
    .summary = "Merges one tensor from each device of a group, in rank order, and gives all the "
               "result.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_nccl_all_reduce_attrs),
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
    .selectors = 1U << attr_T | 1U << attr_reduction,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .collective = &collective,
};

opf_status opf_nccl_all_reduce(opf_context *context, const opf_tensor *input,
                               const opf_nccl_all_reduce_attrs *attrs, const opf_tensor *data,
                               opf_error *error) {
    const opf_tensor *const inputs[] = {input};
    const opf_tensor *const outputs[] = {data};
    return opf_run_typed_collective(&opf_nccl_all_reduce_op, context, inputs, attrs, outputs, error);
}
