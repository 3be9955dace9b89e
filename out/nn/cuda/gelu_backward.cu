/* Generated from specs/gelu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* t1 = fma(features * features, 0.035677408136300125, 0.7978845608028654); t2 = tanh(features *
 * t1); t3 = activations_grad * (0.5 * max(features, -100)); t4 = fma(-t2, t2, 1); t5 = t3 * t4;
 * t6 = where(features <= -100, 0, activations_grad * (1 + t2) * 0.5); t7 = t5 * features *
 * features * 0.07135481627260025; features_grad = t6 + where(t4 == 0, 0, t5 * t1 + t7) */
OPF_INLINE vf32 gelu_backward_vf32(vf32 features, vf32 activations_grad) {
    const vf32 t1 = vf32_fma(vf32_mul(features, features), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t2 = vf32_at_least(features, vf32_splat(-100.0));
    const vf32 t3 = vf32_tanh(vf32_mul(features, t1));
    const vf32 t4 = vf32_mul(activations_grad, vf32_add(vf32_splat(1.0), t3));
    const vf32 t5 = vf32_mul(activations_grad, vf32_mul(vf32_splat((float)0.5), t2));
    const vf32 t6 = vf32_fma(vf32_neg(t3), t3, vf32_splat(1.0));
    const vf32 t7 = vf32_mul(t5, t6);
    const vf32 t8 = vf32_mul(vf32_mul(t7, features), features);
    const vf32 t9 = vf32_where(vf32_le(features, vf32_splat(-100.0)), vf32_splat(0.0), vf32_mul(t4, vf32_splat((float)0.5)));
    const vf32 t10 = vf32_mul(t8, vf32_splat((float)0.07135481627260025));
    const vf32 t11 = vf32_where(vf32_eq(t6, vf32_splat(0.0)), vf32_splat(0.0), vf32_add(vf32_mul(t7, t1), t10));
    return vf32_add(t9, t11);
}

OPF_INLINE vf64 gelu_backward_vf64(vf64 features, vf64 activations_grad) {
    const vf64 t1 = vf64_fma(vf64_mul(features, features), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t2 = vf64_at_least(features, vf64_splat(-100.0));
    const vf64 t3 = vf64_tanh(vf64_mul(features, t1));
    const vf64 t4 = vf64_mul(activations_grad, vf64_add(vf64_splat(1.0), t3));
    const vf64 t5 = vf64_mul(activations_grad, vf64_mul(vf64_splat(0.5), t2));
    const vf64 t6 = vf64_fma(vf64_neg(t3), t3, vf64_splat(1.0));
    const vf64 t7 = vf64_mul(t5, t6);
    const vf64 t8 = vf64_mul(vf64_mul(t7, features), features);
    const vf64 t9 = vf64_where(vf64_le(features, vf64_splat(-100.0)), vf64_splat(0.0), vf64_mul(t4, vf64_splat(0.5)));
    const vf64 t10 = vf64_mul(t8, vf64_splat(0.07135481627260025));
    const vf64 t11 = vf64_where(vf64_eq(t6, vf64_splat(0.0)), vf64_splat(0.0), vf64_add(vf64_mul(t7, t1), t10));
    return vf64_add(t9, t11);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<gelu_backward_vf32, each<0, f16>, each<1, f16>>, f16>(),
    map<8, f32, stage<gelu_backward_vf32, each<0, bf16>, each<1, bf16>>, bf16>(),
    map<4, f32, stage<gelu_backward_vf32, each<0, f32>, each<1, f32>>, f32>(),
    map<2, f64, stage<gelu_backward_vf64, each<0, f64>, each<1, f64>>, f64>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_gelu_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
