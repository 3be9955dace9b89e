/* What the CUDA suites share. They call the CUDA runtime themselves, as an application would. */
#ifndef TESTS_CUDA_FIXTURES_H
#define TESTS_CUDA_FIXTURES_H

#include "support/check.h"
#include "support/numbers.h"

#include <cuda_runtime_api.h>

#define GPU(index) ((opf_device){OPF_CUDA, index})
#define ASSERT_CUDA(call) assert_int_equal(call, cudaSuccess)

/* A shape, as the rank and sizes that opf_tensor_new takes. */
#define SHAPE(...) (int)COUNT(((int64_t[]){__VA_ARGS__})), ((int64_t[]){__VA_ARGS__})

int gpu_count(void);
bool is_on_emulator(void);

/* One of the counters in emulator/machine.h; 0 on a real GPU. */
size_t emulator_count(const char *name);

/* Ends the program as skipped, if NCCL cannot be loaded. */
void need_nccl(void);

/* On the CPU, filled with fill_with_fractions or, for integers, small ones. */
opf_tensor *seeded(uint64_t seed, opf_dtype dtype, int rank, const int64_t *shape);

/* A new tensor with the same contents. The copy is made with context, which may be NULL. */
opf_tensor *copy_of(opf_context *context, const opf_tensor *tensor, opf_device device);

/* Fetches got, and compares its bits with those of wanted, which is on the CPU. */
void assert_holds(opf_context *context, const opf_tensor *got, const opf_tensor *wanted);
bool holds(opf_context *context, const opf_tensor *got, const opf_tensor *wanted, opf_error *why);

/* A context with a stream of its own, which is not ordered with the default one. */
typedef struct lane {
    opf_context *context;
    cudaStream_t stream;
} lane;

lane lane_new(int gpu);
void lane_free(lane *own);

/* The same tensor, in memory from cudaMallocAsync. Its data is for cudaFree. */
opf_tensor pooled_copy_of(const opf_tensor *tensor, int gpu);

#define FREE_TENSORS(...) \
    free_tensors((opf_tensor *[]){__VA_ARGS__}, COUNT(((opf_tensor *[]){__VA_ARGS__})))
void free_tensors(opf_tensor **tensors, size_t count);

#endif
