/* Generated from specs/ops.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* y = min(x * scale, bound) */
OPF_INLINE vf32 scale_and_bound_vf32(vf32 x, vf32 scale, vf32 bound) {
    return vf32_min(vf32_mul(x, scale), bound);
}

static void scale_and_bound_bf16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const vf32 bound = vf32_splat(block->attrs[2].real);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *x = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *scale = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *y = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = scale_and_bound_vf32(vf32_load_bf16_split(x + last),
                                               vf32_load_bf16_split(scale + last), bound);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch_ahead(x + i, VF32_LANES * sizeof *x);
            const vf32 result = scale_and_bound_vf32(vf32_load_bf16_split(x + i),
                                                     vf32_load_bf16_split(scale + i), bound);
            vf32_store_bf16_split(y + i, result, block->stream);
        }
        vf32_store_bf16_split(y + last, tail, block->stream);
    }
}

static void scale_and_bound_bf16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const vf32 bound = vf32_splat(block->attrs[2].real);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *x = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vf32 scale = vf32_splat(opf_bf16_get(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]));
        uint16_t *y = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = scale_and_bound_vf32(vf32_load_bf16_split(x + last), scale, bound);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch_ahead(x + i, VF32_LANES * sizeof *x);
            const vf32 result = scale_and_bound_vf32(vf32_load_bf16_split(x + i), scale, bound);
            vf32_store_bf16_split(y + i, result, block->stream);
        }
        vf32_store_bf16_split(y + last, tail, block->stream);
    }
}

static void scale_and_bound_bf16_by_tile(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const vf32 bound = vf32_splat(block->attrs[2].real);
    const size_t last = block->columns - VF32_LANES;
    const size_t steps = (block->columns - 1) / VF32_LANES;
    vf32 scale[OPF_TILE_COLUMNS(float, 1) / VF32_LANES + 1];
    for (size_t step = 0, i = 0; step <= steps; step++, i += VF32_LANES)
        scale[step] = vf32_load_bf16_split(OPF_INPUT_ROW(uint16_t, block, 1, 0) + (i < last ? i : last));
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *x = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *y = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = scale_and_bound_vf32(vf32_load_bf16_split(x + last), scale[steps], bound);
        for (size_t step = 0, i = 0; i < last; step++, i += VF32_LANES) {
            opf_prefetch_ahead(x + i, VF32_LANES * sizeof *x);
            const vf32 result = scale_and_bound_vf32(vf32_load_bf16_split(x + i), scale[step],
                                                     bound);
            vf32_store_bf16_split(y + i, result, block->stream);
        }
        vf32_store_bf16_split(y + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_scale_and_bound_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = scale_and_bound_bf16_by_column,
     .by_row = scale_and_bound_bf16_by_row, .by_tile = scale_and_bound_bf16_by_tile,
     .tile_columns = OPF_TILE_COLUMNS(float, 1)},
};

#endif
