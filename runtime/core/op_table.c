/* The registered libraries. Typed functions never come here, so they link without the other ops. */
#include "core/kernel_table.h"
#include "core/process.h"

#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIBRARIES = 256 };

extern const opf_library opf_library_opforge;

/* Entries are only ever appended, so readers need no lock. */
static const opf_library *libraries[MAX_LIBRARIES] = {&opf_library_opforge};
static atomic_size_t library_count = 1;
static opf_forkable_lock registering;

static int compare_name(const void *name, const void *op) {
    return strcmp(name, (*(const opf_op *const *)op)->name);
}

static const opf_op *find(const char *name, bool yields, const opf_library **owner) {
    const size_t count = atomic_load(&library_count);
    for (size_t i = 0; i < count; i++) {
        const opf_op *const *found = bsearch(name, libraries[i]->ops, libraries[i]->op_count,
                                             sizeof(const opf_op *), compare_name);
        if (found && libraries[i]->yields == yields) {
            *owner = libraries[i];
            return *found;
        }
    }
    return NULL;
}

static opf_status append(const opf_library *library, opf_error *error) {
    const size_t count = atomic_load(&library_count);
    for (size_t i = 0; i < count; i++)
        if (libraries[i] == library)
            return OPF_OK;
    for (size_t i = 0; i < library->op_count; i++) {
        const opf_library *owner = NULL;
        if (find(library->ops[i]->name, library->yields, &owner))
            return OPF_FAIL(error, OPF_ALREADY_EXISTS,
                            "library %s has an op %s, but so does library %s", library->name,
                            library->ops[i]->name, owner->name);
    }
    if (count == MAX_LIBRARIES)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "library %s: the limit is %d libraries",
                        library->name, MAX_LIBRARIES);
    libraries[count] = library;
    atomic_store(&library_count, count + 1);
    return OPF_OK;
}

opf_status opf_library_register(const opf_library *library, opf_error *error) {
    if (!library)
        return OPF_REFUSE(error, "opf_library_register: library is NULL");
    OPF_TRY(opf_check_abi(library->abi, library->name, error));
    if (library->device != OPF_CPU)
        return opf_kernel_table_add(library, error);
    opf_forkable_lock_take(&registering);
    const opf_status status = append(library, error);
    opf_forkable_lock_release(&registering);
    return status;
}

static bool is_hidden(const opf_op *op) {
    const opf_library *owner = NULL;
    return op->yields && find(op->name, false, &owner);
}

const opf_op *opf_op_at(size_t index) {
    const size_t count = atomic_load(&library_count);
    for (size_t i = 0; i < count; i++) {
        const opf_library *library = libraries[i];
        if (library->yields) {
            for (size_t k = 0; k < library->op_count; k++)
                if (!is_hidden(library->ops[k]) && index-- == 0)
                    return library->ops[k];
        } else if (index < library->op_count) {
            return library->ops[index];
        } else {
            index -= library->op_count;
        }
    }
    return NULL;
}

static bool has_op(const opf_library *library, const opf_op *op) {
    const opf_op *const *found =
        bsearch(op->name, library->ops, library->op_count, sizeof(const opf_op *), compare_name);
    return found && *found == op;
}

const opf_op *opf_op_backward(const opf_op *op) {
    const size_t count = atomic_load(&library_count);
    for (size_t i = 0; i < count; i++) {
        for (size_t k = 0; k < libraries[i]->op_count; k++) {
            const opf_op *other = libraries[i]->ops[k];
            if (other->is_backward && strcmp(other->backward->forward, op->name) == 0 &&
                (has_op(libraries[i], op) ||
                 (other->backward->forward_is_built_in && has_op(&opf_library_opforge, op))))
                return other;
        }
    }
    return NULL;
}

static opf_status refuse_name(const char *name, opf_error *error) {
    char choices[sizeof error->message] = ""; /* so a list that is cut here is cut there too */
    bool has_yielding = false;
    for (size_t i = 0; opf_op_at(i); i++) {
        const size_t used = strlen(choices);
        snprintf(choices + used, sizeof choices - used, "%s%s", i ? ", " : "", opf_op_at(i)->name);
    }
    for (size_t i = 0; i < atomic_load(&library_count); i++)
        has_yielding |= libraries[i]->yields;
    return OPF_FAIL(error, OPF_NOT_FOUND, "unknown op '%s'; the ops are %s%s", name, choices,
                    has_yielding ? ""
                                 : "; for those of opforge/nn/ops.h, first call "
                                   "opf_library_register(&opfnn_library, &error)");
}

opf_status opf_op_find(const char *name, const opf_op **op, opf_error *error) {
    if (!name || !op)
        return OPF_REFUSE(error, "opf_op_find: name or op is NULL");
    const opf_library *owner = NULL;
    *op = find(name, false, &owner);
    *op = *op ? *op : find(name, true, &owner);
    return *op ? OPF_OK : refuse_name(name, error);
}
