/* The collectives of a sharded model on a crew's GPUs, against the same calls on the CPU. */
#ifndef TESTS_CUDA_SHARDED_H
#define TESTS_CUDA_SHARDED_H

#include "cuda/crew.h"

typedef enum sharded_op {
    GATHER,
    SCATTER,
    BROADCAST,
    SUM,
    NORM,
    BARRIER,
    BARRIER_OP,
    SHARDED_OPS
} sharded_op;

/* To die, rank 0 of the only NCCL group cuts its connections. Only the emulator has no others. */
typedef enum misdeed { BEHAVE, STAY_AWAY, ABORT, LEAVE, MAKE_BAD_CALL, DIE } misdeed;

/* The larger operand has rows for each rank. Unless the call is odd, merges are in pairs and the
 * last rank is the root. */
typedef struct sharded_call {
    sharded_op op;
    opf_dtype dtype;
    int64_t rows, columns;
    bool in_place, is_captured, is_odd;
    misdeed instead; /* of making the call */
    double delay, timeout;
} sharded_call;

enum { EVERY_RANK = -1 };

/* Runs that rank's side here, or every rank's. */
void check_sharded_call(crew *own, int rank, sharded_call call);

/* Each op on some shapes, in place and not. With is_large, on some that a GPU should share out. */
void check_sharded_calls(crew *own, int rank, bool is_large);

/* Makes calls[r] on rank r and waits for it. The errors are left in the team. */
void try_sharded_calls(crew *own, const sharded_call *calls);

/* Two ranks differ in each root and order, and are told so. */
void check_odd_calls(crew *own);

#endif
