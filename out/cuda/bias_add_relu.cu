/* Generated from specs/bias_add_relu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/map.cuh"

namespace {

/* output = max(value + bias, 0) */
OPF_INLINE vf32 bias_add_relu_vf32(vf32 value, vf32 bias) {
    return vf32_at_least(vf32_add(value, bias), vf32_splat(0.0));
}

struct bias_add_relu_f16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_relu_vf32(opf::from_f16(value[i]), opf::from_f16(bias[i]));
            output[i] = opf::to_f16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_relu_bf16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_relu_vf32(opf_bf16_get(value[i]), opf_bf16_get(bias[i]));
            output[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_relu_f32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<float>(plan.input[0], at);
        const auto bias = opf::load_channels<float>(plan, 1, at);
        opf::pack<float, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_relu_vf32(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vf64 bias_add_relu_vf64(vf64 value, vf64 bias) {
    return vf64_at_least(vf64_add(value, bias), vf64_splat(0.0));
}

struct bias_add_relu_f64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<double>(plan.input[0], at);
        const auto bias = opf::load_channels<double>(plan, 1, at);
        opf::pack<double, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = bias_add_relu_vf64(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vi8 bias_add_relu_vi8(vi8 value, vi8 bias) {
    return vi8_max(vi8_add(value, bias), vi8_splat(0));
}

struct bias_add_relu_i8_body {
    static constexpr int LANES = 16;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int8_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int8_t>(plan, 1, at);
        opf::pack<int8_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi8 result = bias_add_relu_vi8(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vi16 bias_add_relu_vi16(vi16 value, vi16 bias) {
    return vi16_max(vi16_add(value, bias), vi16_splat(0));
}

struct bias_add_relu_i16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int16_t>(plan, 1, at);
        opf::pack<int16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi16 result = bias_add_relu_vi16(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vi32 bias_add_relu_vi32(vi32 value, vi32 bias) {
    return vi32_max(vi32_add(value, bias), vi32_splat(0));
}

struct bias_add_relu_i32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int32_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int32_t>(plan, 1, at);
        opf::pack<int32_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = bias_add_relu_vi32(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vi64 bias_add_relu_vi64(vi64 value, vi64 bias) {
    return vi64_max(vi64_add(value, bias), vi64_splat(0));
}

struct bias_add_relu_i64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int64_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int64_t>(plan, 1, at);
        opf::pack<int64_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = bias_add_relu_vi64(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vu8 bias_add_relu_vu8(vu8 value, vu8 bias) {
    return vu8_max(vu8_add(value, bias), vu8_splat(0));
}

struct bias_add_relu_u8_body {
    static constexpr int LANES = 16;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint8_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint8_t>(plan, 1, at);
        opf::pack<uint8_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vu8 result = bias_add_relu_vu8(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vu16 bias_add_relu_vu16(vu16 value, vu16 bias) {
    return vu16_max(vu16_add(value, bias), vu16_splat(0));
}

struct bias_add_relu_u16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vu16 result = bias_add_relu_vu16(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vu32 bias_add_relu_vu32(vu32 value, vu32 bias) {
    return vu32_max(vu32_add(value, bias), vu32_splat(0));
}

struct bias_add_relu_u32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint32_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint32_t>(plan, 1, at);
        opf::pack<uint32_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vu32 result = bias_add_relu_vu32(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = max(value + bias, 0) */
OPF_INLINE vu64 bias_add_relu_vu64(vu64 value, vu64 bias) {
    return vu64_max(vu64_add(value, bias), vu64_splat(0));
}

struct bias_add_relu_u64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint64_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint64_t>(plan, 1, at);
        opf::pack<uint64_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vu64 result = bias_add_relu_vu64(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::map_row<bias_add_relu_f16_body>(),
    opf::map_row<bias_add_relu_bf16_body>(),
    opf::map_row<bias_add_relu_f32_body>(),
    opf::map_row<bias_add_relu_f64_body>(),
    opf::map_row<bias_add_relu_i8_body>(),
    opf::map_row<bias_add_relu_i16_body>(),
    opf::map_row<bias_add_relu_i32_body>(),
    opf::map_row<bias_add_relu_i64_body>(),
    opf::map_row<bias_add_relu_u8_body>(),
    opf::map_row<bias_add_relu_u16_body>(),
    opf::map_row<bias_add_relu_u32_body>(),
    opf::map_row<bias_add_relu_u64_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_bias_add_relu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
