/* Generated from specs/ops.lua by templates/cuda.cu.in. Edit those, then run `ninja`. */
#include "cuda/kernels/all_reduce.cuh"

namespace {

/* a + b */
OPF_INLINE vf32 shifted_total_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* total = merged + shift */
OPF_INLINE vf32 shifted_total_finish_vf32(vf32 merged, vf32 shift) {
    return vf32_add(merged, shift);
}

struct shifted_total_f32_body {
    static constexpr int LANES = 4;
    using stored = float;
    using sum = vf32;
    static OPF_DEVICE sum widen(stored a) { return a; }
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        return shifted_total_merge_vf32(a, b);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  opf::pack<sum, Place::LANES> merged) {
        const auto shift = opf::load_channels<float>(plan, 1, at);
        opf::pack<float, Place::LANES> total;
        OPF_EACH(i, Place::LANES) {
            const vf32 result = shifted_total_finish_vf32(merged[i], shift[i]);
            total[i] = result;
        }
        return total;
    }
};

constexpr opf_cuda_kernels rows[] = {
    opf::all_reduce_row<shifted_total_f32_body>(OPF_CUDA_MERGE_ADD, true),
};

} // namespace

extern "C" const opf_cuda_op opf_shifted_total_on_cuda = {rows, OPF_COUNT(rows), nullptr};
