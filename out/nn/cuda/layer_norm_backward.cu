/* Generated from nn/layer_norm.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 layer_norm_backward_f16_row_sum_init(void) { return vf32_splat(0.0); }

typedef struct {
    vf32 r1, r4;
} layer_norm_backward_term1_vf32_results;

/* r1 = row_sum(x); r4 = row_sum(y_grad * weight) */
OPF_INLINE layer_norm_backward_term1_vf32_results layer_norm_backward_term1_vf32(vf32 x,
                                                                                 vf32 weight,
                                                                                 vf32 y_grad) {
    return (layer_norm_backward_term1_vf32_results){x, vf32_mul(y_grad, weight)};
}

/* r5 = r1 / row_length() */
OPF_INLINE vf32 layer_norm_backward_row1_vf32(vf32 r1, vf32 row_length) {
    return vf32_div(r1, row_length);
}

typedef struct {
    vf32 r2, r3;
} layer_norm_backward_term2_vf32_results;

/* t1 = x - r5; r2 = row_sum(t1 * t1); r3 = row_sum(y_grad * weight * t1) */
OPF_INLINE layer_norm_backward_term2_vf32_results layer_norm_backward_term2_vf32(vf32 r5, vf32 x,
                                                                                 vf32 weight,
                                                                                 vf32 y_grad) {
    const vf32 t1 = vf32_sub(x, r5);
    return (layer_norm_backward_term2_vf32_results){vf32_mul(t1, t1),
                                                    vf32_mul(vf32_mul(y_grad, weight), t1)};
}

typedef struct {
    vf32 r6, r7, r8;
} layer_norm_backward_row2_vf32_results;

/* t1 = sqrt(r2 / row_length() + epsilon); t2 = 1 / t1; r6 = t2; r7 = r3 * t2 * t2 / t1 /
 * row_length(); r8 = t2 * r4 / row_length() */
OPF_INLINE layer_norm_backward_row2_vf32_results layer_norm_backward_row2_vf32(vf32 r2, vf32 r3,
                                                                               vf32 r4,
                                                                               vf32 epsilon,
                                                                               vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r2, row_length), epsilon);
    const vf32 t2 = vf32_sqrt(t1);
    const vf32 t3 = vf32_div(vf32_splat(1.0), t2);
    const vf32 t4 = vf32_div(vf32_mul(vf32_mul(r3, t3), t3), t2);
    return (layer_norm_backward_row2_vf32_results){t3, vf32_div(t4, row_length),
                                                   vf32_div(vf32_mul(t3, r4), row_length)};
}

typedef struct {
    vf32 x_grad, weight_grad, bias_grad;
} layer_norm_backward_vf32_results;

/* t1 = x - r5; x_grad = y_grad * weight * r6 - t1 * r7 - r8; weight_grad = sum_over_rows(y_grad
 * * (t1 * r6)); bias_grad = sum_over_rows(y_grad) */
OPF_INLINE layer_norm_backward_vf32_results layer_norm_backward_vf32(vf32 r5, vf32 r6, vf32 r7,
                                                                     vf32 r8, vf32 x, vf32 weight,
                                                                     vf32 y_grad) {
    const vf32 t1 = vf32_sub(x, r5);
    const vf32 t2 = vf32_sub(vf32_mul(vf32_mul(y_grad, weight), r6), vf32_mul(t1, r7));
    return (layer_norm_backward_vf32_results){vf32_sub(t2, r8), vf32_mul(y_grad, vf32_mul(t1, r6)),
                                              y_grad};
}

OPF_INLINE vf64 layer_norm_backward_f64_row_sum_init(void) { return vf64_splat(0.0); }

typedef struct {
    vf64 r1, r4;
} layer_norm_backward_term1_vf64_results;

OPF_INLINE layer_norm_backward_term1_vf64_results layer_norm_backward_term1_vf64(vf64 x,
                                                                                 vf64 weight,
                                                                                 vf64 y_grad) {
    return (layer_norm_backward_term1_vf64_results){x, vf64_mul(y_grad, weight)};
}

OPF_INLINE vf64 layer_norm_backward_row1_vf64(vf64 r1, vf64 row_length) {
    return vf64_div(r1, row_length);
}

typedef struct {
    vf64 r2, r3;
} layer_norm_backward_term2_vf64_results;

OPF_INLINE layer_norm_backward_term2_vf64_results layer_norm_backward_term2_vf64(vf64 r5, vf64 x,
                                                                                 vf64 weight,
                                                                                 vf64 y_grad) {
    const vf64 t1 = vf64_sub(x, r5);
    return (layer_norm_backward_term2_vf64_results){vf64_mul(t1, t1),
                                                    vf64_mul(vf64_mul(y_grad, weight), t1)};
}

typedef struct {
    vf64 r6, r7, r8;
} layer_norm_backward_row2_vf64_results;

OPF_INLINE layer_norm_backward_row2_vf64_results layer_norm_backward_row2_vf64(vf64 r2, vf64 r3,
                                                                               vf64 r4,
                                                                               vf64 epsilon,
                                                                               vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r2, row_length), epsilon);
    const vf64 t2 = vf64_sqrt(t1);
    const vf64 t3 = vf64_div(vf64_splat(1.0), t2);
    const vf64 t4 = vf64_div(vf64_mul(vf64_mul(r3, t3), t3), t2);
    return (layer_norm_backward_row2_vf64_results){t3, vf64_div(t4, row_length),
                                                   vf64_div(vf64_mul(t3, r4), row_length)};
}

