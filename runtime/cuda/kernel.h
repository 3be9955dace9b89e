/* The contract between CUDA kernels and the plug-in. Kernels hold the arithmetic and the loops.
 * What may be read in packs, and how work is divided, is decided in the plug-in.
 * Op libraries that are already built have these layouts, so a new field must fit in padding, or
 * end a plan that no other holds. */
#ifndef OPF_CUDA_KERNEL_H
#define OPF_CUDA_KERNEL_H

#include "core/call.h"

#include <cuda_runtime_api.h>

OPF_BEGIN_C

#define OPF_CUDA_THREADS 256 /* of a block, unless it is on rows */
#define OPF_CUDA_WARP 32
#define OPF_CUDA_MAX_OPERANDS 8 /* inputs, or outputs, of a generated kernel */
#define OPF_CUDA_MAX_PEERS 32
#define OPF_CUDA_MAX_GAPS 8 /* a kernel's arguments must fit in 4 KiB */

/* Divides numbers below 2^63 by a multiplication (Granlund and Montgomery, 1994). */
typedef struct opf_cuda_divisor {
    uint64_t value, multiplier;
    uint32_t shift;
    uint32_t narrow_multiplier; /* for a value and numbers below 2^31 */
} opf_cuda_divisor;

/* 0 is taken as 1. */
opf_cuda_divisor opf_cuda_divisor_of(uint64_t value);

/* To kernels that take no walk, element i lies at i + i / run * gap, modulo 2^64. */
typedef struct opf_cuda_operand {
    char *data;
    opf_cuda_divisor run;
    size_t gap;
} opf_cuda_operand;

typedef union opf_cuda_scalar {
    int64_t integer;
    double real;
} opf_cuda_scalar;

/* A call's operands. A pack is a kernel's lanes of adjacent elements, read or written at once. */
typedef struct opf_cuda_map_plan {
    size_t begin, packed, end;        /* elements: in packs up to packed, then one by one */
    opf_cuda_divisor plane, channels; /* element i has channel i / plane % channels */
    bool channels_in_packs;           /* a pack's channels form a pack too */
    opf_cuda_operand input[OPF_CUDA_MAX_OPERANDS], output[OPF_CUDA_MAX_OPERANDS];
    opf_cuda_scalar attrs[OPF_MAX_ATTRS];
} opf_cuda_map_plan;

/* Where the operands' elements, or their rows, lie. Number i is at i + i / runs[0] * gaps[0] +
 * i / runs[1] * gaps[1] + ..., modulo 2^64. There are no terms if all operands are dense. */
typedef struct opf_cuda_walk {
    int count;
    opf_cuda_divisor runs[OPF_CUDA_MAX_GAPS];
    size_t gaps[2 * OPF_CUDA_MAX_OPERANDS]
               [OPF_CUDA_MAX_GAPS]; /* of the inputs, and then the outputs */
} opf_cuda_walk;

/* For a map. */
typedef struct opf_cuda_walked_plan {
    opf_cuda_map_plan map;
    opf_cuda_walk walk;
} opf_cuda_walked_plan;

/* For all_reduce: stands in for the first input and the output. Each part and each result holds the
 * elements from map.begin on. A result may be one of the parts. */
typedef struct opf_cuda_merge_plan {
    opf_cuda_map_plan map;
    int part_count, result_count;
    size_t part_pitch; /* if not 0, the parts follow parts[0], this many bytes apart */
    const char *parts[OPF_CUDA_MAX_PEERS];
    char *results[OPF_CUDA_MAX_PEERS];
    opf_cuda_walk walk; /* of the other inputs */
} opf_cuda_merge_plan;

/* Where a call's work goes. Its device is current. */
typedef struct opf_cuda_target {
    cudaStream_t stream;
    size_t max_blocks;
} opf_cuda_target;

/* Queues one kernel on at most that many blocks, and on none for 0. */
typedef cudaError_t opf_cuda_launcher(const opf_cuda_target *target, size_t blocks,
                                      const void *plan);

/* A merge that is one bare operation, which NCCL has too. */
typedef enum opf_cuda_plain_merge {
    OPF_CUDA_MERGE_OTHER,
    OPF_CUDA_MERGE_ADD,
    OPF_CUDA_MERGE_MUL,
    OPF_CUDA_MERGE_MIN,
    OPF_CUDA_MERGE_MAX
} opf_cuda_plain_merge;

/* One row of a dispatch table. */
typedef struct opf_cuda_kernels {
    size_t lanes;
    opf_cuda_launcher *write;      /* takes the plan of the op's pattern */
    opf_cuda_launcher *by_columns; /* NULL, but for those of tiled_reduce.c */
    union {
        cudaError_t (*most_threads)(bool in_packs, int *threads); /* of a block on rows */
        opf_cuda_launcher *by_planes;                             /* with by_columns */
    };
    size_t sum_size; /* bytes of the compute type */
    opf_cuda_plain_merge plain_merge;
    bool has_finish;               /* of an all_reduce: the merged value is not yet the result */
    uint8_t places;                /* of a map: how many a thread loads at once; 0 means 1 */
    bool walks : 1;                /* false if it was built against opforge 0.1 */
    uint8_t loops : 7, reductions; /* of a kernel on rows */
} opf_cuda_kernels;

/* A hand-written op's <stem>_cuda. It queues its work, and waits for nothing. */
typedef opf_status opf_cuda_native(const opf_call *call, const opf_cuda_target *target,
                                   opf_error *error);

typedef struct opf_cuda_op {
    const opf_cuda_kernels *rows;
    size_t row_count;
    opf_cuda_native *native; /* in place of rows */
} opf_cuda_op;

/* Turns a result of the CUDA runtime into a status. The message starts with who. */
opf_status opf_cuda_check(cudaError_t result, const char *who, opf_error *error);

OPF_END_C

#endif
