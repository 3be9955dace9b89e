/* Generated from specs/bias_add_gelu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

typedef struct {
    vf32 value_grad, bias_grad;
} bias_add_gelu_backward_vf32_results;

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); t3 = tanh(t1 *
 * t2); t4 = fma(-t3, t3, 1); t5 = output_grad * (0.5 * max(t1, -100)) * t4; t6 = where(t1 <=
 * -100, 0, output_grad * (1 + t3) * 0.5); t7 = t5 * t2 + t5 * t1 * t1 * 0.07135481627260025; t8
 * = t6 + where(t4 == 0, 0, t7); value_grad = t8; bias_grad = sum_over_rows(t8) */
OPF_INLINE bias_add_gelu_backward_vf32_results bias_add_gelu_backward_vf32(vf32 value, vf32 bias,
                                                                           vf32 output_grad) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_tanh(vf32_mul(t1, t2));
    const vf32 t5 = vf32_mul(output_grad, vf32_add(vf32_splat(1.0), t4));
    const vf32 t6 = vf32_fma(vf32_neg(t4), t4, vf32_splat(1.0));
    const vf32 t7 = vf32_mul(vf32_mul(output_grad, t3), t6);
    const vf32 t8 = vf32_where(vf32_le(t1, vf32_splat(-100.0)), vf32_splat(0.0), vf32_mul(t5, vf32_splat((float)0.5)));
    const vf32 t9 = vf32_mul(vf32_mul(vf32_mul(t7, t1), t1), vf32_splat((float)0.07135481627260025));
    const vf32 t10 = vf32_where(vf32_eq(t6, vf32_splat(0.0)), vf32_splat(0.0), vf32_add(vf32_mul(t7, t2), t9));
    const vf32 t11 = vf32_add(t8, t10);
    return (bias_add_gelu_backward_vf32_results){t11, t11};
}

typedef struct {
    vf64 value_grad, bias_grad;
} bias_add_gelu_backward_vf64_results;

OPF_INLINE bias_add_gelu_backward_vf64_results bias_add_gelu_backward_vf64(vf64 value, vf64 bias,
                                                                           vf64 output_grad) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_tanh(vf64_mul(t1, t2));
    const vf64 t5 = vf64_mul(output_grad, vf64_add(vf64_splat(1.0), t4));
    const vf64 t6 = vf64_fma(vf64_neg(t4), t4, vf64_splat(1.0));
    const vf64 t7 = vf64_mul(vf64_mul(output_grad, t3), t6);
    const vf64 t8 = vf64_where(vf64_le(t1, vf64_splat(-100.0)), vf64_splat(0.0), vf64_mul(t5, vf64_splat(0.5)));
    const vf64 t9 = vf64_mul(vf64_mul(vf64_mul(t7, t1), t1), vf64_splat(0.07135481627260025));
    const vf64 t10 = vf64_where(vf64_eq(t6, vf64_splat(0.0)), vf64_splat(0.0), vf64_add(vf64_mul(t7, t2), t9));
    const vf64 t11 = vf64_add(t8, t10);
    return (bias_add_gelu_backward_vf64_results){t11, t11};
}

OPF_INLINE vf32 bias_add_gelu_backward_planes_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); t3 = tanh(t1 *
 * t2); t4 = fma(-t3, t3, 1); t5 = output_grad * (0.5 * max(t1, -100)) * t4; t6 = where(t1 <=
 * -100, 0, output_grad * (1 + t3) * 0.5); t7 = t5 * t2 + t5 * t1 * t1 * 0.07135481627260025; r1
 * = row_sum(t6 + where(t4 == 0, 0, t7)) */
OPF_INLINE vf32 bias_add_gelu_backward_planes_term1_vf32(vf32 value, vf32 bias, vf32 output_grad) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_tanh(vf32_mul(t1, t2));
    const vf32 t5 = vf32_mul(output_grad, vf32_add(vf32_splat(1.0), t4));
    const vf32 t6 = vf32_fma(vf32_neg(t4), t4, vf32_splat(1.0));
    const vf32 t7 = vf32_mul(vf32_mul(output_grad, t3), t6);
    const vf32 t8 = vf32_where(vf32_le(t1, vf32_splat(-100.0)), vf32_splat(0.0), vf32_mul(t5, vf32_splat((float)0.5)));
    const vf32 t9 = vf32_mul(vf32_mul(vf32_mul(t7, t1), t1), vf32_splat((float)0.07135481627260025));
    const vf32 t10 = vf32_where(vf32_eq(t6, vf32_splat(0.0)), vf32_splat(0.0), vf32_add(vf32_mul(t7, t2), t9));
    return vf32_add(t8, t10);
}

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); t3 = tanh(t1 *
 * t2); t4 = fma(-t3, t3, 1); t5 = output_grad * (0.5 * max(t1, -100)) * t4; t6 = where(t1 <=
 * -100, 0, output_grad * (1 + t3) * 0.5); t7 = t5 * t2 + t5 * t1 * t1 * 0.07135481627260025;
 * value_grad = t6 + where(t4 == 0, 0, t7) */
