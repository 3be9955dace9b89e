/* The groups of a function's collectives.
 *
 * Ranks pair their calls in the order in which they come. So collectives that share a group take
 * turns, even from branches that run at once: in the order in which they are planned, which follows
 * from the function alone and is thus the same on every rank. */
#include "graph/exec/plan.h"

#include <inttypes.h>

static opf_group *callers_group(const opf_prepared *prepared, size_t index) {
    return opf_context_group(prepared->context, prepared->callers_team->groups.items[index].key);
}

/* The caller's context may hold one membership under several keys. */
static size_t first_with_same_membership(const opf_prepared *prepared, size_t index) {
    const opf_group *membership = callers_group(prepared, index);
    size_t first = 0;
    while (first < index && (!membership || callers_group(prepared, first) != membership))
        first++;
    return first;
}

static opf_plan_group *group_for(const opf_plan_site *site, int64_t key) {
    opf_prepared *prepared = site->prepared;
    opf_plan_team *team = site->team;
    OPF_FOR_EACH(group, team->groups)
        if (group->key == key)
            return group;
    const size_t index = team->groups.count;
    OPF_INSIST(index < OPF_MAX_REPLICAS, "%s uses more group keys than the limit of %d",
               prepared->name, OPF_MAX_REPLICAS);
    opf_group **members = OPF_NEW_IN(&prepared->arena, opf_group *, (size_t)team->size);
    OPF_APPEND_TO(&prepared->arena, team->groups, (opf_plan_group){.key = key, .members = members});
    team->groups.items[index].turns_of =
        team->size ? index : first_with_same_membership(prepared, index);
    return &team->groups.items[index];
}

opf_plan_group *opf_plan_begin_turn(const opf_plan_site *site, int64_t key) {
    const size_t turns_of = group_for(site, key)->turns_of;
    opf_plan_group *group = &site->team->groups.items[turns_of];
    /* Replicas are planned one after the other, so an earlier rank's record is stale. */
    if (site->in_branch && group->last_signal && group->last_rank == site->rank &&
        group->last_done.lane != site->lane) {
        group->last_signal->syncs = true;
        opf_plan_wait(site, group->last_done);
    }
    return group;
}

/* The signal waits for a GPU's queued work only if another lane turns out to need that. */
void opf_plan_end_turn(const opf_plan_site *site, opf_plan_group *group) {
    if (!site->in_branch)
        return;
    group->last_signal = opf_plan_add_step(site, OPF_STEP_SIGNAL, site->lane->busy, NULL, 0, 0);
    group->last_done = (opf_plan_moment){site->lane, ++site->lane->signals};
    group->last_rank = site->rank;
}

static opf_status renew_group(const opf_plan_team *team, const opf_plan_group *group,
                              opf_error *error) {
    for (int rank = 0; rank < team->size; rank++) {
        opf_group_free(group->members[rank]);
        group->members[rank] = NULL;
    }
    OPF_TRY(opf_group_new_threads(team->size, group->members, error));
    OPF_FOR_EACH(seat, team->seats)
        OPF_TRY(
            opf_context_set_group(seat->context, group->key, group->members[seat->rank], error));
    return OPF_OK;
}

opf_status opf_plan_make_groups(opf_prepared *prepared, opf_error *error) {
    OPF_FOR_EACH(team, prepared->teams)
        OPF_FOR_EACH(group, (*team)->groups)
            if ((*team)->size)
                OPF_TRY(renew_group(*team, group, error));
    prepared->needs_groups = false;
    return opf_plan_lend_callers_groups(prepared, error); /* so that a run need not allocate */
}

opf_status opf_plan_lend_callers_groups(const opf_prepared *prepared, opf_error *error) {
    const opf_plan_team *team = prepared->callers_team;
    for (size_t i = 0; i < team->groups.count; i++) {
        const opf_plan_group *group = &team->groups.items[i];
        const opf_plan_group *first = &team->groups.items[first_with_same_membership(prepared, i)];
        if (first->turns_of != group->turns_of && prepared->threads_started)
            return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                            "%s: the keys %" PRId64 " and %" PRId64
                            " now name one group, which its branches would use at once; prepare "
                            "it again",
                            prepared->name, first->key, group->key);
        opf_group *membership = callers_group(prepared, i);
        OPF_FOR_EACH(seat, team->seats)
            OPF_TRY(opf_context_set_group(seat->context, group->key, membership, error));
    }
    return OPF_OK;
}

void opf_plan_abort_callers_groups(const opf_prepared *prepared, const char *reason) {
    OPF_FOR_EACH(group, prepared->callers_team->groups) {
        opf_group *callers = opf_context_group(prepared->context, group->key);
        if (callers)
            opf_group_abort(callers, reason);
    }
}
