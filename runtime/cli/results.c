#include "cli/results.h"

#include "cli/command.h"
#include "cli/npy.h"
#include "collectives/group.h"
#include "core/hash.h"

#include <stdlib.h>
#include <string.h>

#define RANK_MARK "{rank}"

static char *path_for_rank(const char *pattern, size_t rank) {
    char *path = allocate_or_exit(strlen(pattern) + 1, 1); /* the mark is longer than any rank */
    char *end = path;
    for (const char *mark; (mark = strstr(pattern, RANK_MARK)); pattern = mark + strlen(RANK_MARK))
        end += sprintf(end, "%.*s%zu", (int)(mark - pattern), pattern, rank);
    memcpy(end, pattern, strlen(pattern) + 1);
    return path;
}

static size_t bytes_of(const opf_tensor *tensor) {
    return opf_tensor_elements(tensor) * opf_dtype_size(tensor->dtype);
}

static opf_status refuse_difference(const opf_op *op, size_t rank, opf_error *error) {
    return OPF_REFUSE(error,
                      "%s: rank %zu and rank 0 have different results; put " RANK_MARK
                      " in the output's name to write each",
                      op->name, rank);
}

/* calls are those of the ranks from first on. */
static opf_status write_files(const rank_call *calls, size_t first, size_t ranks,
                              const word_list *patterns, npy_confirm *confirm, opf_error *error) {
    char **paths = allocate_or_exit(ranks * patterns->count, sizeof *paths);
    const opf_tensor **tensors = allocate_or_exit(ranks * patterns->count, sizeof(opf_tensor *));
    size_t count = 0;
    for (size_t output = 0; output < patterns->count; output++) {
        const size_t files = strstr(patterns->items[output], RANK_MARK) ? ranks : first == 0;
        for (size_t i = 0; i < files; i++, count++) {
            paths[count] = path_for_rank(patterns->items[output], first + i);
            tensors[count] = calls[i].results[output];
        }
    }
    const opf_status status =
        npy_write_all_if(confirm, calls->group, count, (const char *const *)paths, tensors, error);
    for (size_t i = 0; i < count; i++)
        free(paths[i]);
    free(paths);
    free(tensors);
    return status;
}

/* ---- All the ranks in one process */

static opf_status compare_results(const rank_call *calls, size_t ranks, size_t output,
                                  opf_error *error) {
    const opf_tensor *first = calls[0].results[output];
    for (size_t rank = 1; rank < ranks; rank++) {
        const opf_tensor *other = calls[rank].results[output];
        if (other->dtype != first->dtype || !opf_shape_is(other, first->rank, first->shape) ||
            memcmp(other->data, first->data, bytes_of(first)) != 0)
            return refuse_difference(calls[0].op, rank, error);
    }
    return OPF_OK;
}

opf_status results_write_all(const rank_call *calls, size_t ranks, const word_list *patterns,
                             opf_error *error) {
    for (size_t output = 0; output < patterns->count; output++)
        if (!strstr(patterns->items[output], RANK_MARK))
            OPF_TRY(compare_results(calls, ranks, output, error));
    return write_files(calls, 0, ranks, patterns, NULL, error);
}

/* ---- One rank in each process */

static opf_status compare_hashes(const rank_call *call, size_t output, opf_error *error) {
    const opf_tensor *result = call->results[output];
    const uint64_t own = opf_hash_bytes(0, result->data, bytes_of(result));
    uint64_t all[OPF_MAX_GROUP_SIZE];
    OPF_TRY(opf_group_share(call->group, &own, sizeof own, all, 0, error));
    for (size_t rank = 1; rank < (size_t)call->group->size; rank++)
        if (all[rank] != all[0])
            return refuse_difference(call->op, rank, error);
    return OPF_OK;
}

static opf_status wait_for_all(void *group, opf_error *error) {
    return opf_group_barrier(group, 0, error);
}

opf_status results_write_own(const rank_call *call, const word_list *patterns, opf_error *error) {
    for (size_t output = 0; output < patterns->count; output++)
        if (!strstr(patterns->items[output], RANK_MARK))
            OPF_TRY(compare_hashes(call, output, error));
    OPF_TRY(write_files(call, (size_t)call->group->rank, 1, patterns, wait_for_all, error));
    return wait_for_all(call->group, error);
}
