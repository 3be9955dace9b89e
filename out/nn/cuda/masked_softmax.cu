/* Generated from nn/masked_softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* r1 = row_max(where(column() < length, scale * x, -inf)) */
OPF_INLINE vf32 masked_softmax_term1_vf32(vf32 x, vf32 length, vf32 scale, vf32 column) {
    return vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
}

typedef struct {
    vf32 r2, k1;
} masked_softmax_term2_vf32_results;

/* t1 = where(column() < length, scale * x, -inf); t2 = exp(t1 - r1); r2 = row_sum(t2); k1 = t2 */
OPF_INLINE masked_softmax_term2_vf32_results masked_softmax_term2_vf32(vf32 r1, vf32 x, vf32 length,
                                                                       vf32 scale, vf32 column) {
    const vf32 t1 = vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
    const vf32 t2 = vf32_exp(vf32_sub(t1, r1));
    return (masked_softmax_term2_vf32_results){t2, t2};
}

/* r3 = 1 / r2 */
OPF_INLINE vf32 masked_softmax_row1_vf32(vf32 r2) {
    return vf32_div(vf32_splat(1.0), r2);
}

/* y = where(column() < length, k1 * r3, 0) */
OPF_INLINE vf32 masked_softmax_vf32(vf32 r3, vf32 k1, vf32 length, vf32 column) {
    return vf32_where(vf32_lt(column, length), vf32_mul(k1, r3), vf32_splat(0.0));
}

OPF_INLINE vf64 masked_softmax_term1_vf64(vf64 x, vf64 length, vf64 scale, vf64 column) {
    return vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
}

typedef struct {
    vf64 r2, k1;
} masked_softmax_term2_vf64_results;

OPF_INLINE masked_softmax_term2_vf64_results masked_softmax_term2_vf64(vf64 r1, vf64 x, vf64 length,
                                                                       vf64 scale, vf64 column) {
    const vf64 t1 = vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
    const vf64 t2 = vf64_exp(vf64_sub(t1, r1));
    return (masked_softmax_term2_vf64_results){t2, t2};
}

OPF_INLINE vf64 masked_softmax_row1_vf64(vf64 r2) {
    return vf64_div(vf64_splat(1.0), r2);
}

OPF_INLINE vf64 masked_softmax_vf64(vf64 r3, vf64 k1, vf64 length, vf64 column) {
    return vf64_where(vf64_lt(column, length), vf64_mul(k1, r3), vf64_splat(0.0));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    {},
    {},
    {},
    {},
};

} // namespace

extern "C" const opf_cuda_op opfnn_masked_softmax_on_cuda = {rows, OPF_COUNT(rows), nullptr};
