/* Generated from nn/collective_reduce_add_rms_norm.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"
#include "cuda/kernels/variants.cuh"

namespace {

/* a + b */
OPF_INLINE vf32 collective_reduce_add_rms_norm_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

OPF_INLINE vf64 collective_reduce_add_rms_norm_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

/* From here on, input stands for the merged value. */

OPF_INLINE vf32 collective_reduce_add_rms_norm_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* t1 = cast(f16, input + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf32 collective_reduce_add_rms_norm_term1_vf32_f16(vf32 input, vf32 residual) {
    const vf32 t1 = vf32_cast_f16(vf32_add(input, residual));
    return vf32_mul(t1, t1);
}

/* r2 = 1 / sqrt(r1 / row_length() + epsilon) */
OPF_INLINE vf32 collective_reduce_add_rms_norm_row1_vf32(vf32 r1, vf32 epsilon, vf32 row_length) {
    const vf32 t1 = vf32_add(vf32_div(r1, row_length), epsilon);
    return vf32_div(vf32_splat(1.0), vf32_sqrt(t1));
}

typedef struct {
    vf32 sum, y;
} collective_reduce_add_rms_norm_vf32_f16_results;

/* t1 = cast(f16, input + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE collective_reduce_add_rms_norm_vf32_f16_results collective_reduce_add_rms_norm_vf32_f16(
    vf32 r2, vf32 input, vf32 residual, vf32 weight) {
    const vf32 t1 = vf32_cast_f16(vf32_add(input, residual));
    return (collective_reduce_add_rms_norm_vf32_f16_results){t1,
                                                             vf32_mul(vf32_mul(t1, r2), weight)};
}

/* t1 = cast(bf16, input + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf32 collective_reduce_add_rms_norm_term1_vf32_bf16(vf32 input, vf32 residual) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(input, residual));
    return vf32_mul(t1, t1);
}

typedef struct {
    vf32 sum, y;
} collective_reduce_add_rms_norm_vf32_bf16_results;

/* t1 = cast(bf16, input + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE collective_reduce_add_rms_norm_vf32_bf16_results collective_reduce_add_rms_norm_vf32_bf16(
    vf32 r2, vf32 input, vf32 residual, vf32 weight) {
    const vf32 t1 = vf32_cast_bf16(vf32_add(input, residual));
    return (collective_reduce_add_rms_norm_vf32_bf16_results){t1,
                                                              vf32_mul(vf32_mul(t1, r2), weight)};
}

/* t1 = cast(f32, input + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf32 collective_reduce_add_rms_norm_term1_vf32_f32(vf32 input, vf32 residual) {
    const vf32 t1 = vf32_add(input, residual);
    return vf32_mul(t1, t1);
}

typedef struct {
    vf32 sum, y;
} collective_reduce_add_rms_norm_vf32_f32_results;

/* t1 = cast(f32, input + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE collective_reduce_add_rms_norm_vf32_f32_results collective_reduce_add_rms_norm_vf32_f32(
    vf32 r2, vf32 input, vf32 residual, vf32 weight) {
    const vf32 t1 = vf32_add(input, residual);
    return (collective_reduce_add_rms_norm_vf32_f32_results){t1,
                                                             vf32_mul(vf32_mul(t1, r2), weight)};
}

OPF_INLINE vf64 collective_reduce_add_rms_norm_f64_row_sum_init(void) { return vf64_splat(0.0); }

/* t1 = cast(f64, input + residual); r1 = row_sum(t1 * t1) */
OPF_INLINE vf64 collective_reduce_add_rms_norm_term1_vf64_f64(vf64 input, vf64 residual) {
    const vf64 t1 = vf64_add(input, residual);
    return vf64_mul(t1, t1);
}

OPF_INLINE vf64 collective_reduce_add_rms_norm_row1_vf64(vf64 r1, vf64 epsilon, vf64 row_length) {
    const vf64 t1 = vf64_add(vf64_div(r1, row_length), epsilon);
    return vf64_div(vf64_splat(1.0), vf64_sqrt(t1));
}

typedef struct {
    vf64 sum, y;
} collective_reduce_add_rms_norm_vf64_f64_results;

/* t1 = cast(f64, input + residual); sum = t1; y = t1 * r2 * weight */
OPF_INLINE collective_reduce_add_rms_norm_vf64_f64_results collective_reduce_add_rms_norm_vf64_f64(
    vf64 r2, vf64 input, vf64 residual, vf64 weight) {
    const vf64 t1 = vf64_add(input, residual);
    return (collective_reduce_add_rms_norm_vf64_f64_results){t1,
                                                             vf64_mul(vf64_mul(t1, r2), weight)};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    all_reduce<8, f32, stage<collective_reduce_add_rms_norm_merge_vf32, param<0>, param<1>>,
               just<param<0>>, f16, f16, 5>(OPF_CUDA_MERGE_ADD),
    all_reduce<8, f32, stage<collective_reduce_add_rms_norm_merge_vf32, param<0>, param<1>>,
               just<param<0>>, bf16, bf16, 5>(OPF_CUDA_MERGE_ADD),
    all_reduce<4, f32, stage<collective_reduce_add_rms_norm_merge_vf32, param<0>, param<1>>,
               just<param<0>>, f32, f32, 5>(OPF_CUDA_MERGE_ADD),
    all_reduce<2, f64, stage<collective_reduce_add_rms_norm_merge_vf64, param<0>, param<1>>,
               just<param<0>>, f64, f64, 5>(OPF_CUDA_MERGE_ADD),
    on_rows<f32, 3, 2,
        row_merges<
            stage<collective_reduce_add_rms_norm_term1_vf32_f16, along<0, f16>, along<1, f16>>,
            merged<0, vf32_add, collective_reduce_add_rms_norm_f16_row_sum_init>>,
        row_values<
            stage<collective_reduce_add_rms_norm_row1_vf32, param<0>, float_attr<4>, row_length>, 1>,
        row_stores<
            stage<collective_reduce_add_rms_norm_vf32_f16, param<1>, along<0, f16>, along<1, f16>, along<2, f16>>,
            stored<0, f16>, stored<1, f16>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<collective_reduce_add_rms_norm_term1_vf32_bf16, along<0, bf16>, along<1, bf16>>,
            merged<0, vf32_add, collective_reduce_add_rms_norm_f16_row_sum_init>>,
        row_values<
            stage<collective_reduce_add_rms_norm_row1_vf32, param<0>, float_attr<4>, row_length>, 1>,
        row_stores<
            stage<collective_reduce_add_rms_norm_vf32_bf16, param<1>, along<0, bf16>, along<1, bf16>, along<2, bf16>>,
            stored<0, bf16>, stored<1, bf16>>>(),
    on_rows<f32, 3, 2,
        row_merges<
            stage<collective_reduce_add_rms_norm_term1_vf32_f32, along<0, f32>, along<1, f32>>,
            merged<0, vf32_add, collective_reduce_add_rms_norm_f16_row_sum_init>>,
        row_values<
            stage<collective_reduce_add_rms_norm_row1_vf32, param<0>, float_attr<4>, row_length>, 1>,
        row_stores<
            stage<collective_reduce_add_rms_norm_vf32_f32, param<1>, along<0, f32>, along<1, f32>, along<2, f32>>,
            stored<0, f32>, stored<1, f32>>>(),
    on_rows<f64, 3, 2,
        row_merges<
            stage<collective_reduce_add_rms_norm_term1_vf64_f64, along<0, f64>, along<1, f64>>,
            merged<0, vf64_add, collective_reduce_add_rms_norm_f64_row_sum_init>>,
        row_values<
            stage<collective_reduce_add_rms_norm_row1_vf64, param<0>, float_attr<4>, row_length>, 1>,
        row_stores<
            stage<collective_reduce_add_rms_norm_vf64_f64, param<1>, along<0, f64>, along<1, f64>, along<2, f64>>,
            stored<0, f64>, stored<1, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_collective_reduce_add_rms_norm_on_cuda = {rows, OPF_COUNT(rows), nullptr};
