/* Generated from nn/rms_norm.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 rms_norm_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* r1 = row_sum(x * x) */
OPF_INLINE vf32 rms_norm_term1_vf32(vf32 x) {
    return vf32_mul(x, x);
}

/* r2 = 1 / sqrt(r1 / row_length() + epsilon) */
OPF_INLINE vf32 rms_norm_row1_vf32(vf32 r1, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    return vf32_div(vf32_splat(1.0), vf32_sqrt(t1));
}

/* y = x * r2 * weight */
OPF_INLINE vf32 rms_norm_vf32(vf32 r2, vf32 x, vf32 weight) {
    return vf32_mul(vf32_mul(x, r2), weight);
}

OPF_INLINE vf64 rms_norm_f64_row_sum_init(void) { return vf64_splat(0.0); }

OPF_INLINE vf64 rms_norm_term1_vf64(vf64 x) {
    return vf64_mul(x, x);
}

OPF_INLINE vf64 rms_norm_row1_vf64(vf64 r1, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    return vf64_div(vf64_splat(1.0), vf64_sqrt(t1));
}

OPF_INLINE vf64 rms_norm_vf64(vf64 r2, vf64 x, vf64 weight) {
    return vf64_mul(vf64_mul(x, r2), weight);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 2, 1,
        row_merges<stage<rms_norm_term1_vf32, along<0, f16>>,
                   merged<0, vf32_add, rms_norm_f16_row_sum_init>>,
        row_values<stage<rms_norm_row1_vf32, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<stage<rms_norm_vf32, param<1>, along<0, f16>, along<1, f16>>, stored<0, f16>>>(),
    on_rows<f32, 2, 1,
        row_merges<stage<rms_norm_term1_vf32, along<0, bf16>>,
                   merged<0, vf32_add, rms_norm_f16_row_sum_init>>,
        row_values<stage<rms_norm_row1_vf32, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<stage<rms_norm_vf32, param<1>, along<0, bf16>, along<1, bf16>>, stored<0, bf16>>>(),
    on_rows<f32, 2, 1,
        row_merges<stage<rms_norm_term1_vf32, along<0, f32>>,
                   merged<0, vf32_add, rms_norm_f16_row_sum_init>>,
        row_values<stage<rms_norm_row1_vf32, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<stage<rms_norm_vf32, param<1>, along<0, f32>, along<1, f32>>, stored<0, f32>>>(),
    on_rows<f64, 2, 1,
        row_merges<stage<rms_norm_term1_vf64, along<0, f64>>,
                   merged<0, vf64_add, rms_norm_f64_row_sum_init>>,
        row_values<stage<rms_norm_row1_vf64, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<stage<rms_norm_vf64, param<1>, along<0, f64>, along<1, f64>>, stored<0, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_rms_norm_on_cuda = {rows, OPF_COUNT(rows), nullptr};
