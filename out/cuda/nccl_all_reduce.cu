/* Generated from specs/nccl_all_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

/* max(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

/* a * b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_prod(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

/* a + b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_sum(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* min(a, b) */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

/* max(a, b) */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

/* a * b */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_prod(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

/* a + b */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_sum(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

/* min(a, b) */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

/* max(a, b) */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

/* a * b */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_prod(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

/* a + b */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_sum(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

/* min(a, b) */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

/* max(a, b) */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

/* a * b */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_prod(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

/* a + b */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_sum(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_min, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_max, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_prod, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_sum, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_min, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_max, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_prod, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_sum, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_min, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_max, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_prod, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_sum, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_min, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_max, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_prod, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_sum, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_min, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_max, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_prod, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_sum, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_ADD),
};

} // namespace

extern "C" const opf_cuda_op opf_nccl_all_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
