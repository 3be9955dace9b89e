/* Generated from specs/bias_add_relu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* output = max(value + bias, 0) */
OPF_INLINE vf32 bias_add_relu_vf32(vf32 value, vf32 bias) {
    return vf32_at_least(vf32_add(value, bias), vf32_splat(0.0));
}

OPF_INLINE vf64 bias_add_relu_vf64(vf64 value, vf64 bias) {
    return vf64_at_least(vf64_add(value, bias), vf64_splat(0.0));
}

OPF_INLINE vi8 bias_add_relu_vi8(vi8 value, vi8 bias) {
    return vi8_max(vi8_add(value, bias), vi8_splat(0));
}

OPF_INLINE vi16 bias_add_relu_vi16(vi16 value, vi16 bias) {
    return vi16_max(vi16_add(value, bias), vi16_splat(0));
}

OPF_INLINE vi32 bias_add_relu_vi32(vi32 value, vi32 bias) {
    return vi32_max(vi32_add(value, bias), vi32_splat(0));
}

OPF_INLINE vi64 bias_add_relu_vi64(vi64 value, vi64 bias) {
    return vi64_max(vi64_add(value, bias), vi64_splat(0));
}

OPF_INLINE vu8 bias_add_relu_vu8(vu8 value, vu8 bias) {
    return vu8_max(vu8_add(value, bias), vu8_splat(0));
}

OPF_INLINE vu16 bias_add_relu_vu16(vu16 value, vu16 bias) {
    return vu16_max(vu16_add(value, bias), vu16_splat(0));
}

OPF_INLINE vu32 bias_add_relu_vu32(vu32 value, vu32 bias) {
    return vu32_max(vu32_add(value, bias), vu32_splat(0));
}

OPF_INLINE vu64 bias_add_relu_vu64(vu64 value, vu64 bias) {
    return vu64_max(vu64_add(value, bias), vu64_splat(0));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<bias_add_relu_vf32, each<0, f16>, per_channel<1, f16>>, f16>(),
    map<8, f32, stage<bias_add_relu_vf32, each<0, bf16>, per_channel<1, bf16>>, bf16>(),
    map<4, f32, stage<bias_add_relu_vf32, each<0, f32>, per_channel<1, f32>>, f32>(),
    map<2, f64, stage<bias_add_relu_vf64, each<0, f64>, per_channel<1, f64>>, f64>(),
    map<16, i8, stage<bias_add_relu_vi8, each<0, i8>, per_channel<1, i8>>, i8>(),
    map<8, i16, stage<bias_add_relu_vi16, each<0, i16>, per_channel<1, i16>>, i16>(),
    map<4, i32, stage<bias_add_relu_vi32, each<0, i32>, per_channel<1, i32>>, i32>(),
    map<2, i64, stage<bias_add_relu_vi64, each<0, i64>, per_channel<1, i64>>, i64>(),
    map<16, u8, stage<bias_add_relu_vu8, each<0, u8>, per_channel<1, u8>>, u8>(),
    map<8, u16, stage<bias_add_relu_vu16, each<0, u16>, per_channel<1, u16>>, u16>(),
    map<4, u32, stage<bias_add_relu_vu32, each<0, u32>, per_channel<1, u32>>, u32>(),
    map<2, u64, stage<bias_add_relu_vu64, each<0, u64>, per_channel<1, u64>>, u64>(),
};

} // namespace

extern "C" const opf_cuda_op opf_bias_add_relu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
