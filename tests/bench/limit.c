/* The limit: a copy of the same bytes, or a read of them if the result is small, in each of its
 * ways. */
#include "candidate.h"
#include "cli/timing.h"

#include <stdlib.h>

/* The timing loop for every candidate, so that Python's own calls are not timed. */
OPF_API double candidate_time(timed_call *run, void *prepared, long calls);

double candidate_time(timed_call *run, void *prepared, long calls) {
    return time_calls(run, prepared, calls);
}

const char *candidate_version(void) {
    return "the fastest copy, or read";
}

void *candidate_prepare(const bench_case *wanted) {
    memory_limit *limit = malloc(sizeof *limit);
    opf_context *context = NULL;
    if (!limit || opf_context_new((opf_device){OPF_CPU, 0}, &context, NULL) != OPF_OK ||
        opf_context_set_threads(context, wanted->threads, NULL) != OPF_OK)
        abort();
    const size_t elements = (size_t)(wanted->outer * wanted->channels * wanted->plane);
    const bool reads =
        wanted->op == BIAS_ADD_GRAD || wanted->op == CROSS_ENTROPY || wanted->op == DOT;
    *limit = (memory_limit){context, wanted->value, reads ? NULL : wanted->output,
                            elements * opf_dtype_size(wanted->dtype), (size_t)wanted->way};
    const bool reads_more =
        wanted->op == ADD_RMS_NORM || wanted->op == SWI_GLU ||
        (wanted->op >= RMS_NORM_BACKWARD && wanted->op != CROSS_ENTROPY_BACKWARD);
    if (limit_name(limit) && !reads_more)
        return limit;
    candidate_release(limit);
    return NULL;
}

void candidate_run(void *prepared) {
    run_memory_limit(prepared);
}

void candidate_release(void *prepared) {
    opf_context_free((opf_context *)((memory_limit *)prepared)->context);
    free(prepared);
}