OPF_INLINE vf32 bias_add_gelu_backward_planes_vf32(vf32 value, vf32 bias, vf32 output_grad) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_tanh(vf32_mul(t1, t2));
    const vf32 t5 = vf32_mul(output_grad, vf32_add(vf32_splat(1.0), t4));
    const vf32 t6 = vf32_fma(vf32_neg(t4), t4, vf32_splat(1.0));
    const vf32 t7 = vf32_mul(vf32_mul(output_grad, t3), t6);
    const vf32 t8 = vf32_where(vf32_le(t1, vf32_splat(-100.0)), vf32_splat(0.0), vf32_mul(t5, vf32_splat((float)0.5)));
    const vf32 t9 = vf32_mul(vf32_mul(vf32_mul(t7, t1), t1), vf32_splat((float)0.07135481627260025));
    const vf32 t10 = vf32_where(vf32_eq(t6, vf32_splat(0.0)), vf32_splat(0.0), vf32_add(vf32_mul(t7, t2), t9));
    return vf32_add(t8, t10);
}

OPF_INLINE vf64 bias_add_gelu_backward_planes_f64_row_sum_init(void) { return vf64_splat(0.0); }

OPF_INLINE vf64 bias_add_gelu_backward_planes_term1_vf64(vf64 value, vf64 bias, vf64 output_grad) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_tanh(vf64_mul(t1, t2));
    const vf64 t5 = vf64_mul(output_grad, vf64_add(vf64_splat(1.0), t4));
    const vf64 t6 = vf64_fma(vf64_neg(t4), t4, vf64_splat(1.0));
    const vf64 t7 = vf64_mul(vf64_mul(output_grad, t3), t6);
    const vf64 t8 = vf64_where(vf64_le(t1, vf64_splat(-100.0)), vf64_splat(0.0), vf64_mul(t5, vf64_splat(0.5)));
    const vf64 t9 = vf64_mul(vf64_mul(vf64_mul(t7, t1), t1), vf64_splat(0.07135481627260025));
    const vf64 t10 = vf64_where(vf64_eq(t6, vf64_splat(0.0)), vf64_splat(0.0), vf64_add(vf64_mul(t7, t2), t9));
    return vf64_add(t8, t10);
}

OPF_INLINE vf64 bias_add_gelu_backward_planes_vf64(vf64 value, vf64 bias, vf64 output_grad) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_tanh(vf64_mul(t1, t2));
    const vf64 t5 = vf64_mul(output_grad, vf64_add(vf64_splat(1.0), t4));
    const vf64 t6 = vf64_fma(vf64_neg(t4), t4, vf64_splat(1.0));
    const vf64 t7 = vf64_mul(vf64_mul(output_grad, t3), t6);
    const vf64 t8 = vf64_where(vf64_le(t1, vf64_splat(-100.0)), vf64_splat(0.0), vf64_mul(t5, vf64_splat(0.5)));
    const vf64 t9 = vf64_mul(vf64_mul(vf64_mul(t7, t1), t1), vf64_splat(0.07135481627260025));
    const vf64 t10 = vf64_where(vf64_eq(t6, vf64_splat(0.0)), vf64_splat(0.0), vf64_add(vf64_mul(t7, t2), t9));
    return vf64_add(t8, t10);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 2,
        row_stores<stage<bias_add_gelu_backward_vf32, along<0, f16>, along<1, f16>, along<2, f16>>,
                   stored<0, f16>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_stores<
            stage<bias_add_gelu_backward_vf32, along<0, bf16>, along<1, bf16>, along<2, bf16>>,
            stored<0, bf16>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_stores<stage<bias_add_gelu_backward_vf32, along<0, f32>, along<1, f32>, along<2, f32>>,
                   stored<0, f32>, summed<0, 1>>>(),
    on_rows<f64, 3, 2,
        row_stores<stage<bias_add_gelu_backward_vf64, along<0, f64>, along<1, f64>, along<2, f64>>,
                   stored<0, f64>, summed<0, 1>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<bias_add_gelu_backward_planes_term1_vf32, along<0, f16>, per_row<1, f16>, along<2, f16>>,
            merged<0, vf32_add, bias_add_gelu_backward_planes_f16_row_sum_init>>,
        row_stores<
            stage<bias_add_gelu_backward_planes_vf32, along<0, f16>, per_row<1, f16>, along<2, f16>>,
            stored<0, f16>>,
        row_outputs<just<param<0>>, stored<1, f32>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<bias_add_gelu_backward_planes_term1_vf32, along<0, bf16>, per_row<1, bf16>, along<2, bf16>>,
            merged<0, vf32_add, bias_add_gelu_backward_planes_f16_row_sum_init>>,
        row_stores<
            stage<bias_add_gelu_backward_planes_vf32, along<0, bf16>, per_row<1, bf16>, along<2, bf16>>,
            stored<0, bf16>>,
        row_outputs<just<param<0>>, stored<1, f32>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<bias_add_gelu_backward_planes_term1_vf32, along<0, f32>, per_row<1, f32>, along<2, f32>>,
            merged<0, vf32_add, bias_add_gelu_backward_planes_f16_row_sum_init>>,
        row_stores<
            stage<bias_add_gelu_backward_planes_vf32, along<0, f32>, per_row<1, f32>, along<2, f32>>,
            stored<0, f32>>,
        row_outputs<just<param<0>>, stored<1, f32>>>(),
    on_rows<f64, 3, 2,
        row_merges<
            stage<bias_add_gelu_backward_planes_term1_vf64, along<0, f64>, per_row<1, f64>, along<2, f64>>,
            merged<0, vf64_add, bias_add_gelu_backward_planes_f64_row_sum_init>>,
        row_stores<
            stage<bias_add_gelu_backward_planes_vf64, along<0, f64>, per_row<1, f64>, along<2, f64>>,
            stored<0, f64>>,
        row_outputs<just<param<0>>, stored<1, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_bias_add_gelu_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
