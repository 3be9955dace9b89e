#include "core/context.h"

#include "core/workspace.h"

#include <stdlib.h>

opf_status opf_context_new(opf_device device, opf_context **context, opf_error *error) {
    if (!context)
        return OPF_REFUSE(error, "opf_context_new: context is NULL");
    *context = NULL;
    const opf_device_ops *ops = NULL;
    OPF_TRY(opf_device_find(device, &ops, error));
    opf_context *fresh = malloc(sizeof *fresh);
    opf_workspace *workspace = opf_workspace_new();
    if (!fresh || !workspace) {
        free(fresh);
        opf_workspace_free(workspace);
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_context_new: out of memory");
    }
    *fresh = (opf_context){.device = device, .workspace = workspace, .ops = ops};
    const opf_status status = ops->open ? ops->open(fresh, error) : OPF_OK;
    if (status != OPF_OK) {
        opf_context_free(fresh);
        return status;
    }
    *context = fresh;
    return OPF_OK;
}

void opf_context_free(opf_context *context) {
    if (!context)
        return;
    if (context->device_state)
        context->ops->close(context);
    opf_workspace_free(context->workspace);
    free(context->groups);
    free(context);
}

static opf_status check_changeable(const opf_context *context, const char *function,
                                   opf_error *error) {
    if (!context)
        return OPF_REFUSE(error, "%s: the default context cannot be changed; use opf_context_new",
                          function);
    return OPF_OK;
}

opf_status opf_context_set_threads(opf_context *context, int threads, opf_error *error) {
    OPF_TRY(check_changeable(context, __func__, error));
    if (threads < 0 || threads > OPF_MAX_THREADS)
        return OPF_REFUSE(error, "threads is %d, but must be from 1 to %d, or 0 for the default",
                          threads, OPF_MAX_THREADS);
    context->threads = threads;
    return OPF_OK;
}

opf_status opf_context_set_parallel_for(opf_context *context, opf_parallel_for *run, void *user,
                                        opf_error *error) {
    OPF_TRY(check_changeable(context, __func__, error));
    context->parallel_for = run;
    context->parallel_for_user = user;
    return OPF_OK;
}

opf_status opf_context_set_group(opf_context *context, int64_t key, opf_group *group,
                                 opf_error *error) {
    OPF_TRY(check_changeable(context, __func__, error));
    size_t slot = 0;
    while (slot < context->group_count && context->groups[slot].key != key)
        slot++;
    if (!group) {
        if (slot < context->group_count)
            context->groups[slot] = context->groups[--context->group_count];
        return OPF_OK;
    }
    if (slot == context->group_count) {
        opf_keyed_group *groups = realloc(context->groups, (slot + 1) * sizeof *groups);
        if (!groups)
            return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: out of memory", __func__);
        context->groups = groups;
        context->group_count++;
    }
    context->groups[slot] = (opf_keyed_group){key, group};
    return OPF_OK;
}

opf_group *opf_context_group(const opf_context *context, int64_t key) {
    for (size_t slot = 0; context && slot < context->group_count; slot++)
        if (context->groups[slot].key == key)
            return context->groups[slot].group;
    return NULL;
}

opf_status opf_sync(opf_context *context, opf_error *error) {
    return (context ? context->ops : &opf_cpu_device)->sync(context, error);
}
