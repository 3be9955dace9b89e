/* Generated from specs/ops.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/reduce.cuh"

namespace {

/* x * x */
OPF_INLINE vf32 channel_norm_term_vf32(vf32 x) {
    return vf32_mul(x, x);
}

/* a + b */
OPF_INLINE vf32 channel_norm_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* norm = sqrt(merged) */
OPF_INLINE vf32 channel_norm_finish_vf32(vf32 merged) {
    return vf32_sqrt(merged);
}

struct channel_norm_f32_body {
    static constexpr int LANES = 4;
    using sum = vf32;
    static OPF_DEVICE sum init() { return vf32_splat(0.0); }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, Place at) {
        const auto x = opf::load<float>(plan.input[0], at);
        opf::pack<sum, Place::LANES> terms;
        OPF_EACH(i, Place::LANES) {
            terms[i] = channel_norm_term_vf32(x[i]);
        }
        return terms;
    }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return channel_norm_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        opf::pack<float, Place::LANES> norm;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = channel_norm_finish_vf32(merged[i]);
            norm[i] = result;
        }
        opf::store(plan.output[0], at, norm);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::reduce_row<channel_norm_f32_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_channel_norm_on_cuda = {rows, OPF_COUNT(rows), nullptr};
