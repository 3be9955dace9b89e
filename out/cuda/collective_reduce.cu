/* Generated from specs/collective_reduce.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* min(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_Min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

/* data = merged / group_size */
OPF_INLINE vf32 collective_reduce_finish_vf32_Div(vf32 merged, vf32 group_size) {
    return vf32_div(merged, group_size);
}

/* max(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_Max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

/* a * b */
OPF_INLINE vf32 collective_reduce_merge_vf32_Mul(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

/* a + b */
OPF_INLINE vf32 collective_reduce_merge_vf32_Add(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

OPF_INLINE vf64 collective_reduce_merge_vf64_Min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

OPF_INLINE vf64 collective_reduce_finish_vf64_Div(vf64 merged, vf64 group_size) {
    return vf64_div(merged, group_size);
}

OPF_INLINE vf64 collective_reduce_merge_vf64_Max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

OPF_INLINE vf64 collective_reduce_merge_vf64_Mul(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

OPF_INLINE vf64 collective_reduce_merge_vf64_Add(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vi32 collective_reduce_merge_vi32_Min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

OPF_INLINE vi32 collective_reduce_finish_vi32_Div(vi32 merged, vi32 group_size) {
    return vi32_div(merged, group_size);
}

OPF_INLINE vi32 collective_reduce_merge_vi32_Max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

OPF_INLINE vi32 collective_reduce_merge_vi32_Mul(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

OPF_INLINE vi32 collective_reduce_merge_vi32_Add(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

OPF_INLINE vi64 collective_reduce_merge_vi64_Min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

OPF_INLINE vi64 collective_reduce_finish_vi64_Div(vi64 merged, vi64 group_size) {
    return vi64_div(merged, group_size);
}

OPF_INLINE vi64 collective_reduce_merge_vi64_Max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

OPF_INLINE vi64 collective_reduce_merge_vi64_Mul(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

OPF_INLINE vi64 collective_reduce_merge_vi64_Add(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Min, param<0>, param<1>>, just<param<0>>,
               f16, f16, 10>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f16, f16,
               10>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Max, param<0>, param<1>>, just<param<0>>,
               f16, f16, 10>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f16, f16,
               10>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Mul, param<0>, param<1>>, just<param<0>>,
               f16, f16, 10>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f16, f16,
               10>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Add, param<0>, param<1>>, just<param<0>>,
               f16, f16, 10>(OPF_CUDA_MERGE_ADD),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f16, f16,
               10>(OPF_CUDA_MERGE_ADD),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Min, param<0>, param<1>>, just<param<0>>,
               bf16, bf16, 10>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, bf16, bf16,
               10>(OPF_CUDA_MERGE_MIN),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Max, param<0>, param<1>>, just<param<0>>,
               bf16, bf16, 10>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, bf16, bf16,
               10>(OPF_CUDA_MERGE_MAX),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Mul, param<0>, param<1>>, just<param<0>>,
               bf16, bf16, 10>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, bf16, bf16,
               10>(OPF_CUDA_MERGE_MUL),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Add, param<0>, param<1>>, just<param<0>>,
               bf16, bf16, 10>(OPF_CUDA_MERGE_ADD),
    all_reduce<8, f32, stage<collective_reduce_merge_vf32_Add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, bf16, bf16,
               10>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Min, param<0>, param<1>>, just<param<0>>,
               f32, f32, 10>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f32, f32,
               10>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Max, param<0>, param<1>>, just<param<0>>,
               f32, f32, 10>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f32, f32,
               10>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Mul, param<0>, param<1>>, just<param<0>>,
               f32, f32, 10>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f32, f32,
               10>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Add, param<0>, param<1>>, just<param<0>>,
               f32, f32, 10>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, f32, stage<collective_reduce_merge_vf32_Add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf32_Div, param<0>, int_attr<1>>, f32, f32,
               10>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Min, param<0>, param<1>>, just<param<0>>,
               f64, f64, 10>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Min, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_Div, param<0>, int_attr<1>>, f64, f64,
               10>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Max, param<0>, param<1>>, just<param<0>>,
               f64, f64, 10>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Max, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_Div, param<0>, int_attr<1>>, f64, f64,
               10>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Mul, param<0>, param<1>>, just<param<0>>,
               f64, f64, 10>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_Div, param<0>, int_attr<1>>, f64, f64,
               10>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Add, param<0>, param<1>>, just<param<0>>,
               f64, f64, 10>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, f64, stage<collective_reduce_merge_vf64_Add, param<0>, param<1>>,
               stage<collective_reduce_finish_vf64_Div, param<0>, int_attr<1>>, f64, f64,
               10>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Min, param<0>, param<1>>, just<param<0>>,
               i32, i32, 10>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Min, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_Div, param<0>, int_attr<1>>, i32, i32,
               10>(OPF_CUDA_MERGE_MIN),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Max, param<0>, param<1>>, just<param<0>>,
               i32, i32, 10>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Max, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_Div, param<0>, int_attr<1>>, i32, i32,
               10>(OPF_CUDA_MERGE_MAX),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Mul, param<0>, param<1>>, just<param<0>>,
               i32, i32, 10>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_Div, param<0>, int_attr<1>>, i32, i32,
               10>(OPF_CUDA_MERGE_MUL),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Add, param<0>, param<1>>, just<param<0>>,
               i32, i32, 10>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, i32, stage<collective_reduce_merge_vi32_Add, param<0>, param<1>>,
               stage<collective_reduce_finish_vi32_Div, param<0>, int_attr<1>>, i32, i32,
               10>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Min, param<0>, param<1>>, just<param<0>>,
               i64, i64, 10>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Min, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_Div, param<0>, int_attr<1>>, i64, i64,
               10>(OPF_CUDA_MERGE_MIN),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Max, param<0>, param<1>>, just<param<0>>,
               i64, i64, 10>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Max, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_Div, param<0>, int_attr<1>>, i64, i64,
               10>(OPF_CUDA_MERGE_MAX),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Mul, param<0>, param<1>>, just<param<0>>,
               i64, i64, 10>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Mul, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_Div, param<0>, int_attr<1>>, i64, i64,
               10>(OPF_CUDA_MERGE_MUL),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Add, param<0>, param<1>>, just<param<0>>,
               i64, i64, 10>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, i64, stage<collective_reduce_merge_vi64_Add, param<0>, param<1>>,
               stage<collective_reduce_finish_vi64_Div, param<0>, int_attr<1>>, i64, i64,
               10>(OPF_CUDA_MERGE_ADD),
};

} // namespace

extern "C" const opf_cuda_op opf_collective_reduce_on_cuda = {rows, OPF_COUNT(rows), nullptr};
