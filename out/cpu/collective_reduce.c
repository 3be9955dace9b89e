/* Generated from specs/collective_reduce.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

#define OPF_ORDER_ATTR 10

/* min(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_Min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

#define OPF_KERNEL collective_reduce_f16_Min_Id, f32, f16, \
    (collective_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

/* data = merged / group_size */
OPF_INLINE vf32 collective_reduce_finish_vf32_Div(vf32 merged, vf32 group_size) {
    return vf32_div(merged, group_size);
}

#define OPF_KERNEL collective_reduce_f16_Min_Div, f32, f16, \
    (collective_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

/* max(a, b) */
OPF_INLINE vf32 collective_reduce_merge_vf32_Max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

#define OPF_KERNEL collective_reduce_f16_Max_Id, f32, f16, \
    (collective_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f16_Max_Div, f32, f16, \
    (collective_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

/* a * b */
OPF_INLINE vf32 collective_reduce_merge_vf32_Mul(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

#define OPF_KERNEL collective_reduce_f16_Mul_Id, f32, f16, \
    (collective_reduce_merge_vf32_Mul, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f16_Mul_Div, f32, f16, \
    (collective_reduce_merge_vf32_Mul, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

/* a + b */
OPF_INLINE vf32 collective_reduce_merge_vf32_Add(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

#define OPF_KERNEL collective_reduce_f16_Add_Id, f32, f16, \
    (collective_reduce_merge_vf32_Add, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f16_Add_Div, f32, f16, \
    (collective_reduce_merge_vf32_Add, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Min_Id, f32, bf16_split, \
    (collective_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Min_Div, f32, bf16_split, \
    (collective_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Max_Id, f32, bf16_split, \
    (collective_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Max_Div, f32, bf16_split, \
    (collective_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Mul_Id, f32, bf16_split, \
    (collective_reduce_merge_vf32_Mul, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Mul_Div, f32, bf16_split, \
    (collective_reduce_merge_vf32_Mul, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Add_Id, f32, bf16_split, \
    (collective_reduce_merge_vf32_Add, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), \
    (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_bf16_Add_Div, f32, bf16_split, \
    (collective_reduce_merge_vf32_Add, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, bf16_split))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Min_Id, f32, f32, \
    (collective_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Min_Div, f32, f32, \
    (collective_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Max_Id, f32, f32, \
    (collective_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Max_Div, f32, f32, \
    (collective_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Mul_Id, f32, f32, \
    (collective_reduce_merge_vf32_Mul, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Mul_Div, f32, f32, \
    (collective_reduce_merge_vf32_Mul, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Add_Id, f32, f32, \
    (collective_reduce_merge_vf32_Add, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f32_Add_Div, f32, f32, \
    (collective_reduce_merge_vf32_Add, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 collective_reduce_merge_vf64_Min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

#define OPF_KERNEL collective_reduce_f64_Min_Id, f64, f64, \
    (collective_reduce_merge_vf64_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 collective_reduce_finish_vf64_Div(vf64 merged, vf64 group_size) {
    return vf64_div(merged, group_size);
}

#define OPF_KERNEL collective_reduce_f64_Min_Div, f64, f64, \
    (collective_reduce_merge_vf64_Min, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 collective_reduce_merge_vf64_Max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

#define OPF_KERNEL collective_reduce_f64_Max_Id, f64, f64, \
    (collective_reduce_merge_vf64_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f64_Max_Div, f64, f64, \
    (collective_reduce_merge_vf64_Max, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 collective_reduce_merge_vf64_Mul(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

#define OPF_KERNEL collective_reduce_f64_Mul_Id, f64, f64, \
    (collective_reduce_merge_vf64_Mul, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f64_Mul_Div, f64, f64, \
    (collective_reduce_merge_vf64_Mul, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 collective_reduce_merge_vf64_Add(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

#define OPF_KERNEL collective_reduce_f64_Add_Id, f64, f64, \
    (collective_reduce_merge_vf64_Add, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_f64_Add_Div, f64, f64, \
    (collective_reduce_merge_vf64_Add, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vf64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 collective_reduce_merge_vi32_Min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

#define OPF_KERNEL collective_reduce_i32_Min_Id, i32, i32, \
    (collective_reduce_merge_vi32_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 collective_reduce_finish_vi32_Div(vi32 merged, vi32 group_size) {
    return vi32_div(merged, group_size);
}

#define OPF_KERNEL collective_reduce_i32_Min_Div, i32, i32, \
    (collective_reduce_merge_vi32_Min, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 collective_reduce_merge_vi32_Max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

#define OPF_KERNEL collective_reduce_i32_Max_Id, i32, i32, \
    (collective_reduce_merge_vi32_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_i32_Max_Div, i32, i32, \
    (collective_reduce_merge_vi32_Max, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 collective_reduce_merge_vi32_Mul(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

#define OPF_KERNEL collective_reduce_i32_Mul_Id, i32, i32, \
    (collective_reduce_merge_vi32_Mul, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_i32_Mul_Div, i32, i32, \
    (collective_reduce_merge_vi32_Mul, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 collective_reduce_merge_vi32_Add(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

#define OPF_KERNEL collective_reduce_i32_Add_Id, i32, i32, \
    (collective_reduce_merge_vi32_Add, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_i32_Add_Div, i32, i32, \
    (collective_reduce_merge_vi32_Add, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi32_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 collective_reduce_merge_vi64_Min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

#define OPF_KERNEL collective_reduce_i64_Min_Id, i64, i64, \
    (collective_reduce_merge_vi64_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 collective_reduce_finish_vi64_Div(vi64 merged, vi64 group_size) {
    return vi64_div(merged, group_size);
}

#define OPF_KERNEL collective_reduce_i64_Min_Div, i64, i64, \
    (collective_reduce_merge_vi64_Min, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 collective_reduce_merge_vi64_Max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

#define OPF_KERNEL collective_reduce_i64_Max_Id, i64, i64, \
    (collective_reduce_merge_vi64_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_i64_Max_Div, i64, i64, \
    (collective_reduce_merge_vi64_Max, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 collective_reduce_merge_vi64_Mul(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

#define OPF_KERNEL collective_reduce_i64_Mul_Id, i64, i64, \
    (collective_reduce_merge_vi64_Mul, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_i64_Mul_Div, i64, i64, \
    (collective_reduce_merge_vi64_Mul, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 collective_reduce_merge_vi64_Add(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

#define OPF_KERNEL collective_reduce_i64_Add_Id, i64, i64, \
    (collective_reduce_merge_vi64_Add, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL collective_reduce_i64_Add_Div, i64, i64, \
    (collective_reduce_merge_vi64_Add, PARAM(0), PARAM(1)), \
    (collective_reduce_finish_vi64_Div, PARAM(0), SCALAR(1, integer)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

const opf_cpu_kernels OPF_ISA(opf_collective_reduce_kernels)[] = {
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Min_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Min_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Max_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Max_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Mul_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Mul_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Add_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f16_Add_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Min_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Min_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Max_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Max_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Mul_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Mul_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Add_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_bf16_Add_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Min_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Min_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Max_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Max_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Mul_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Mul_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Add_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f32_Add_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Min_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Min_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Max_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Max_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Mul_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Mul_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Add_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_f64_Add_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Min_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Min_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Max_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Max_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Mul_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Mul_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Add_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i32_Add_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Min_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Min_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Max_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Max_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Mul_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Mul_Div)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Add_Id)},
    {OPF_ALL_REDUCE_KERNELS(collective_reduce_i64_Add_Div)},
};

#endif
