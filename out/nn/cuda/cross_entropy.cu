/* Generated from nn/cross_entropy.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 cross_entropy_f16_i32_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 cross_entropy_f16_i32_row_sum_init(void) { return vf32_splat(0.0); }

typedef struct {
    vf32 r2, r3;
} cross_entropy_term2_vf32_results;

/* t1 = logits - r1; r2 = row_sum(exp(t1)); r3 = row_sum(where(column() == label, t1, 0)) */
OPF_INLINE cross_entropy_term2_vf32_results cross_entropy_term2_vf32(vf32 r1, vf32 logits,
                                                                     vf32 label, vf32 column) {
    const vf32 t1 = vf32_sub(logits, r1);
    return (cross_entropy_term2_vf32_results){
        vf32_exp(t1), vf32_where(vf32_eq(column, label), t1, vf32_splat(0.0))};
}

/* t1 = where(label < column_count(), log(r2) - r3, nan); loss = where(label == ignore_index, 0,
 * where(label < 0, nan, t1)) */
OPF_INLINE vf32 cross_entropy_row1_vf32(vf32 r2, vf32 r3, vf32 label, vf32 ignore_index,
                                        vf32 column_count) {
    const vf32 t1 = vf32_where(vf32_lt(label, column_count), vf32_sub(vf32_log(r2), r3), vf32_splat((float)__builtin_nan("")));
    const vf32 t2 = vf32_where(vf32_lt(label, vf32_splat(0.0)), vf32_splat((float)__builtin_nan("")), t1);
    return vf32_where(vf32_eq(label, ignore_index), vf32_splat(0.0), t2);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 2, 1,
        row_merges<just<along<0, f16>>, merged<0, vf32_max, cross_entropy_f16_i32_row_max_init>>,
        row_merges<
            stage<cross_entropy_term2_vf32, param<0>, along<0, f16>, per_row<1, i32>, column>,
            merged<1, vf32_add, cross_entropy_f16_i32_row_sum_init>,
            merged<2, vf32_add, cross_entropy_f16_i32_row_sum_init>>,
        row_outputs<
            stage<cross_entropy_row1_vf32, param<1>, param<2>, per_row<1, i32>, int_attr<2>, column_count>,
            stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<just<along<0, f16>>, merged<0, vf32_max, cross_entropy_f16_i32_row_max_init>>,
        row_merges<
            stage<cross_entropy_term2_vf32, param<0>, along<0, f16>, per_row<1, i64>, column>,
            merged<1, vf32_add, cross_entropy_f16_i32_row_sum_init>,
            merged<2, vf32_add, cross_entropy_f16_i32_row_sum_init>>,
        row_outputs<
            stage<cross_entropy_row1_vf32, param<1>, param<2>, per_row<1, i64>, int_attr<2>, column_count>,
            stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<just<along<0, bf16>>, merged<0, vf32_max, cross_entropy_f16_i32_row_max_init>>,
        row_merges<
            stage<cross_entropy_term2_vf32, param<0>, along<0, bf16>, per_row<1, i32>, column>,
            merged<1, vf32_add, cross_entropy_f16_i32_row_sum_init>,
            merged<2, vf32_add, cross_entropy_f16_i32_row_sum_init>>,
        row_outputs<
            stage<cross_entropy_row1_vf32, param<1>, param<2>, per_row<1, i32>, int_attr<2>, column_count>,
            stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<just<along<0, bf16>>, merged<0, vf32_max, cross_entropy_f16_i32_row_max_init>>,
        row_merges<
            stage<cross_entropy_term2_vf32, param<0>, along<0, bf16>, per_row<1, i64>, column>,
            merged<1, vf32_add, cross_entropy_f16_i32_row_sum_init>,
            merged<2, vf32_add, cross_entropy_f16_i32_row_sum_init>>,
        row_outputs<
            stage<cross_entropy_row1_vf32, param<1>, param<2>, per_row<1, i64>, int_attr<2>, column_count>,
            stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<just<along<0, f32>>, merged<0, vf32_max, cross_entropy_f16_i32_row_max_init>>,
        row_merges<
            stage<cross_entropy_term2_vf32, param<0>, along<0, f32>, per_row<1, i32>, column>,
            merged<1, vf32_add, cross_entropy_f16_i32_row_sum_init>,
            merged<2, vf32_add, cross_entropy_f16_i32_row_sum_init>>,
        row_outputs<
            stage<cross_entropy_row1_vf32, param<1>, param<2>, per_row<1, i32>, int_attr<2>, column_count>,
            stored<0, f32>>>(),
    on_rows<f32, 2, 1,
        row_merges<just<along<0, f32>>, merged<0, vf32_max, cross_entropy_f16_i32_row_max_init>>,
        row_merges<
            stage<cross_entropy_term2_vf32, param<0>, along<0, f32>, per_row<1, i64>, column>,
            merged<1, vf32_add, cross_entropy_f16_i32_row_sum_init>,
            merged<2, vf32_add, cross_entropy_f16_i32_row_sum_init>>,
        row_outputs<
            stage<cross_entropy_row1_vf32, param<1>, param<2>, per_row<1, i64>, int_attr<2>, column_count>,
            stored<0, f32>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_cross_entropy_on_cuda = {rows, OPF_COUNT(rows), nullptr};
