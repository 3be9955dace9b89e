/* Generated from nn/masked_softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 masked_softmax_f16_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 masked_softmax_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* r1 = row_max(where(column() < length, scale * x, -inf)) */
OPF_INLINE vf32 masked_softmax_term1_vf32(vf32 x, vf32 length, vf32 scale, vf32 column) {
    return vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
}

/* t1 = where(column() < length, scale * x, -inf); r2 = row_sum(exp(t1 - r1)) */
OPF_INLINE vf32 masked_softmax_term2_vf32(vf32 r1, vf32 x, vf32 length, vf32 scale, vf32 column) {
    const vf32 t1 = vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
    return vf32_exp(vf32_sub(t1, r1));
}

/* r3 = 1 / r2 */
OPF_INLINE vf32 masked_softmax_row1_vf32(vf32 r2) {
    return vf32_div(vf32_splat(1.0), r2);
}

/* t1 = column() < length; t2 = exp(where(t1, scale * x, -inf) - r1) * r3; y = where(t1, t2, 0) */
OPF_INLINE vf32 masked_softmax_vf32(vf32 r1, vf32 r3, vf32 x, vf32 length, vf32 scale,
                                    vf32 column) {
    const mf32 t1 = vf32_lt(column, length);
    const vf32 t2 = vf32_where(t1, vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
    return vf32_where(t1, vf32_mul(vf32_exp(vf32_sub(t2, r1)), r3), vf32_splat(0.0));
}

OPF_INLINE vf64 masked_softmax_f64_row_max_init(void) { return vf64_splat(-__builtin_inf()); }

OPF_INLINE vf64 masked_softmax_f64_row_sum_init(void) { return vf64_splat(0.0); }

OPF_INLINE vf64 masked_softmax_term1_vf64(vf64 x, vf64 length, vf64 scale, vf64 column) {
    return vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
}

OPF_INLINE vf64 masked_softmax_term2_vf64(vf64 r1, vf64 x, vf64 length, vf64 scale, vf64 column) {
    const vf64 t1 = vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
    return vf64_exp(vf64_sub(t1, r1));
}

OPF_INLINE vf64 masked_softmax_row1_vf64(vf64 r2) {
    return vf64_div(vf64_splat(1.0), r2);
}

OPF_INLINE vf64 masked_softmax_vf64(vf64 r1, vf64 r3, vf64 x, vf64 length, vf64 scale,
                                    vf64 column) {
    const mf64 t1 = vf64_lt(column, length);
    const vf64 t2 = vf64_where(t1, vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
    return vf64_where(t1, vf64_mul(vf64_exp(vf64_sub(t2, r1)), r3), vf64_splat(0.0));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 2, 1,
        row_merges<
            stage<masked_softmax_term1_vf32, along<0, f16>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf32_max, masked_softmax_f16_row_max_init>>,
        row_merges<
            stage<masked_softmax_term2_vf32, param<0>, along<0, f16>, per_row<1, i32>, float_attr<1>, column>,
            merged<1, vf32_add, masked_softmax_f16_row_sum_init>>,
        row_values<stage<masked_softmax_row1_vf32, param<1>>, 2>,
        row_stores<
            stage<masked_softmax_vf32, param<0>, param<2>, along<0, f16>, per_row<1, i32>, float_attr<1>, column>,
            stored<0, f16>>>(),
    on_rows<f32, 2, 1,
        row_merges<
            stage<masked_softmax_term1_vf32, along<0, bf16>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf32_max, masked_softmax_f16_row_max_init>>,
        row_merges<
            stage<masked_softmax_term2_vf32, param<0>, along<0, bf16>, per_row<1, i32>, float_attr<1>, column>,
            merged<1, vf32_add, masked_softmax_f16_row_sum_init>>,
        row_values<stage<masked_softmax_row1_vf32, param<1>>, 2>,
        row_stores<
            stage<masked_softmax_vf32, param<0>, param<2>, along<0, bf16>, per_row<1, i32>, float_attr<1>, column>,
            stored<0, bf16>>>(),
    on_rows<f32, 2, 1,
        row_merges<
            stage<masked_softmax_term1_vf32, along<0, f32>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf32_max, masked_softmax_f16_row_max_init>>,
        row_merges<
            stage<masked_softmax_term2_vf32, param<0>, along<0, f32>, per_row<1, i32>, float_attr<1>, column>,
            merged<1, vf32_add, masked_softmax_f16_row_sum_init>>,
        row_values<stage<masked_softmax_row1_vf32, param<1>>, 2>,
        row_stores<
            stage<masked_softmax_vf32, param<0>, param<2>, along<0, f32>, per_row<1, i32>, float_attr<1>, column>,
            stored<0, f32>>>(),
    on_rows<f64, 2, 1,
        row_merges<
            stage<masked_softmax_term1_vf64, along<0, f64>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf64_max, masked_softmax_f64_row_max_init>>,
        row_merges<
            stage<masked_softmax_term2_vf64, param<0>, along<0, f64>, per_row<1, i32>, float_attr<1>, column>,
            merged<1, vf64_add, masked_softmax_f64_row_sum_init>>,
        row_values<stage<masked_softmax_row1_vf64, param<1>>, 2>,
        row_stores<
            stage<masked_softmax_vf64, param<0>, param<2>, along<0, f64>, per_row<1, i32>, float_attr<1>, column>,
            stored<0, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_masked_softmax_on_cuda = {rows, OPF_COUNT(rows), nullptr};
