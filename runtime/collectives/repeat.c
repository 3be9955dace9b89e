#include "collectives/repeat.h"

#include "collectives/group.h"

/* The identity of the typed call that this thread is checking in full, or 0. */
static _Thread_local uint64_t repeatable;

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

void opf_remember(opf_remembered *all, const opf_collective *plan, uint64_t identity) {
    if (!identity || !plan->call)
        return;
    bool was_seen = false;
    for (size_t i = 0; i < OPF_REMEMBERED_CALLS; i++)
        was_seen |= all->seen[i] == identity;
    if (!was_seen) {
        all->seen[all->seen_count++ % OPF_REMEMBERED_CALLS] = identity;
        return;
    }
    const size_t place = all->kept_count++ % OPF_REMEMBERED_CALLS;
    keep(&all->calls[place], plan);
    atomic_store_explicit(&all->identities[place], identity, memory_order_relaxed);
}

uint64_t opf_take_repeatable(void) {
    const uint64_t identity = repeatable;
    repeatable = 0;
    return identity;
}

void opf_end_repeatable(void) {
    repeatable = 0;
}

static bool holds(const opf_remembered *all, size_t place, uint64_t identity) {
    return atomic_load_explicit(&all->identities[place], memory_order_relaxed) == identity;
}

bool opf_repeat_call(opf_context *context, int64_t key, uint64_t identity, opf_status *status,
                     opf_error *error) {
    opf_group *group = identity ? opf_context_group(context, key) : NULL;
    for (size_t place = 0; group && place < OPF_REMEMBERED_CALLS; place++) {
        if (!holds(&group->remembered, place, identity) ||
            opf_group_enter("", group, NULL) != OPF_OK)
            continue;
        const bool is_there = holds(&group->remembered, place, identity); /* now for certain */
        if (is_there)
            *status = group->transport->run(group, &group->remembered.calls[place].plan, error);
        opf_group_leave(group);
        if (is_there)
            return true;
    }
    repeatable = identity;
    return false;
}
