/* Generated from specs/relu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* activations = max(features, 0) */
OPF_INLINE vf32 relu_vf32(vf32 features) {
    return vf32_at_least(features, vf32_splat(0.0));
}

OPF_INLINE vf64 relu_vf64(vf64 features) {
    return vf64_at_least(features, vf64_splat(0.0));
}

OPF_INLINE vi8 relu_vi8(vi8 features) {
    return vi8_max(features, vi8_splat(0));
}

OPF_INLINE vi16 relu_vi16(vi16 features) {
    return vi16_max(features, vi16_splat(0));
}

OPF_INLINE vi32 relu_vi32(vi32 features) {
    return vi32_max(features, vi32_splat(0));
}

OPF_INLINE vi64 relu_vi64(vi64 features) {
    return vi64_max(features, vi64_splat(0));
}

OPF_INLINE vu8 relu_vu8(vu8 features) {
    return vu8_max(features, vu8_splat(0));
}

OPF_INLINE vu16 relu_vu16(vu16 features) {
    return vu16_max(features, vu16_splat(0));
}

OPF_INLINE vu32 relu_vu32(vu32 features) {
    return vu32_max(features, vu32_splat(0));
}

OPF_INLINE vu64 relu_vu64(vu64 features) {
    return vu64_max(features, vu64_splat(0));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<relu_vf32, each<0, f16>>, f16>(),
    map<8, f32, stage<relu_vf32, each<0, bf16>>, bf16>(),
    map<4, f32, stage<relu_vf32, each<0, f32>>, f32>(),
    map<2, f64, stage<relu_vf64, each<0, f64>>, f64>(),
    map<16, i8, stage<relu_vi8, each<0, i8>>, i8>(),
    map<8, i16, stage<relu_vi16, each<0, i16>>, i16>(),
    map<4, i32, stage<relu_vi32, each<0, i32>>, i32>(),
    map<2, i64, stage<relu_vi64, each<0, i64>>, i64>(),
    map<16, u8, stage<relu_vu8, each<0, u8>>, u8>(),
    map<8, u16, stage<relu_vu16, each<0, u16>>, u16>(),
    map<4, u32, stage<relu_vu32, each<0, u32>>, u32>(),
    map<2, u64, stage<relu_vu64, each<0, u64>>, u64>(),
};

} // namespace

extern "C" const opf_cuda_op opf_relu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
