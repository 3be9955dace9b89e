/* Generated from specs/bias_add.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* output = value + bias */
OPF_INLINE vf32 bias_add_vf32(vf32 value, vf32 bias) {
    return vf32_add(value, bias);
}

OPF_INLINE vf64 bias_add_vf64(vf64 value, vf64 bias) {
    return vf64_add(value, bias);
}

OPF_INLINE vi8 bias_add_vi8(vi8 value, vi8 bias) {
    return vi8_add(value, bias);
}

OPF_INLINE vi16 bias_add_vi16(vi16 value, vi16 bias) {
    return vi16_add(value, bias);
}

OPF_INLINE vi32 bias_add_vi32(vi32 value, vi32 bias) {
    return vi32_add(value, bias);
}

OPF_INLINE vi64 bias_add_vi64(vi64 value, vi64 bias) {
    return vi64_add(value, bias);
}

OPF_INLINE vc64 bias_add_vc64(vc64 value, vc64 bias) {
    return vc64_add(value, bias);
}

OPF_INLINE vc128 bias_add_vc128(vc128 value, vc128 bias) {
    return vc128_add(value, bias);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<bias_add_vf32, each<0, f16>, per_channel<1, f16>>, f16>(),
    map<8, f32, stage<bias_add_vf32, each<0, bf16>, per_channel<1, bf16>>, bf16>(),
    map<4, f32, stage<bias_add_vf32, each<0, f32>, per_channel<1, f32>>, f32>(),
    map<2, f64, stage<bias_add_vf64, each<0, f64>, per_channel<1, f64>>, f64>(),
    map<16, i8, stage<bias_add_vi8, each<0, i8>, per_channel<1, i8>>, i8>(),
    map<8, i16, stage<bias_add_vi16, each<0, i16>, per_channel<1, i16>>, i16>(),
    map<4, i32, stage<bias_add_vi32, each<0, i32>, per_channel<1, i32>>, i32>(),
    map<2, i64, stage<bias_add_vi64, each<0, i64>, per_channel<1, i64>>, i64>(),
    map<16, i8, stage<bias_add_vi8, each<0, i8>, per_channel<1, i8>>, i8>(), /* the same bits for bias_add_u8 */
    map<8, i16, stage<bias_add_vi16, each<0, i16>, per_channel<1, i16>>, i16>(), /* the same bits for bias_add_u16 */
    map<4, i32, stage<bias_add_vi32, each<0, i32>, per_channel<1, i32>>, i32>(), /* the same bits for bias_add_u32 */
    map<2, i64, stage<bias_add_vi64, each<0, i64>, per_channel<1, i64>>, i64>(), /* the same bits for bias_add_u64 */
    map<2, c64, stage<bias_add_vc64, each<0, c64>, per_channel<1, c64>>, c64>(),
    map<1, c128, stage<bias_add_vc128, each<0, c128>, per_channel<1, c128>>, c128>(),
};

} // namespace

extern "C" const opf_cuda_op opf_bias_add_on_cuda = {rows, OPF_COUNT(rows), nullptr};
