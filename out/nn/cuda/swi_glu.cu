/* Generated from nn/swi_glu.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* y = gate / (1 + exp(-gate)) * up */
OPF_INLINE vf32 swi_glu_vf32(vf32 gate, vf32 up) {
    const vf32 t1 = vf32_add(vf32_splat(1.0), vf32_exp(vf32_neg(gate)));
    return vf32_mul(vf32_div(gate, t1), up);
}

OPF_INLINE vf64 swi_glu_vf64(vf64 gate, vf64 up) {
    const vf64 t1 = vf64_add(vf64_splat(1.0), vf64_exp(vf64_neg(gate)));
    return vf64_mul(vf64_div(gate, t1), up);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    map<8, f32, stage<swi_glu_vf32, each<0, f16>, each<1, f16>>, f16>(),
    map<8, f32, stage<swi_glu_vf32, each<0, bf16>, each<1, bf16>>, bf16>(),
    map<4, f32, stage<swi_glu_vf32, each<0, f32>, each<1, f32>>, f32>(),
    map<2, f64, stage<swi_glu_vf64, each<0, f64>, each<1, f64>>, f64>(),
};

} // namespace

extern "C" const opf_cuda_op opfnn_swi_glu_on_cuda = {rows, OPF_COUNT(rows), nullptr};
