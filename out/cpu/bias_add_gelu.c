/* Generated from specs/bias_add_gelu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); output = 0.5 *
 * max(t1, -100) * (1 + tanh(t1 * t2)) */
OPF_INLINE vf32 bias_add_gelu_vf32(vf32 value, vf32 bias) {
    const vf32 t1 = vf32_add(value, bias);
    const vf32 t2 = vf32_fma(vf32_mul(t1, t1), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t3 = vf32_mul(vf32_splat((float)0.5), vf32_at_least(t1, vf32_splat(-100.0)));
    const vf32 t4 = vf32_add(vf32_splat(1.0), vf32_tanh(vf32_mul(t1, t2)));
    return vf32_mul(t3, t4);
}

static void bias_add_gelu_f16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load_f16(value + last),
                                             vf32_load_f16(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load_f16(value + i),
                                                   vf32_load_f16(bias + i));
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_f16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vf32 bias = vf32_splat(opf_f16_get(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]));
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load_f16(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load_f16(value + i), bias);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_f16_by_tile(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    const size_t steps = (block->columns - 1) / VF32_LANES;
    vf32 bias[OPF_TILE_COLUMNS(float, 1) / VF32_LANES + 1];
    for (size_t step = 0, i = 0; step <= steps; step++, i += VF32_LANES)
        bias[step] = vf32_load_f16(OPF_INPUT_ROW(uint16_t, block, 1, 0) + (i < last ? i : last));
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load_f16(value + last), bias[steps]);
        for (size_t step = 0, i = 0; i < last; step++, i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load_f16(value + i), bias[step]);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_bf16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load_bf16_split(value + last),
                                             vf32_load_bf16_split(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load_bf16_split(value + i),
                                                   vf32_load_bf16_split(bias + i));
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_bf16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vf32 bias = vf32_splat(opf_bf16_get(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]));
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load_bf16_split(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load_bf16_split(value + i), bias);
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_bf16_by_tile(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    const size_t steps = (block->columns - 1) / VF32_LANES;
    vf32 bias[OPF_TILE_COLUMNS(float, 1) / VF32_LANES + 1];
    for (size_t step = 0, i = 0; step <= steps; step++, i += VF32_LANES)
        bias[step] = vf32_load_bf16_split(OPF_INPUT_ROW(uint16_t, block, 1, 0) + (i < last ? i : last));
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load_bf16_split(value + last), bias[steps]);
        for (size_t step = 0, i = 0; i < last; step++, i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load_bf16_split(value + i), bias[step]);
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_f32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *value = OPF_INPUT_ROW(float, block, 0, row);
        const float *bias = OPF_INPUT_ROW(float, block, 1, row);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load(value + last), vf32_load(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load(value + i), vf32_load(bias + i));
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_f32_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const float *value = OPF_INPUT_ROW(float, block, 0, row);
        const vf32 bias = vf32_splat(OPF_INPUT_ROW(float, block, 1, 0)[channel]);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = bias_add_gelu_vf32(vf32_load(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_gelu_vf32(vf32_load(value + i), bias);
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

/* t1 = value + bias; t2 = fma(t1 * t1, 0.035677408136300125, 0.7978845608028654); output = 0.5 *
 * max(t1, -100) * (1 + tanh(t1 * t2)) */
OPF_INLINE vf64 bias_add_gelu_vf64(vf64 value, vf64 bias) {
    const vf64 t1 = vf64_add(value, bias);
    const vf64 t2 = vf64_fma(vf64_mul(t1, t1), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t3 = vf64_mul(vf64_splat(0.5), vf64_at_least(t1, vf64_splat(-100.0)));
    const vf64 t4 = vf64_add(vf64_splat(1.0), vf64_tanh(vf64_mul(t1, t2)));
    return vf64_mul(t3, t4);
}

static void bias_add_gelu_f64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *value = OPF_INPUT_ROW(double, block, 0, row);
        const double *bias = OPF_INPUT_ROW(double, block, 1, row);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = bias_add_gelu_vf64(vf64_load(value + last), vf64_load(bias + last));
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(value + i, VF64_LANES * sizeof *value, block->ahead);
            const vf64 result = bias_add_gelu_vf64(vf64_load(value + i), vf64_load(bias + i));
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

static void bias_add_gelu_f64_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const double *value = OPF_INPUT_ROW(double, block, 0, row);
        const vf64 bias = vf64_splat(OPF_INPUT_ROW(double, block, 1, 0)[channel]);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = bias_add_gelu_vf64(vf64_load(value + last), bias);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(value + i, VF64_LANES * sizeof *value, block->ahead);
            const vf64 result = bias_add_gelu_vf64(vf64_load(value + i), bias);
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_bias_add_gelu_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = bias_add_gelu_f16_by_column,
     .by_row = bias_add_gelu_f16_by_row, .by_tile = bias_add_gelu_f16_by_tile,
     .tile_columns = OPF_TILE_COLUMNS(float, 1)},
    {.lanes = VF32_LANES, .by_column = bias_add_gelu_bf16_by_column,
     .by_row = bias_add_gelu_bf16_by_row, .by_tile = bias_add_gelu_bf16_by_tile,
     .tile_columns = OPF_TILE_COLUMNS(float, 1)},
    {.lanes = VF32_LANES, .by_column = bias_add_gelu_f32_by_column,
     .by_row = bias_add_gelu_f32_by_row},
    {.lanes = VF64_LANES, .by_column = bias_add_gelu_f64_by_column,
     .by_row = bias_add_gelu_f64_by_row},
};

#endif
