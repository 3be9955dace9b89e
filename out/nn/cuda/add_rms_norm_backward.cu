/* Generated from nn/add_rms_norm.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 add_rms_norm_backward_f16_row_sum_init(void) { return vf32_splat(0.0); }

typedef struct {
    vf32 r1, r2;
} add_rms_norm_backward_term1_vf32_f16_results;

/* t1 = cast(f16, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1) */
OPF_INLINE add_rms_norm_backward_term1_vf32_f16_results add_rms_norm_backward_term1_vf32_f16(
    vf32 x, vf32 residual, vf32 weight, vf32 y_grad) {
    const vf32 t1 = vf32_cast_f16(vf32_add(x, residual));
    return (add_rms_norm_backward_term1_vf32_f16_results){vf32_mul(t1, t1),
                                                          vf32_mul(vf32_mul(y_grad, weight), t1)};
}

typedef struct {
    vf32 r3, r4;
} add_rms_norm_backward_row1_vf32_results;

/* t1 = sqrt(r1 / row_length() + epsilon); t2 = 1 / t1; r3 = t2; r4 = r2 * t2 * t2 / t1 /
 * row_length() */
OPF_INLINE add_rms_norm_backward_row1_vf32_results add_rms_norm_backward_row1_vf32(
    vf32 r1, vf32 r2, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    const vf32 t2 = vf32_sqrt(t1);
    const vf32 t3 = vf32_div(vf32_splat(1.0), t2);
    const vf32 t4 = vf32_div(vf32_mul(vf32_mul(r2, t3), t3), t2);
    return (add_rms_norm_backward_row1_vf32_results){t3, vf32_div(t4, row_length)};
}

typedef struct {
    vf32 x_grad, residual_grad, weight_grad;
} add_rms_norm_backward_vf32_f16_results;

/* t1 = cast(f16, x + residual); t2 = sum_grad + y_grad * weight * r3 - t1 * r4; x_grad = t2;
 * residual_grad = t2; weight_grad = sum_over_rows(y_grad * (t1 * r3)) */
OPF_INLINE add_rms_norm_backward_vf32_f16_results add_rms_norm_backward_vf32_f16(vf32 r3, vf32 r4,
                                                                                 vf32 x,
                                                                                 vf32 residual,
                                                                                 vf32 weight,
                                                                                 vf32 sum_grad,
                                                                                 vf32 y_grad) {
    const vf32 t1 = vf32_cast_f16(vf32_add(x, residual));
    const vf32 t2 = vf32_add(sum_grad, vf32_mul(vf32_mul(y_grad, weight), r3));
    const vf32 t3 = vf32_sub(t2, vf32_mul(t1, r4));
    return (add_rms_norm_backward_vf32_f16_results){t3, t3, vf32_mul(y_grad, vf32_mul(t1, r3))};
}

typedef struct {
    vf32 r1, r2;
} add_rms_norm_backward_term1_vf32_bf16_results;

/* t1 = cast(bf16, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1) */
OPF_INLINE add_rms_norm_backward_term1_vf32_bf16_results add_rms_norm_backward_term1_vf32_bf16(
    vf32 x, vf32 residual, vf32 weight, vf32 y_grad) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(x, residual));
    return (add_rms_norm_backward_term1_vf32_bf16_results){vf32_mul(t1, t1),
                                                           vf32_mul(vf32_mul(y_grad, weight), t1)};
}

typedef struct {
    vf32 x_grad, residual_grad, weight_grad;
} add_rms_norm_backward_vf32_bf16_results;

/* t1 = cast(bf16, x + residual); t2 = sum_grad + y_grad * weight * r3 - t1 * r4; x_grad = t2;
 * residual_grad = t2; weight_grad = sum_over_rows(y_grad * (t1 * r3)) */
