/* Generated from nn/cross_entropy.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 cross_entropy_backward_f16_i32_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 cross_entropy_backward_f16_i32_row_sum_init(void) { return vf32_splat(0.0); }

/* r2 = row_sum(exp(logits - r1)) */
OPF_INLINE vf32 cross_entropy_backward_term2_vf32(vf32 r1, vf32 logits) {
    return vf32_exp(vf32_sub(logits, r1));
}

typedef struct {
    vf32 r3, r4, r5;
} cross_entropy_backward_row1_vf32_results;

/* t1 = where(label < 0, 0, where(label < column_count(), 1, 0)); r3 = loss_grad / r2; r4 =
 * -loss_grad; r5 = where(label == ignore_index, 0, t1) > 0 */
OPF_INLINE cross_entropy_backward_row1_vf32_results cross_entropy_backward_row1_vf32(
    vf32 r2, vf32 label, vf32 loss_grad, vf32 ignore_index, vf32 column_count) {
    const vf32 t1 = vf32_where(vf32_lt(label, column_count), vf32_splat(1.0), vf32_splat(0.0));
    const vf32 t2 = vf32_where(vf32_lt(label, vf32_splat(0.0)), vf32_splat(0.0), t1);
    const vf32 t3 = vf32_where(vf32_eq(label, ignore_index), vf32_splat(0.0), t2);
    return (cross_entropy_backward_row1_vf32_results){
        vf32_div(loss_grad, r2), vf32_neg(loss_grad),
        vf32_where(vf32_gt(t3, vf32_splat(0.0)), vf32_splat(1.0), vf32_splat(0.0))};
}

/* t1 = where(column() == label, r4, 0) + exp(logits - r1) * r3; logits_grad = where(r5, t1, 0) */
OPF_INLINE vf32 cross_entropy_backward_vf32(vf32 r1, vf32 r3, vf32 r4, vf32 r5, vf32 logits,
                                            vf32 label, vf32 column) {
    const vf32 t1 = vf32_where(vf32_eq(column, label), r4, vf32_splat(0.0));
    const vf32 t2 = vf32_mul(vf32_exp(vf32_sub(logits, r1)), r3);
    return vf32_where(vf32_gt(r5, vf32_splat(0.0)), vf32_add(t1, t2), vf32_splat(0.0));
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 1,
        row_merges<just<along<0, f16>>,
                   merged<0, vf32_max, cross_entropy_backward_f16_i32_row_max_init>>,
        row_merges<stage<cross_entropy_backward_term2_vf32, param<0>, along<0, f16>>,
                   merged<1, vf32_add, cross_entropy_backward_f16_i32_row_sum_init>>,
        row_values<
            stage<cross_entropy_backward_row1_vf32, param<1>, per_row<1, i32>, per_row<2, f32>, int_attr<2>, column_count>,
            2, 3, 4>,
        row_stores<
            stage<cross_entropy_backward_vf32, param<0>, param<2>, param<3>, param<4>, along<0, f16>, per_row<1, i32>, column>,
            stored<0, f16>>>(),
    on_rows<f32, 3, 1,
        row_merges<just<along<0, f16>>,
                   merged<0, vf32_max, cross_entropy_backward_f16_i32_row_max_init>>,
        row_merges<stage<cross_entropy_backward_term2_vf32, param<0>, along<0, f16>>,
                   merged<1, vf32_add, cross_entropy_backward_f16_i32_row_sum_init>>,
        row_values<
            stage<cross_entropy_backward_row1_vf32, param<1>, per_row<1, i64>, per_row<2, f32>, int_attr<2>, column_count>,
            2, 3, 4>,
        row_stores<
            stage<cross_entropy_backward_vf32, param<0>, param<2>, param<3>, param<4>, along<0, f16>, per_row<1, i64>, column>,
            stored<0, f16>>>(),
    on_rows<f32, 3, 1,
        row_merges<just<along<0, bf16>>,
                   merged<0, vf32_max, cross_entropy_backward_f16_i32_row_max_init>>,
        row_merges<stage<cross_entropy_backward_term2_vf32, param<0>, along<0, bf16>>,
                   merged<1, vf32_add, cross_entropy_backward_f16_i32_row_sum_init>>,
        row_values<
            stage<cross_entropy_backward_row1_vf32, param<1>, per_row<1, i32>, per_row<2, f32>, int_attr<2>, column_count>,
            2, 3, 4>,
        row_stores<
            stage<cross_entropy_backward_vf32, param<0>, param<2>, param<3>, param<4>, along<0, bf16>, per_row<1, i32>, column>,
            stored<0, bf16>>>(),
    on_rows<f32, 3, 1,
        row_merges<just<along<0, bf16>>,
                   merged<0, vf32_max, cross_entropy_backward_f16_i32_row_max_init>>,
        row_merges<stage<cross_entropy_backward_term2_vf32, param<0>, along<0, bf16>>,
                   merged<1, vf32_add, cross_entropy_backward_f16_i32_row_sum_init>>,
        row_values<
            stage<cross_entropy_backward_row1_vf32, param<1>, per_row<1, i64>, per_row<2, f32>, int_attr<2>, column_count>,
            2, 3, 4>,
        row_stores<
            stage<cross_entropy_backward_vf32, param<0>, param<2>, param<3>, param<4>, along<0, bf16>, per_row<1, i64>, column>,
            stored<0, bf16>>>(),
    on_rows<f32, 3, 1,
        row_merges<just<along<0, f32>>,
                   merged<0, vf32_max, cross_entropy_backward_f16_i32_row_max_init>>,
        row_merges<stage<cross_entropy_backward_term2_vf32, param<0>, along<0, f32>>,
                   merged<1, vf32_add, cross_entropy_backward_f16_i32_row_sum_init>>,
        row_values<
            stage<cross_entropy_backward_row1_vf32, param<1>, per_row<1, i32>, per_row<2, f32>, int_attr<2>, column_count>,
            2, 3, 4>,
        row_stores<
            stage<cross_entropy_backward_vf32, param<0>, param<2>, param<3>, param<4>, along<0, f32>, per_row<1, i32>, column>,
            stored<0, f32>>>(),
    on_rows<f32, 3, 1,
        row_merges<just<along<0, f32>>,
                   merged<0, vf32_max, cross_entropy_backward_f16_i32_row_max_init>>,
        row_merges<stage<cross_entropy_backward_term2_vf32, param<0>, along<0, f32>>,
                   merged<1, vf32_add, cross_entropy_backward_f16_i32_row_sum_init>>,
        row_values<
            stage<cross_entropy_backward_row1_vf32, param<1>, per_row<1, i64>, per_row<2, f32>, int_attr<2>, column_count>,
            2, 3, 4>,
        row_stores<
            stage<cross_entropy_backward_vf32, param<0>, param<2>, param<3>, param<4>, along<0, f32>, per_row<1, i64>, column>,
            stored<0, f32>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_cross_entropy_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
