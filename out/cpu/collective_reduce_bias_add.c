/* Generated from specs/collective_reduce_bias_add.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* a + b */
OPF_INLINE vf32 collective_reduce_bias_add_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* output = merged + bias + residual */
OPF_INLINE vf32 collective_reduce_bias_add_finish_vf32(vf32 merged, vf32 bias, vf32 residual) {
    return vf32_add(vf32_add(merged, bias), residual);
}

OPF_INLINE vf32 collective_reduce_bias_add_ranks_f16_in_f32(const opf_map_block *block, const uint16_t *at) {
    vf32 merged = vf32_load_f16(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = collective_reduce_bias_add_merge_vf32(
            merged, vf32_load_f16(OPF_PART(uint16_t, block, rank, at)));
    return merged;
}

static void collective_reduce_bias_add_f16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *input = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        const uint16_t *residual = OPF_INPUT_ROW(uint16_t, block, 2, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = collective_reduce_bias_add_finish_vf32(
            collective_reduce_bias_add_ranks_f16_in_f32(block, input + last),
            vf32_load_f16(bias + last), vf32_load_f16(residual + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = collective_reduce_bias_add_finish_vf32(
                collective_reduce_bias_add_ranks_f16_in_f32(block, input + i),
                vf32_load_f16(bias + i), vf32_load_f16(residual + i));
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

OPF_INLINE vf32 collective_reduce_bias_add_ranks_bf16_split_in_f32(const opf_map_block *block, const uint16_t *at) {
    vf32 merged = vf32_load_bf16_split(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = collective_reduce_bias_add_merge_vf32(
            merged, vf32_load_bf16_split(OPF_PART(uint16_t, block, rank, at)));
    return merged;
}

static void collective_reduce_bias_add_bf16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *input = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        const uint16_t *residual = OPF_INPUT_ROW(uint16_t, block, 2, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = collective_reduce_bias_add_finish_vf32(
            collective_reduce_bias_add_ranks_bf16_split_in_f32(block, input + last),
            vf32_load_bf16_split(bias + last), vf32_load_bf16_split(residual + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = collective_reduce_bias_add_finish_vf32(
                collective_reduce_bias_add_ranks_bf16_split_in_f32(block, input + i),
                vf32_load_bf16_split(bias + i), vf32_load_bf16_split(residual + i));
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

OPF_INLINE vf32 collective_reduce_bias_add_ranks_f32(const opf_map_block *block, const float *at) {
    vf32 merged = vf32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = collective_reduce_bias_add_merge_vf32(merged,
                                                       vf32_load(OPF_PART(float, block, rank, at)));
    return merged;
}

static void collective_reduce_bias_add_f32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *input = OPF_INPUT_ROW(float, block, 0, row);
        const float *bias = OPF_INPUT_ROW(float, block, 1, row);
        const float *residual = OPF_INPUT_ROW(float, block, 2, row);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = collective_reduce_bias_add_finish_vf32(
            collective_reduce_bias_add_ranks_f32(block, input + last), vf32_load(bias + last),
            vf32_load(residual + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = collective_reduce_bias_add_finish_vf32(
                collective_reduce_bias_add_ranks_f32(block, input + i), vf32_load(bias + i),
                vf32_load(residual + i));
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vf64 collective_reduce_bias_add_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

/* output = merged + bias + residual */
OPF_INLINE vf64 collective_reduce_bias_add_finish_vf64(vf64 merged, vf64 bias, vf64 residual) {
    return vf64_add(vf64_add(merged, bias), residual);
}

OPF_INLINE vf64 collective_reduce_bias_add_ranks_f64(const opf_map_block *block, const double *at) {
    vf64 merged = vf64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = collective_reduce_bias_add_merge_vf64(
            merged, vf64_load(OPF_PART(double, block, rank, at)));
    return merged;
}

static void collective_reduce_bias_add_f64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *input = OPF_INPUT_ROW(double, block, 0, row);
        const double *bias = OPF_INPUT_ROW(double, block, 1, row);
        const double *residual = OPF_INPUT_ROW(double, block, 2, row);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = collective_reduce_bias_add_finish_vf64(
            collective_reduce_bias_add_ranks_f64(block, input + last), vf64_load(bias + last),
            vf64_load(residual + last));
        for (size_t i = 0; i < last; i += VF64_LANES) {
            const vf64 result = collective_reduce_bias_add_finish_vf64(
                collective_reduce_bias_add_ranks_f64(block, input + i), vf64_load(bias + i),
                vf64_load(residual + i));
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_collective_reduce_bias_add_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = collective_reduce_bias_add_f16_by_column},
    {.lanes = VF32_LANES, .by_column = collective_reduce_bias_add_bf16_by_column},
    {.lanes = VF32_LANES, .by_column = collective_reduce_bias_add_f32_by_column},
    {.lanes = VF64_LANES, .by_column = collective_reduce_bias_add_f64_by_column},
};

#endif
