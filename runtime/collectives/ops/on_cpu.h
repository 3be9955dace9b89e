/* The whole of a collective call, for tensors in CPU memory. */
#ifndef OPF_COLLECTIVES_OPS_ON_CPU_H
#define OPF_COLLECTIVES_OPS_ON_CPU_H

#include "collectives/ops/plans.h"

opf_status opf_cpu_move(const opf_call *call, opf_planner *planner, opf_error *error);
opf_status opf_cpu_merge(const opf_call *call, opf_planner *planner, const opf_call *merging,
                         opf_error *error);

#endif
