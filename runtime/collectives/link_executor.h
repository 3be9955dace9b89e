/* What the files of the executor over links share. */
#ifndef OPF_COLLECTIVES_LINK_EXECUTOR_H
#define OPF_COLLECTIVES_LINK_EXECUTOR_H

#include "collectives/link.h"
#include "collectives/merger.h"

/* Handled at a time, so that what was just read or merged is still in the nearest cache. */
enum { OPF_BLOCK_BYTES = 8192 };

typedef struct opf_execution {
    opf_link *link;
    const opf_collective *plan;
    opf_link_vet *vet;
    char *results; /* the output, or else room for a merged value that is finished afterwards */
    bool streams;  /* those go past the cache */
} opf_execution;

/* Takes the call's first step, or else a later one. */
static inline opf_status opf_execution_step(const opf_execution *run, bool is_first, opf_step *step,
                                            const void *mail, opf_error *error) {
    step->caller = run->plan->op->name;
    step->timeout = run->plan->timeout;
    if (!is_first)
        return opf_link_step(run->link, step, error);
    OPF_TRY(opf_link_open(run->link, run->plan, step, mail, error));
    return !run->vet || run->vet(run->link, run->plan) ? OPF_OK : OPF_LINK_DECLINED;
}

/* Knowing that a block is short, gcc would put `rep movsq` here, which is half as fast. */
static inline void opf_copy_block(void *to, const void *from, size_t length) {
    __asm__("" : "+r"(length));
    memcpy(to, from, length);
}

/* wanted is the place in the input that will be read next. */
static inline void opf_deliver(const opf_execution *run, size_t at, const char *from, size_t length,
                               size_t wanted) {
    if (run->streams)
        opf_copy_past_cache(run->results + at, from, length, run->plan->input + wanted);
    else
        opf_copy_block(run->results + at, from, length);
}

/* Without that much workspace the rank cannot take part, and tells the others. */
opf_status opf_execution_lacks(const opf_execution *run, size_t bytes, opf_error *error);

/* An all-reduce in which each rank merges a part for all. The second finishes the rows as they
 * come, and needs no results. */
opf_status opf_reduce_in_slices(const opf_execution *run, opf_error *error);
opf_status opf_reduce_in_rows(const opf_execution *run, opf_error *error);

/* A post is for all the peers, so it holds all the input, or what the only peer needs of it. */
static inline size_t opf_mail_bytes(const opf_execution *run) {
    return run->link->swaps ? run->plan->bytes : opf_input_bytes(run->plan, run->link->group.size);
}

/* Each rank sends its input straight to its targets. */
opf_status opf_send_as_mail(const opf_execution *run, opf_error *error);
opf_status opf_send_in_chunks(const opf_execution *run, opf_error *error);

/* The same for an all-reduce of one chunk over a link that swaps. It finishes the rows too. */
opf_status opf_swap_and_finish(const opf_execution *run, opf_error *error);

#endif
