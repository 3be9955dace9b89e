/* Generated from specs/random_uniform.lua by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_OPS_RandomUniform_H
#define OPF_OPS_RandomUniform_H

#include "opforge/context.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

/* Start from OPF_RANDOM_UNIFORM_ATTRS_INIT, so that the struct can grow. */
typedef struct opf_random_uniform_attrs {
    size_t struct_size;
    int64_t seed; /* default 0 */
    int64_t seed2; /* default 0 */
    int64_t first_block; /* default 0 */
} opf_random_uniform_attrs;

#define OPF_RANDOM_UNIFORM_ATTRS_INIT \
    { \
        OPF_SIZE_THROUGH(opf_random_uniform_attrs, first_block), \
        0, \
        0, \
        0, \
    }

/* Gives uniform random numbers in [0, 1): TensorFlow's Philox stream, bit for bit.
 * Any seeds, zeros too, give the same numbers every time. The stream starts at first_block. An
 * opf_eager, or a node of a prepared function, moves on by 256 blocks for each element that it
 * has made; a typed call keeps no such count. A captured CUDA graph gives the same numbers at
 * every launch.
 * - shape: T, rank 1, in CPU memory.
 * - output: dtype, the sizes in shape.
 * T is one of i32, i64.
 * dtype is one of f16, bf16, f32, f64.
 * Operands must be dense. An output may overlap no other operand.
 * context and attrs may be NULL, for the defaults. Safe to call from several threads.
 * A refused call writes nothing and fills error, if that is not NULL. */
OPF_API opf_status opf_random_uniform(opf_context *context, const opf_tensor *shape,
                                      const opf_random_uniform_attrs *attrs,
                                      const opf_tensor *output, opf_error *error);

OPF_END_C

#endif
