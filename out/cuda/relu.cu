/* Generated from specs/relu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/map.cuh"

namespace {

/* activations = max(features, 0) */
OPF_INLINE vf32 relu_vf32(vf32 features) {
    return vf32_at_least(features, vf32_splat(0.0));
}

struct relu_f16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint16_t>(plan.input[0], at);
        opf::pack<uint16_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = relu_vf32(opf::from_f16(features[i]));
            activations[i] = opf::to_f16(result);
        }
        opf::store(plan.output[0], at, activations);
    }
};

struct relu_bf16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint16_t>(plan.input[0], at);
        opf::pack<uint16_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = relu_vf32(opf_bf16_get(features[i]));
            activations[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, activations);
    }
};

struct relu_f32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<float>(plan.input[0], at);
        opf::pack<float, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = relu_vf32(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vf64 relu_vf64(vf64 features) {
    return vf64_at_least(features, vf64_splat(0.0));
}

struct relu_f64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<double>(plan.input[0], at);
        opf::pack<double, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = relu_vf64(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vi8 relu_vi8(vi8 features) {
    return vi8_max(features, vi8_splat(0));
}

struct relu_i8_body {
    static constexpr int LANES = 16;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<int8_t>(plan.input[0], at);
        opf::pack<int8_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vi8 result = relu_vi8(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vi16 relu_vi16(vi16 features) {
    return vi16_max(features, vi16_splat(0));
}

struct relu_i16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<int16_t>(plan.input[0], at);
        opf::pack<int16_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vi16 result = relu_vi16(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vi32 relu_vi32(vi32 features) {
    return vi32_max(features, vi32_splat(0));
}

struct relu_i32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<int32_t>(plan.input[0], at);
        opf::pack<int32_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = relu_vi32(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vi64 relu_vi64(vi64 features) {
    return vi64_max(features, vi64_splat(0));
}

struct relu_i64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<int64_t>(plan.input[0], at);
        opf::pack<int64_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = relu_vi64(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vu8 relu_vu8(vu8 features) {
    return vu8_max(features, vu8_splat(0));
}

struct relu_u8_body {
    static constexpr int LANES = 16;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint8_t>(plan.input[0], at);
        opf::pack<uint8_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vu8 result = relu_vu8(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vu16 relu_vu16(vu16 features) {
    return vu16_max(features, vu16_splat(0));
}

struct relu_u16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint16_t>(plan.input[0], at);
        opf::pack<uint16_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vu16 result = relu_vu16(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vu32 relu_vu32(vu32 features) {
    return vu32_max(features, vu32_splat(0));
}

struct relu_u32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint32_t>(plan.input[0], at);
        opf::pack<uint32_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vu32 result = relu_vu32(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

/* activations = max(features, 0) */
OPF_INLINE vu64 relu_vu64(vu64 features) {
    return vu64_max(features, vu64_splat(0));
}

struct relu_u64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto features = opf::load<uint64_t>(plan.input[0], at);
        opf::pack<uint64_t, Place::LANES> activations;
        OPF_EACH(i, Place::LANES) {
            const vu64 result = relu_vu64(features[i]);
            activations[i] = result;
        }
        opf::store(plan.output[0], at, activations);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::map_row<relu_f16_body>(),
    opf::map_row<relu_bf16_body>(),
    opf::map_row<relu_f32_body>(),
    opf::map_row<relu_f64_body>(),
    opf::map_row<relu_i8_body>(),
    opf::map_row<relu_i16_body>(),
    opf::map_row<relu_i32_body>(),
    opf::map_row<relu_i64_body>(),
    opf::map_row<relu_u8_body>(),
    opf::map_row<relu_u16_body>(),
    opf::map_row<relu_u32_body>(),
    opf::map_row<relu_u64_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_relu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
