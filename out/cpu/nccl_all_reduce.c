/* Generated from specs/nccl_all_reduce.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/loops.h"

#ifdef OPF_ISA

/* min(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f16_Min, f32, f16, \
    (nccl_all_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

/* max(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f16_Max, f32, f16, \
    (nccl_all_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

/* a * b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Prod(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f16_Prod, f32, f16, \
    (nccl_all_reduce_merge_vf32_Prod, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

/* a + b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Sum(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f16_Sum, f32, f16, \
    (nccl_all_reduce_merge_vf32_Sum, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f16))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL nccl_all_reduce_f32_Min, f32, f32, \
    (nccl_all_reduce_merge_vf32_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL nccl_all_reduce_f32_Max, f32, f32, \
    (nccl_all_reduce_merge_vf32_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL nccl_all_reduce_f32_Prod, f32, f32, \
    (nccl_all_reduce_merge_vf32_Prod, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

#define OPF_KERNEL nccl_all_reduce_f32_Sum, f32, f32, \
    (nccl_all_reduce_merge_vf32_Sum, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f64_Min, f64, f64, \
    (nccl_all_reduce_merge_vf64_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f64_Max, f64, f64, \
    (nccl_all_reduce_merge_vf64_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Prod(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f64_Prod, f64, f64, \
    (nccl_all_reduce_merge_vf64_Prod, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Sum(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

#define OPF_KERNEL nccl_all_reduce_f64_Sum, f64, f64, \
    (nccl_all_reduce_merge_vf64_Sum, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, f64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i32_Min, i32, i32, \
    (nccl_all_reduce_merge_vi32_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i32_Max, i32, i32, \
    (nccl_all_reduce_merge_vi32_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Prod(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i32_Prod, i32, i32, \
    (nccl_all_reduce_merge_vi32_Prod, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Sum(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i32_Sum, i32, i32, \
    (nccl_all_reduce_merge_vi32_Sum, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i32))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i64_Min, i64, i64, \
    (nccl_all_reduce_merge_vi64_Min, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i64_Max, i64, i64, \
    (nccl_all_reduce_merge_vi64_Max, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Prod(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i64_Prod, i64, i64, \
    (nccl_all_reduce_merge_vi64_Prod, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Sum(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

#define OPF_KERNEL nccl_all_reduce_i64_Sum, i64, i64, \
    (nccl_all_reduce_merge_vi64_Sum, PARAM(0), PARAM(1)), (OPF_JUST, PARAM(0)), (OUTPUT(0, i64))
#include "cpu/loops/all_reduce.h"

const opf_cpu_kernels OPF_ISA(opf_nccl_all_reduce_kernels)[] = {
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f16_Min)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f16_Max)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f16_Prod)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f16_Sum)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f32_Min)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f32_Max)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f32_Prod)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f32_Sum)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f64_Min)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f64_Max)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f64_Prod)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_f64_Sum)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i32_Min)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i32_Max)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i32_Prod)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i32_Sum)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i64_Min)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i64_Max)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i64_Prod)},
    {OPF_ALL_REDUCE_KERNELS(nccl_all_reduce_i64_Sum)},
};

#endif
