/* Generated from nn/layer_norm.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 layer_norm_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* r3 = r1 / row_length() */
OPF_INLINE vf32 layer_norm_row1_vf32(vf32 r1, vf32 row_length) {
    return vf32_div(r1, row_length);
}

/* t1 = x - r3; r2 = row_sum(t1 * t1) */
OPF_INLINE vf32 layer_norm_term2_vf32(vf32 r3, vf32 x) {
    const vf32 t1 = vf32_sub(x, r3);
    return vf32_mul(t1, t1);
}

/* r4 = 1 / sqrt(r2 / row_length() + epsilon) */
OPF_INLINE vf32 layer_norm_row2_vf32(vf32 r2, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r2, row_length), epsilon);
    return vf32_div(vf32_splat(1.0), vf32_sqrt(t1));
}

/* y = fma((x - r3) * r4, weight, bias) */
OPF_INLINE vf32 layer_norm_vf32(vf32 r3, vf32 r4, vf32 x, vf32 weight, vf32 bias) {
    return vf32_fma(vf32_mul(vf32_sub(x, r3), r4), weight, bias);
}

OPF_INLINE vf64 layer_norm_f64_row_sum_init(void) { return vf64_splat(0.0); }

OPF_INLINE vf64 layer_norm_row1_vf64(vf64 r1, vf64 row_length) {
    return vf64_div(r1, row_length);
}

OPF_INLINE vf64 layer_norm_term2_vf64(vf64 r3, vf64 x) {
    const vf64 t1 = vf64_sub(x, r3);
    return vf64_mul(t1, t1);
}

OPF_INLINE vf64 layer_norm_row2_vf64(vf64 r2, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r2, row_length), epsilon);
    return vf64_div(vf64_splat(1.0), vf64_sqrt(t1));
}

OPF_INLINE vf64 layer_norm_vf64(vf64 r3, vf64 r4, vf64 x, vf64 weight, vf64 bias) {
    return vf64_fma(vf64_mul(vf64_sub(x, r3), r4), weight, bias);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 1,
        row_merges<just<along<0, f16>>, merged<0, vf32_add, layer_norm_f16_row_sum_init>>,
        row_values<stage<layer_norm_row1_vf32, param<0>, row_length>, 2>,
        row_merges<stage<layer_norm_term2_vf32, param<2>, along<0, f16>>,
                   merged<1, vf32_add, layer_norm_f16_row_sum_init>>,
        row_values<stage<layer_norm_row2_vf32, param<1>, float_attr<1>, row_length>, 3>,
        row_stores<
            stage<layer_norm_vf32, param<2>, param<3>, along<0, f16>, along<1, f16>, along<2, f16>>,
            stored<0, f16>>>(),
    on_rows<f32, 3, 1,
        row_merges<just<along<0, bf16>>, merged<0, vf32_add, layer_norm_f16_row_sum_init>>,
        row_values<stage<layer_norm_row1_vf32, param<0>, row_length>, 2>,
        row_merges<stage<layer_norm_term2_vf32, param<2>, along<0, bf16>>,
                   merged<1, vf32_add, layer_norm_f16_row_sum_init>>,
        row_values<stage<layer_norm_row2_vf32, param<1>, float_attr<1>, row_length>, 3>,
        row_stores<
            stage<layer_norm_vf32, param<2>, param<3>, along<0, bf16>, along<1, bf16>, along<2, bf16>>,
            stored<0, bf16>>>(),
    on_rows<f32, 3, 1,
        row_merges<just<along<0, f32>>, merged<0, vf32_add, layer_norm_f16_row_sum_init>>,
        row_values<stage<layer_norm_row1_vf32, param<0>, row_length>, 2>,
        row_merges<stage<layer_norm_term2_vf32, param<2>, along<0, f32>>,
                   merged<1, vf32_add, layer_norm_f16_row_sum_init>>,
        row_values<stage<layer_norm_row2_vf32, param<1>, float_attr<1>, row_length>, 3>,
        row_stores<
            stage<layer_norm_vf32, param<2>, param<3>, along<0, f32>, along<1, f32>, along<2, f32>>,
            stored<0, f32>>>(),
    on_rows<f64, 3, 1,
        row_merges<just<along<0, f64>>, merged<0, vf64_add, layer_norm_f64_row_sum_init>>,
        row_values<stage<layer_norm_row1_vf64, param<0>, row_length>, 2>,
        row_merges<stage<layer_norm_term2_vf64, param<2>, along<0, f64>>,
                   merged<1, vf64_add, layer_norm_f64_row_sum_init>>,
        row_values<stage<layer_norm_row2_vf64, param<1>, float_attr<1>, row_length>, 3>,
        row_stores<
            stage<layer_norm_vf64, param<2>, param<3>, along<0, f64>, along<1, f64>, along<2, f64>>,
            stored<0, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_layer_norm_on_cuda = {rows, OPF_COUNT(rows), nullptr};
