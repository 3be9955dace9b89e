/* Generated from nn/softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 softmax_backward_f16_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 softmax_backward_f16_row_sum_init(void) { return vf32_splat(0.0); }

typedef struct {
    vf32 r2, r3;
} softmax_backward_term2_vf32_results;

/* t1 = exp(x - r1); r2 = row_sum(t1); r3 = row_sum(y_grad * t1) */
OPF_INLINE softmax_backward_term2_vf32_results softmax_backward_term2_vf32(vf32 r1, vf32 x,
                                                                           vf32 y_grad) {
    const vf32 t1 = vf32_exp(vf32_sub(x, r1));
    return (softmax_backward_term2_vf32_results){t1, vf32_mul(y_grad, t1)};
}

typedef struct {
    vf32 r4, r5;
} softmax_backward_row1_vf32_results;

/* t1 = 1 / r2; r4 = t1; r5 = r3 * t1 * t1 */
OPF_INLINE softmax_backward_row1_vf32_results softmax_backward_row1_vf32(vf32 r2, vf32 r3) {
    const vf32 t1 = vf32_div(vf32_splat(1.0), r2);
    return (softmax_backward_row1_vf32_results){t1, vf32_mul(vf32_mul(r3, t1), t1)};
}

/* x_grad = (y_grad * r4 - r5) * exp(x - r1) */
OPF_INLINE vf32 softmax_backward_vf32(vf32 r1, vf32 r4, vf32 r5, vf32 x, vf32 y_grad) {
    return vf32_mul(vf32_sub(vf32_mul(y_grad, r4), r5), vf32_exp(vf32_sub(x, r1)));
}

OPF_INLINE vf64 softmax_backward_f64_row_max_init(void) { return vf64_splat(-__builtin_inf()); }

OPF_INLINE vf64 softmax_backward_f64_row_sum_init(void) { return vf64_splat(0.0); }

typedef struct {
    vf64 r2, r3;
} softmax_backward_term2_vf64_results;

OPF_INLINE softmax_backward_term2_vf64_results softmax_backward_term2_vf64(vf64 r1, vf64 x,
                                                                           vf64 y_grad) {
    const vf64 t1 = vf64_exp(vf64_sub(x, r1));
    return (softmax_backward_term2_vf64_results){t1, vf64_mul(y_grad, t1)};
}

typedef struct {
    vf64 r4, r5;
} softmax_backward_row1_vf64_results;

OPF_INLINE softmax_backward_row1_vf64_results softmax_backward_row1_vf64(vf64 r2, vf64 r3) {
    const vf64 t1 = vf64_div(vf64_splat(1.0), r2);
    return (softmax_backward_row1_vf64_results){t1, vf64_mul(vf64_mul(r3, t1), t1)};
}

OPF_INLINE vf64 softmax_backward_vf64(vf64 r1, vf64 r4, vf64 r5, vf64 x, vf64 y_grad) {
    return vf64_mul(vf64_sub(vf64_mul(y_grad, r4), r5), vf64_exp(vf64_sub(x, r1)));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 2, 1,
        row_merges<just<along<0, f16>>, merged<0, vf32_max, softmax_backward_f16_row_max_init>>,
        row_merges<stage<softmax_backward_term2_vf32, param<0>, along<0, f16>, along<1, f16>>,
                   merged<1, vf32_add, softmax_backward_f16_row_sum_init>,
                   merged<2, vf32_add, softmax_backward_f16_row_sum_init>>,
        row_values<stage<softmax_backward_row1_vf32, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<softmax_backward_vf32, param<0>, param<3>, param<4>, along<0, f16>, along<1, f16>>,
            stored<0, f16>>>(),
    on_rows<f32, 2, 1,
        row_merges<just<along<0, bf16>>, merged<0, vf32_max, softmax_backward_f16_row_max_init>>,
        row_merges<stage<softmax_backward_term2_vf32, param<0>, along<0, bf16>, along<1, bf16>>,
                   merged<1, vf32_add, softmax_backward_f16_row_sum_init>,
                   merged<2, vf32_add, softmax_backward_f16_row_sum_init>>,
        row_values<stage<softmax_backward_row1_vf32, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<softmax_backward_vf32, param<0>, param<3>, param<4>, along<0, bf16>, along<1, bf16>>,
            stored<0, bf16>>>(),
    on_rows<f32, 2, 1,
        row_merges<just<along<0, f32>>, merged<0, vf32_max, softmax_backward_f16_row_max_init>>,
        row_merges<stage<softmax_backward_term2_vf32, param<0>, along<0, f32>, along<1, f32>>,
                   merged<1, vf32_add, softmax_backward_f16_row_sum_init>,
                   merged<2, vf32_add, softmax_backward_f16_row_sum_init>>,
        row_values<stage<softmax_backward_row1_vf32, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<softmax_backward_vf32, param<0>, param<3>, param<4>, along<0, f32>, along<1, f32>>,
            stored<0, f32>>>(),
    on_rows<f64, 2, 1,
        row_merges<just<along<0, f64>>, merged<0, vf64_max, softmax_backward_f64_row_max_init>>,
        row_merges<stage<softmax_backward_term2_vf64, param<0>, along<0, f64>, along<1, f64>>,
                   merged<1, vf64_add, softmax_backward_f64_row_sum_init>,
                   merged<2, vf64_add, softmax_backward_f64_row_sum_init>>,
        row_values<stage<softmax_backward_row1_vf64, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<softmax_backward_vf64, param<0>, param<3>, param<4>, along<0, f64>, along<1, f64>>,
            stored<0, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_softmax_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
