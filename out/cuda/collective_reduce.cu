/* Generated from specs/collective_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

/* data = merged / group_size */
OPF_INLINE vf32 collective_reduce_finish_vf32_div(vf32 merged, vf32 group_size) {
    return vf32_div(merged, group_size);
}

/* max(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

/* a * b */
OPF_INLINE vf32 collective_reduce_merge_vf32_mul(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

/* a + b */
OPF_INLINE vf32 collective_reduce_merge_vf32_add(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* min(a, b) */
OPF_INLINE vf64 collective_reduce_merge_vf64_min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

/* data = merged / group_size */
OPF_INLINE vf64 collective_reduce_finish_vf64_div(vf64 merged, vf64 group_size) {
    return vf64_div(merged, group_size);
}

/* max(a, b) */
OPF_INLINE vf64 collective_reduce_merge_vf64_max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

/* a * b */
OPF_INLINE vf64 collective_reduce_merge_vf64_mul(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

/* a + b */
OPF_INLINE vf64 collective_reduce_merge_vf64_add(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

/* min(a, b) */
OPF_INLINE vi32 collective_reduce_merge_vi32_min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

/* data = merged / group_size */
OPF_INLINE vi32 collective_reduce_finish_vi32_div(vi32 merged, vi32 group_size) {
    return vi32_div(merged, group_size);
}

/* max(a, b) */
OPF_INLINE vi32 collective_reduce_merge_vi32_max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

/* a * b */
OPF_INLINE vi32 collective_reduce_merge_vi32_mul(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

/* a + b */
OPF_INLINE vi32 collective_reduce_merge_vi32_add(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

/* min(a, b) */
OPF_INLINE vi64 collective_reduce_merge_vi64_min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

/* data = merged / group_size */
OPF_INLINE vi64 collective_reduce_finish_vi64_div(vi64 merged, vi64 group_size) {
    return vi64_div(merged, group_size);
}

/* max(a, b) */
OPF_INLINE vi64 collective_reduce_merge_vi64_max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

/* a * b */
OPF_INLINE vi64 collective_reduce_merge_vi64_mul(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

/* a + b */
OPF_INLINE vi64 collective_reduce_merge_vi64_add(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_min, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f16>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_max, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f16>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_mul, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f16>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_add, param<0>, param<1>>, just<param<0>>,
               f16>(OPF_CUDA_MERGE_ADD),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f16>(OPF_CUDA_MERGE_ADD),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_min, param<0>, param<1>>, just<param<0>>,
               bf16>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               bf16>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_max, param<0>, param<1>>, just<param<0>>,
               bf16>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               bf16>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_mul, param<0>, param<1>>, just<param<0>>,
               bf16>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               bf16>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_add, param<0>, param<1>>, just<param<0>>,
               bf16>(OPF_CUDA_MERGE_ADD),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               bf16>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_min, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_max, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_mul, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_add, param<0>, param<1>>, just<param<0>>,
               f32>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_div, param<0>, int_attr<1>>,
               f32>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_min, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_div, param<0>, int_attr<1>>,
               f64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_max, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_div, param<0>, int_attr<1>>,
               f64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_mul, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_div, param<0>, int_attr<1>>,
               f64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_add, param<0>, param<1>>, just<param<0>>,
               f64>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_div, param<0>, int_attr<1>>,
               f64>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_min, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_min, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_div, param<0>, int_attr<1>>,
               i32>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_max, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_max, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_div, param<0>, int_attr<1>>,
               i32>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_mul, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_div, param<0>, int_attr<1>>,
               i32>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_add, param<0>, param<1>>, just<param<0>>,
               i32>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_add, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_div, param<0>, int_attr<1>>,
               i32>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_min, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_min, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_div, param<0>, int_attr<1>>,
               i64>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_max, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_max, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_div, param<0>, int_attr<1>>,
               i64>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_mul, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_div, param<0>, int_attr<1>>,
               i64>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_add, param<0>, param<1>>, just<param<0>>,
               i64>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_add, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_div, param<0>, int_attr<1>>,
               i64>(OPF_CUDA_MERGE_ADD),
};

} // namespace

extern "C" const opf_cuda_op opf_collective_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
