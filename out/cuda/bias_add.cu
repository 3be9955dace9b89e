/* Generated from specs/bias_add.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/map.cuh"

namespace {

/* output = value + bias */
OPF_INLINE vf32 bias_add_vf32(vf32 value, vf32 bias) {
    return vf32_add(value, bias);
}

struct bias_add_f16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_vf32(opf::from_f16(value[i]), opf::from_f16(bias[i]));
            output[i] = opf::to_f16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_bf16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<uint16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_vf32(opf_bf16_get(value[i]), opf_bf16_get(bias[i]));
            output[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_f32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<float>(plan.input[0], at);
        const auto bias = opf::load_channels<float>(plan, 1, at);
        opf::pack<float, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = bias_add_vf32(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = value + bias */
OPF_INLINE vf64 bias_add_vf64(vf64 value, vf64 bias) {
    return vf64_add(value, bias);
}

struct bias_add_f64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<double>(plan.input[0], at);
        const auto bias = opf::load_channels<double>(plan, 1, at);
        opf::pack<double, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = bias_add_vf64(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = value + bias */
OPF_INLINE vi8 bias_add_vi8(vi8 value, vi8 bias) {
    return vi8_add(value, bias);
}

struct bias_add_i8_body {
    static constexpr int LANES = 16;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int8_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int8_t>(plan, 1, at);
        opf::pack<int8_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi8 result = bias_add_vi8(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = value + bias */
OPF_INLINE vi16 bias_add_vi16(vi16 value, vi16 bias) {
    return vi16_add(value, bias);
}

struct bias_add_i16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int16_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int16_t>(plan, 1, at);
        opf::pack<int16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi16 result = bias_add_vi16(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = value + bias */
OPF_INLINE vi32 bias_add_vi32(vi32 value, vi32 bias) {
    return vi32_add(value, bias);
}

struct bias_add_i32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int32_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int32_t>(plan, 1, at);
        opf::pack<int32_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = bias_add_vi32(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = value + bias */
OPF_INLINE vi64 bias_add_vi64(vi64 value, vi64 bias) {
    return vi64_add(value, bias);
}

struct bias_add_i64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<int64_t>(plan.input[0], at);
        const auto bias = opf::load_channels<int64_t>(plan, 1, at);
        opf::pack<int64_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = bias_add_vi64(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = value + bias */
OPF_INLINE vc64 bias_add_vc64(vc64 value, vc64 bias) {
    return vc64_add(value, bias);
}

struct bias_add_c64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<opf_c64>(plan.input[0], at);
        const auto bias = opf::load_channels<opf_c64>(plan, 1, at);
        opf::pack<opf_c64, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vc64 result = bias_add_vc64(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* output = value + bias */
OPF_INLINE vc128 bias_add_vc128(vc128 value, vc128 bias) {
    return vc128_add(value, bias);
}

struct bias_add_c128_body {
    static constexpr int LANES = 1;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto value = opf::load<opf_c128>(plan.input[0], at);
        const auto bias = opf::load_channels<opf_c128>(plan, 1, at);
        opf::pack<opf_c128, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vc128 result = bias_add_vc128(value[i], bias[i]);
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::map_row<bias_add_f16_body>(),
    opf::map_row<bias_add_bf16_body>(),
    opf::map_row<bias_add_f32_body>(),
    opf::map_row<bias_add_f64_body>(),
    opf::map_row<bias_add_i8_body>(),
    opf::map_row<bias_add_i16_body>(),
    opf::map_row<bias_add_i32_body>(),
    opf::map_row<bias_add_i64_body>(),
    /* bias_add_u8 computes the same bits as bias_add_i8. */
    opf::map_row<bias_add_i8_body>(),
    /* bias_add_u16 computes the same bits as bias_add_i16. */
    opf::map_row<bias_add_i16_body>(),
    /* bias_add_u32 computes the same bits as bias_add_i32. */
    opf::map_row<bias_add_i32_body>(),
    /* bias_add_u64 computes the same bits as bias_add_i64. */
    opf::map_row<bias_add_i64_body>(),
    opf::map_row<bias_add_c64_body>(),
    opf::map_row<bias_add_c128_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_bias_add_on_cuda = {rows, OPF_COUNT(rows), nullptr};
