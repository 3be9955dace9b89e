/* Generated from specs/nccl_all_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

/* max(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

/* a * b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Prod(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

/* a + b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Sum(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Prod(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Sum(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Prod(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Sum(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Prod(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Sum(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_Min, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_Max, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_Prod, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<nccl_all_reduce_merge_vf32_Sum, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_Min, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_Max, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_Prod, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, f32, stage<nccl_all_reduce_merge_vf32_Sum, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_Min, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_Max, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_Prod, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, f64, stage<nccl_all_reduce_merge_vf64_Sum, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_Min, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_Max, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_Prod, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, i32, stage<nccl_all_reduce_merge_vi32_Sum, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_Min, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_Max, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_Prod, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, i64, stage<nccl_all_reduce_merge_vi64_Sum, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_ADD),
};

} // namespace

extern "C" const opf_cuda_op opf_nccl_all_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
