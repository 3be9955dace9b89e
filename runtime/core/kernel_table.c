/* It stands apart from the op table, so that a typed function finds its kernels without that. */
#include "core/kernel_table.h"

#include "core/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    const opf_library *library;
    const struct entry *earlier;
} entry;

/* Entries are only ever added, so readers need no lock. */
static _Atomic(const entry *) latest;
static opf_forkable_lock adding;

static int compare_name(const void *name, const void *kernels) {
    return strcmp(name, ((const opf_named_kernels *)kernels)->op_name);
}

static const opf_named_kernels *find(opf_device_type device, const char *op_name, bool yields,
                                     const opf_library **owner) {
    for (const entry *each = atomic_load(&latest); each; each = each->earlier) {
        *owner = each->library;
        const opf_named_kernels *found = bsearch(op_name, (*owner)->kernels, (*owner)->kernel_count,
                                                 sizeof *found, compare_name);
        if (found && (*owner)->device == device && (*owner)->yields == yields)
            return found;
    }
    return NULL;
}

static opf_status prepend(const opf_library *library, opf_error *error) {
    for (size_t i = 0; i < library->kernel_count; i++) {
        const opf_library *owner = NULL;
        if (!find(library->device, library->kernels[i].op_name, library->yields, &owner))
            continue;
        if (owner == library)
            return OPF_OK;
        return OPF_FAIL(error, OPF_ALREADY_EXISTS,
                        "library %s has kernels for %s, but so does library %s", library->name,
                        library->kernels[i].op_name, owner->name);
    }
    entry *added = malloc(sizeof *added);
    if (!added)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "library %s: out of memory", library->name);
    *added = (entry){library, atomic_load(&latest)};
    atomic_store(&latest, added);
    return OPF_OK;
}

opf_status opf_kernel_table_add(const opf_library *library, opf_error *error) {
    if (library->kernel_count == 0)
        return OPF_OK;
    opf_forkable_lock_take(&adding);
    const opf_status status = prepend(library, error);
    opf_forkable_lock_release(&adding);
    return status;
}

const void *opf_kernel_table_find(opf_device_type device, const opf_op *op) {
    const opf_library *owner = NULL;
    const opf_named_kernels *found = find(device, op->name, op->yields, &owner);
    return found ? found->table : NULL;
}
