#include "collectives/ops/on_cpu.h"

#include "collectives/all_reduce.h"
#include "collectives/merger.h"

opf_status opf_cpu_move(const opf_call *call, opf_planner *planner, opf_error *error) {
    opf_group *group = NULL;
    opf_collective plan;
    opf_error why;
    /* It runs no kernel, but asking for the level settles which sizes outgrow the cache. */
    if (opf_isa_level(&(int){0}, &why) != OPF_OK ||
        opf_collective_prepare(call, planner, &group, &plan, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return opf_group_run(group, &plan, error);
}

opf_status opf_cpu_merge(const opf_call *call, opf_planner *planner, const opf_call *merging,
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
    return opf_cpu_merge(call, opf_plan_all_reduce, call, error);
}

opf_status opf_collective_permute_cpu(const opf_call *call, opf_error *error) {
    return opf_cpu_move(call, opf_plan_permute, error);
}
