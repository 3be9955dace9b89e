/* The bodies of the second library's collectives, which a static link may leave out. */
#include "collectives/ops/on_cpu.h"

opf_status opfnn_collective_reduce_scatter_cpu(const opf_call *call, opf_error *error) {
    opf_call merging;
    opf_error why;
    if (opf_borrow_merge(call, opf_op_find, &merging, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    return opf_cpu_merge(call, opf_plan_scatter, &merging, error);
}

opf_status opfnn_collective_gather_cpu(const opf_call *call, opf_error *error) {
    return opf_cpu_move(call, opf_plan_gather, error);
}

opf_status opfnn_collective_broadcast_cpu(const opf_call *call, opf_error *error) {
    return opf_cpu_move(call, opf_plan_broadcast, error);
}

opf_status opfnn_collective_barrier_cpu(const opf_call *call, opf_error *error) {
    return opf_cpu_move(call, NULL, error);
}
