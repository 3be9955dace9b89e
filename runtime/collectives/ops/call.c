/* What the calls of all collective ops have in common. */
#include "collectives/all_reduce.h"
#include "collectives/ops/plans.h"

#include <inttypes.h>

static int64_t key_of(const opf_call *call) {
    const int attr = call->op->collective->key;
    return attr == OPF_NO_ATTR ? 0 : call->attrs[attr].integer;
}

void opf_collective_refused(const opf_call *call, const opf_error *why) {
    opf_group *group = opf_context_group(call->context, key_of(call));
    if (group)
        opf_group_tell_refusal(group, why);
}

static void start_plan(const opf_call *call, opf_collective *plan) {
    const opf_op *op = call->op;
    const opf_collective_info *roles = op->collective;
    const opf_view *input = &call->input_views[0];
    plan->op = op;
    plan->call = call;
    plan->digest = roles->digest(call);
    plan->timeout = roles->timeout == OPF_NO_ATTR ? 0 : call->attrs[roles->timeout].real;
    plan->route = (opf_route){OPF_ALL_RANKS, OPF_ALL_RANKS};
    plan->is_pairwise = false;
    plan->input = op->input_count ? input->data : NULL;
    plan->output = op->output_count ? call->output_views[0].data : NULL;
    plan->bytes = op->input_count ? input->elements * input->element_size : 0;
    plan->input_pitch = plan->output_pitch = 0;
    plan->merging = NULL;
    plan->merger = NULL;
}

opf_status opf_collective_prepare(const opf_call *call, opf_planner *planner, opf_group **group,
                                  opf_collective *plan, opf_error *error) {
    const opf_op *op = call->op;
    const opf_collective_info *roles = op->collective;
    *group = opf_context_group(call->context, key_of(call));
    if (!*group)
        return OPF_FAIL(error, OPF_NOT_FOUND,
                        "%s: the context has no group for the key %" PRId64
                        "; give it one with opf_context_set_group",
                        op->name, key_of(call));
    if (call->attrs[roles->size].integer != (*group)->size)
        return OPF_REFUSE(error, "%s: %s is %" PRId64 ", but the group has %d ranks", op->name,
                          op->attrs[roles->size].name, call->attrs[roles->size].integer,
                          (*group)->size);
    start_plan(call, plan);
    OPF_TRY(opf_group_timeout(op->name, &plan->timeout, error));
    return planner ? planner(plan, *group, error) : OPF_OK;
}

opf_status opf_collective_on_device(opf_group *group, const opf_collective *plan,
                                    const opf_device_work *work, opf_error *error) {
    if (!group->transport->on_device) {
        opf_error why;
        opf_error_set(&why, OPF_INVALID_ARGUMENT,
                      "%s: the tensors are on %s, but the group moves only host memory; use "
                      "one made by opf_group_new_threads or opf_group_new_nccl",
                      plan->op->name, opf_device_phrase(plan->call->device).text);
        return opf_call_abandon(plan->call, &why, error);
    }
    OPF_TRY(opf_group_enter(plan->op->name, group, error));
    const opf_status status = group->transport->on_device(group, plan, work, error);
    opf_group_leave(group);
    return status;
}
