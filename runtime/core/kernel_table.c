/* It stands apart from the op table, so that a typed function finds its kernels without that. */
#include "core/kernel_table.h"

#include "core/process.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct entry {
    const opf_library *library;
    const opf_library *ops; /* the only ones that may use it, or NULL */
    const struct entry *earlier;
} entry;

/* Entries are only ever added, so readers need no lock. */
static _Atomic(const entry *) latest, latest_own;
static opf_forkable_lock adding;

static int compare_name(const void *name, const void *kernels) {
    return strcmp(name, ((const opf_named_kernels *)kernels)->op_name);
}

static const opf_named_kernels *find_in(const opf_library *library, opf_device_type device,
                                        const char *op_name) {
    if (!library || library->device != device || library->kernel_count == 0)
        return NULL;
    return bsearch(op_name, library->kernels, library->kernel_count, sizeof *library->kernels,
                   compare_name);
}

static const opf_named_kernels *find(opf_device_type device, const char *op_name, bool yields,
                                     const opf_library **owner) {
    for (const entry *each = atomic_load(&latest); each; each = each->earlier) {
        *owner = each->library;
        const opf_named_kernels *found = find_in(*owner, device, op_name);
        if (found && (*owner)->yields == yields)
            return found;
    }
    return NULL;
}

static opf_status add_entry(_Atomic(const entry *) *list, const opf_library *library,
                            const opf_library *ops, opf_error *error) {
    entry *added = malloc(sizeof *added);
    if (!added)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "library %s: out of memory",
                        (ops ? ops : library)->name);
    *added = (entry){library, ops, atomic_load(list)};
    atomic_store(list, added);
    return OPF_OK;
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
    return add_entry(&latest, library, NULL, error);
}

opf_status opf_kernel_table_add(const opf_library *library, opf_error *error) {
    if (library->kernel_count == 0)
        return OPF_OK;
    opf_forkable_lock_take(&adding);
    const opf_status status = prepend(library, error);
    opf_forkable_lock_release(&adding);
    return status;
}

opf_status opf_kernel_table_add_own(const opf_library *ops, const opf_library *kernels,
                                    opf_error *error) {
    opf_forkable_lock_take(&adding);
    const opf_status status = add_entry(&latest_own, kernels, ops, error);
    opf_forkable_lock_release(&adding);
    return status;
}

static const entry *own_entry(const opf_op *op) {
    for (const entry *each = atomic_load(&latest_own); each; each = each->earlier)
        for (size_t i = 0; i < each->ops->op_count; i++)
            if (each->ops->ops[i] == op)
                return each;
    return NULL;
}

const void *opf_kernel_table_find(opf_device_type device, const opf_op *op) {
    const entry *own = own_entry(op);
    const opf_library *owner = NULL;
    const opf_named_kernels *found =
        own ? find_in(own->library, device, op->name) : find(device, op->name, op->yields, &owner);
    return found ? found->table : NULL;
}
