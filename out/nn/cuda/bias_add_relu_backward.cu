/* Generated from specs/bias_add_relu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

typedef struct {
    vf32 value_grad, bias_grad;
} bias_add_relu_backward_vf32_results;

/* t1 = where(value + bias <= 0, 0, output_grad); value_grad = t1; bias_grad = sum_over_rows(t1) */
OPF_INLINE bias_add_relu_backward_vf32_results bias_add_relu_backward_vf32(vf32 value, vf32 bias,
                                                                           vf32 output_grad) {
    const mf32 t1 = vf32_le(vf32_add(value, bias), vf32_splat(0.0));
    const vf32 t2 = vf32_where(t1, vf32_splat(0.0), output_grad);
    return (bias_add_relu_backward_vf32_results){t2, t2};
}

typedef struct {
    vf64 value_grad, bias_grad;
} bias_add_relu_backward_vf64_results;

OPF_INLINE bias_add_relu_backward_vf64_results bias_add_relu_backward_vf64(vf64 value, vf64 bias,
                                                                           vf64 output_grad) {
    const mf64 t1 = vf64_le(vf64_add(value, bias), vf64_splat(0.0));
    const vf64 t2 = vf64_where(t1, vf64_splat(0.0), output_grad);
    return (bias_add_relu_backward_vf64_results){t2, t2};
}

OPF_INLINE vf32 bias_add_relu_backward_planes_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* r1 = row_sum(where(value + bias <= 0, 0, output_grad)) */
OPF_INLINE vf32 bias_add_relu_backward_planes_term1_vf32(vf32 value, vf32 bias, vf32 output_grad) {
    const mf32 t1 = vf32_le(vf32_add(value, bias), vf32_splat(0.0));
    return vf32_where(t1, vf32_splat(0.0), output_grad);
}

/* value_grad = where(value + bias <= 0, 0, output_grad) */
OPF_INLINE vf32 bias_add_relu_backward_planes_vf32(vf32 value, vf32 bias, vf32 output_grad) {
    const mf32 t1 = vf32_le(vf32_add(value, bias), vf32_splat(0.0));
    return vf32_where(t1, vf32_splat(0.0), output_grad);
}

OPF_INLINE vf64 bias_add_relu_backward_planes_f64_row_sum_init(void) { return vf64_splat(0.0); }

OPF_INLINE vf64 bias_add_relu_backward_planes_term1_vf64(vf64 value, vf64 bias, vf64 output_grad) {
    const mf64 t1 = vf64_le(vf64_add(value, bias), vf64_splat(0.0));
    return vf64_where(t1, vf64_splat(0.0), output_grad);
}

OPF_INLINE vf64 bias_add_relu_backward_planes_vf64(vf64 value, vf64 bias, vf64 output_grad) {
    const mf64 t1 = vf64_le(vf64_add(value, bias), vf64_splat(0.0));
    return vf64_where(t1, vf64_splat(0.0), output_grad);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 2,
        row_stores<stage<bias_add_relu_backward_vf32, along<0, f16>, along<1, f16>, along<2, f16>>,
                   stored<0, f16>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_stores<
            stage<bias_add_relu_backward_vf32, along<0, bf16>, along<1, bf16>, along<2, bf16>>,
            stored<0, bf16>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_stores<stage<bias_add_relu_backward_vf32, along<0, f32>, along<1, f32>, along<2, f32>>,
                   stored<0, f32>, summed<0, 1>>>(),
    on_rows<f64, 3, 2,
        row_stores<stage<bias_add_relu_backward_vf64, along<0, f64>, along<1, f64>, along<2, f64>>,
                   stored<0, f64>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<bias_add_relu_backward_planes_term1_vf32, along<0, f16>, per_row<1, f16>, along<2, f16>>,
            merged<0, vf32_add, bias_add_relu_backward_planes_f16_row_sum_init>>,
        row_stores<
            stage<bias_add_relu_backward_planes_vf32, along<0, f16>, per_row<1, f16>, along<2, f16>>,
            stored<0, f16>>,
        row_outputs<just<param<0>>, stored<1, f32>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<bias_add_relu_backward_planes_term1_vf32, along<0, bf16>, per_row<1, bf16>, along<2, bf16>>,
            merged<0, vf32_add, bias_add_relu_backward_planes_f16_row_sum_init>>,
        row_stores<
            stage<bias_add_relu_backward_planes_vf32, along<0, bf16>, per_row<1, bf16>, along<2, bf16>>,
            stored<0, bf16>>,
        row_outputs<just<param<0>>, stored<1, f32>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<bias_add_relu_backward_planes_term1_vf32, along<0, f32>, per_row<1, f32>, along<2, f32>>,
            merged<0, vf32_add, bias_add_relu_backward_planes_f16_row_sum_init>>,
        row_stores<
            stage<bias_add_relu_backward_planes_vf32, along<0, f32>, per_row<1, f32>, along<2, f32>>,
            stored<0, f32>>,
        row_outputs<just<param<0>>, stored<1, f32>>>(),
    on_rows<f64, 3, 2,
        row_merges<
            stage<bias_add_relu_backward_planes_term1_vf64, along<0, f64>, per_row<1, f64>, along<2, f64>>,
            merged<0, vf64_add, bias_add_relu_backward_planes_f64_row_sum_init>>,
        row_stores<
            stage<bias_add_relu_backward_planes_vf64, along<0, f64>, per_row<1, f64>, along<2, f64>>,
            stored<0, f64>>,
        row_outputs<just<param<0>>, stored<1, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_bias_add_relu_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
