/* Generated from specs/collective_reduce_bias_add.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/all_reduce.cuh"

namespace {

/* a + b */
OPF_INLINE vf32 collective_reduce_bias_add_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* output = merged + bias + residual */
OPF_INLINE vf32 collective_reduce_bias_add_finish_vf32(vf32 merged, vf32 bias, vf32 residual) {
    return vf32_add(vf32_add(merged, bias), residual);
}

struct collective_reduce_bias_add_f16_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_bias_add_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        const auto residual = opf::load<uint16_t>(plan.input[2], at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_bias_add_finish_vf32(merged[i],
                                                                       opf::from_f16(bias[i]),
                                                                       opf::from_f16(residual[i]));
            output[i] = opf::to_f16(result);
        }
        return output;
    }
};

struct collective_reduce_bias_add_bf16_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_bias_add_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        const auto residual = opf::load<uint16_t>(plan.input[2], at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_bias_add_finish_vf32(merged[i],
                                                                       opf_bf16_get(bias[i]),
                                                                       opf_bf16_get(residual[i]));
            output[i] = opf::to_bf16(result);
        }
        return output;
    }
};

struct collective_reduce_bias_add_f32_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_bias_add_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const auto bias = opf::load_channels<float>(plan, 1, at);
        const auto residual = opf::load<float>(plan.input[2], at);
        opf::pack<float, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_bias_add_finish_vf32(merged[i], bias[i],
                                                                       residual[i]);
            output[i] = result;
        }
        return output;
    }
};

/* a + b */
OPF_INLINE vf64 collective_reduce_bias_add_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

/* output = merged + bias + residual */
OPF_INLINE vf64 collective_reduce_bias_add_finish_vf64(vf64 merged, vf64 bias, vf64 residual) {
    return vf64_add(vf64_add(merged, bias), residual);
}

struct collective_reduce_bias_add_f64_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_bias_add_merge_vf64(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const auto bias = opf::load_channels<double>(plan, 1, at);
        const auto residual = opf::load<double>(plan.input[2], at);
        opf::pack<double, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_bias_add_finish_vf64(merged[i], bias[i],
                                                                       residual[i]);
            output[i] = result;
        }
        return output;
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::all_reduce_row<collective_reduce_bias_add_f16_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_bias_add_bf16_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_bias_add_f32_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_bias_add_f64_body>(OPF_CUDA_MERGE_ADD, true),
};

} // namespace

extern "C" const opf_cuda_op opf_collective_reduce_bias_add_on_cuda = {rows, OPF_COUNT(rows), nullptr};
