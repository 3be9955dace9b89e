/* Working out whose fault a failure is, from how far each rank has come. */
#ifndef OPF_CUDA_NCCL_VERDICT_H
#define OPF_CUDA_NCCL_VERDICT_H

#include "collectives/signature.h"

typedef struct opf_trouble {
    enum opf_cause {
        OPF_NAMED, /* why names the rank already */
        OPF_FAULT, /* an error of CUDA's, NCCL's or ours, which a peer's death may have caused */
        OPF_TIMEOUT,
        OPF_DISAGREEMENT
    } cause;
    int rank; /* that noticed */
    double timeout;
    opf_error why; /* it stands, if nothing more is found */
} opf_trouble;

typedef struct opf_kind_of_call {
    const opf_op *op; /* NULL for none. Only its own process can follow it */
    uint64_t digest;
    opf_signature signature;
} opf_kind_of_call;

typedef struct opf_progress {
    uint64_t calls;    /* that its GPU has begun, up to the first on which the ranks disagreed */
    uint64_t ended;    /* those of them whose transfers are over */
    uint64_t meetings; /* that its host has come to */
    opf_kind_of_call last_call, open_meeting;
} opf_progress;

typedef struct opf_answer {
    enum { OPF_SILENT, OPF_ANSWERED, OPF_GONE } state;
    opf_progress progress;
} opf_answer;

/* For rank 0. answers has one for each rank. */
void opf_judge(opf_trouble *trouble, const opf_answer *answers, int size);

/* For a trouble that is not named yet, when those ranks do not answer. */
void opf_blame_silence(opf_trouble *trouble, const char *ranks, int size);

#endif
