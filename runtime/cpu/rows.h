/* How a call of a kernel on rows is run. None of it changes a result's bits. */
#ifndef OPF_CPU_ROWS_H
#define OPF_CPU_ROWS_H

#include "core/walk.h"
#include "cpu/race.h"

/* What the loops ask for before they need it. */
typedef struct opf_row_prefetches {
    size_t ahead;      /* the first: how many bytes on in its own rows, or 0 */
    size_t next_batch; /* the loop that asks for the rows that come next, or 0 for none */
    bool outputs;      /* the first, or a costly one: the lines that the last will store to */
} opf_row_prefetches;

typedef struct opf_rows_plan {
    const opf_call *call;
    const opf_cpu_kernels *kernels;
    size_t loops;         /* how many phases go along the row */
    size_t bytes;         /* all that is read and written */
    size_t work;          /* the bytes of a map that would take about as long */
    size_t batch;         /* rows */
    size_t kept_pitch;    /* elements */
    size_t scratch_bytes; /* for a batch: its params, what it keeps, and its padded rows */
    bool pads;            /* rows are shorter than a vector, and so are worked on in a copy */
    bool stream, writes_ahead;
    bool has_costly_loop;
    opf_row_prefetches prefetches[2]; /* for a cheap loop, and a costly one */
    char *scratch;                    /* for each share of the rows; NULL if the stack will do */
    size_t shares;
    opf_walk walk;
} opf_rows_plan;

/* Given the call and a walk that has rows, plans all but the stores and the threads. */
void opf_plan_batches(opf_rows_plan *p, int level);

opf_lap opf_plan_row_stores(opf_rows_plan *p);

/* The same, and how to fetch operands that may not be in the cache. Needs the shares. */
opf_lap opf_plan_row_traffic(opf_rows_plan *p);

/* Takes the rows from row up to end through all the phases, on this thread. */
void opf_run_rows(const opf_rows_plan *p, size_t row, size_t end, char *scratch);

/* A kernel that sums its columns has its stack right after a batch's scratch. */
static inline opf_sum_stack *opf_sum_stack_in(const opf_rows_plan *p, char *scratch) {
    return (opf_sum_stack *)(scratch + p->scratch_bytes);
}

#endif
