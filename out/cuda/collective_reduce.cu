/* Generated from specs/collective_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/all_reduce.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_Min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

struct collective_reduce_f16_Min_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Min(a, b);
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
OPF_INLINE vf32 collective_reduce_finish_vf32_Div(vf32 merged, vf32 group_size) {
    return vf32_div(merged, group_size);
}

struct collective_reduce_f16_Min_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_Max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

struct collective_reduce_f16_Max_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Max(a, b);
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

struct collective_reduce_f16_Max_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vf32 collective_reduce_merge_vf32_Mul(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

struct collective_reduce_f16_Mul_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Mul(a, b);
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

struct collective_reduce_f16_Mul_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vf32 collective_reduce_merge_vf32_Add(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

struct collective_reduce_f16_Add_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Add(a, b);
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

struct collective_reduce_f16_Add_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_f16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_Min_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Min(a, b);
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

struct collective_reduce_bf16_Min_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_Max_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Max(a, b);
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

struct collective_reduce_bf16_Max_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_Mul_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Mul(a, b);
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

struct collective_reduce_bf16_Mul_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_bf16_Add_Id_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Add(a, b);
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

struct collective_reduce_bf16_Add_Div_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf_bf16_get(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<uint16_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = opf::to_bf16(result);
        }
        return data;
    }
};

struct collective_reduce_f32_Min_Id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Min(a, b);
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

struct collective_reduce_f32_Min_Div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_Max_Id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Max(a, b);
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

struct collective_reduce_f32_Max_Div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_Mul_Id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Mul(a, b);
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

struct collective_reduce_f32_Mul_Div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

struct collective_reduce_f32_Add_Id_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Add(a, b);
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

struct collective_reduce_f32_Add_Div_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf32_Add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf32 group_size = vf32_splat(plan.attrs[1].integer);
        opf::pack<float, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = collective_reduce_finish_vf32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* min(a, b) */
OPF_INLINE vf64 collective_reduce_merge_vf64_Min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

struct collective_reduce_f64_Min_Id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Min(a, b);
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
OPF_INLINE vf64 collective_reduce_finish_vf64_Div(vf64 merged, vf64 group_size) {
    return vf64_div(merged, group_size);
}

struct collective_reduce_f64_Min_Div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vf64 collective_reduce_merge_vf64_Max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

struct collective_reduce_f64_Max_Id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Max(a, b);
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

struct collective_reduce_f64_Max_Div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vf64 collective_reduce_merge_vf64_Mul(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

struct collective_reduce_f64_Mul_Id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Mul(a, b);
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

struct collective_reduce_f64_Mul_Div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vf64 collective_reduce_merge_vf64_Add(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

struct collective_reduce_f64_Add_Id_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Add(a, b);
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

struct collective_reduce_f64_Add_Div_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vf64_Add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vf64 group_size = vf64_splat(plan.attrs[1].integer);
        opf::pack<double, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vf64 result = collective_reduce_finish_vf64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* min(a, b) */
OPF_INLINE vi32 collective_reduce_merge_vi32_Min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

struct collective_reduce_i32_Min_Id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Min(a, b);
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
OPF_INLINE vi32 collective_reduce_finish_vi32_Div(vi32 merged, vi32 group_size) {
    return vi32_div(merged, group_size);
}

struct collective_reduce_i32_Min_Div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vi32 collective_reduce_merge_vi32_Max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

struct collective_reduce_i32_Max_Id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Max(a, b);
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

struct collective_reduce_i32_Max_Div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vi32 collective_reduce_merge_vi32_Mul(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

struct collective_reduce_i32_Mul_Id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Mul(a, b);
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

struct collective_reduce_i32_Mul_Div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vi32 collective_reduce_merge_vi32_Add(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

struct collective_reduce_i32_Add_Id_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Add(a, b);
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

struct collective_reduce_i32_Add_Div_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi32_Add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi32 group_size = vi32_splat(plan.attrs[1].integer);
        opf::pack<int32_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi32 result = collective_reduce_finish_vi32_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* min(a, b) */
OPF_INLINE vi64 collective_reduce_merge_vi64_Min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

struct collective_reduce_i64_Min_Id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Min(a, b);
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
OPF_INLINE vi64 collective_reduce_finish_vi64_Div(vi64 merged, vi64 group_size) {
    return vi64_div(merged, group_size);
}

struct collective_reduce_i64_Min_Div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Min(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* max(a, b) */
OPF_INLINE vi64 collective_reduce_merge_vi64_Max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

struct collective_reduce_i64_Max_Id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Max(a, b);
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

struct collective_reduce_i64_Max_Div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Max(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a * b */
OPF_INLINE vi64 collective_reduce_merge_vi64_Mul(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

struct collective_reduce_i64_Mul_Id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Mul(a, b);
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

struct collective_reduce_i64_Mul_Div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Mul(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

/* a + b */
OPF_INLINE vi64 collective_reduce_merge_vi64_Add(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

struct collective_reduce_i64_Add_Id_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Add(a, b);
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

struct collective_reduce_i64_Add_Div_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return collective_reduce_merge_vi64_Add(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const vi64 group_size = vi64_splat(plan.attrs[1].integer);
        opf::pack<int64_t, Place::LANES> data;
        OPF_EACH(i, Place::LANES) {
            const vi64 result = collective_reduce_finish_vi64_Div(merged[i], group_size);
            data[i] = result;
        }
        return data;
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::all_reduce_row<collective_reduce_f16_Min_Id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_f16_Min_Div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_f16_Max_Id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_f16_Max_Div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_f16_Mul_Id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_f16_Mul_Div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_f16_Add_Id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_f16_Add_Div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_bf16_Min_Id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_bf16_Min_Div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_bf16_Max_Id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_bf16_Max_Div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_bf16_Mul_Id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_bf16_Mul_Div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_bf16_Add_Id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_bf16_Add_Div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_f32_Min_Id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_f32_Min_Div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_f32_Max_Id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_f32_Max_Div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_f32_Mul_Id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_f32_Mul_Div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_f32_Add_Id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_f32_Add_Div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_f64_Min_Id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_f64_Min_Div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_f64_Max_Id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_f64_Max_Div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_f64_Mul_Id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_f64_Mul_Div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_f64_Add_Id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_f64_Add_Div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_i32_Min_Id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_i32_Min_Div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_i32_Max_Id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_i32_Max_Div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_i32_Mul_Id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_i32_Mul_Div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_i32_Add_Id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_i32_Add_Div_body>(OPF_CUDA_MERGE_ADD, true),
    opf::all_reduce_row<collective_reduce_i64_Min_Id_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<collective_reduce_i64_Min_Div_body>(OPF_CUDA_MERGE_MIN, true),
    opf::all_reduce_row<collective_reduce_i64_Max_Id_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<collective_reduce_i64_Max_Div_body>(OPF_CUDA_MERGE_MAX, true),
    opf::all_reduce_row<collective_reduce_i64_Mul_Id_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<collective_reduce_i64_Mul_Div_body>(OPF_CUDA_MERGE_MUL, true),
    opf::all_reduce_row<collective_reduce_i64_Add_Id_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<collective_reduce_i64_Add_Div_body>(OPF_CUDA_MERGE_ADD, true),
};

} // namespace

extern "C" const opf_cuda_op opf_collective_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
