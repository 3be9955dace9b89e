/* Generated from nn/log_softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 log_softmax_f16_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 log_softmax_f16_row_sum_init(void) { return vf32_splat(0.0); }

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

OPF_INLINE vf64 log_softmax_f64_row_max_init(void) { return vf64_splat(-__builtin_inf()); }

OPF_INLINE vf64 log_softmax_f64_row_sum_init(void) { return vf64_splat(0.0); }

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
    on_rows<f32, 1, 1,
        row_merges<just<along<0, f16>>, merged<0, vf32_max, log_softmax_f16_row_max_init>>,
        row_merges<stage<log_softmax_term2_vf32, param<0>, along<0, f16>>,
                   merged<1, vf32_add, log_softmax_f16_row_sum_init>>,
        row_values<stage<log_softmax_row1_vf32, param<1>>, 2>,
        row_stores<stage<log_softmax_vf32, param<0>, param<2>, along<0, f16>>, stored<0, f16>>>(),
    on_rows<f32, 1, 1,
        row_merges<just<along<0, bf16>>, merged<0, vf32_max, log_softmax_f16_row_max_init>>,
        row_merges<stage<log_softmax_term2_vf32, param<0>, along<0, bf16>>,
                   merged<1, vf32_add, log_softmax_f16_row_sum_init>>,
        row_values<stage<log_softmax_row1_vf32, param<1>>, 2>,
        row_stores<stage<log_softmax_vf32, param<0>, param<2>, along<0, bf16>>, stored<0, bf16>>>(),
    on_rows<f32, 1, 1,
        row_merges<just<along<0, f32>>, merged<0, vf32_max, log_softmax_f16_row_max_init>>,
        row_merges<stage<log_softmax_term2_vf32, param<0>, along<0, f32>>,
                   merged<1, vf32_add, log_softmax_f16_row_sum_init>>,
        row_values<stage<log_softmax_row1_vf32, param<1>>, 2>,
        row_stores<stage<log_softmax_vf32, param<0>, param<2>, along<0, f32>>, stored<0, f32>>>(),
    on_rows<f64, 1, 1,
        row_merges<just<along<0, f64>>, merged<0, vf64_max, log_softmax_f64_row_max_init>>,
        row_merges<stage<log_softmax_term2_vf64, param<0>, along<0, f64>>,
                   merged<1, vf64_add, log_softmax_f64_row_sum_init>>,
        row_values<stage<log_softmax_row1_vf64, param<1>>, 2>,
        row_stores<stage<log_softmax_vf64, param<0>, param<2>, along<0, f64>>, stored<0, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_log_softmax_on_cuda = {rows, OPF_COUNT(rows), nullptr};
