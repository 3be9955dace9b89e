/* Generated from nn/softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

typedef struct {
    vf32 r2, k1;
} softmax_term2_vf32_results;

/* t1 = exp(x - r1); r2 = row_sum(t1); k1 = t1 */
OPF_INLINE softmax_term2_vf32_results softmax_term2_vf32(vf32 r1, vf32 x) {
    const vf32 t1 = vf32_exp(vf32_sub(x, r1));
    return (softmax_term2_vf32_results){t1, t1};
}

/* r3 = 1 / r2 */
OPF_INLINE vf32 softmax_row1_vf32(vf32 r2) {
    return vf32_div(vf32_splat(1.0), r2);
}

/* y = k1 * r3 */
OPF_INLINE vf32 softmax_vf32(vf32 r3, vf32 k1) {
    return vf32_mul(k1, r3);
}

typedef struct {
    vf64 r2, k1;
} softmax_term2_vf64_results;

OPF_INLINE softmax_term2_vf64_results softmax_term2_vf64(vf64 r1, vf64 x) {
    const vf64 t1 = vf64_exp(vf64_sub(x, r1));
    return (softmax_term2_vf64_results){t1, t1};
}

OPF_INLINE vf64 softmax_row1_vf64(vf64 r2) {
    return vf64_div(vf64_splat(1.0), r2);
}

OPF_INLINE vf64 softmax_vf64(vf64 r3, vf64 k1) {
    return vf64_mul(k1, r3);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    {},
    {},
    {},
    {},
};

} // namespace

extern "C" const opf_cuda_op opfnn_softmax_on_cuda = {rows, OPF_COUNT(rows), nullptr};
