/* What all transports share of the public group API. */
#include "collectives/group.h"

#include "core/hash.h"
#include "core/process.h"

#include <unistd.h>

static bool is_inherited(const opf_group *group, pid_t process) {
    const pid_t owner = group->process;
    return owner && owner != process &&
           !(group->transport->is_whole_copy && group->transport->is_whole_copy(group));
}

/* This and freeing ask the kernel, since a child may tidy up in its own handler of fork(). */
void opf_group_fail(opf_group *group, const opf_error *why) {
    if (!is_inherited(group, getpid()))
        group->transport->fail(group, why);
}

void opf_group_tell_refusal(opf_group *group, const opf_error *why) {
    opf_error for_peers;
    opf_error_set(&for_peers, OPF_CANCELLED, "the call of rank %d was refused: %s", group->rank,
                  why->message);
    opf_group_fail(group, &for_peers);
}

opf_status opf_group_check_process(const char *caller, opf_group *group, opf_error *error) {
    const pid_t process = opf_own_process_id();
    if (group->process == process)
        return OPF_OK;
    if (is_inherited(group, process))
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: rank %d of this group is process %ld; this one only inherited the "
                        "membership through fork, and must make a group of its own",
                        caller, group->rank, (long)group->process);
    group->process = process;
    return OPF_OK;
}

int opf_group_rank(const opf_group *group) {
    return group->rank;
}

int opf_group_size(const opf_group *group) {
    return group->size;
}

void opf_group_abort(opf_group *group, const char *reason) {
    if (!group)
        return;
    opf_error why;
    opf_error_set(&why, OPF_CANCELLED, "rank %d aborted the group: %s", group->rank,
                  reason ? reason : "no reason given");
    opf_group_fail(group, &why);
}

void opf_group_free(opf_group *group) {
    if (!group)
        return;
    if (is_inherited(group, getpid())) {
        if (group->transport->discard)
            group->transport->discard(group);
        return;
    }
    opf_error why;
    opf_error_set(&why, OPF_CANCELLED, "rank %d has left the group", group->rank);
    (group->transport->leave ? group->transport->leave : group->transport->fail)(group, &why);
    group->transport->release(group);
}

opf_status opf_group_reset(opf_group *group, double timeout_seconds, opf_error *error) {
    if (!group)
        return OPF_REFUSE(error, "opf_group_reset: group is NULL");
    OPF_TRY(opf_group_timeout("opf_group_reset", &timeout_seconds, error));
    OPF_TRY(opf_group_enter("opf_group_reset", group, error));
    const opf_status status = group->transport->reset(group, timeout_seconds, error);
    opf_group_leave(group);
    return status;
}

opf_status opf_group_run(opf_group *group, const opf_collective *plan, opf_error *error) {
    OPF_TRY(opf_group_enter(plan->op->name, group, error));
    const opf_call_facts *facts = opf_take_repeatable();
    const opf_status status = group->transport->run(group, plan, error);
    if (status == OPF_OK)
        opf_remember(&group->remembered, plan, facts);
    opf_group_leave(group);
    return status;
}

static opf_collective plan_without_call(const opf_op *op, size_t bytes, double timeout) {
    return (opf_collective){.op = op,
                            .digest = opf_hash_bytes(bytes, op->name, strlen(op->name)),
                            .timeout = timeout,
                            .route = {OPF_ALL_RANKS, OPF_ALL_RANKS},
                            .bytes = bytes,
                            .output_pitch = bytes};
}

opf_collective opf_barrier_plan(double timeout) {
    static const opf_op barrier = {.name = "opf_group_barrier"};
    return plan_without_call(&barrier, 0, timeout);
}

opf_collective opf_sharing_plan(const void *own, size_t bytes, void *all, double timeout) {
    static const opf_op sharing = {.name = "opf_group_share"};
    opf_collective plan = plan_without_call(&sharing, bytes, timeout);
    plan.input = own;
    plan.output = all;
    return plan;
}

opf_status opf_group_barrier(opf_group *group, double timeout_seconds, opf_error *error) {
    if (!group)
        return OPF_REFUSE(error, "opf_group_barrier: group is NULL");
    opf_error why;
    if (opf_group_timeout("opf_group_barrier", &timeout_seconds, &why) != OPF_OK) {
        opf_group_tell_refusal(group, &why);
        return OPF_FAIL(error, why.status, "%s", why.message);
    }
    const opf_collective plan = opf_barrier_plan(timeout_seconds);
    return opf_group_run(group, &plan, error);
}

opf_status opf_group_share(opf_group *group, const void *own, size_t bytes, void *all,
                           double timeout, opf_error *error) {
    OPF_TRY(opf_group_timeout("opf_group_share", &timeout, error));
    const opf_collective plan = opf_sharing_plan(own, bytes, all, timeout);
    return opf_group_run(group, &plan, error);
}

void opf_phrase_add_rank(opf_phrase *ranks, int rank) {
    opf_phrase_add(ranks, "%srank %d", ranks->text[0] ? ", " : "", rank);
}

void opf_word_timeout(opf_error *why, double seconds, const char *ranks, int size) {
    opf_error_set(why, OPF_DEADLINE_EXCEEDED, "timed out after %g s waiting for %s, of %d ranks",
                  seconds, ranks, size);
}

opf_status opf_group_timeout(const char *caller, double *seconds, opf_error *error) {
    const double year = 365.0 * 24 * 3600;
    if (!(*seconds >= 0 && *seconds <= year))
        return OPF_REFUSE(error, "%s: the timeout is %g s, but must be from 0 (%g s) to a year",
                          caller, *seconds, OPF_DEFAULT_TIMEOUT_SECONDS);
    if (*seconds == 0)
        *seconds = OPF_DEFAULT_TIMEOUT_SECONDS;
    return OPF_OK;
}

static opf_status claim(const char *caller, opf_group *group, opf_error *error) {
    OPF_TRY(opf_group_check_process(caller, group, error));
    if (atomic_exchange_explicit(&group->in_call, true, memory_order_acq_rel))
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s: another thread is already making a call as rank %d of this group",
                        caller, group->rank);
    return OPF_OK;
}

static opf_status refuse_outsider(const char *caller, opf_group *group, opf_error *error) {
    const char *advice = group->standing == OPF_NOT_JOINED
                             ? "has not joined its group; call opf_group_join first"
                             : "failed to join its group; free the membership and make another";
    opf_group_leave(group);
    return OPF_FAIL(error, OPF_FAILED_PRECONDITION, "%s: rank %d %s", caller, group->rank, advice);
}

opf_status opf_group_enter(const char *caller, opf_group *group, opf_error *error) {
    OPF_TRY(claim(caller, group, error));
    return group->standing == OPF_JOINED ? OPF_OK : refuse_outsider(caller, group, error);
}

opf_status opf_group_join(opf_group *group, double timeout_seconds, opf_error *error) {
    if (!group)
        return OPF_REFUSE(error, "opf_group_join: group is NULL");
    OPF_TRY(opf_group_timeout("opf_group_join", &timeout_seconds, error));
    OPF_TRY(claim("opf_group_join", group, error));
    if (group->standing == OPF_JOIN_FAILED)
        return refuse_outsider("opf_group_join", group, error);
    opf_status status = OPF_OK;
    if (group->standing == OPF_NOT_JOINED)
        status = group->transport->join(group, timeout_seconds, error);
    group->standing = status == OPF_OK ? OPF_JOINED : OPF_JOIN_FAILED;
    opf_group_leave(group);
    return status;
}
