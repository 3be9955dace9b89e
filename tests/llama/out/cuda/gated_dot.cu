/* Generated from specs/gated_dot.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/rows.cuh"

namespace {

OPF_INLINE vf32 gated_dot_f16_row_sum_init(void) { return vf32_splat(0.0); }

typedef struct {
    vf32 r1, r2;
} gated_dot_term1_vf32_results;

/* r1 = row_sum(gate * x); r2 = row_sum(up * x) */
OPF_INLINE gated_dot_term1_vf32_results gated_dot_term1_vf32(vf32 gate, vf32 up, vf32 x) {
    return (gated_dot_term1_vf32_results){vf32_mul(gate, x), vf32_mul(up, x)};
}

/* y = r1 / (1 + exp(-r1)) * r2 */
OPF_INLINE vf32 gated_dot_row1_vf32(vf32 r1, vf32 r2) {
    const vf32 t1 = vf32_add(vf32_splat(1.0), vf32_exp(vf32_neg(r1)));
    return vf32_mul(vf32_div(r1, t1), r2);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    on_rows<f32, 3, 1,
        row_merges<stage<gated_dot_term1_vf32, along<0, f16>, along<1, f16>, along<2, f32>>,
                   merged<0, vf32_add, gated_dot_f16_row_sum_init>,
                   merged<1, vf32_add, gated_dot_f16_row_sum_init>>,
        row_outputs<stage<gated_dot_row1_vf32, param<0>, param<1>>, stored<0, f32>>>(),
    on_rows<f32, 3, 1,
        row_merges<stage<gated_dot_term1_vf32, along<0, bf16>, along<1, bf16>, along<2, f32>>,
                   merged<0, vf32_add, gated_dot_f16_row_sum_init>,
                   merged<1, vf32_add, gated_dot_f16_row_sum_init>>,
        row_outputs<stage<gated_dot_row1_vf32, param<0>, param<1>>, stored<0, f32>>>(),
    on_rows<f32, 3, 1,
        row_merges<stage<gated_dot_term1_vf32, along<0, f32>, along<1, f32>, along<2, f32>>,
                   merged<0, vf32_add, gated_dot_f16_row_sum_init>,
                   merged<1, vf32_add, gated_dot_f16_row_sum_init>>,
        row_outputs<stage<gated_dot_row1_vf32, param<0>, param<1>>, stored<0, f32>>>(),
};

} // namespace

extern "C" const opf_cuda_op opf_gated_dot_on_cuda = {rows, OPF_COUNT(rows), nullptr};
