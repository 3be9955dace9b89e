#include "cpu/native/philox.h"
#include "cpu/parallel.h"

enum { ATTR_T, ATTR_DTYPE, ATTR_SEED, ATTR_SEED2, ATTR_FIRST_BLOCK };
enum { BLOCKS_PER_ELEMENT = 256 };

/* A block takes about as long as moving this many bytes. */
enum { BLOCK_COST = 128 };

opf_philox_stream opf_philox_claim(const opf_call *call) {
    const uint64_t used = call->state ? *call->state : 0;
    if (call->state)
        *call->state += BLOCKS_PER_ELEMENT * (uint64_t)call->output_views[0].elements;
    const uint64_t low = (uint64_t)call->attrs[ATTR_FIRST_BLOCK].integer + used;
    return (opf_philox_stream){(uint64_t)call->attrs[ATTR_SEED].integer, low,
                               (uint64_t)call->attrs[ATTR_SEED2].integer + (low < used)};
}

typedef struct job {
    opf_philox_stream stream;
    opf_dtype dtype;
    const opf_view *output;
} job;

static void fill_blocks(const void *argument, size_t begin, size_t end) {
    const job all = *(const job *)argument;
    for (size_t block = begin; block < end; block++)
        opf_philox_fill(all.stream, all.dtype, block, all.output->data, all.output->elements);
}

opf_status opf_random_uniform_cpu(const opf_call *call, opf_error *error) {
    (void)error;
    const job all = {opf_philox_claim(call), call->outputs[0]->dtype, &call->output_views[0]};
    const size_t blocks = opf_divide_up(all.output->elements, opf_philox_per_block(all.dtype));
    opf_parallel_ranges(call->context, blocks, blocks * BLOCK_COST, fill_blocks, &all);
    return OPF_OK;
}
