/* Generated from nn/cast.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* y = cast(f16, x) */
OPF_INLINE vf32 cast_vf32_f16_f16(vf32 x) {
    return x;
}

/* y = cast(bf16, x) */
OPF_INLINE vf32 cast_vf32_f16_bf16(vf32 x) {
    return x;
}

/* y = cast(f32, x) */
OPF_INLINE vf32 cast_vf32_f16_f32(vf32 x) {
    return x;
}

/* y = cast(f64, x) */
OPF_INLINE vf64 cast_vf64_f16_f64(vf64 x) {
    return x;
}

/* y = cast(i8, x) */
OPF_INLINE vf32 cast_vf32_f16_i8(vf32 x) {
    return x;
}

/* y = cast(i32, x) */
OPF_INLINE vf32 cast_vf32_f16_i32(vf32 x) {
    return x;
}

/* y = cast(i64, x) */
OPF_INLINE vf32 cast_vf32_f16_i64(vf32 x) {
    return x;
}

/* y = cast(f8e4m3, x) */
OPF_INLINE vf32 cast_vf32_f16_f8e4m3(vf32 x) {
    return x;
}

/* y = cast(f8e5m2, x) */
OPF_INLINE vf32 cast_vf32_f16_f8e5m2(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_f16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_bf16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_f32(vf32 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_bf16_f64(vf64 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_i8(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_i32(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_i64(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_f8e4m3(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_bf16_f8e5m2(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_f16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_bf16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_f32(vf32 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f32_f64(vf64 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_i8(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_i32(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_i64(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_f8e4m3(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f32_f8e5m2(vf32 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_f16(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_bf16(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_f32(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_f64(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_i8(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_i32(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_i64(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_f8e4m3(vf64 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f64_f8e5m2(vf64 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_i8_f16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_i8_bf16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_i8_f32(vf32 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_i8_f64(vf64 x) {
    return x;
}

OPF_INLINE vi8 cast_vi8_i8_i8(vi8 x) {
    return x;
}

OPF_INLINE vi32 cast_vi32_i8_i32(vi32 x) {
    return x;
}

OPF_INLINE vi64 cast_vi64_i8_i64(vi64 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_i8_f8e4m3(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_i8_f8e5m2(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_f16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_bf16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_f32(vf32 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f8e4m3_f64(vf64 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_i8(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_i32(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_i64(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_f8e4m3(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e4m3_f8e5m2(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_f16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_bf16(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_f32(vf32 x) {
    return x;
}

OPF_INLINE vf64 cast_vf64_f8e5m2_f64(vf64 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_i8(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_i32(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_i64(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_f8e4m3(vf32 x) {
    return x;
}

OPF_INLINE vf32 cast_vf32_f8e5m2_f8e5m2(vf32 x) {
    return x;
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<cast_vf32_f16_f16, each<0, f16>>, f16>(),
    map<8, f32, stage<cast_vf32_f16_bf16, each<0, f16>>, bf16>(),
    map<4, f32, stage<cast_vf32_f16_f32, each<0, f16>>, f32>(),
    map<2, f64, stage<cast_vf64_f16_f64, each<0, f16>>, f64>(),
    map<8, f32, stage<cast_vf32_f16_i8, each<0, f16>>, i8>(),
    map<4, f32, stage<cast_vf32_f16_i32, each<0, f16>>, i32>(),
    map<2, f32, stage<cast_vf32_f16_i64, each<0, f16>>, i64>(),
    map<8, f32, stage<cast_vf32_f16_f8e4m3, each<0, f16>>, f8e4m3>(),
    map<8, f32, stage<cast_vf32_f16_f8e5m2, each<0, f16>>, f8e5m2>(),
    map<8, f32, stage<cast_vf32_bf16_f16, each<0, bf16>>, f16>(),
    map<8, f32, stage<cast_vf32_bf16_bf16, each<0, bf16>>, bf16>(),
    map<4, f32, stage<cast_vf32_bf16_f32, each<0, bf16>>, f32>(),
    map<2, f64, stage<cast_vf64_bf16_f64, each<0, bf16>>, f64>(),
    map<8, f32, stage<cast_vf32_bf16_i8, each<0, bf16>>, i8>(),
    map<4, f32, stage<cast_vf32_bf16_i32, each<0, bf16>>, i32>(),
    map<2, f32, stage<cast_vf32_bf16_i64, each<0, bf16>>, i64>(),
    map<8, f32, stage<cast_vf32_bf16_f8e4m3, each<0, bf16>>, f8e4m3>(),
    map<8, f32, stage<cast_vf32_bf16_f8e5m2, each<0, bf16>>, f8e5m2>(),
    map<4, f32, stage<cast_vf32_f32_f16, each<0, f32>>, f16>(),
    map<4, f32, stage<cast_vf32_f32_bf16, each<0, f32>>, bf16>(),
    map<4, f32, stage<cast_vf32_f32_f32, each<0, f32>>, f32>(),
    map<2, f64, stage<cast_vf64_f32_f64, each<0, f32>>, f64>(),
    map<4, f32, stage<cast_vf32_f32_i8, each<0, f32>>, i8>(),
    map<4, f32, stage<cast_vf32_f32_i32, each<0, f32>>, i32>(),
    map<2, f32, stage<cast_vf32_f32_i64, each<0, f32>>, i64>(),
    map<4, f32, stage<cast_vf32_f32_f8e4m3, each<0, f32>>, f8e4m3>(),
    map<4, f32, stage<cast_vf32_f32_f8e5m2, each<0, f32>>, f8e5m2>(),
    map<2, f64, stage<cast_vf64_f64_f16, each<0, f64>>, f16>(),
    map<2, f64, stage<cast_vf64_f64_bf16, each<0, f64>>, bf16>(),
    map<2, f64, stage<cast_vf64_f64_f32, each<0, f64>>, f32>(),
    map<2, f64, stage<cast_vf64_f64_f64, each<0, f64>>, f64>(),
    map<2, f64, stage<cast_vf64_f64_i8, each<0, f64>>, i8>(),
    map<2, f64, stage<cast_vf64_f64_i32, each<0, f64>>, i32>(),
    map<2, f64, stage<cast_vf64_f64_i64, each<0, f64>>, i64>(),
    map<2, f64, stage<cast_vf64_f64_f8e4m3, each<0, f64>>, f8e4m3>(),
    map<2, f64, stage<cast_vf64_f64_f8e5m2, each<0, f64>>, f8e5m2>(),
    map<8, f32, stage<cast_vf32_i8_f16, each<0, i8>>, f16>(),
    map<8, f32, stage<cast_vf32_i8_bf16, each<0, i8>>, bf16>(),
    map<4, f32, stage<cast_vf32_i8_f32, each<0, i8>>, f32>(),
    map<2, f64, stage<cast_vf64_i8_f64, each<0, i8>>, f64>(),
    map<16, i8, stage<cast_vi8_i8_i8, each<0, i8>>, i8>(),
    map<4, i32, stage<cast_vi32_i8_i32, each<0, i8>>, i32>(),
    map<2, i64, stage<cast_vi64_i8_i64, each<0, i8>>, i64>(),
    map<16, f32, stage<cast_vf32_i8_f8e4m3, each<0, i8>>, f8e4m3>(),
    map<16, f32, stage<cast_vf32_i8_f8e5m2, each<0, i8>>, f8e5m2>(),
    map<8, f32, stage<cast_vf32_f8e4m3_f16, each<0, f8e4m3>>, f16>(),
    map<8, f32, stage<cast_vf32_f8e4m3_bf16, each<0, f8e4m3>>, bf16>(),
    map<4, f32, stage<cast_vf32_f8e4m3_f32, each<0, f8e4m3>>, f32>(),
    map<2, f64, stage<cast_vf64_f8e4m3_f64, each<0, f8e4m3>>, f64>(),
    map<16, f32, stage<cast_vf32_f8e4m3_i8, each<0, f8e4m3>>, i8>(),
    map<4, f32, stage<cast_vf32_f8e4m3_i32, each<0, f8e4m3>>, i32>(),
    map<2, f32, stage<cast_vf32_f8e4m3_i64, each<0, f8e4m3>>, i64>(),
    map<16, f32, stage<cast_vf32_f8e4m3_f8e4m3, each<0, f8e4m3>>, f8e4m3>(),
    map<16, f32, stage<cast_vf32_f8e4m3_f8e5m2, each<0, f8e4m3>>, f8e5m2>(),
    map<8, f32, stage<cast_vf32_f8e5m2_f16, each<0, f8e5m2>>, f16>(),
    map<8, f32, stage<cast_vf32_f8e5m2_bf16, each<0, f8e5m2>>, bf16>(),
    map<4, f32, stage<cast_vf32_f8e5m2_f32, each<0, f8e5m2>>, f32>(),
    map<2, f64, stage<cast_vf64_f8e5m2_f64, each<0, f8e5m2>>, f64>(),
    map<16, f32, stage<cast_vf32_f8e5m2_i8, each<0, f8e5m2>>, i8>(),
    map<4, f32, stage<cast_vf32_f8e5m2_i32, each<0, f8e5m2>>, i32>(),
    map<2, f32, stage<cast_vf32_f8e5m2_i64, each<0, f8e5m2>>, i64>(),
    map<16, f32, stage<cast_vf32_f8e5m2_f8e4m3, each<0, f8e5m2>>, f8e4m3>(),
    map<16, f32, stage<cast_vf32_f8e5m2_f8e5m2, each<0, f8e5m2>>, f8e5m2>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_cast_on_cuda = {rows, OPF_COUNT(rows), nullptr};
