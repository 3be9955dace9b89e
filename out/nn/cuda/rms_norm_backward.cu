/* Generated from nn/rms_norm.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 rms_norm_backward_f16_row_sum_init(void) { return vf32_splat(0.0); }

typedef struct {
    vf32 r1, r2;
} rms_norm_backward_term1_vf32_results;

/* r1 = row_sum(x * x); r2 = row_sum(y_grad * weight * x) */
OPF_INLINE rms_norm_backward_term1_vf32_results rms_norm_backward_term1_vf32(vf32 x, vf32 weight,
                                                                             vf32 y_grad) {
    return (rms_norm_backward_term1_vf32_results){vf32_mul(x, x),
                                                  vf32_mul(vf32_mul(y_grad, weight), x)};
}

typedef struct {
    vf32 r3, r4;
} rms_norm_backward_row1_vf32_results;

/* t1 = sqrt(r1 / row_length() + epsilon); t2 = 1 / t1; r3 = t2; r4 = r2 * t2 * t2 / t1 /
 * row_length() */
OPF_INLINE rms_norm_backward_row1_vf32_results rms_norm_backward_row1_vf32(vf32 r1, vf32 r2,
                                                                           vf32 epsilon,
                                                                           vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    const vf32 t2 = vf32_sqrt(t1);
    const vf32 t3 = vf32_div(vf32_splat(1.0), t2);
    const vf32 t4 = vf32_div(vf32_mul(vf32_mul(r2, t3), t3), t2);
    return (rms_norm_backward_row1_vf32_results){t3, vf32_div(t4, row_length)};
}

typedef struct {
    vf32 x_grad, weight_grad;
} rms_norm_backward_vf32_results;

/* x_grad = y_grad * weight * r3 - x * r4; weight_grad = sum_over_rows(y_grad * (x * r3)) */
OPF_INLINE rms_norm_backward_vf32_results rms_norm_backward_vf32(vf32 r3, vf32 r4, vf32 x,
                                                                 vf32 weight, vf32 y_grad) {
    return (rms_norm_backward_vf32_results){
        vf32_sub(vf32_mul(vf32_mul(y_grad, weight), r3), vf32_mul(x, r4)),
        vf32_mul(y_grad, vf32_mul(x, r3))};
}

OPF_INLINE vf64 rms_norm_backward_f64_row_sum_init(void) { return vf64_splat(0.0); }

typedef struct {
    vf64 r1, r2;
} rms_norm_backward_term1_vf64_results;

OPF_INLINE rms_norm_backward_term1_vf64_results rms_norm_backward_term1_vf64(vf64 x, vf64 weight,
                                                                             vf64 y_grad) {
    return (rms_norm_backward_term1_vf64_results){vf64_mul(x, x),
                                                  vf64_mul(vf64_mul(y_grad, weight), x)};
}

typedef struct {
    vf64 r3, r4;
} rms_norm_backward_row1_vf64_results;

OPF_INLINE rms_norm_backward_row1_vf64_results rms_norm_backward_row1_vf64(vf64 r1, vf64 r2,
                                                                           vf64 epsilon,
                                                                           vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    const vf64 t2 = vf64_sqrt(t1);
    const vf64 t3 = vf64_div(vf64_splat(1.0), t2);
    const vf64 t4 = vf64_div(vf64_mul(vf64_mul(r2, t3), t3), t2);
    return (rms_norm_backward_row1_vf64_results){t3, vf64_div(t4, row_length)};
}

typedef struct {
    vf64 x_grad, weight_grad;
} rms_norm_backward_vf64_results;

OPF_INLINE rms_norm_backward_vf64_results rms_norm_backward_vf64(vf64 r3, vf64 r4, vf64 x,
                                                                 vf64 weight, vf64 y_grad) {
    return (rms_norm_backward_vf64_results){
        vf64_sub(vf64_mul(vf64_mul(y_grad, weight), r3), vf64_mul(x, r4)),
        vf64_mul(y_grad, vf64_mul(x, r3))};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 2,
        row_merges<stage<rms_norm_backward_term1_vf32, along<0, f16>, along<1, f16>, along<2, f16>>,
                   merged<0, vf32_add, rms_norm_backward_f16_row_sum_init>,
                   merged<1, vf32_add, rms_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<rms_norm_backward_row1_vf32, param<0>, param<1>, float_attr<1>, row_length>, 2, 3>,
        row_stores<
            stage<rms_norm_backward_vf32, param<2>, param<3>, along<0, f16>, along<1, f16>, along<2, f16>>,
            stored<0, f16>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<rms_norm_backward_term1_vf32, along<0, bf16>, along<1, bf16>, along<2, bf16>>,
            merged<0, vf32_add, rms_norm_backward_f16_row_sum_init>,
            merged<1, vf32_add, rms_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<rms_norm_backward_row1_vf32, param<0>, param<1>, float_attr<1>, row_length>, 2, 3>,
        row_stores<
            stage<rms_norm_backward_vf32, param<2>, param<3>, along<0, bf16>, along<1, bf16>, along<2, bf16>>,
            stored<0, bf16>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_merges<stage<rms_norm_backward_term1_vf32, along<0, f32>, along<1, f32>, along<2, f32>>,
                   merged<0, vf32_add, rms_norm_backward_f16_row_sum_init>,
                   merged<1, vf32_add, rms_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<rms_norm_backward_row1_vf32, param<0>, param<1>, float_attr<1>, row_length>, 2, 3>,
        row_stores<
            stage<rms_norm_backward_vf32, param<2>, param<3>, along<0, f32>, along<1, f32>, along<2, f32>>,
            stored<0, f32>, summed<0, 1>>>(),
    on_rows<f64, 3, 2,
        row_merges<stage<rms_norm_backward_term1_vf64, along<0, f64>, along<1, f64>, along<2, f64>>,
                   merged<0, vf64_add, rms_norm_backward_f64_row_sum_init>,
                   merged<1, vf64_add, rms_norm_backward_f64_row_sum_init>>,
        row_values<
            stage<rms_norm_backward_row1_vf64, param<0>, param<1>, float_attr<1>, row_length>, 2, 3>,
        row_stores<
            stage<rms_norm_backward_vf64, param<2>, param<3>, along<0, f64>, along<1, f64>, along<2, f64>>,
            stored<0, f64>, summed<0, 1>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_rms_norm_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
