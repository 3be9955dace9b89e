/* Generated from specs/bias_add_relu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* output = max(value + bias, 0) */
OPF_INLINE vf32 bias_add_relu_vf32(vf32 value, vf32 bias) {
    return vf32_at_least(vf32_add(value, bias), vf32_splat(0.0));
}

static void bias_add_relu_f16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load_f16(value + last),
                                             vf32_load_f16(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load_f16(value + i),
                                                   vf32_load_f16(bias + i));
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_relu_f16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vf32 bias = vf32_splat(opf_f16_get(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]));
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load_f16(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load_f16(value + i), bias);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_relu_f16_by_tile(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    const size_t steps = (block->columns - 1) / VF32_LANES;
    vf32 bias[OPF_TILE_COLUMNS(float, 1) / VF32_LANES + 1];
    for (size_t step = 0, i = 0; step <= steps; step++, i += VF32_LANES)
        bias[step] = vf32_load_f16(OPF_INPUT_ROW(uint16_t, block, 1, 0) + (i < last ? i : last));
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load_f16(value + last), bias[steps]);
        for (size_t step = 0, i = 0; i < last; step++, i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load_f16(value + i), bias[step]);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_relu_bf16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load_bf16_split(value + last),
                                             vf32_load_bf16_split(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load_bf16_split(value + i),
                                                   vf32_load_bf16_split(bias + i));
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_relu_bf16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vf32 bias = vf32_splat(opf_bf16_get(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]));
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load_bf16_split(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load_bf16_split(value + i), bias);
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_relu_bf16_by_tile(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    const size_t steps = (block->columns - 1) / VF32_LANES;
    vf32 bias[OPF_TILE_COLUMNS(float, 1) / VF32_LANES + 1];
    for (size_t step = 0, i = 0; step <= steps; step++, i += VF32_LANES)
        bias[step] = vf32_load_bf16_split(OPF_INPUT_ROW(uint16_t, block, 1, 0) + (i < last ? i : last));
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load_bf16_split(value + last), bias[steps]);
        for (size_t step = 0, i = 0; i < last; step++, i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load_bf16_split(value + i), bias[step]);
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_relu_f32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *value = OPF_INPUT_ROW(float, block, 0, row);
        const float *bias = OPF_INPUT_ROW(float, block, 1, row);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load(value + last), vf32_load(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load(value + i), vf32_load(bias + i));
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_f32_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const float *value = OPF_INPUT_ROW(float, block, 0, row);
        const vf32 bias = vf32_splat(OPF_INPUT_ROW(float, block, 1, 0)[channel]);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = bias_add_relu_vf32(vf32_load(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_relu_vf32(vf32_load(value + i), bias);
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vf64 bias_add_relu_vf64(vf64 value, vf64 bias) {
    return vf64_at_least(vf64_add(value, bias), vf64_splat(0.0));
}

static void bias_add_relu_f64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *value = OPF_INPUT_ROW(double, block, 0, row);
        const double *bias = OPF_INPUT_ROW(double, block, 1, row);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = bias_add_relu_vf64(vf64_load(value + last), vf64_load(bias + last));
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(value + i, VF64_LANES * sizeof *value, block->ahead);
            const vf64 result = bias_add_relu_vf64(vf64_load(value + i), vf64_load(bias + i));
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_f64_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const double *value = OPF_INPUT_ROW(double, block, 0, row);
        const vf64 bias = vf64_splat(OPF_INPUT_ROW(double, block, 1, 0)[channel]);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = bias_add_relu_vf64(vf64_load(value + last), bias);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(value + i, VF64_LANES * sizeof *value, block->ahead);
            const vf64 result = bias_add_relu_vf64(vf64_load(value + i), bias);
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vi8 bias_add_relu_vi8(vi8 value, vi8 bias) {
    return vi8_max(vi8_add(value, bias), vi8_splat(0));
}

static void bias_add_relu_i8_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int8_t *value = OPF_INPUT_ROW(int8_t, block, 0, row);
        const int8_t *bias = OPF_INPUT_ROW(int8_t, block, 1, row);
        int8_t *output = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = bias_add_relu_vi8(vi8_load(value + last), vi8_load(bias + last));
        for (size_t i = 0; i < last; i += VI8_LANES) {
            opf_prefetch(value + i, VI8_LANES * sizeof *value, block->ahead);
            const vi8 result = bias_add_relu_vi8(vi8_load(value + i), vi8_load(bias + i));
            vi8_store(output + i, result, block->stream);
        }
        vi8_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_i8_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int8_t *value = OPF_INPUT_ROW(int8_t, block, 0, row);
        const vi8 bias = vi8_splat(OPF_INPUT_ROW(int8_t, block, 1, 0)[channel]);
        int8_t *output = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = bias_add_relu_vi8(vi8_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI8_LANES) {
            opf_prefetch(value + i, VI8_LANES * sizeof *value, block->ahead);
            const vi8 result = bias_add_relu_vi8(vi8_load(value + i), bias);
            vi8_store(output + i, result, block->stream);
        }
        vi8_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vi16 bias_add_relu_vi16(vi16 value, vi16 bias) {
    return vi16_max(vi16_add(value, bias), vi16_splat(0));
}

static void bias_add_relu_i16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int16_t *value = OPF_INPUT_ROW(int16_t, block, 0, row);
        const int16_t *bias = OPF_INPUT_ROW(int16_t, block, 1, row);
        int16_t *output = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = bias_add_relu_vi16(vi16_load(value + last), vi16_load(bias + last));
        for (size_t i = 0; i < last; i += VI16_LANES) {
            opf_prefetch(value + i, VI16_LANES * sizeof *value, block->ahead);
            const vi16 result = bias_add_relu_vi16(vi16_load(value + i), vi16_load(bias + i));
            vi16_store(output + i, result, block->stream);
        }
        vi16_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_i16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int16_t *value = OPF_INPUT_ROW(int16_t, block, 0, row);
        const vi16 bias = vi16_splat(OPF_INPUT_ROW(int16_t, block, 1, 0)[channel]);
        int16_t *output = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = bias_add_relu_vi16(vi16_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI16_LANES) {
            opf_prefetch(value + i, VI16_LANES * sizeof *value, block->ahead);
            const vi16 result = bias_add_relu_vi16(vi16_load(value + i), bias);
            vi16_store(output + i, result, block->stream);
        }
        vi16_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vi32 bias_add_relu_vi32(vi32 value, vi32 bias) {
    return vi32_max(vi32_add(value, bias), vi32_splat(0));
}

static void bias_add_relu_i32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *value = OPF_INPUT_ROW(int32_t, block, 0, row);
        const int32_t *bias = OPF_INPUT_ROW(int32_t, block, 1, row);
        int32_t *output = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = bias_add_relu_vi32(vi32_load(value + last), vi32_load(bias + last));
        for (size_t i = 0; i < last; i += VI32_LANES) {
            opf_prefetch(value + i, VI32_LANES * sizeof *value, block->ahead);
            const vi32 result = bias_add_relu_vi32(vi32_load(value + i), vi32_load(bias + i));
            vi32_store(output + i, result, block->stream);
        }
        vi32_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_i32_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int32_t *value = OPF_INPUT_ROW(int32_t, block, 0, row);
        const vi32 bias = vi32_splat(OPF_INPUT_ROW(int32_t, block, 1, 0)[channel]);
        int32_t *output = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = bias_add_relu_vi32(vi32_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            opf_prefetch(value + i, VI32_LANES * sizeof *value, block->ahead);
            const vi32 result = bias_add_relu_vi32(vi32_load(value + i), bias);
            vi32_store(output + i, result, block->stream);
        }
        vi32_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vi64 bias_add_relu_vi64(vi64 value, vi64 bias) {
    return vi64_max(vi64_add(value, bias), vi64_splat(0));
}

static void bias_add_relu_i64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *value = OPF_INPUT_ROW(int64_t, block, 0, row);
        const int64_t *bias = OPF_INPUT_ROW(int64_t, block, 1, row);
        int64_t *output = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = bias_add_relu_vi64(vi64_load(value + last), vi64_load(bias + last));
        for (size_t i = 0; i < last; i += VI64_LANES) {
            opf_prefetch(value + i, VI64_LANES * sizeof *value, block->ahead);
            const vi64 result = bias_add_relu_vi64(vi64_load(value + i), vi64_load(bias + i));
            vi64_store(output + i, result, block->stream);
        }
        vi64_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_i64_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int64_t *value = OPF_INPUT_ROW(int64_t, block, 0, row);
        const vi64 bias = vi64_splat(OPF_INPUT_ROW(int64_t, block, 1, 0)[channel]);
        int64_t *output = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = bias_add_relu_vi64(vi64_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            opf_prefetch(value + i, VI64_LANES * sizeof *value, block->ahead);
            const vi64 result = bias_add_relu_vi64(vi64_load(value + i), bias);
            vi64_store(output + i, result, block->stream);
        }
        vi64_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vu8 bias_add_relu_vu8(vu8 value, vu8 bias) {
    return vu8_max(vu8_add(value, bias), vu8_splat(0));
}

static void bias_add_relu_u8_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint8_t *value = OPF_INPUT_ROW(uint8_t, block, 0, row);
        const uint8_t *bias = OPF_INPUT_ROW(uint8_t, block, 1, row);
        uint8_t *output = OPF_OUTPUT_ROW(uint8_t, block, 0, row);
        const vu8 tail = bias_add_relu_vu8(vu8_load(value + last), vu8_load(bias + last));
        for (size_t i = 0; i < last; i += VU8_LANES) {
            opf_prefetch(value + i, VU8_LANES * sizeof *value, block->ahead);
            const vu8 result = bias_add_relu_vu8(vu8_load(value + i), vu8_load(bias + i));
            vu8_store(output + i, result, block->stream);
        }
        vu8_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_u8_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU8_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint8_t *value = OPF_INPUT_ROW(uint8_t, block, 0, row);
        const vu8 bias = vu8_splat(OPF_INPUT_ROW(uint8_t, block, 1, 0)[channel]);
        uint8_t *output = OPF_OUTPUT_ROW(uint8_t, block, 0, row);
        const vu8 tail = bias_add_relu_vu8(vu8_load(value + last), bias);
        for (size_t i = 0; i < last; i += VU8_LANES) {
            opf_prefetch(value + i, VU8_LANES * sizeof *value, block->ahead);
            const vu8 result = bias_add_relu_vu8(vu8_load(value + i), bias);
            vu8_store(output + i, result, block->stream);
        }
        vu8_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vu16 bias_add_relu_vu16(vu16 value, vu16 bias) {
    return vu16_max(vu16_add(value, bias), vu16_splat(0));
}

static void bias_add_relu_u16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vu16 tail = bias_add_relu_vu16(vu16_load(value + last), vu16_load(bias + last));
        for (size_t i = 0; i < last; i += VU16_LANES) {
            opf_prefetch(value + i, VU16_LANES * sizeof *value, block->ahead);
            const vu16 result = bias_add_relu_vu16(vu16_load(value + i), vu16_load(bias + i));
            vu16_store(output + i, result, block->stream);
        }
        vu16_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_u16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU16_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vu16 bias = vu16_splat(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vu16 tail = bias_add_relu_vu16(vu16_load(value + last), bias);
        for (size_t i = 0; i < last; i += VU16_LANES) {
            opf_prefetch(value + i, VU16_LANES * sizeof *value, block->ahead);
            const vu16 result = bias_add_relu_vu16(vu16_load(value + i), bias);
            vu16_store(output + i, result, block->stream);
        }
        vu16_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vu32 bias_add_relu_vu32(vu32 value, vu32 bias) {
    return vu32_max(vu32_add(value, bias), vu32_splat(0));
}

static void bias_add_relu_u32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint32_t *value = OPF_INPUT_ROW(uint32_t, block, 0, row);
        const uint32_t *bias = OPF_INPUT_ROW(uint32_t, block, 1, row);
        uint32_t *output = OPF_OUTPUT_ROW(uint32_t, block, 0, row);
        const vu32 tail = bias_add_relu_vu32(vu32_load(value + last), vu32_load(bias + last));
        for (size_t i = 0; i < last; i += VU32_LANES) {
            opf_prefetch(value + i, VU32_LANES * sizeof *value, block->ahead);
            const vu32 result = bias_add_relu_vu32(vu32_load(value + i), vu32_load(bias + i));
            vu32_store(output + i, result, block->stream);
        }
        vu32_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_u32_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint32_t *value = OPF_INPUT_ROW(uint32_t, block, 0, row);
        const vu32 bias = vu32_splat(OPF_INPUT_ROW(uint32_t, block, 1, 0)[channel]);
        uint32_t *output = OPF_OUTPUT_ROW(uint32_t, block, 0, row);
        const vu32 tail = bias_add_relu_vu32(vu32_load(value + last), bias);
        for (size_t i = 0; i < last; i += VU32_LANES) {
            opf_prefetch(value + i, VU32_LANES * sizeof *value, block->ahead);
            const vu32 result = bias_add_relu_vu32(vu32_load(value + i), bias);
            vu32_store(output + i, result, block->stream);
        }
        vu32_store(output + last, tail, block->stream);
    }
}

/* output = max(value + bias, 0) */
OPF_INLINE vu64 bias_add_relu_vu64(vu64 value, vu64 bias) {
    return vu64_max(vu64_add(value, bias), vu64_splat(0));
}

static void bias_add_relu_u64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint64_t *value = OPF_INPUT_ROW(uint64_t, block, 0, row);
        const uint64_t *bias = OPF_INPUT_ROW(uint64_t, block, 1, row);
        uint64_t *output = OPF_OUTPUT_ROW(uint64_t, block, 0, row);
        const vu64 tail = bias_add_relu_vu64(vu64_load(value + last), vu64_load(bias + last));
        for (size_t i = 0; i < last; i += VU64_LANES) {
            opf_prefetch(value + i, VU64_LANES * sizeof *value, block->ahead);
            const vu64 result = bias_add_relu_vu64(vu64_load(value + i), vu64_load(bias + i));
            vu64_store(output + i, result, block->stream);
        }
        vu64_store(output + last, tail, block->stream);
    }
}

