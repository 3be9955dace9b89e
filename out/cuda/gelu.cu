/* Generated from specs/gelu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/map.cuh"

namespace {

/* t1 = fma(features * features, 0.035677408136300125, 0.7978845608028654); activations = 0.5 *
 * max(features, -100) * (1 + tanh(features * t1)) */
OPF_INLINE vf32 gelu_vf32(vf32 features) {
    const vf32 t1 = vf32_fma(vf32_mul(features, features), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t2 = vf32_at_least(features, vf32_splat(-100.0));
    const vf32 t3 = vf32_add(vf32_splat(1.0), vf32_tanh(vf32_mul(features, t1)));
    return vf32_mul(vf32_mul(vf32_splat((float)0.5), t2), t3);
}

struct gelu_f16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint16_t>(plan.input[0], at);
        opf::pack<uint16_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = gelu_vf32(opf::from_f16(features[i]));
            activations[i] = opf::to_f16(result);
        }
        opf::store(plan.output[0], at, activations);
    }
};

struct gelu_bf16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint16_t>(plan.input[0], at);
        opf::pack<uint16_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = gelu_vf32(opf_bf16_get(features[i]));
            activations[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, activations);
    }
};

struct gelu_f32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<float>(plan.input[0], at);
        opf::pack<float, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = gelu_vf32(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* t1 = fma(features * features, 0.035677408136300125, 0.7978845608028654); activations = 0.5 *
 * max(features, -100) * (1 + tanh(features * t1)) */
OPF_INLINE vf64 gelu_vf64(vf64 features) {
    const vf64 t1 = vf64_fma(vf64_mul(features, features), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t2 = vf64_at_least(features, vf64_splat(-100.0));
    const vf64 t3 = vf64_add(vf64_splat(1.0), vf64_tanh(vf64_mul(features, t1)));
    return vf64_mul(vf64_mul(vf64_splat(0.5), t2), t3);
}

struct gelu_f64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<double>(plan.input[0], at);
        opf::pack<double, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = gelu_vf64(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::map_row<gelu_f16_body>(),
    opf::map_row<gelu_bf16_body>(),
    opf::map_row<gelu_f32_body>(),
    opf::map_row<gelu_f64_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_gelu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
