/* Generated from nn/add_rms_norm.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 add_rms_norm_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* t1 = cast(f16, x + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf32 add_rms_norm_term1_vf32_f16(vf32 x, vf32 residual) {
    const vf32 t1 = vf32_cast_f16(vf32_add(x, residual));
    return vf32_mul(t1, t1);
}

/* r2 = 1 / sqrt(r1 / row_length() + epsilon) */
OPF_INLINE vf32 add_rms_norm_row1_vf32(vf32 r1, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    return vf32_div(vf32_splat(1.0), vf32_sqrt(t1));
}

typedef struct {
    vf32 sum, y;
} add_rms_norm_vf32_f16_results;

/* t1 = cast(f16, x + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE add_rms_norm_vf32_f16_results add_rms_norm_vf32_f16(vf32 r2, vf32 x, vf32 residual,
                                                               vf32 weight) {
    const vf32 t1 = vf32_cast_f16(vf32_add(x, residual));
    return (add_rms_norm_vf32_f16_results){t1, vf32_mul(vf32_mul(t1, r2), weight)};
}

/* t1 = cast(bf16, x + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf32 add_rms_norm_term1_vf32_bf16(vf32 x, vf32 residual) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(x, residual));
    return vf32_mul(t1, t1);
}

typedef struct {
    vf32 sum, y;
} add_rms_norm_vf32_bf16_results;

/* t1 = cast(bf16, x + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE add_rms_norm_vf32_bf16_results add_rms_norm_vf32_bf16(vf32 r2, vf32 x, vf32 residual,
                                                                 vf32 weight) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(x, residual));
    return (add_rms_norm_vf32_bf16_results){t1, vf32_mul(vf32_mul(t1, r2), weight)};
}

/* t1 = cast(f32, x + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf32 add_rms_norm_term1_vf32_f32(vf32 x, vf32 residual) {
    const vf32 t1 = vf32_add(x, residual);
    return vf32_mul(t1, t1);
}

typedef struct {
    vf32 sum, y;
} add_rms_norm_vf32_f32_results;

/* t1 = cast(f32, x + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE add_rms_norm_vf32_f32_results add_rms_norm_vf32_f32(vf32 r2, vf32 x, vf32 residual,
                                                               vf32 weight) {
    const vf32 t1 = vf32_add(x, residual);
    return (add_rms_norm_vf32_f32_results){t1, vf32_mul(vf32_mul(t1, r2), weight)};
}

OPF_INLINE vf64 add_rms_norm_f64_row_sum_init(void) { return vf64_splat(0.0); }

/* t1 = cast(f64, x + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf64 add_rms_norm_term1_vf64_f64(vf64 x, vf64 residual) {
    const vf64 t1 = vf64_add(x, residual);
    return vf64_mul(t1, t1);
}

OPF_INLINE vf64 add_rms_norm_row1_vf64(vf64 r1, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    return vf64_div(vf64_splat(1.0), vf64_sqrt(t1));
}

typedef struct {
    vf64 sum, y;
} add_rms_norm_vf64_f64_results;

/* t1 = cast(f64, x + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE add_rms_norm_vf64_f64_results add_rms_norm_vf64_f64(vf64 r2, vf64 x, vf64 residual,
                                                               vf64 weight) {
    const vf64 t1 = vf64_add(x, residual);
    return (add_rms_norm_vf64_f64_results){t1, vf64_mul(vf64_mul(t1, r2), weight)};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 2,
        row_merges<stage<add_rms_norm_term1_vf32_f16, along<0, f16>, along<1, f16>>,
                   merged<0, vf32_add, add_rms_norm_f16_row_sum_init>>,
        row_values<stage<add_rms_norm_row1_vf32, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<
            stage<add_rms_norm_vf32_f16, param<1>, along<0, f16>, along<1, f16>, along<2, f16>>,
            stored<0, f16>, stored<1, f16>>>(),
    on_rows<f32, 3, 2,
        row_merges<stage<add_rms_norm_term1_vf32_bf16, along<0, bf16>, along<1, bf16>>,
                   merged<0, vf32_add, add_rms_norm_f16_row_sum_init>>,
        row_values<stage<add_rms_norm_row1_vf32, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<
            stage<add_rms_norm_vf32_bf16, param<1>, along<0, bf16>, along<1, bf16>, along<2, bf16>>,
            stored<0, bf16>, stored<1, bf16>>>(),
    on_rows<f32, 3, 2,
        row_merges<stage<add_rms_norm_term1_vf32_f32, along<0, f32>, along<1, f32>>,
                   merged<0, vf32_add, add_rms_norm_f16_row_sum_init>>,
        row_values<stage<add_rms_norm_row1_vf32, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<
            stage<add_rms_norm_vf32_f32, param<1>, along<0, f32>, along<1, f32>, along<2, f32>>,
            stored<0, f32>, stored<1, f32>>>(),
    on_rows<f64, 3, 2,
        row_merges<stage<add_rms_norm_term1_vf64_f64, along<0, f64>, along<1, f64>>,
                   merged<0, vf64_add, add_rms_norm_f64_row_sum_init>>,
        row_values<stage<add_rms_norm_row1_vf64, param<0>, float_attr<1>, row_length>, 1>,
        row_stores<
            stage<add_rms_norm_vf64_f64, param<1>, along<0, f64>, along<1, f64>, along<2, f64>>,
            stored<0, f64>, stored<1, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_add_rms_norm_on_cuda = {rows, OPF_COUNT(rows), nullptr};
