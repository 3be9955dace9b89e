/* Generated from specs/bias_add_grad.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

OPF_INLINE vf32 bias_add_grad_f16_init(void) { return vf32_splat(0.0); }

/* a + b */
OPF_INLINE vf32 bias_add_grad_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

OPF_INLINE vf64 bias_add_grad_f64_init(void) { return vf64_splat(0.0); }

OPF_INLINE vf64 bias_add_grad_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vi8 bias_add_grad_i8_init(void) { return vi8_splat(0); }

OPF_INLINE vi8 bias_add_grad_merge_vi8(vi8 a, vi8 b) {
    return vi8_add(a, b);
}

OPF_INLINE vi16 bias_add_grad_i16_init(void) { return vi16_splat(0); }

OPF_INLINE vi16 bias_add_grad_merge_vi16(vi16 a, vi16 b) {
    return vi16_add(a, b);
}

OPF_INLINE vi32 bias_add_grad_i32_init(void) { return vi32_splat(0); }

OPF_INLINE vi32 bias_add_grad_merge_vi32(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

OPF_INLINE vi64 bias_add_grad_i64_init(void) { return vi64_splat(0); }

OPF_INLINE vi64 bias_add_grad_merge_vi64(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

OPF_INLINE vc64 bias_add_grad_c64_init(void) { return vc64_splat(0.0); }

OPF_INLINE vc64 bias_add_grad_merge_vc64(vc64 a, vc64 b) {
    return vc64_add(a, b);
}

OPF_INLINE vc128 bias_add_grad_c128_init(void) { return vc128_splat(0.0); }

OPF_INLINE vc128 bias_add_grad_merge_vc128(vc128 a, vc128 b) {
    return vc128_add(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    reduce<8, f32, bias_add_grad_f16_init, just<each<0, f16>>,
           stage<bias_add_grad_merge_vf32, param<0>, param<1>>, just<param<0>>, f16>(),
    reduce<8, f32, bias_add_grad_f16_init, just<each<0, bf16>>,
           stage<bias_add_grad_merge_vf32, param<0>, param<1>>, just<param<0>>, bf16>(),
    reduce<4, f32, bias_add_grad_f16_init, just<each<0, f32>>,
           stage<bias_add_grad_merge_vf32, param<0>, param<1>>, just<param<0>>, f32>(),
    reduce<2, f64, bias_add_grad_f64_init, just<each<0, f64>>,
           stage<bias_add_grad_merge_vf64, param<0>, param<1>>, just<param<0>>, f64>(),
    reduce<16, i8, bias_add_grad_i8_init, just<each<0, i8>>,
           stage<bias_add_grad_merge_vi8, param<0>, param<1>>, just<param<0>>, i8>(),
    reduce<8, i16, bias_add_grad_i16_init, just<each<0, i16>>,
           stage<bias_add_grad_merge_vi16, param<0>, param<1>>, just<param<0>>, i16>(),
    reduce<4, i32, bias_add_grad_i32_init, just<each<0, i32>>,
           stage<bias_add_grad_merge_vi32, param<0>, param<1>>, just<param<0>>, i32>(),
    reduce<2, i64, bias_add_grad_i64_init, just<each<0, i64>>,
           stage<bias_add_grad_merge_vi64, param<0>, param<1>>, just<param<0>>, i64>(),
    reduce<16, i8, bias_add_grad_i8_init, just<each<0, i8>>,
           stage<bias_add_grad_merge_vi8, param<0>, param<1>>, just<param<0>>, i8>(), /* the same bits for bias_add_grad_u8 */
    reduce<8, i16, bias_add_grad_i16_init, just<each<0, i16>>,
           stage<bias_add_grad_merge_vi16, param<0>, param<1>>, just<param<0>>, i16>(), /* the same bits for bias_add_grad_u16 */
    reduce<4, i32, bias_add_grad_i32_init, just<each<0, i32>>,
           stage<bias_add_grad_merge_vi32, param<0>, param<1>>, just<param<0>>, i32>(), /* the same bits for bias_add_grad_u32 */
    reduce<2, i64, bias_add_grad_i64_init, just<each<0, i64>>,
           stage<bias_add_grad_merge_vi64, param<0>, param<1>>, just<param<0>>, i64>(), /* the same bits for bias_add_grad_u64 */
    reduce<2, c64, bias_add_grad_c64_init, just<each<0, c64>>,
           stage<bias_add_grad_merge_vc64, param<0>, param<1>>, just<param<0>>, c64>(),
    reduce<1, c128, bias_add_grad_c128_init, just<each<0, c128>>,
           stage<bias_add_grad_merge_vc128, param<0>, param<1>>, just<param<0>>, c128>(),
};

} // namespace

extern "C" const opf_cuda_op opf_bias_add_grad_on_cuda = {rows, OPF_COUNT(rows), nullptr};
