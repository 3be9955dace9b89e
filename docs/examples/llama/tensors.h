/* Where a rank runs, and views of its memory. */
#ifndef LLAMA_TENSORS_H
#define LLAMA_TENSORS_H

#include "job.h"

#include <stdlib.h>

typedef struct place {
    opf_device device;
    opf_context *context; /* on the device */
    opf_context *host;    /* holds the group */
    int rank, ranks;
} place;

/* VIEW(tensor, offset, (sizes), (strides)) and DENSE(tensor, offset, sizes...) describe the memory
 * from that many elements into a tensor. A stride of 0 repeats. They last to the block's end. */
#define LIST(...) ((const int64_t[]){__VA_ARGS__})
#define RANK_OF(...) (int)(sizeof LIST(__VA_ARGS__) / sizeof(int64_t))
#define VIEW(tensor, offset, sizes, strides) \
    ((const opf_tensor[]){view_of(tensor, offset, RANK_OF sizes, LIST sizes, LIST strides)})
#define DENSE(tensor, offset, ...) \
    ((const opf_tensor[]){view_of(tensor, offset, RANK_OF(__VA_ARGS__), LIST(__VA_ARGS__), NULL)})

static inline opf_tensor view_of(const opf_tensor *whole, int64_t offset, int rank,
                                 const int64_t *sizes, const int64_t *strides) {
    char *start = (char *)whole->data + (size_t)offset * opf_dtype_size(whole->dtype);
    return (opf_tensor){start, whole->dtype, rank, sizes, strides, whole->device};
}

static inline int64_t round_up(int64_t count, int64_t unit) {
    return (count + unit - 1) / unit * unit;
}

/* How many of a matrix's rows each rank has. Their results fill whole cache lines. */
static inline int64_t share_of(const place *here, int64_t rows) {
    return round_up(rows, (int64_t)16 * here->ranks) / here->ranks;
}

static inline opf_tensor *new_tensor(opf_device device, opf_dtype dtype, int64_t count) {
    opf_tensor *made = NULL;
    CHECK(opf_tensor_new(device, dtype, 1, &count, &made, &error));
    return made;
}

/* Fills a dense tensor from the host's memory, which it then frees. */
static inline void move_in(const place *here, void *values, const opf_tensor *to) {
    const opf_tensor from = opf_tensor_wrap(values, to->dtype, to->rank, to->shape);
    CHECK(opf_tensor_copy(here->context, &from, to, &error));
    free(values);
}

#endif
