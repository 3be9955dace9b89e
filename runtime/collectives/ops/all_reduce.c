#include "collectives/all_reduce.h"

#include "collectives/group.h"

#include <inttypes.h>

static int64_t key_of(const opf_call *call) {
    const int attr = call->op->collective->key;
    return attr == OPF_NO_ATTR ? 0 : call->attrs[attr].integer;
}

void opf_collective_refused(const opf_call *call, const opf_error *why) {
    opf_group *group = opf_context_group(call->context, key_of(call));
    if (!group)
        return;
    opf_error for_peers;
    opf_error_set(&for_peers, OPF_CANCELLED, "the call of rank %d was refused: %s", group->rank,
                  why->message);
    opf_group_fail(group, &for_peers);
}

opf_status opf_collective_prepare(const opf_call *call, opf_group **group,
                                  opf_collective *collective, opf_error *error) {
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
    collective->call = call;
    collective->digest = roles->digest(call);
    collective->timeout = roles->timeout == OPF_NO_ATTR ? 0 : call->attrs[roles->timeout].real;
    return opf_group_timeout(op->name, &collective->timeout, error);
}

opf_status opf_cpu_all_reduce(const opf_call *call, opf_error *error) {
    opf_group *group = NULL;
    opf_collective collective;
    opf_error why;
    if (opf_collective_prepare(call, &group, &collective, &why) != OPF_OK ||
        opf_map_plan_init(&collective.plan, call, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    OPF_TRY(opf_group_enter(call->op->name, group, error));
    const opf_status status = group->transport->all_reduce(group, &collective, error);
    opf_group_leave(group);
    return status;
}

opf_status opf_collective_on_device(const opf_call *call, const opf_device_work *work,
                                    opf_error *error) {
    opf_group *group = NULL;
    opf_collective collective;
    opf_error why;
    opf_status status = opf_collective_prepare(call, &group, &collective, &why);
    if (status == OPF_OK && !group->transport->on_device)
        status = OPF_REFUSE(&why,
                            "%s: the tensors are on %s, but the group moves only host memory; use "
                            "one made by opf_group_new_threads or opf_group_new_nccl",
                            call->op->name, opf_device_phrase(call->device).text);
    if (status != OPF_OK)
        return opf_call_abandon(call, &why, error);
    OPF_TRY(opf_group_enter(call->op->name, group, error));
    status = group->transport->on_device(group, &collective, work, error);
    opf_group_leave(group);
    return status;
}
