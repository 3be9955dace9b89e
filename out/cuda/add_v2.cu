/* Generated from specs/add_v2.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/map.cuh"

namespace {

/* z = x + y */
OPF_INLINE vf32 add_v2_vf32(vf32 x, vf32 y) {
    return vf32_add(x, y);
}

struct add_v2_f16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<uint16_t>(plan.input[0], at);
        const auto y = opf::load<uint16_t>(plan.input[1], at);
        opf::pack<uint16_t, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = add_v2_vf32(opf::from_f16(x[i]), opf::from_f16(y[i]));
            z[i] = opf::to_f16(result);
        }
        opf::store(plan.output[0], at, z);
    }
};

struct add_v2_bf16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<uint16_t>(plan.input[0], at);
        const auto y = opf::load<uint16_t>(plan.input[1], at);
        opf::pack<uint16_t, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = add_v2_vf32(opf_bf16_get(x[i]), opf_bf16_get(y[i]));
            z[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, z);
    }
};

struct add_v2_f32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<float>(plan.input[0], at);
        const auto y = opf::load<float>(plan.input[1], at);
        opf::pack<float, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = add_v2_vf32(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

/* z = x + y */
OPF_INLINE vf64 add_v2_vf64(vf64 x, vf64 y) {
    return vf64_add(x, y);
}

struct add_v2_f64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<double>(plan.input[0], at);
        const auto y = opf::load<double>(plan.input[1], at);
        opf::pack<double, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = add_v2_vf64(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

/* z = x + y */
OPF_INLINE vi8 add_v2_vi8(vi8 x, vi8 y) {
    return vi8_add(x, y);
}

struct add_v2_i8_body {
    static constexpr int LANES = 16;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<int8_t>(plan.input[0], at);
        const auto y = opf::load<int8_t>(plan.input[1], at);
        opf::pack<int8_t, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vi8 result = add_v2_vi8(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

/* z = x + y */
OPF_INLINE vi16 add_v2_vi16(vi16 x, vi16 y) {
    return vi16_add(x, y);
}

struct add_v2_i16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<int16_t>(plan.input[0], at);
        const auto y = opf::load<int16_t>(plan.input[1], at);
        opf::pack<int16_t, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vi16 result = add_v2_vi16(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

/* z = x + y */
OPF_INLINE vi32 add_v2_vi32(vi32 x, vi32 y) {
    return vi32_add(x, y);
}

struct add_v2_i32_body {
    static constexpr int LANES = 4;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<int32_t>(plan.input[0], at);
        const auto y = opf::load<int32_t>(plan.input[1], at);
        opf::pack<int32_t, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = add_v2_vi32(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

/* z = x + y */
OPF_INLINE vi64 add_v2_vi64(vi64 x, vi64 y) {
    return vi64_add(x, y);
}

struct add_v2_i64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<int64_t>(plan.input[0], at);
        const auto y = opf::load<int64_t>(plan.input[1], at);
        opf::pack<int64_t, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = add_v2_vi64(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

/* z = x + y */
OPF_INLINE vc64 add_v2_vc64(vc64 x, vc64 y) {
    return vc64_add(x, y);
}

struct add_v2_c64_body {
    static constexpr int LANES = 2;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<opf_c64>(plan.input[0], at);
        const auto y = opf::load<opf_c64>(plan.input[1], at);
        opf::pack<opf_c64, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vc64 result = add_v2_vc64(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

/* z = x + y */
OPF_INLINE vc128 add_v2_vc128(vc128 x, vc128 y) {
    return vc128_add(x, y);
}

struct add_v2_c128_body {
    static constexpr int LANES = 1;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<opf_c128>(plan.input[0], at);
        const auto y = opf::load<opf_c128>(plan.input[1], at);
        opf::pack<opf_c128, Place::LANES> z;
        OPF_EACH(i, Place::LANES) {
            const vc128 result = add_v2_vc128(x[i], y[i]);
            z[i] = result;
        }
        opf::store(plan.output[0], at, z);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::map_row<add_v2_f16_body>(),
    opf::map_row<add_v2_bf16_body>(),
    opf::map_row<add_v2_f32_body>(),
    opf::map_row<add_v2_f64_body>(),
    opf::map_row<add_v2_i8_body>(),
    opf::map_row<add_v2_i16_body>(),
    opf::map_row<add_v2_i32_body>(),
    opf::map_row<add_v2_i64_body>(),
    /* add_v2_u8 computes the same bits as add_v2_i8. */
    opf::map_row<add_v2_i8_body>(),
    /* add_v2_u16 computes the same bits as add_v2_i16. */
    opf::map_row<add_v2_i16_body>(),
    /* add_v2_u32 computes the same bits as add_v2_i32. */
    opf::map_row<add_v2_i32_body>(),
    /* add_v2_u64 computes the same bits as add_v2_i64. */
    opf::map_row<add_v2_i64_body>(),
    opf::map_row<add_v2_c64_body>(),
    opf::map_row<add_v2_c128_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_add_v2_on_cuda = {rows, OPF_COUNT(rows), nullptr};
