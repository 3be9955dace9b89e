/* Generated from nn/swi_glu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

typedef struct {
    vf32 gate_grad, up_grad;
} swi_glu_backward_vf32_outputs;

/* t1 = exp(-gate); t2 = 1 / (1 + t1); t3 = gate * t2; t4 = y_grad * up; gate_grad = t4 * t2 + t4
 * * (t3 * where(t1 < inf, t1 * t2, 1)); up_grad = y_grad * t3 */
OPF_INLINE swi_glu_backward_vf32_outputs swi_glu_backward_vf32(vf32 gate, vf32 up, vf32 y_grad) {
    const vf32 t1 = vf32_exp(vf32_neg(gate));
    const vf32 t2 = vf32_div(vf32_splat(1.0), vf32_add(vf32_splat(1.0), t1));
    const vf32 t3 = vf32_mul(gate, t2);
    const vf32 t4 = vf32_mul(y_grad, up);
    const mf32 t5 = vf32_lt(t1, vf32_splat((float)__builtin_inf()));
    const vf32 t6 = vf32_where(t5, vf32_mul(t1, t2), vf32_splat(1.0));
    return (swi_glu_backward_vf32_outputs){
        vf32_add(vf32_mul(t4, t2), vf32_mul(t4, vf32_mul(t3, t6))), vf32_mul(y_grad, t3)};
}

typedef struct {
    vf64 gate_grad, up_grad;
} swi_glu_backward_vf64_outputs;

OPF_INLINE swi_glu_backward_vf64_outputs swi_glu_backward_vf64(vf64 gate, vf64 up, vf64 y_grad) {
    const vf64 t1 = vf64_exp(vf64_neg(gate));
    const vf64 t2 = vf64_div(vf64_splat(1.0), vf64_add(vf64_splat(1.0), t1));
    const vf64 t3 = vf64_mul(gate, t2);
    const vf64 t4 = vf64_mul(y_grad, up);
    const vf64 t5 = vf64_where(vf64_lt(t1, vf64_splat(__builtin_inf())), vf64_mul(t1, t2), vf64_splat(1.0));
    return (swi_glu_backward_vf64_outputs){
        vf64_add(vf64_mul(t4, t2), vf64_mul(t4, vf64_mul(t3, t5))), vf64_mul(y_grad, t3)};
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<swi_glu_backward_vf32, each<0, f16>, each<1, f16>, each<2, f16>>, f16, f16>(),
    map<8, f32, stage<swi_glu_backward_vf32, each<0, bf16>, each<1, bf16>, each<2, bf16>>, bf16,
        bf16>(),
    map<4, f32, stage<swi_glu_backward_vf32, each<0, f32>, each<1, f32>, each<2, f32>>, f32, f32>(),
    map<2, f64, stage<swi_glu_backward_vf64, each<0, f64>, each<1, f64>, each<2, f64>>, f64, f64>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_swi_glu_backward_on_cuda = {rows, OPF_COUNT(rows), nullptr};
