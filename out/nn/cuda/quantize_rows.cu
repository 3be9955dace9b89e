/* Generated from nn/quantize_rows.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 quantize_rows_f16_i8_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

/* r1 = row_max(abs(x)) */
OPF_INLINE vf32 quantize_rows_term1_vf32(vf32 x) {
    return vf32_abs(x);
}

typedef struct {
    vf32 r2, r3;
} quantize_rows_row1_vf32_i8_results;

/* t1 = r1 / 127; r2 = t1; r3 = t1 == 0 */
OPF_INLINE quantize_rows_row1_vf32_i8_results quantize_rows_row1_vf32_i8(vf32 r1) {
    const vf32 t1 = vf32_div(r1, vf32_splat(127.0));
    return (quantize_rows_row1_vf32_i8_results){
        t1, vf32_where(vf32_eq(t1, vf32_splat(0.0)), vf32_splat(1.0), vf32_splat(0.0))};
}

/* q = cast(i8, where(r3, 0, x / r2)) */
OPF_INLINE vf32 quantize_rows_vf32_i8(vf32 r2, vf32 r3, vf32 x) {
    const vf32 t1 = vf32_where(vf32_gt(r3, vf32_splat(0.0)), vf32_splat(0.0), vf32_div(x, r2));
    return t1;
}

typedef struct {
    vf32 r2, r3;
} quantize_rows_row1_vf32_f8e4m3_results;

/* t1 = r1 / 448; r2 = t1; r3 = t1 == 0 */
OPF_INLINE quantize_rows_row1_vf32_f8e4m3_results quantize_rows_row1_vf32_f8e4m3(vf32 r1) {
    const vf32 t1 = vf32_div(r1, vf32_splat(448.0));
    return (quantize_rows_row1_vf32_f8e4m3_results){
        t1, vf32_where(vf32_eq(t1, vf32_splat(0.0)), vf32_splat(1.0), vf32_splat(0.0))};
}

/* q = cast(f8e4m3, where(r3, 0, x / r2)) */
OPF_INLINE vf32 quantize_rows_vf32_f8e4m3(vf32 r2, vf32 r3, vf32 x) {
    const vf32 t1 = vf32_where(vf32_gt(r3, vf32_splat(0.0)), vf32_splat(0.0), vf32_div(x, r2));
    return t1;
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 1, 2,
        row_merges<stage<quantize_rows_term1_vf32, along<0, f16>>,
                   merged<0, vf32_max, quantize_rows_f16_i8_row_max_init>>,
        row_values<stage<quantize_rows_row1_vf32_i8, param<0>>, 1, 2>,
        row_stores<stage<quantize_rows_vf32_i8, param<1>, param<2>, along<0, f16>>, stored<0, i8>>,
        row_outputs<just<param<1>>, stored<1, f32>>>(),
    on_rows<f32, 1, 2,
        row_merges<stage<quantize_rows_term1_vf32, along<0, f16>>,
                   merged<0, vf32_max, quantize_rows_f16_i8_row_max_init>>,
        row_values<stage<quantize_rows_row1_vf32_f8e4m3, param<0>>, 1, 2>,
        row_stores<stage<quantize_rows_vf32_f8e4m3, param<1>, param<2>, along<0, f16>>,
                   stored<0, f8e4m3>>,
        row_outputs<just<param<1>>, stored<1, f32>>>(),
    on_rows<f32, 1, 2,
        row_merges<stage<quantize_rows_term1_vf32, along<0, bf16>>,
                   merged<0, vf32_max, quantize_rows_f16_i8_row_max_init>>,
        row_values<stage<quantize_rows_row1_vf32_i8, param<0>>, 1, 2>,
        row_stores<stage<quantize_rows_vf32_i8, param<1>, param<2>, along<0, bf16>>, stored<0, i8>>,
        row_outputs<just<param<1>>, stored<1, f32>>>(),
    on_rows<f32, 1, 2,
        row_merges<stage<quantize_rows_term1_vf32, along<0, bf16>>,
                   merged<0, vf32_max, quantize_rows_f16_i8_row_max_init>>,
        row_values<stage<quantize_rows_row1_vf32_f8e4m3, param<0>>, 1, 2>,
        row_stores<stage<quantize_rows_vf32_f8e4m3, param<1>, param<2>, along<0, bf16>>,
                   stored<0, f8e4m3>>,
        row_outputs<just<param<1>>, stored<1, f32>>>(),
    on_rows<f32, 1, 2,
        row_merges<stage<quantize_rows_term1_vf32, along<0, f32>>,
                   merged<0, vf32_max, quantize_rows_f16_i8_row_max_init>>,
        row_values<stage<quantize_rows_row1_vf32_i8, param<0>>, 1, 2>,
        row_stores<stage<quantize_rows_vf32_i8, param<1>, param<2>, along<0, f32>>, stored<0, i8>>,
        row_outputs<just<param<1>>, stored<1, f32>>>(),
    on_rows<f32, 1, 2,
        row_merges<stage<quantize_rows_term1_vf32, along<0, f32>>,
                   merged<0, vf32_max, quantize_rows_f16_i8_row_max_init>>,
        row_values<stage<quantize_rows_row1_vf32_f8e4m3, param<0>>, 1, 2>,
        row_stores<stage<quantize_rows_vf32_f8e4m3, param<1>, param<2>, along<0, f32>>,
                   stored<0, f8e4m3>>,
        row_outputs<just<param<1>>, stored<1, f32>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_quantize_rows_on_cuda = {rows, OPF_COUNT(rows), nullptr};
