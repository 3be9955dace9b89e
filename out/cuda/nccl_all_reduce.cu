/* Generated from specs/nccl_all_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/all_reduce.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

struct nccl_all_reduce_f16_min_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_min(a, b);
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
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

struct nccl_all_reduce_f16_max_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_max(a, b);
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
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_prod(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

struct nccl_all_reduce_f16_prod_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_prod(a, b);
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
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_sum(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

struct nccl_all_reduce_f16_sum_body {
    static constexpr int LANES = 8;
    using stored = uint16_t;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return opf::from_f16(a); }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_sum(a, b);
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

struct nccl_all_reduce_f32_min_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_min(a, b);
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

struct nccl_all_reduce_f32_max_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_max(a, b);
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

struct nccl_all_reduce_f32_prod_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_prod(a, b);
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

struct nccl_all_reduce_f32_sum_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf32_sum(a, b);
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
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

struct nccl_all_reduce_f64_min_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_min(a, b);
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
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

struct nccl_all_reduce_f64_max_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_max(a, b);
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
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_prod(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

struct nccl_all_reduce_f64_prod_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_prod(a, b);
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
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_sum(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

struct nccl_all_reduce_f64_sum_body {
    static constexpr int LANES = 2;
    using stored = double;
    using sum = vf64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vf64_sum(a, b);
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
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

struct nccl_all_reduce_i32_min_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_min(a, b);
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
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

struct nccl_all_reduce_i32_max_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_max(a, b);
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
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_prod(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

struct nccl_all_reduce_i32_prod_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_prod(a, b);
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
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_sum(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

struct nccl_all_reduce_i32_sum_body {
    static constexpr int LANES = 4;
    using stored = int32_t;
    using sum = vi32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi32_sum(a, b);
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
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

struct nccl_all_reduce_i64_min_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_min(a, b);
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
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

struct nccl_all_reduce_i64_max_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_max(a, b);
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
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_prod(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

struct nccl_all_reduce_i64_prod_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_prod(a, b);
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
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_sum(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

struct nccl_all_reduce_i64_sum_body {
    static constexpr int LANES = 2;
    using stored = int64_t;
    using sum = vi64;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return nccl_all_reduce_merge_vi64_sum(a, b);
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
    opf::all_reduce_row<nccl_all_reduce_f16_min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_f16_max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_f16_prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_f16_sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_f32_min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_f32_max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_f32_prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_f32_sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_f64_min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_f64_max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_f64_prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_f64_sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_i32_min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_i32_max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_i32_prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_i32_sum_body>(OPF_CUDA_MERGE_ADD, false),
    opf::all_reduce_row<nccl_all_reduce_i64_min_body>(OPF_CUDA_MERGE_MIN, false),
    opf::all_reduce_row<nccl_all_reduce_i64_max_body>(OPF_CUDA_MERGE_MAX, false),
    opf::all_reduce_row<nccl_all_reduce_i64_prod_body>(OPF_CUDA_MERGE_MUL, false),
    opf::all_reduce_row<nccl_all_reduce_i64_sum_body>(OPF_CUDA_MERGE_ADD, false),
};

} // namespace

extern "C" const opf_cuda_op opf_nccl_all_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
