#include "cuda/nccl/verdict.h"

#include "collectives/group.h"

static void blame_delay(opf_trouble *trouble, const char *ranks, int size, const char *remark) {
    opf_error late;
    opf_word_timeout(&late, trouble->timeout, ranks, size);
    trouble->cause = OPF_NAMED;
    opf_error_set(&trouble->why, late.status, "%s%s", late.message, remark);
}

void opf_blame_silence(opf_trouble *trouble, const char *ranks, int size) {
    const opf_error before = trouble->why;
    if (trouble->cause == OPF_TIMEOUT) {
        blame_delay(trouble, ranks, size, ": no answer, so a process is stopped or cut off");
    } else if (trouble->cause == OPF_FAULT) {
        trouble->cause = OPF_NAMED;
        opf_error_set(&trouble->why, OPF_CANCELLED, "no answer from %s, after rank %d failed: %s",
                      ranks, trouble->rank, before.message);
    }
}

/* A host runs ahead of its GPU, so meetings count only among ranks whose GPUs are level. */
static bool is_behind(const opf_progress *one, const opf_progress *other) {
    return one->calls != other->calls ? one->calls < other->calls : one->meetings < other->meetings;
}

static void find_the_last(opf_trouble *trouble, const opf_answer *answers, int size) {
    const opf_progress *least = &answers[0].progress;
    for (int rank = 1; rank < size; rank++)
        if (is_behind(&answers[rank].progress, least))
            least = &answers[rank].progress;
    opf_phrase last = {""};
    bool are_level = true;
    for (int rank = 0; rank < size; rank++)
        if (is_behind(least, &answers[rank].progress))
            are_level = false;
        else
            opf_phrase_add_rank(&last, rank);
    if (are_level)
        opf_error_set(&trouble->why, OPF_DEADLINE_EXCEEDED,
                      "timed out after %g s on rank %d, though none of the %d ranks is behind: a "
                      "transfer or other work in its stream has not ended",
                      trouble->timeout, trouble->rank, size);
    else
        blame_delay(trouble, last.text, size, "");
}

/* Every rank took part in the merge that showed it, with a call or else with a meeting. */
static const opf_kind_of_call *disputed_call(const opf_progress *progress, uint64_t most_calls) {
    return progress->calls == most_calls ? &progress->last_call : &progress->open_meeting;
}

static void find_the_dissenter(opf_trouble *trouble, const opf_answer *answers, int size) {
    uint64_t most_calls = 0;
    for (int rank = 0; rank < size; rank++)
        if (answers[rank].progress.calls > most_calls)
            most_calls = answers[rank].progress.calls;
    const opf_kind_of_call *first = disputed_call(&answers[0].progress, most_calls);
    for (int rank = 1; first->op && rank < size; rank++) {
        const opf_kind_of_call *other = disputed_call(&answers[rank].progress, most_calls);
        if (!other->op || other->digest == first->digest)
            continue;
        opf_error how;
        opf_signature_mismatch(first->op, &first->signature, rank, &other->signature, &how);
        opf_error_set(&trouble->why, OPF_FAILED_PRECONDITION,
                      "the ranks made different collective calls: %s", how.message);
        return;
    }
}

void opf_judge(opf_trouble *trouble, const opf_answer *answers, int size) {
    opf_phrase silent = {""};
    for (int rank = 0; rank < size; rank++)
        if (answers[rank].state != OPF_ANSWERED)
            opf_phrase_add_rank(&silent, rank);
    if (trouble->cause == OPF_DISAGREEMENT)
        find_the_dissenter(trouble, answers, size);
    else if (silent.text[0]) /* those who are behind may only be waiting for them */
        opf_blame_silence(trouble, silent.text, size);
    else if (trouble->cause == OPF_TIMEOUT)
        find_the_last(trouble, answers, size);
}
