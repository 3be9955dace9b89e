#include "collectives/repeat.h"

#include "collectives/group.h"

/* Of the typed call that this thread is checking in full, or NULL. */
static _Thread_local const opf_call_facts *repeatable;

static size_t bytes_of(const opf_call_facts *facts) {
    return offsetof(opf_call_facts, words) + facts->count * sizeof *facts->words;
}

static const opf_tensor *const *keep_tensor(opf_remembered_tensor *kept, const opf_tensor *tensor) {
    kept->tensor = *tensor;
    kept->tensor.shape = kept->shape;
    for (int axis = 0; axis < tensor->rank; axis++)
        kept->shape[axis] = tensor->shape[axis];
    kept->address = &kept->tensor;
    return &kept->address;
}

static void keep(opf_remembered_call *kept, const opf_collective *plan) {
    kept->call = *plan->call;
    kept->call.inputs = keep_tensor(&kept->input, plan->call->inputs[0]);
    kept->call.outputs = keep_tensor(&kept->output, plan->call->outputs[0]);
    kept->plan = *plan;
    kept->plan.call = &kept->call;
    if (!plan->merging)
        return;
    kept->merging = *plan->merging;
    kept->merging.inputs = kept->call.inputs;
    kept->merging.outputs = plan->merging->outputs ? kept->call.outputs : NULL;
    memcpy(&kept->merger, plan->merger, offsetof(opf_merger, map)); /* with one input, it is bare */
    kept->plan.merging = kept->merger.call = &kept->merging;
    kept->plan.merger = &kept->merger;
}

/* A weak hash will do, since a collision only keeps a call that did not deserve it. */
static bool has_come_before(opf_remembered *all, const opf_call_facts *facts) {
    uint64_t hash = (uintptr_t)facts->op;
    for (size_t i = 0; i < facts->count; i++)
        hash = hash * 33 + (uint64_t)facts->words[i];
    for (size_t i = 0; i < OPF_REMEMBERED_CALLS; i++)
        if (all->seen[i] == hash)
            return true;
    all->seen[all->seen_count++ % OPF_REMEMBERED_CALLS] = hash;
    return false;
}

void opf_remember(opf_remembered *all, const opf_collective *plan, const opf_call_facts *facts) {
    /* The plan is another op's if a user's native body makes collective calls of its own. */
    if (!facts || facts->op != plan->op || !has_come_before(all, facts))
        return;
    opf_remembered_call *kept = &all->calls[all->kept_count++ % OPF_REMEMBERED_CALLS];
    memcpy(&kept->facts, facts, bytes_of(facts));
    keep(kept, plan);
}

const opf_call_facts *opf_take_repeatable(void) {
    const opf_call_facts *facts = repeatable;
    repeatable = NULL;
    return facts;
}

void opf_end_repeatable(void) {
    repeatable = NULL;
}

static const opf_collective *find_plan(const opf_remembered *all, const opf_call_facts *facts) {
    for (size_t i = 0; i < OPF_REMEMBERED_CALLS; i++)
        if (memcmp(&all->calls[i].facts, facts, bytes_of(facts)) == 0)
            return &all->calls[i].plan;
    return NULL;
}

bool opf_repeat_call(opf_context *context, int64_t key, const opf_call_facts *facts,
                     opf_status *status, opf_error *error) {
    opf_group *group = opf_context_group(context, key);
    if (!group || !opf_group_try_enter(group))
        return false;
    const opf_collective *plan = find_plan(&group->remembered, facts);
    if (plan)
        *status = group->transport->run(group, plan, error);
    else
        repeatable = facts;
    opf_group_leave(group);
    return plan;
}
