/* Generated from specs/gelu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* t1 = fma(features * features, 0.035677408136300125, 0.7978845608028654); activations = 0.5 *
 * max(features, -100) * (1 + tanh(features * t1)) */
OPF_INLINE vf32 gelu_vf32(vf32 features) {
    const vf32 t1 = vf32_fma(vf32_mul(features, features), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t2 = vf32_at_least(features, vf32_splat(-100.0));
    const vf32 t3 = vf32_add(vf32_splat(1.0), vf32_tanh(vf32_mul(features, t1)));
    return vf32_mul(vf32_mul(vf32_splat((float)0.5), t2), t3);
}

OPF_INLINE vf64 gelu_vf64(vf64 features) {
    const vf64 t1 = vf64_fma(vf64_mul(features, features), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t2 = vf64_at_least(features, vf64_splat(-100.0));
    const vf64 t3 = vf64_add(vf64_splat(1.0), vf64_tanh(vf64_mul(features, t1)));
    return vf64_mul(vf64_mul(vf64_splat(0.5), t2), t3);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<gelu_vf32, each<0, f16>>, f16>(),
    map<8, f32, stage<gelu_vf32, each<0, bf16>>, bf16>(),
    map<4, f32, stage<gelu_vf32, each<0, f32>>, f32>(),
    map<2, f64, stage<gelu_vf64, each<0, f64>>, f64>(),
};

} // namespace

extern "C" const opf_cuda_op opf_gelu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
