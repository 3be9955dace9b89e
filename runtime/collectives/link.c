/* A link's sizes, and agreeing on a call over it. */
#include "collectives/link.h"

#include "collectives/signature.h"

_Static_assert(sizeof(opf_post) == OPF_CACHE_LINE, "a post's head is one cache line");
_Static_assert(sizeof(opf_signature) <= OPF_MIN_MAIL_BYTES, "a signature fits in the mail");

/* A second step costs less than reading more mail than 6 KiB on 2 ranks, or 4 KiB on 4. */
enum { ALL_MAIL_BYTES = 24576 };

size_t opf_link_mail_bytes(int size) {
    const size_t each = ALL_MAIL_BYTES / (size_t)(size + 2);
    return each > OPF_MIN_MAIL_BYTES ? each / OPF_CACHE_LINE * OPF_CACHE_LINE : OPF_MIN_MAIL_BYTES;
}

opf_context opf_link_context(const opf_link *link, const opf_collective *plan) {
    opf_context limited = plan->call ? *plan->call->context : (opf_context){.threads = 1};
    if (!limited.threads) /* the default of one for each CPU would starve the other ranks */
        limited.threads = link->spare_threads;
    return limited;
}

void opf_link_parallel(const opf_link *link, const opf_collective *plan, size_t count, size_t bytes,
                       opf_range_work *work, const void *job) {
    const opf_context limited = opf_link_context(link, plan);
    opf_parallel_ranges(&limited, count, bytes, work, job);
}

/* ---- Agreeing */

static uint64_t digest_of(const opf_link *link, int rank, uint64_t own) {
    return rank == link->group.rank ? own : opf_last_post(link, rank)->digest;
}

static const opf_signature *signature_of(const opf_link *link, int rank, const opf_signature *own) {
    return rank == link->group.rank ? own : (const void *)opf_last_post(link, rank)->mail;
}

opf_status opf_link_explain(opf_link *link, const opf_collective *plan, opf_error *error) {
    int rank = 1;
    while (digest_of(link, rank, plan->digest) == digest_of(link, 0, plan->digest))
        rank++;
    opf_signature own;
    opf_signature_of(plan, &own);
    opf_step step = {.caller = plan->op->name, .timeout = plan->timeout, .mail = sizeof own};
    OPF_TRY(opf_link_post(link, 0, &step, &own, error));
    return opf_signature_mismatch(plan->op, signature_of(link, 0, &own), rank,
                                  signature_of(link, rank, &own), error);
}