typedef struct {
    vf64 x_grad, weight_grad, bias_grad;
} layer_norm_backward_vf64_results;

OPF_INLINE layer_norm_backward_vf64_results layer_norm_backward_vf64(vf64 r5, vf64 r6, vf64 r7,
                                                                     vf64 r8, vf64 x, vf64 weight,
                                                                     vf64 y_grad) {
    const vf64 t1 = vf64_sub(x, r5);
    const vf64 t2 = vf64_sub(vf64_mul(vf64_mul(y_grad, weight), r6), vf64_mul(t1, r7));
    return (layer_norm_backward_vf64_results){vf64_sub(t2, r8), vf64_mul(y_grad, vf64_mul(t1, r6)),
                                              y_grad};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 4, 3,
        row_merges<
            stage<layer_norm_backward_term1_vf32, along<0, f16>, along<1, f16>, along<3, f16>>,
            merged<0, vf32_add, layer_norm_backward_f16_row_sum_init>,
            merged<3, vf32_add, layer_norm_backward_f16_row_sum_init>>,
        row_values<stage<layer_norm_backward_row1_vf32, param<0>, row_length>, 4>,
        row_merges<
            stage<layer_norm_backward_term2_vf32, param<4>, along<0, f16>, along<1, f16>, along<3, f16>>,
            merged<1, vf32_add, layer_norm_backward_f16_row_sum_init>,
            merged<2, vf32_add, layer_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<layer_norm_backward_row2_vf32, param<1>, param<2>, param<3>, float_attr<1>, row_length>,
            5, 6, 7>,
        row_stores<
            stage<layer_norm_backward_vf32, param<4>, param<5>, param<6>, param<7>, along<0, f16>, along<1, f16>, along<3, f16>>,
            stored<0, f16>, summed<0, 1>, summed<1, 2>>>(),
    on_rows<f32, 4, 3,
        row_merges<
            stage<layer_norm_backward_term1_vf32, along<0, bf16>, along<1, bf16>, along<3, bf16>>,
            merged<0, vf32_add, layer_norm_backward_f16_row_sum_init>,
            merged<3, vf32_add, layer_norm_backward_f16_row_sum_init>>,
        row_values<stage<layer_norm_backward_row1_vf32, param<0>, row_length>, 4>,
        row_merges<
            stage<layer_norm_backward_term2_vf32, param<4>, along<0, bf16>, along<1, bf16>, along<3, bf16>>,
            merged<1, vf32_add, layer_norm_backward_f16_row_sum_init>,
            merged<2, vf32_add, layer_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<layer_norm_backward_row2_vf32, param<1>, param<2>, param<3>, float_attr<1>, row_length>,
            5, 6, 7>,
        row_stores<
            stage<layer_norm_backward_vf32, param<4>, param<5>, param<6>, param<7>, along<0, bf16>, along<1, bf16>, along<3, bf16>>,
            stored<0, bf16>, summed<0, 1>, summed<1, 2>>>(),
    on_rows<f32, 4, 3,
        row_merges<
            stage<layer_norm_backward_term1_vf32, along<0, f32>, along<1, f32>, along<3, f32>>,
            merged<0, vf32_add, layer_norm_backward_f16_row_sum_init>,
            merged<3, vf32_add, layer_norm_backward_f16_row_sum_init>>,
        row_values<stage<layer_norm_backward_row1_vf32, param<0>, row_length>, 4>,
        row_merges<
            stage<layer_norm_backward_term2_vf32, param<4>, along<0, f32>, along<1, f32>, along<3, f32>>,
            merged<1, vf32_add, layer_norm_backward_f16_row_sum_init>,
            merged<2, vf32_add, layer_norm_backward_f16_row_sum_init>>,
        row_values<
            stage<layer_norm_backward_row2_vf32, param<1>, param<2>, param<3>, float_attr<1>, row_length>,
            5, 6, 7>,
        row_stores<
            stage<layer_norm_backward_vf32, param<4>, param<5>, param<6>, param<7>, along<0, f32>, along<1, f32>, along<3, f32>>,
            stored<0, f32>, summed<0, 1>, summed<1, 2>>>(),
    on_rows<f64, 4, 3,
        row_merges<
            stage<layer_norm_backward_term1_vf64, along<0, f64>, along<1, f64>, along<3, f64>>,
            merged<0, vf64_add, layer_norm_backward_f64_row_sum_init>,
            merged<3, vf64_add, layer_norm_backward_f64_row_sum_init>>,
        row_values<stage<layer_norm_backward_row1_vf64, param<0>, row_length>, 4>,
        row_merges<
            stage<layer_norm_backward_term2_vf64, param<4>, along<0, f64>, along<1, f64>, along<3, f64>>,
            merged<1, vf64_add, layer_norm_backward_f64_row_sum_init>,
            merged<2, vf64_add, layer_norm_backward_f64_row_sum_init>>,
        row_values<
            stage<layer_norm_backward_row2_vf64, param<1>, param<2>, param<3>, float_attr<1>, row_length>,
            5, 6, 7>,
        row_stores<
            stage<layer_norm_backward_vf64, param<4>, param<5>, param<6>, param<7>, along<0, f64>, along<1, f64>, along<3, f64>>,
            stored<0, f64>, summed<0, 1>, summed<1, 2>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_layer_norm_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
