/* Generated from specs/bias_add_gelu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/map.cuh"

namespace {

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); output = 0.5 *
 * max(t1, -100) * (1 + tanh(t1 * t2)) */
OPF_INLINE vf32 bias_add_gelu_vf32(vf32 value, vf32 bias) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_add(vf32_splat(1.0), vf32_tanh(vf32_mul(t1, t2)));
    return vf32_mul(t3, t4);
}

struct bias_add_gelu_f16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_gelu_vf32(opf::from_f16(value[i]), opf::from_f16(bias[i]));
            output[i] = opf::to_f16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_gelu_bf16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_gelu_vf32(opf_bf16_get(value[i]), opf_bf16_get(bias[i]));
            output[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_gelu_f32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<float>(plan.input[0], at);
        const auto bias = opf::load_channels<float>(plan, 1, at);
        opf::pack<float, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_gelu_vf32(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); output = 0.5 *
 * max(t1, -100) * (1 + tanh(t1 * t2)) */
OPF_INLINE vf64 bias_add_gelu_vf64(vf64 value, vf64 bias) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_add(vf64_splat(1.0), vf64_tanh(vf64_mul(t1, t2)));
    return vf64_mul(t3, t4);
}

struct bias_add_gelu_f64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<double>(plan.input[0], at);
        const auto bias = opf::load_channels<double>(plan, 1, at);
        opf::pack<double, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = bias_add_gelu_vf64(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::map_row<bias_add_gelu_f16_body>(),
    opf::map_row<bias_add_gelu_bf16_body>(),
    opf::map_row<bias_add_gelu_f32_body>(),
    opf::map_row<bias_add_gelu_f64_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_bias_add_gelu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
