/* Generated from specs/bias_add_grad.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/reduce.cuh"

namespace {

/* a + b */
OPF_INLINE vf32 bias_add_grad_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

struct bias_add_grad_f16_body {
    static constexpr int LANES = 8;
    using sum = vf32;
    static OPF_DEVICE sum init() { return vf32_splat(0.0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<uint16_t>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = opf::from_f16(out_backprop[i]);
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            output[i] = opf::to_f16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_grad_bf16_body {
    static constexpr int LANES = 8;
    using sum = vf32;
    static OPF_DEVICE sum init() { return vf32_splat(0.0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<uint16_t>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = opf_bf16_get(out_backprop[i]);
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            output[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, output);
    }
};

struct bias_add_grad_f32_body {
    static constexpr int LANES = 4;
    using sum = vf32;
    static OPF_DEVICE sum init() { return vf32_splat(0.0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<float>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<float, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* a + b */
OPF_INLINE vf64 bias_add_grad_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

struct bias_add_grad_f64_body {
    static constexpr int LANES = 2;
    using sum = vf64;
    static OPF_DEVICE sum init() { return vf64_splat(0.0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<double>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vf64(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<double, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* a + b */
OPF_INLINE vi8 bias_add_grad_merge_vi8(vi8 a, vi8 b) {
    return vi8_add(a, b);
}

struct bias_add_grad_i8_body {
    static constexpr int LANES = 16;
    using sum = vi8;
    static OPF_DEVICE sum init() { return vi8_splat(0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<int8_t>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vi8(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int8_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi8 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* a + b */
OPF_INLINE vi16 bias_add_grad_merge_vi16(vi16 a, vi16 b) {
    return vi16_add(a, b);
}

struct bias_add_grad_i16_body {
    static constexpr int LANES = 8;
    using sum = vi16;
    static OPF_DEVICE sum init() { return vi16_splat(0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<int16_t>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vi16(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int16_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi16 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* a + b */
OPF_INLINE vi32 bias_add_grad_merge_vi32(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

struct bias_add_grad_i32_body {
    static constexpr int LANES = 4;
    using sum = vi32;
    static OPF_DEVICE sum init() { return vi32_splat(0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<int32_t>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vi32(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int32_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* a + b */
OPF_INLINE vi64 bias_add_grad_merge_vi64(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

struct bias_add_grad_i64_body {
    static constexpr int LANES = 2;
    using sum = vi64;
    static OPF_DEVICE sum init() { return vi64_splat(0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<int64_t>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vi64(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int64_t, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* a + b */
OPF_INLINE vc64 bias_add_grad_merge_vc64(vc64 a, vc64 b) {
    return vc64_add(a, b);
}

struct bias_add_grad_c64_body {
    static constexpr int LANES = 2;
    using sum = vc64;
    static OPF_DEVICE sum init() { return vc64_splat(0.0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<opf_c64>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vc64(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<opf_c64, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vc64 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

/* a + b */
OPF_INLINE vc128 bias_add_grad_merge_vc128(vc128 a, vc128 b) {
    return vc128_add(a, b);
}

struct bias_add_grad_c128_body {
    static constexpr int LANES = 1;
    using sum = vc128;
    static OPF_DEVICE sum init() { return vc128_splat(0.0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto out_backprop = opf::load<opf_c128>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = out_backprop[i];
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return bias_add_grad_merge_vc128(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<opf_c128, Place::LANES> output;
        OPF_EACH(i, Place::LANES) {
            const vc128 result = merged[i];
            output[i] = result;
        }
        opf::store(plan.output[0], at, output);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::reduce_row<bias_add_grad_f16_body>(),
    opf::reduce_row<bias_add_grad_bf16_body>(),
    opf::reduce_row<bias_add_grad_f32_body>(),
    opf::reduce_row<bias_add_grad_f64_body>(),
    opf::reduce_row<bias_add_grad_i8_body>(),
    opf::reduce_row<bias_add_grad_i16_body>(),
    opf::reduce_row<bias_add_grad_i32_body>(),
    opf::reduce_row<bias_add_grad_i64_body>(),
    /* bias_add_grad_u8 computes the same bits as bias_add_grad_i8. */
    opf::reduce_row<bias_add_grad_i8_body>(),
    /* bias_add_grad_u16 computes the same bits as bias_add_grad_i16. */
    opf::reduce_row<bias_add_grad_i16_body>(),
    /* bias_add_grad_u32 computes the same bits as bias_add_grad_i32. */
    opf::reduce_row<bias_add_grad_i32_body>(),
    /* bias_add_grad_u64 computes the same bits as bias_add_grad_i64. */
    opf::reduce_row<bias_add_grad_i64_body>(),
    opf::reduce_row<bias_add_grad_c64_body>(),
    opf::reduce_row<bias_add_grad_c128_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_bias_add_grad_on_cuda = {rows, OPF_COUNT(rows), nullptr};
