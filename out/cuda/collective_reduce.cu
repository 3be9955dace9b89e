/* Generated from specs/collective_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/all_reduce.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

struct collective_reduce_f16_min_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

/* data = merged / group_size */
OPF_INLINE vf32 collective_reduce_finish_vf32_div(vf32 merged, vf32 group_size) {
    return vf32_div(merged, group_size);
}

struct collective_reduce_f16_min_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

struct collective_reduce_f16_max_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

struct collective_reduce_f16_max_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vf32 collective_reduce_merge_vf32_mul(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

struct collective_reduce_f16_mul_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

struct collective_reduce_f16_mul_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vf32 collective_reduce_merge_vf32_add(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

struct collective_reduce_f16_add_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

struct collective_reduce_f16_add_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_min_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_min_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_max_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_max_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_mul_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_mul_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_add_id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_add_div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_f32_min_id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_min_div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_max_id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_max_div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_mul_id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_mul_div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_add_id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_add_div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* min(a, b) */
OPF_INLINE vf64 collective_reduce_merge_vf64_min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

struct collective_reduce_f64_min_id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

/* data = merged / group_size */
OPF_INLINE vf64 collective_reduce_finish_vf64_div(vf64 merged, vf64 group_size) {
    return vf64_div(merged, group_size);
}

struct collective_reduce_f64_min_div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vf64 collective_reduce_merge_vf64_max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

struct collective_reduce_f64_max_id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f64_max_div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vf64 collective_reduce_merge_vf64_mul(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

struct collective_reduce_f64_mul_id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f64_mul_div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vf64 collective_reduce_merge_vf64_add(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

struct collective_reduce_f64_add_id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f64_add_div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* min(a, b) */
OPF_INLINE vi32 collective_reduce_merge_vi32_min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

struct collective_reduce_i32_min_id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

/* data = merged / group_size */
OPF_INLINE vi32 collective_reduce_finish_vi32_div(vi32 merged, vi32 group_size) {
    return vi32_div(merged, group_size);
}

struct collective_reduce_i32_min_div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vi32 collective_reduce_merge_vi32_max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

struct collective_reduce_i32_max_id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_i32_max_div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vi32 collective_reduce_merge_vi32_mul(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

struct collective_reduce_i32_mul_id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_i32_mul_div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vi32 collective_reduce_merge_vi32_add(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

struct collective_reduce_i32_add_id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_i32_add_div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* min(a, b) */
OPF_INLINE vi64 collective_reduce_merge_vi64_min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

struct collective_reduce_i64_min_id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

/* data = merged / group_size */
OPF_INLINE vi64 collective_reduce_finish_vi64_div(vi64 merged, vi64 group_size) {
    return vi64_div(merged, group_size);
}

struct collective_reduce_i64_min_div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vi64 collective_reduce_merge_vi64_max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

struct collective_reduce_i64_max_id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_i64_max_div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vi64 collective_reduce_merge_vi64_mul(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

struct collective_reduce_i64_mul_id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_i64_mul_div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vi64 collective_reduce_merge_vi64_add(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

struct collective_reduce_i64_add_id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = merged[i];
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_i64_add_div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::all_reduce_row<collective_reduce_f16_min_id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_f16_min_div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_f16_max_id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_f16_max_div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_f16_mul_id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_f16_mul_div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_f16_add_id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_f16_add_div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_bf16_min_id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_bf16_min_div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_bf16_max_id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_bf16_max_div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_bf16_mul_id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_bf16_mul_div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_bf16_add_id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_bf16_add_div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_f32_min_id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_f32_min_div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_f32_max_id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_f32_max_div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_f32_mul_id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_f32_mul_div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_f32_add_id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_f32_add_div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_f64_min_id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_f64_min_div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_f64_max_id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_f64_max_div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_f64_mul_id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_f64_mul_div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_f64_add_id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_f64_add_div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_i32_min_id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_i32_min_div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_i32_max_id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_i32_max_div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_i32_mul_id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_i32_mul_div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_i32_add_id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_i32_add_div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_i64_min_id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_i64_min_div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_i64_max_id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_i64_max_div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_i64_mul_id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_i64_mul_div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_i64_add_id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_i64_add_div_body>(OPF_CUDA_MERGE_ADD, true),
};

} // namespace

extern "C" const opf_cuda_op opf_collective_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