static void bias_add_relu_u64_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU64_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint64_t *value = OPF_INPUT_ROW(uint64_t, block, 0, row);
        const vu64 bias = vu64_splat(OPF_INPUT_ROW(uint64_t, block, 1, 0)[channel]);
        uint64_t *output = OPF_OUTPUT_ROW(uint64_t, block, 0, row);
        const vu64 tail = bias_add_relu_vu64(vu64_load(value + last), bias);
        for (size_t i = 0; i < last; i += VU64_LANES) {
            opf_prefetch(value + i, VU64_LANES * sizeof *value, block->ahead);
            const vu64 result = bias_add_relu_vu64(vu64_load(value + i), bias);
            vu64_store(output + i, result, block->stream);
        }
        vu64_store(output + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_bias_add_relu_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = bias_add_relu_f16_by_column,
     .by_row = bias_add_relu_f16_by_row, .by_tile = bias_add_relu_f16_by_tile,
     .tile_columns = OPF_TILE_COLUMNS(float, 1)},
    {.lanes = VF32_LANES, .by_column = bias_add_relu_bf16_by_column,
     .by_row = bias_add_relu_bf16_by_row, .by_tile = bias_add_relu_bf16_by_tile,
     .tile_columns = OPF_TILE_COLUMNS(float, 1)},
    {.lanes = VF32_LANES, .by_column = bias_add_relu_f32_by_column,
     .by_row = bias_add_relu_f32_by_row},
    {.lanes = VF64_LANES, .by_column = bias_add_relu_f64_by_column,
     .by_row = bias_add_relu_f64_by_row},
    {.lanes = VI8_LANES, .by_column = bias_add_relu_i8_by_column,
     .by_row = bias_add_relu_i8_by_row},
    {.lanes = VI16_LANES, .by_column = bias_add_relu_i16_by_column,
     .by_row = bias_add_relu_i16_by_row},
    {.lanes = VI32_LANES, .by_column = bias_add_relu_i32_by_column,
     .by_row = bias_add_relu_i32_by_row},
    {.lanes = VI64_LANES, .by_column = bias_add_relu_i64_by_column,
     .by_row = bias_add_relu_i64_by_row},
    {.lanes = VU8_LANES, .by_column = bias_add_relu_u8_by_column,
     .by_row = bias_add_relu_u8_by_row},
    {.lanes = VU16_LANES, .by_column = bias_add_relu_u16_by_column,
     .by_row = bias_add_relu_u16_by_row},
    {.lanes = VU32_LANES, .by_column = bias_add_relu_u32_by_column,
     .by_row = bias_add_relu_u32_by_row},
    {.lanes = VU64_LANES, .by_column = bias_add_relu_u64_by_column,
     .by_row = bias_add_relu_u64_by_row},
};

#endif
