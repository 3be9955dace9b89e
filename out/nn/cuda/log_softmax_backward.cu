/* Generated from nn/log_softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 log_softmax_backward_f16_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 log_softmax_backward_f16_row_sum_init(void) { return vf32_splat(0.0); }

typedef struct {
    vf32 r1, r3;
} log_softmax_backward_term1_vf32_results;

/* r1 = row_max(x); r3 = row_sum(y_grad) */
OPF_INLINE log_softmax_backward_term1_vf32_results log_softmax_backward_term1_vf32(vf32 x,
                                                                                   vf32 y_grad) {
    return (log_softmax_backward_term1_vf32_results){x, y_grad};
}

/* r2 = row_sum(exp(x - r1)) */
OPF_INLINE vf32 log_softmax_backward_term2_vf32(vf32 r1, vf32 x) {
    return vf32_exp(vf32_sub(x, r1));
}

/* r4 = r3 / r2 */
OPF_INLINE vf32 log_softmax_backward_row1_vf32(vf32 r2, vf32 r3) {
    return vf32_div(r3, r2);
}

/* x_grad = y_grad - exp(x - r1) * r4 */
OPF_INLINE vf32 log_softmax_backward_vf32(vf32 r1, vf32 r4, vf32 x, vf32 y_grad) {
    return vf32_sub(y_grad, vf32_mul(vf32_exp(vf32_sub(x, r1)), r4));
}

OPF_INLINE vf64 log_softmax_backward_f64_row_max_init(void) { return vf64_splat(-__builtin_inf()); }

OPF_INLINE vf64 log_softmax_backward_f64_row_sum_init(void) { return vf64_splat(0.0); }

typedef struct {
    vf64 r1, r3;
} log_softmax_backward_term1_vf64_results;

OPF_INLINE log_softmax_backward_term1_vf64_results log_softmax_backward_term1_vf64(vf64 x,
                                                                                   vf64 y_grad) {
    return (log_softmax_backward_term1_vf64_results){x, y_grad};
}

OPF_INLINE vf64 log_softmax_backward_term2_vf64(vf64 r1, vf64 x) {
    return vf64_exp(vf64_sub(x, r1));
}

OPF_INLINE vf64 log_softmax_backward_row1_vf64(vf64 r2, vf64 r3) {
    return vf64_div(r3, r2);
}

OPF_INLINE vf64 log_softmax_backward_vf64(vf64 r1, vf64 r4, vf64 x, vf64 y_grad) {
    return vf64_sub(y_grad, vf64_mul(vf64_exp(vf64_sub(x, r1)), r4));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 2, 1,
        row_merges<stage<log_softmax_backward_term1_vf32, along<0, f16>, along<1, f16>>,
                   merged<0, vf32_max, log_softmax_backward_f16_row_max_init>,
                   merged<2, vf32_add, log_softmax_backward_f16_row_sum_init>>,
        row_merges<stage<log_softmax_backward_term2_vf32, param<0>, along<0, f16>>,
                   merged<1, vf32_add, log_softmax_backward_f16_row_sum_init>>,
        row_values<stage<log_softmax_backward_row1_vf32, param<1>, param<2>>, 3>,
        row_stores<
            stage<log_softmax_backward_vf32, param<0>, param<3>, along<0, f16>, along<1, f16>>,
            stored<0, f16>>>(),
    on_rows<f32, 2, 1,
        row_merges<stage<log_softmax_backward_term1_vf32, along<0, bf16>, along<1, bf16>>,
                   merged<0, vf32_max, log_softmax_backward_f16_row_max_init>,
                   merged<2, vf32_add, log_softmax_backward_f16_row_sum_init>>,
        row_merges<stage<log_softmax_backward_term2_vf32, param<0>, along<0, bf16>>,
                   merged<1, vf32_add, log_softmax_backward_f16_row_sum_init>>,
        row_values<stage<log_softmax_backward_row1_vf32, param<1>, param<2>>, 3>,
        row_stores<
            stage<log_softmax_backward_vf32, param<0>, param<3>, along<0, bf16>, along<1, bf16>>,
            stored<0, bf16>>>(),
    on_rows<f32, 2, 1,
        row_merges<stage<log_softmax_backward_term1_vf32, along<0, f32>, along<1, f32>>,
                   merged<0, vf32_max, log_softmax_backward_f16_row_max_init>,
                   merged<2, vf32_add, log_softmax_backward_f16_row_sum_init>>,
        row_merges<stage<log_softmax_backward_term2_vf32, param<0>, along<0, f32>>,
                   merged<1, vf32_add, log_softmax_backward_f16_row_sum_init>>,
        row_values<stage<log_softmax_backward_row1_vf32, param<1>, param<2>>, 3>,
        row_stores<
            stage<log_softmax_backward_vf32, param<0>, param<3>, along<0, f32>, along<1, f32>>,
            stored<0, f32>>>(),
    on_rows<f64, 2, 1,
        row_merges<stage<log_softmax_backward_term1_vf64, along<0, f64>, along<1, f64>>,
                   merged<0, vf64_max, log_softmax_backward_f64_row_max_init>,
                   merged<2, vf64_add, log_softmax_backward_f64_row_sum_init>>,
        row_merges<stage<log_softmax_backward_term2_vf64, param<0>, along<0, f64>>,
                   merged<1, vf64_add, log_softmax_backward_f64_row_sum_init>>,
        row_values<stage<log_softmax_backward_row1_vf64, param<1>, param<2>>, 3>,
        row_stores<
            stage<log_softmax_backward_vf64, param<0>, param<3>, along<0, f64>, along<1, f64>>,
            stored<0, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_log_softmax_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
