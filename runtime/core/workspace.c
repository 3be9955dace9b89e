#include "core/workspace.h"

#include "core/context.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { LINE = 64 };

typedef struct buffer {
    size_t capacity;
    _Alignas(LINE) char data[];
} buffer;

/* No lock, so that a child of fork() can use it whatever its parent's threads were doing. */
struct opf_workspace {
    _Atomic(buffer *) idle[OPF_MAX_THREADS];
};

static opf_workspace *workspace_of(opf_context *context) {
    static opf_workspace of_default_context;
    return context ? context->workspace : &of_default_context;
}

opf_workspace *opf_workspace_new(void) {
    return calloc(1, sizeof(opf_workspace));
}

void opf_workspace_free(opf_workspace *workspace) {
    for (size_t slot = 0; workspace && slot < OPF_COUNT(workspace->idle); slot++)
        free(atomic_load(&workspace->idle[slot]));
    free(workspace);
}

void *opf_workspace_take(opf_context *context, size_t bytes) {
    opf_workspace *workspace = workspace_of(context);
    buffer *taken = NULL;
    for (size_t slot = 0; !taken && slot < OPF_COUNT(workspace->idle); slot++)
        if (atomic_load_explicit(&workspace->idle[slot], memory_order_relaxed))
            taken = atomic_exchange(&workspace->idle[slot], NULL);
    if (taken && taken->capacity >= bytes)
        return taken->data;

    free(taken);
    const size_t capacity = (bytes + LINE - 1) / LINE * LINE;
    taken = aligned_alloc(LINE, sizeof(buffer) + capacity);
    if (!taken)
        return NULL;
    taken->capacity = capacity;
    return taken->data;
}

void opf_workspace_return(opf_context *context, void *data) {
    opf_workspace *workspace = workspace_of(context);
    buffer *returned = (buffer *)((char *)data - offsetof(buffer, data));
    for (size_t slot = 0; slot < OPF_COUNT(workspace->idle); slot++) {
        buffer *empty = NULL;
        if (atomic_compare_exchange_strong(&workspace->idle[slot], &empty, returned))
            return;
    }
    free(returned);
}

opf_status opf_lack_workspace(const char *caller, size_t bytes, opf_error *error) {
    return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: cannot allocate %zu bytes of workspace",
                    caller, bytes);
}
