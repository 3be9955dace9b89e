/* Generated from nn/masked_softmax.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 masked_softmax_backward_f16_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 masked_softmax_backward_f16_row_sum_init(void) { return vf32_splat(0.0); }

/* r1 = row_max(where(column() < length, scale * x, -inf)) */
OPF_INLINE vf32 masked_softmax_backward_term1_vf32(vf32 x, vf32 length, vf32 scale, vf32 column) {
    return vf32_where(vf32_lt(column, length), vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
}

typedef struct {
    vf32 r2, r3;
} masked_softmax_backward_term2_vf32_results;

/* t1 = column() < length; t2 = exp(where(t1, scale * x, -inf) - r1); r2 = row_sum(t2); r3 =
 * row_sum(where(t1, y_grad * t2, 0)) */
OPF_INLINE masked_softmax_backward_term2_vf32_results masked_softmax_backward_term2_vf32(
    vf32 r1, vf32 x, vf32 length, vf32 y_grad, vf32 scale, vf32 column) {
    const mf32 t1 = vf32_lt(column, length);
    const vf32 t2 = vf32_where(t1, vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
    const vf32 t3 = vf32_exp(vf32_sub(t2, r1));
    return (masked_softmax_backward_term2_vf32_results){
        t3, vf32_where(t1, vf32_mul(y_grad, t3), vf32_splat(0.0))};
}

typedef struct {
    vf32 r4, r5;
} masked_softmax_backward_row1_vf32_results;

/* t1 = 1 / r2; r4 = t1; r5 = where(r3 == 0, 0, -(r3 * t1 * t1)) */
OPF_INLINE masked_softmax_backward_row1_vf32_results masked_softmax_backward_row1_vf32(vf32 r2,
                                                                                       vf32 r3) {
    const vf32 t1 = vf32_div(vf32_splat(1.0), r2);
    return (masked_softmax_backward_row1_vf32_results){
        t1,
        vf32_where(vf32_eq(r3, vf32_splat(0.0)), vf32_splat(0.0), vf32_neg(vf32_mul(vf32_mul(r3, t1), t1)))};
}

/* t1 = column() < length; t2 = where(t1, y_grad * r4, 0) + r5; t3 = t2 * exp(where(t1, scale *
 * x, -inf) - r1); x_grad = where(t2 == 0, 0, where(t1, t3 * scale, 0)) */
OPF_INLINE vf32 masked_softmax_backward_vf32(vf32 r1, vf32 r4, vf32 r5, vf32 x, vf32 length,
                                             vf32 y_grad, vf32 scale, vf32 column) {
    const mf32 t1 = vf32_lt(column, length);
    const vf32 t2 = vf32_where(t1, vf32_mul(scale, x), vf32_splat((float)-__builtin_inf()));
    const vf32 t3 = vf32_where(t1, vf32_mul(y_grad, r4), vf32_splat(0.0));
    const vf32 t4 = vf32_add(t3, r5);
    const vf32 t5 = vf32_mul(vf32_mul(t4, vf32_exp(vf32_sub(t2, r1))), scale);
    return vf32_where(vf32_eq(t4, vf32_splat(0.0)), vf32_splat(0.0), vf32_where(t1, t5, vf32_splat(0.0)));
}

OPF_INLINE vf64 masked_softmax_backward_f64_row_max_init(void) { return vf64_splat(-__builtin_inf()); }

OPF_INLINE vf64 masked_softmax_backward_f64_row_sum_init(void) { return vf64_splat(0.0); }

OPF_INLINE vf64 masked_softmax_backward_term1_vf64(vf64 x, vf64 length, vf64 scale, vf64 column) {
    return vf64_where(vf64_lt(column, length), vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
}

typedef struct {
    vf64 r2, r3;
} masked_softmax_backward_term2_vf64_results;

OPF_INLINE masked_softmax_backward_term2_vf64_results masked_softmax_backward_term2_vf64(
    vf64 r1, vf64 x, vf64 length, vf64 y_grad, vf64 scale, vf64 column) {
    const mf64 t1 = vf64_lt(column, length);
    const vf64 t2 = vf64_where(t1, vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
    const vf64 t3 = vf64_exp(vf64_sub(t2, r1));
    return (masked_softmax_backward_term2_vf64_results){
        t3, vf64_where(t1, vf64_mul(y_grad, t3), vf64_splat(0.0))};
}

typedef struct {
    vf64 r4, r5;
} masked_softmax_backward_row1_vf64_results;

OPF_INLINE masked_softmax_backward_row1_vf64_results masked_softmax_backward_row1_vf64(vf64 r2,
                                                                                       vf64 r3) {
    const vf64 t1 = vf64_div(vf64_splat(1.0), r2);
    return (masked_softmax_backward_row1_vf64_results){
        t1,
        vf64_where(vf64_eq(r3, vf64_splat(0.0)), vf64_splat(0.0), vf64_neg(vf64_mul(vf64_mul(r3, t1), t1)))};
}

OPF_INLINE vf64 masked_softmax_backward_vf64(vf64 r1, vf64 r4, vf64 r5, vf64 x, vf64 length,
                                             vf64 y_grad, vf64 scale, vf64 column) {
    const mf64 t1 = vf64_lt(column, length);
    const vf64 t2 = vf64_where(t1, vf64_mul(scale, x), vf64_splat(-__builtin_inf()));
    const vf64 t3 = vf64_where(t1, vf64_mul(y_grad, r4), vf64_splat(0.0));
    const vf64 t4 = vf64_add(t3, r5);
    const vf64 t5 = vf64_mul(vf64_mul(t4, vf64_exp(vf64_sub(t2, r1))), scale);
    return vf64_where(vf64_eq(t4, vf64_splat(0.0)), vf64_splat(0.0), vf64_where(t1, t5, vf64_splat(0.0)));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 1,
        row_merges<
            stage<masked_softmax_backward_term1_vf32, along<0, f16>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf32_max, masked_softmax_backward_f16_row_max_init>>,
        row_merges<
            stage<masked_softmax_backward_term2_vf32, param<0>, along<0, f16>, per_row<1, i32>, along<2, f16>, float_attr<1>, column>,
            merged<1, vf32_add, masked_softmax_backward_f16_row_sum_init>,
            merged<2, vf32_add, masked_softmax_backward_f16_row_sum_init>>,
        row_values<stage<masked_softmax_backward_row1_vf32, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<masked_softmax_backward_vf32, param<0>, param<3>, param<4>, along<0, f16>, per_row<1, i32>, along<2, f16>, float_attr<1>, column>,
            stored<0, f16>>>(),
    on_rows<f32, 3, 1,
        row_merges<
            stage<masked_softmax_backward_term1_vf32, along<0, bf16>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf32_max, masked_softmax_backward_f16_row_max_init>>,
        row_merges<
            stage<masked_softmax_backward_term2_vf32, param<0>, along<0, bf16>, per_row<1, i32>, along<2, bf16>, float_attr<1>, column>,
            merged<1, vf32_add, masked_softmax_backward_f16_row_sum_init>,
            merged<2, vf32_add, masked_softmax_backward_f16_row_sum_init>>,
        row_values<stage<masked_softmax_backward_row1_vf32, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<masked_softmax_backward_vf32, param<0>, param<3>, param<4>, along<0, bf16>, per_row<1, i32>, along<2, bf16>, float_attr<1>, column>,
            stored<0, bf16>>>(),
    on_rows<f32, 3, 1,
        row_merges<
            stage<masked_softmax_backward_term1_vf32, along<0, f32>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf32_max, masked_softmax_backward_f16_row_max_init>>,
        row_merges<
            stage<masked_softmax_backward_term2_vf32, param<0>, along<0, f32>, per_row<1, i32>, along<2, f32>, float_attr<1>, column>,
            merged<1, vf32_add, masked_softmax_backward_f16_row_sum_init>,
            merged<2, vf32_add, masked_softmax_backward_f16_row_sum_init>>,
        row_values<stage<masked_softmax_backward_row1_vf32, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<masked_softmax_backward_vf32, param<0>, param<3>, param<4>, along<0, f32>, per_row<1, i32>, along<2, f32>, float_attr<1>, column>,
            stored<0, f32>>>(),
    on_rows<f64, 3, 1,
        row_merges<
            stage<masked_softmax_backward_term1_vf64, along<0, f64>, per_row<1, i32>, float_attr<1>, column>,
            merged<0, vf64_max, masked_softmax_backward_f64_row_max_init>>,
        row_merges<
            stage<masked_softmax_backward_term2_vf64, param<0>, along<0, f64>, per_row<1, i32>, along<2, f64>, float_attr<1>, column>,
            merged<1, vf64_add, masked_softmax_backward_f64_row_sum_init>,
            merged<2, vf64_add, masked_softmax_backward_f64_row_sum_init>>,
        row_values<stage<masked_softmax_backward_row1_vf64, param<1>, param<2>>, 3, 4>,
        row_stores<
            stage<masked_softmax_backward_vf64, param<0>, param<3>, param<4>, along<0, f64>, per_row<1, i32>, along<2, f64>, float_attr<1>, column>,
            stored<0, f64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_masked_softmax_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
