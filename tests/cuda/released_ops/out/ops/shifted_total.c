/* Generated from specs/ops.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "released_ops/ops/shifted_total.h"

#include "collectives/all_reduce.h"
#include "core/checks.h"
#include "core/verify.h"
#include "cpu/kernel.h"

enum { attr_T, attr_group_size };
enum { input_part, input_shift };

static const opf_dtype choices_T[] = {OPF_F32};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "group_size", .kind = OPF_ATTR_INT, .required = true, .initial.integer = OPF_UNSET_INT,
     .offset = offsetof(opf_shifted_total_attrs, group_size)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "part", .type_attr = attr_T},
    {.name = "shift", .type_attr = attr_T, .per_channel = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "total", .type_attr = attr_T},
};

static const opf_effect_info the_effects[] = {
    {.resource = "CollectiveReduceOrdering", .writes = true, .per_device = false},
};

OPF_DEFINE_DIGEST(digest, opf_shifted_total_op)

static const opf_collective_info collective = {
    .size = attr_group_size,
    .key = OPF_NO_ATTR,
    .instance = OPF_NO_ATTR,
    .timeout = OPF_NO_ATTR,
    .hint = OPF_NO_ATTR,
    .on_refusal = opf_collective_refused,
    .digest = digest,
};

static opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_part, 1, error));
    OPF_TRY(opf_require_per_channel(call, input_shift, error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_shifted_total_op);

OPF_DEFINE_CPU_OP(on_cpu, opf_cpu_all_reduce, opf_shifted_total_kernels);

const opf_op opf_shifted_total_op = {
    .abi = 2,
    .name = "ShiftedTotal",
    .summary = "An all_reduce whose finish has an input.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_shifted_total_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .effects = the_effects,
    .effect_count = OPF_COUNT(the_effects),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ALL_REDUCE,
    .in_place = true,
    .primary = input_part,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &on_cpu,
    .collective = &collective,
};

opf_status opf_shifted_total(opf_context *context, const opf_tensor *part, const opf_tensor *shift,
                             const opf_shifted_total_attrs *attrs, const opf_tensor *total,
                             opf_error *error) {
    const opf_tensor *const inputs[] = {part, shift};
    const opf_tensor *const outputs[] = {total};
    return opf_call_typed(&opf_shifted_total_op, context, inputs, attrs, outputs, error);
}
