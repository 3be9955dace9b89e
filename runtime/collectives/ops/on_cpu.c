/* The bodies of the collective ops, for tensors in CPU memory. */
#include "collectives/all_reduce.h"
#include "collectives/merger.h"
#include "collectives/ops/plans.h"

static opf_status move(const opf_call *call, opf_planner *planner, opf_error *error) {
    opf_group *group = NULL;
    opf_collective plan;
    opf_error why;
    /* It runs no kernel, but asking for the level settles which sizes outgrow the cache. */
    if (opf_isa_level(&(int){0}, &why) != OPF_OK ||
        opf_collective_prepare(call, planner, &group, &plan, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return opf_group_run(group, &plan, error);
}

static opf_status merge(const opf_call *call, opf_planner *planner, const opf_call *merging,
                        opf_error *error) {
    opf_group *group = NULL;
    opf_collective plan;
    opf_merger merger;
    opf_error why;
    if (opf_collective_prepare(call, planner, &group, &plan, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    plan.merging = merging;
    plan.merger = &merger;
    if (opf_merger_init(&merger, &plan, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return opf_group_run(group, &plan, error);
}

opf_status opf_cpu_all_reduce(const opf_call *call, opf_error *error) {
    return merge(call, opf_plan_all_reduce, call, error);
}

opf_status opfnn_collective_reduce_scatter_cpu(const opf_call *call, opf_error *error) {
    opf_call merging;
    opf_error why;
    if (opf_borrow_merge(call, opf_op_find, &merging, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return merge(call, opf_plan_scatter, &merging, error);
}

opf_status opf_collective_permute_cpu(const opf_call *call, opf_error *error) {
    return move(call, opf_plan_permute, error);
}

opf_status opfnn_collective_gather_cpu(const opf_call *call, opf_error *error) {
    return move(call, opf_plan_gather, error);
}

opf_status opfnn_collective_broadcast_cpu(const opf_call *call, opf_error *error) {
    return move(call, opf_plan_broadcast, error);
}

opf_status opfnn_collective_barrier_cpu(const opf_call *call, opf_error *error) {
    return move(call, NULL, error);
}
