/* Ranks on GPUs, each with a stream of its own and seeded tensors, for any kind of group. */
#ifndef TESTS_CUDA_CREW_H
#define TESTS_CUDA_CREW_H

#include "cuda/fixtures.h"
#include "support/ranks.h"

enum { MAX_CREW = 23 };

typedef struct crew {
    team *all; /* its groups are for the caller to make */
    int gpus[MAX_CREW];
    lane lanes[MAX_CREW];
    opf_tensor *inputs[MAX_CREW], *outputs[MAX_CREW];
    opf_collective_reduce_attrs attrs[MAX_CREW];
    opf_tensor *wanted; /* of crew_reduce */
} crew;

crew *crew_new(int size, const int *gpus);

/* With a group of threads. */
crew *peers_new(int size, const int *gpus);

/* Puts the team's groups into the contexts. */
void crew_use_groups(crew *own);

/* Gives the ranks new tensors, and works out the result with the same call on the CPU. */
void crew_load(crew *own, opf_dtype dtype, int64_t length, opf_collective_reduce_attrs attrs);

/* Takes a crew. It squares the input before the all-reduce and again after it, so a rank that reads
 * a peer's input too early or too late gets a wrong result. */
rank_body crew_reduce;

/* Runs crew_reduce on every rank, and checks the outputs. */
void crew_run_and_check(crew *own);

/* Permutes round a ring of up to 3 ranks, with and without a cycle, in place and not, and checks
 * it. */
void crew_permute_and_check(crew *own);

void crew_free(crew *own);

opf_collective_reduce_attrs sum_attrs(int size);

#endif
