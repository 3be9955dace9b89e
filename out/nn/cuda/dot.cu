/* Generated from nn/dot.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/variants.cuh"

namespace {

/* r1 = row_sum(a * b) */
OPF_INLINE vf32 dot_term1_vf32(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

using namespace opf;

constexpr opf_cuda_kernels rows[] = {
    {},
    {},
    {},
    {},
};

} // namespace

extern "C" const opf_cuda_op opfnn_dot_on_cuda = {rows, OPF_COUNT(rows), nullptr};