OPF_INLINE add_rms_norm_backward_vf32_bf16_results add_rms_norm_backward_vf32_bf16(vf32 r3, vf32 r4,
                                                                                   vf32 x,
                                                                                   vf32 residual,
                                                                                   vf32 weight,
                                                                                   vf32 sum_grad,
                                                                                   vf32 y_grad) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(x, residual));
    const vf32 t2 = vf32_add(sum_grad, vf32_mul(vf32_mul(y_grad, weight), r3));
    const vf32 t3 = vf32_sub(t2, vf32_mul(t1, r4));
    return (add_rms_norm_backward_vf32_bf16_results){t3, t3, vf32_mul(y_grad, vf32_mul(t1, r3))};
}

typedef struct {
    vf32 r1, r2;
} add_rms_norm_backward_term1_vf32_f32_results;

/* t1 = cast(f32, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1) */
OPF_INLINE add_rms_norm_backward_term1_vf32_f32_results add_rms_norm_backward_term1_vf32_f32(
    vf32 x, vf32 residual, vf32 weight, vf32 y_grad) {
    const vf32 t1 = vf32_add(x, residual);
    return (add_rms_norm_backward_term1_vf32_f32_results){vf32_mul(t1, t1),
                                                          vf32_mul(vf32_mul(y_grad, weight), t1)};
}

typedef struct {
    vf32 x_grad, residual_grad, weight_grad;
} add_rms_norm_backward_vf32_f32_results;

/* t1 = cast(f32, x + residual); t2 = sum_grad + y_grad * weight * r3 - t1 * r4; x_grad = t2;
 * residual_grad = t2; weight_grad = sum_over_rows(y_grad * (t1 * r3)) */
OPF_INLINE add_rms_norm_backward_vf32_f32_results add_rms_norm_backward_vf32_f32(vf32 r3, vf32 r4,
                                                                                 vf32 x,
                                                                                 vf32 residual,
                                                                                 vf32 weight,
                                                                                 vf32 sum_grad,
                                                                                 vf32 y_grad) {
    const vf32 t1 = vf32_add(x, residual);
    const vf32 t2 = vf32_add(sum_grad, vf32_mul(vf32_mul(y_grad, weight), r3));
    const vf32 t3 = vf32_sub(t2, vf32_mul(t1, r4));
    return (add_rms_norm_backward_vf32_f32_results){t3, t3, vf32_mul(y_grad, vf32_mul(t1, r3))};
}

OPF_INLINE vf64 add_rms_norm_backward_f64_row_sum_init(void) { return vf64_splat(0.0); }

typedef struct {
    vf64 r1, r2;
} add_rms_norm_backward_term1_vf64_f64_results;

/* t1 = cast(f64, x + residual); r1 = row_sum(t1 * t1); r2 = row_sum(y_grad * weight * t1) */
OPF_INLINE add_rms_norm_backward_term1_vf64_f64_results add_rms_norm_backward_term1_vf64_f64(
    vf64 x, vf64 residual, vf64 weight, vf64 y_grad) {
    const vf64 t1 = vf64_add(x, residual);
    return (add_rms_norm_backward_term1_vf64_f64_results){vf64_mul(t1, t1),
                                                          vf64_mul(vf64_mul(y_grad, weight), t1)};
}

typedef struct {
    vf64 r3, r4;
} add_rms_norm_backward_row1_vf64_results;

OPF_INLINE add_rms_norm_backward_row1_vf64_results add_rms_norm_backward_row1_vf64(
    vf64 r1, vf64 r2, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    const vf64 t2 = vf64_sqrt(t1);
    const vf64 t3 = vf64_div(vf64_splat(1.0), t2);
    const vf64 t4 = vf64_div(vf64_mul(vf64_mul(r2, t3), t3), t2);
    return (add_rms_norm_backward_row1_vf64_results){t3, vf64_div(t4, row_length)};
}

typedef struct {
    vf64 x_grad, residual_grad, weight_grad;
} add_rms_norm_backward_vf64_f64_results;

/* t1 = cast(f64, x + residual); t2 = sum_grad + y_grad * weight * r3 - t1 * r4; x_grad = t2;
 * residual_grad = t2; weight_grad = sum_over_rows(y_grad * (t1 * r3)) */
