/* Generated from specs/ops.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* a + b */
OPF_INLINE vf32 shifted_total_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* total = merged + shift */
OPF_INLINE vf32 shifted_total_finish_vf32(vf32 merged, vf32 shift) {
    return vf32_add(merged, shift);
}

OPF_INLINE vf32 shifted_total_ranks_f32(const opf_map_block *block, const float *at) {
    vf32 merged = vf32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = shifted_total_merge_vf32(merged, vf32_load(OPF_PART(float, block, rank, at)));
    return merged;
}

static void shifted_total_f32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *part = OPF_INPUT_ROW(float, block, 0, row);
        const float *shift = OPF_INPUT_ROW(float, block, 1, row);
        float *total = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = shifted_total_finish_vf32(shifted_total_ranks_f32(block, part + last),
                                                    vf32_load(shift + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = shifted_total_finish_vf32(shifted_total_ranks_f32(block, part + i),
                                                          vf32_load(shift + i));
            vf32_store(total + i, result, block->stream);
        }
        vf32_store(total + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_shifted_total_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = shifted_total_f32_by_column},
};

#endif
