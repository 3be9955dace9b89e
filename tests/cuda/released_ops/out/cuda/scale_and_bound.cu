/* Generated from specs/ops.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/map.cuh"

namespace {

/* y = min(x * scale, bound) */
OPF_INLINE vf32 scale_and_bound_vf32(vf32 x, vf32 scale, vf32 bound) {
    return vf32_min(vf32_mul(x, scale), bound);
}

struct scale_and_bound_bf16_body {
    static constexpr int LANES = 8;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at) {
        const vf32 bound = vf32_splat(plan.attrs[2].real);
        const auto x = opf::load<uint16_t>(plan.input[0], at);
        const auto scale = opf::load_channels<uint16_t>(plan, 1, at);
        opf::pack<uint16_t, Place::LANES> y;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = scale_and_bound_vf32(opf_bf16_get(x[i]), opf_bf16_get(scale[i]),
                                                     bound);
            y[i] = opf::to_bf16(result);
        }
        opf::store(plan.output[0], at, y);
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::map_row<scale_and_bound_bf16_body>(),
};

} // namespace

extern "C" const opf_cuda_op opf_scale_and_bound_on_cuda = {rows, OPF_COUNT(rows), nullptr};
