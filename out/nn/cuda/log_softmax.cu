/* Generated from nn/log_softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* r2 = row_sum(exp(x - r1)) */
OPF_INLINE vf32 log_softmax_term2_vf32(vf32 r1, vf32 x) {
    return vf32_exp(vf32_sub(x, r1));
}

/* r3 = log(r2) */
OPF_INLINE vf32 log_softmax_row1_vf32(vf32 r2) {
    return vf32_log(r2);
}

/* y = x - r1 - r3 */
OPF_INLINE vf32 log_softmax_vf32(vf32 r1, vf32 r3, vf32 x) {
    return vf32_sub(vf32_sub(x, r1), r3);
}

OPF_INLINE vf64 log_softmax_term2_vf64(vf64 r1, vf64 x) {
    return vf64_exp(vf64_sub(x, r1));
}

OPF_INLINE vf64 log_softmax_row1_vf64(vf64 r2) {
    return vf64_log(r2);
}

OPF_INLINE vf64 log_softmax_vf64(vf64 r1, vf64 r3, vf64 x) {
    return vf64_sub(vf64_sub(x, r1), r3);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    {},
    {},
    {},
    {},
};

} // namespace

extern "C" const opf_cuda_op opfnn_log_softmax_on_cuda = {rows, OPF_COUNT(rows), nullptr};
