/* Generated from nn/arg_max.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 arg_max_f16_row_max_init(void) { return vf32_splat((float)-__builtin_inf()); }

OPF_INLINE vf32 arg_max_f16_row_min_init(void) { return vf32_splat((float)__builtin_inf()); }

/* r2 = row_min(where(x == x, where(x == r1, column(), inf), column())) */
OPF_INLINE vf32 arg_max_term2_vf32(vf32 r1, vf32 x, vf32 column) {
    const vf32 t1 = vf32_where(vf32_eq(x, r1), column, vf32_splat((float)__builtin_inf()));
    return vf32_where(vf32_eq(x, x), t1, column);
}

/* index = cast(i64, where(r2 < inf, r2, -1)) */
OPF_INLINE vf32 arg_max_row1_vf32(vf32 r2) {
    const mf32 t1 = vf32_lt(r2, vf32_splat((float)__builtin_inf()));
    return vf32_where(t1, r2, vf32_splat(-1.0));
}

OPF_INLINE vf64 arg_max_f64_row_max_init(void) { return vf64_splat(-__builtin_inf()); }

OPF_INLINE vf64 arg_max_f64_row_min_init(void) { return vf64_splat(__builtin_inf()); }

OPF_INLINE vf64 arg_max_term2_vf64(vf64 r1, vf64 x, vf64 column) {
    const vf64 t1 = vf64_where(vf64_eq(x, r1), column, vf64_splat(__builtin_inf()));
    return vf64_where(vf64_eq(x, x), t1, column);
}

OPF_INLINE vf64 arg_max_row1_vf64(vf64 r2) {
    const vf64 t1 = vf64_where(vf64_lt(r2, vf64_splat(__builtin_inf())), r2, vf64_splat(-1.0));
    return t1;
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 1, 1,
        row_merges<just<along<0, f16>>, merged<0, vf32_max, arg_max_f16_row_max_init>>,
        row_merges<stage<arg_max_term2_vf32, param<0>, along<0, f16>, column>,
                   merged<1, vf32_min, arg_max_f16_row_min_init>>,
        row_outputs<stage<arg_max_row1_vf32, param<1>>, stored<0, i64>>>(),
    on_rows<f32, 1, 1,
        row_merges<just<along<0, bf16>>, merged<0, vf32_max, arg_max_f16_row_max_init>>,
        row_merges<stage<arg_max_term2_vf32, param<0>, along<0, bf16>, column>,
                   merged<1, vf32_min, arg_max_f16_row_min_init>>,
        row_outputs<stage<arg_max_row1_vf32, param<1>>, stored<0, i64>>>(),
    on_rows<f32, 1, 1,
        row_merges<just<along<0, f32>>, merged<0, vf32_max, arg_max_f16_row_max_init>>,
        row_merges<stage<arg_max_term2_vf32, param<0>, along<0, f32>, column>,
                   merged<1, vf32_min, arg_max_f16_row_min_init>>,
        row_outputs<stage<arg_max_row1_vf32, param<1>>, stored<0, i64>>>(),
    on_rows<f64, 1, 1,
        row_merges<just<along<0, f64>>, merged<0, vf64_max, arg_max_f64_row_max_init>>,
        row_merges<stage<arg_max_term2_vf64, param<0>, along<0, f64>, column>,
                   merged<1, vf64_min, arg_max_f64_row_min_init>>,
        row_outputs<stage<arg_max_row1_vf64, param<1>>, stored<0, i64>>>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_arg_max_on_cuda = {rows, OPF_COUNT(rows), nullptr};
