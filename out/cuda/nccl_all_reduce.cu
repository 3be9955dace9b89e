/* Generated from specs/nccl_all_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/all_reduce.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

struct nccl_all_reduce_f16_Min_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Min(a, b);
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

/* max(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

struct nccl_all_reduce_f16_Max_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Max(a, b);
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

/* a * b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Prod(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

struct nccl_all_reduce_f16_Prod_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Prod(a, b);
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

/* a + b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Sum(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

struct nccl_all_reduce_f16_Sum_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Sum(a, b);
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

struct nccl_all_reduce_f32_Min_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Min(a, b);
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

struct nccl_all_reduce_f32_Max_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Max(a, b);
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

struct nccl_all_reduce_f32_Prod_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Prod(a, b);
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

struct nccl_all_reduce_f32_Sum_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_Sum(a, b);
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

/* min(a, b) */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

struct nccl_all_reduce_f64_Min_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_Min(a, b);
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

/* max(a, b) */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

struct nccl_all_reduce_f64_Max_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_Max(a, b);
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

/* a * b */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Prod(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

struct nccl_all_reduce_f64_Prod_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_Prod(a, b);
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

/* a + b */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Sum(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

struct nccl_all_reduce_f64_Sum_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_Sum(a, b);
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

/* min(a, b) */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

struct nccl_all_reduce_i32_Min_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_Min(a, b);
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

/* max(a, b) */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

struct nccl_all_reduce_i32_Max_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_Max(a, b);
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

/* a * b */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Prod(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

struct nccl_all_reduce_i32_Prod_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_Prod(a, b);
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

/* a + b */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Sum(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

struct nccl_all_reduce_i32_Sum_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_Sum(a, b);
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

/* min(a, b) */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

struct nccl_all_reduce_i64_Min_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_Min(a, b);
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

/* max(a, b) */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

struct nccl_all_reduce_i64_Max_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_Max(a, b);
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

/* a * b */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Prod(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

struct nccl_all_reduce_i64_Prod_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_Prod(a, b);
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

/* a + b */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Sum(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

struct nccl_all_reduce_i64_Sum_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_Sum(a, b);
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

constexpr opf_cuda_kernels rows[] = {
    opf::all_reduce_row<nccl_all_reduce_f16_Min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_f16_Max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_f16_Prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_f16_Sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_f32_Min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_f32_Max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_f32_Prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_f32_Sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_f64_Min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_f64_Max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_f64_Prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_f64_Sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_i32_Min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_i32_Max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_i32_Prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_i32_Sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_i64_Min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_i64_Max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_i64_Prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_i64_Sum_body>(OPF_CUDA_MERGE_ADD, false),
};

} // namespace

extern "C" const opf_cuda_op opf_nccl_all_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
