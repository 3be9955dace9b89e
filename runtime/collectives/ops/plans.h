/* From a call to its plan, and from there to its group. This is the same on every device. */
#ifndef OPF_COLLECTIVES_OPS_PLANS_H
#define OPF_COLLECTIVES_OPS_PLANS_H

#include "collectives/group.h"

/* Given a plan that sends a call's first input to all, for its first output, makes it the op's. */
typedef opf_status opf_planner(opf_collective *plan, const opf_group *group, opf_error *error);

opf_planner opf_plan_all_reduce, opf_plan_gather, opf_plan_broadcast, opf_plan_permute;

/* Its merging is still to be set: CollectiveReduceScatter runs the kernels of another op. */
opf_planner opf_plan_scatter;

#define OPF_LENDER_NAME "CollectiveReduce"

typedef opf_status opf_op_finder(const char *name, const opf_op **op, opf_error *error);

/* Makes merging a call of that op, with the attributes that call has of the same names. */
opf_status opf_borrow_merge(const opf_call *call, opf_op_finder *find, opf_call *merging,
                            opf_error *error);

/* Finds the call's group, and plans. If it fails, abandon the call. planner may be NULL. */
opf_status opf_collective_prepare(const opf_call *call, opf_planner *planner, opf_group **group,
                                  opf_collective *plan, opf_error *error);

/* The rest of the call, for tensors on a device other than the CPU. */
opf_status opf_collective_on_device(opf_group *group, const opf_collective *plan,
                                    const opf_device_work *work, opf_error *error);

#endif