OPF_INLINE add_rms_norm_backward_vf64_f64_results add_rms_norm_backward_vf64_f64(vf64 r3, vf64 r4,
                                                                                 vf64 x,
                                                                                 vf64 residual,
                                                                                 vf64 weight,
                                                                                 vf64 sum_grad,
                                                                                 vf64 y_grad) {
    const vf64 t1 = vf64_add(x, residual);
    const vf64 t2 = vf64_add(sum_grad, vf64_mul(vf64_mul(y_grad, weight), r3));
    const vf64 t3 = vf64_sub(t2, vf64_mul(t1, r4));
    return (add_rms_norm_backward_vf64_f64_results){t3, t3, vf64_mul(y_grad, vf64_mul(t1, r3))};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 5, 3,
        row_merges<
            stage<add_rms_norm_backward_term1_vf32_f16, along<0, f16>, along<1, f16>, along<2, f16>, along<4, f16>>,
            merged<0, vf32_add, add_rms_norm_backward_f16_row_sum_init>,
            merged<1, vf32_add, add_rms_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<add_rms_norm_backward_row1_vf32, param<0>, param<1>, float_attr<1>, row_length>,
            2, 3>,
        row_stores<
            stage<add_rms_norm_backward_vf32_f16, param<2>, param<3>, along<0, f16>, along<1, f16>, along<2, f16>, along<3, f16>, along<4, f16>>,
            stored<0, f16>, stored<1, f16>, summed<0, 2>>>(),
    on_rows<f32, 5, 3,
        row_merges<
            stage<add_rms_norm_backward_term1_vf32_bf16, along<0, bf16>, along<1, bf16>, along<2, bf16>, along<4, bf16>>,
            merged<0, vf32_add, add_rms_norm_backward_f16_row_sum_init>,
            merged<1, vf32_add, add_rms_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<add_rms_norm_backward_row1_vf32, param<0>, param<1>, float_attr<1>, row_length>,
            2, 3>,
        row_stores<
            stage<add_rms_norm_backward_vf32_bf16, param<2>, param<3>, along<0, bf16>, along<1, bf16>, along<2, bf16>, along<3, bf16>, along<4, bf16>>,
            stored<0, bf16>, stored<1, bf16>, summed<0, 2>>>(),
    on_rows<f32, 5, 3,
        row_merges<
            stage<add_rms_norm_backward_term1_vf32_f32, along<0, f32>, along<1, f32>, along<2, f32>, along<4, f32>>,
            merged<0, vf32_add, add_rms_norm_backward_f16_row_sum_init>,
            merged<1, vf32_add, add_rms_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<add_rms_norm_backward_row1_vf32, param<0>, param<1>, float_attr<1>, row_length>,
            2, 3>,
        row_stores<
            stage<add_rms_norm_backward_vf32_f32, param<2>, param<3>, along<0, f32>, along<1, f32>, along<2, f32>, along<3, f32>, along<4, f32>>,
            stored<0, f32>, stored<1, f32>, summed<0, 2>>>(),
    on_rows<f64, 5, 3,
        row_merges<
            stage<add_rms_norm_backward_term1_vf64_f64, along<0, f64>, along<1, f64>, along<2, f64>, along<4, f64>>,
            merged<0, vf64_add, add_rms_norm_backward_f64_row_sum_init>,
            merged<1, vf64_add, add_rms_norm_backward_f64_row_sum_init>>,
        row_values<
            stage<add_rms_norm_backward_row1_vf64, param<0>, param<1>, float_attr<1>, row_length>,
            2, 3>,
        row_stores<
            stage<add_rms_norm_backward_vf64_f64, param<2>, param<3>, along<0, f64>, along<1, f64>, along<2, f64>, along<3, f64>, along<4, f64>>,
            stored<0, f64>, stored<1, f64>, summed<0, 2>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_add_rms_norm_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
