/* Generated from nn/collective_barrier.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "collectives/all_reduce.h"
#include "collectives/repeat.h"
#include "cpu/typed.h"

#include "opforge/nn/ops/collective_barrier.h"

enum { attr_group_size, attr_group_key, attr_instance_key, attr_timeout_seconds };


static const opf_attr_info the_attrs[] = {
    {.name = "group_size", .kind = OPF_ATTR_INT, .required = true, .initial.integer = OPF_UNSET_INT,
     .has_min = true, .min.integer = 1,
     .offset = offsetof(opfnn_collective_barrier_attrs, group_size)},
    {.name = "group_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opfnn_collective_barrier_attrs, group_key)},
    {.name = "instance_key", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opfnn_collective_barrier_attrs, instance_key)},
    {.name = "timeout_seconds", .kind = OPF_ATTR_FLOAT, .initial.real = 0.0, .has_min = true,
     .min.real = 0.0, .offset = offsetof(opfnn_collective_barrier_attrs, timeout_seconds)},
};

static const opf_effect_info the_effects[] = {
    {.resource = "CollectiveReduceOrdering", .writes = true, .per_device = false},
};

OPF_DEFINE_DIGEST(digest, opfnn_collective_barrier_op)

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
    (void)call;
    (void)results;
    (void)error;
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_collective_barrier_op);

opf_status opfnn_collective_barrier_cpu(const opf_call *call, opf_error *error);
static const opf_cpu_op the_cpu_op = {.run = opfnn_collective_barrier_cpu};

const opf_op opfnn_collective_barrier_op = {
    .abi = 2,
    .name = "CollectiveBarrier",
    .summary = "Waits until every rank of a group has come, as opf_group_barrier does.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_collective_barrier_attrs),
    .effects = the_effects,
    .effect_count = OPF_COUNT(the_effects),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_NATIVE,
    .yields = true,
    .selectors = 0,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .collective = &collective,
};

opf_status opfnn_collective_barrier(opf_context *context,
                                    const opfnn_collective_barrier_attrs *attrs, opf_error *error) {
    return opf_run_typed_collective(&opfnn_collective_barrier_op, context, NULL, attrs, NULL, error);
}
