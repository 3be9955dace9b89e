/* Generated from specs/add_v2.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* z = x + y */
OPF_INLINE vf32 add_v2_vf32(vf32 x, vf32 y) {
    return vf32_add(x, y);
}

OPF_INLINE vf64 add_v2_vf64(vf64 x, vf64 y) {
    return vf64_add(x, y);
}

OPF_INLINE vi8 add_v2_vi8(vi8 x, vi8 y) {
    return vi8_add(x, y);
}

OPF_INLINE vi16 add_v2_vi16(vi16 x, vi16 y) {
    return vi16_add(x, y);
}

OPF_INLINE vi32 add_v2_vi32(vi32 x, vi32 y) {
    return vi32_add(x, y);
}

OPF_INLINE vi64 add_v2_vi64(vi64 x, vi64 y) {
    return vi64_add(x, y);
}

OPF_INLINE vc64 add_v2_vc64(vc64 x, vc64 y) {
    return vc64_add(x, y);
}

OPF_INLINE vc128 add_v2_vc128(vc128 x, vc128 y) {
    return vc128_add(x, y);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<add_v2_vf32, each<0, f16>, each<1, f16>>, f16>(),
    map<8, f32, stage<add_v2_vf32, each<0, bf16>, each<1, bf16>>, bf16>(),
    map<4, f32, stage<add_v2_vf32, each<0, f32>, each<1, f32>>, f32>(),
    map<2, f64, stage<add_v2_vf64, each<0, f64>, each<1, f64>>, f64>(),
    map<16, i8, stage<add_v2_vi8, each<0, i8>, each<1, i8>>, i8>(),
    map<8, i16, stage<add_v2_vi16, each<0, i16>, each<1, i16>>, i16>(),
    map<4, i32, stage<add_v2_vi32, each<0, i32>, each<1, i32>>, i32>(),
    map<2, i64, stage<add_v2_vi64, each<0, i64>, each<1, i64>>, i64>(),
    map<16, i8, stage<add_v2_vi8, each<0, i8>, each<1, i8>>, i8>(), /* the same bits for add_v2_u8 */
    map<8, i16, stage<add_v2_vi16, each<0, i16>, each<1, i16>>, i16>(), /* the same bits for add_v2_u16 */
    map<4, i32, stage<add_v2_vi32, each<0, i32>, each<1, i32>>, i32>(), /* the same bits for add_v2_u32 */
    map<2, i64, stage<add_v2_vi64, each<0, i64>, each<1, i64>>, i64>(), /* the same bits for add_v2_u64 */
    map<2, c64, stage<add_v2_vc64, each<0, c64>, each<1, c64>>, c64>(),
    map<1, c128, stage<add_v2_vc128, each<0, c128>, each<1, c128>>, c128>(),
};

} // namespace

extern "C" const opf_cuda_op opf_add_v2_on_cuda = {rows, OPF_COUNT(rows), nullptr};
