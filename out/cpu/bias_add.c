/* Generated from specs/bias_add.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* output = value + bias */
OPF_INLINE vf32 bias_add_vf32(vf32 value, vf32 bias) {
    return vf32_add(value, bias);
}

static void bias_add_f16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load_f16(value + last), vf32_load_f16(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load_f16(value + i), vf32_load_f16(bias + i));
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_f16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vf32 bias = vf32_splat(opf_f16_get(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]));
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load_f16(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load_f16(value + i), bias);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_f16_by_tile(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    const size_t steps = (block->columns - 1) / VF32_LANES;
    vf32 bias[OPF_TILE_COLUMNS(float, 1) / VF32_LANES + 1];
    for (size_t step = 0, i = 0; step <= steps; step++, i += VF32_LANES)
        bias[step] = vf32_load_f16(OPF_INPUT_ROW(uint16_t, block, 1, 0) + (i < last ? i : last));
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load_f16(value + last), bias[steps]);
        for (size_t step = 0, i = 0; i < last; step++, i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load_f16(value + i), bias[step]);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

static void bias_add_bf16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *bias = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load_bf16_split(value + last),
                                        vf32_load_bf16_split(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load_bf16_split(value + i),
                                              vf32_load_bf16_split(bias + i));
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_bf16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const vf32 bias = vf32_splat(opf_bf16_get(OPF_INPUT_ROW(uint16_t, block, 1, 0)[channel]));
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load_bf16_split(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load_bf16_split(value + i), bias);
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_bf16_by_tile(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    const size_t steps = (block->columns - 1) / VF32_LANES;
    vf32 bias[OPF_TILE_COLUMNS(float, 1) / VF32_LANES + 1];
    for (size_t step = 0, i = 0; step <= steps; step++, i += VF32_LANES)
        bias[step] = vf32_load_bf16_split(OPF_INPUT_ROW(uint16_t, block, 1, 0) + (i < last ? i : last));
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *value = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load_bf16_split(value + last), bias[steps]);
        for (size_t step = 0, i = 0; i < last; step++, i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load_bf16_split(value + i), bias[step]);
            vf32_store_bf16_split(output + i, result, block->stream);
        }
        vf32_store_bf16_split(output + last, tail, block->stream);
    }
}

static void bias_add_f32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *value = OPF_INPUT_ROW(float, block, 0, row);
        const float *bias = OPF_INPUT_ROW(float, block, 1, row);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load(value + last), vf32_load(bias + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load(value + i), vf32_load(bias + i));
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

static void bias_add_f32_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const float *value = OPF_INPUT_ROW(float, block, 0, row);
        const vf32 bias = vf32_splat(OPF_INPUT_ROW(float, block, 1, 0)[channel]);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = bias_add_vf32(vf32_load(value + last), bias);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(value + i, VF32_LANES * sizeof *value, block->ahead);
            const vf32 result = bias_add_vf32(vf32_load(value + i), bias);
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

/* output = value + bias */
OPF_INLINE vf64 bias_add_vf64(vf64 value, vf64 bias) {
    return vf64_add(value, bias);
}

static void bias_add_f64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *value = OPF_INPUT_ROW(double, block, 0, row);
        const double *bias = OPF_INPUT_ROW(double, block, 1, row);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = bias_add_vf64(vf64_load(value + last), vf64_load(bias + last));
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(value + i, VF64_LANES * sizeof *value, block->ahead);
            const vf64 result = bias_add_vf64(vf64_load(value + i), vf64_load(bias + i));
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

static void bias_add_f64_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const double *value = OPF_INPUT_ROW(double, block, 0, row);
        const vf64 bias = vf64_splat(OPF_INPUT_ROW(double, block, 1, 0)[channel]);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = bias_add_vf64(vf64_load(value + last), bias);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(value + i, VF64_LANES * sizeof *value, block->ahead);
            const vf64 result = bias_add_vf64(vf64_load(value + i), bias);
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

/* output = value + bias */
OPF_INLINE vi8 bias_add_vi8(vi8 value, vi8 bias) {
    return vi8_add(value, bias);
}

static void bias_add_i8_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int8_t *value = OPF_INPUT_ROW(int8_t, block, 0, row);
        const int8_t *bias = OPF_INPUT_ROW(int8_t, block, 1, row);
        int8_t *output = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = bias_add_vi8(vi8_load(value + last), vi8_load(bias + last));
        for (size_t i = 0; i < last; i += VI8_LANES) {
            opf_prefetch(value + i, VI8_LANES * sizeof *value, block->ahead);
            const vi8 result = bias_add_vi8(vi8_load(value + i), vi8_load(bias + i));
            vi8_store(output + i, result, block->stream);
        }
        vi8_store(output + last, tail, block->stream);
    }
}

static void bias_add_i8_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int8_t *value = OPF_INPUT_ROW(int8_t, block, 0, row);
        const vi8 bias = vi8_splat(OPF_INPUT_ROW(int8_t, block, 1, 0)[channel]);
        int8_t *output = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = bias_add_vi8(vi8_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI8_LANES) {
            opf_prefetch(value + i, VI8_LANES * sizeof *value, block->ahead);
            const vi8 result = bias_add_vi8(vi8_load(value + i), bias);
            vi8_store(output + i, result, block->stream);
        }
        vi8_store(output + last, tail, block->stream);
    }
}

/* output = value + bias */
OPF_INLINE vi16 bias_add_vi16(vi16 value, vi16 bias) {
    return vi16_add(value, bias);
}

static void bias_add_i16_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int16_t *value = OPF_INPUT_ROW(int16_t, block, 0, row);
        const int16_t *bias = OPF_INPUT_ROW(int16_t, block, 1, row);
        int16_t *output = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = bias_add_vi16(vi16_load(value + last), vi16_load(bias + last));
        for (size_t i = 0; i < last; i += VI16_LANES) {
            opf_prefetch(value + i, VI16_LANES * sizeof *value, block->ahead);
            const vi16 result = bias_add_vi16(vi16_load(value + i), vi16_load(bias + i));
            vi16_store(output + i, result, block->stream);
        }
        vi16_store(output + last, tail, block->stream);
    }
}

static void bias_add_i16_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int16_t *value = OPF_INPUT_ROW(int16_t, block, 0, row);
        const vi16 bias = vi16_splat(OPF_INPUT_ROW(int16_t, block, 1, 0)[channel]);
        int16_t *output = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = bias_add_vi16(vi16_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI16_LANES) {
            opf_prefetch(value + i, VI16_LANES * sizeof *value, block->ahead);
            const vi16 result = bias_add_vi16(vi16_load(value + i), bias);
            vi16_store(output + i, result, block->stream);
        }
        vi16_store(output + last, tail, block->stream);
    }
}

/* output = value + bias */
OPF_INLINE vi32 bias_add_vi32(vi32 value, vi32 bias) {
    return vi32_add(value, bias);
}

static void bias_add_i32_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *value = OPF_INPUT_ROW(int32_t, block, 0, row);
        const int32_t *bias = OPF_INPUT_ROW(int32_t, block, 1, row);
        int32_t *output = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = bias_add_vi32(vi32_load(value + last), vi32_load(bias + last));
        for (size_t i = 0; i < last; i += VI32_LANES) {
            opf_prefetch(value + i, VI32_LANES * sizeof *value, block->ahead);
            const vi32 result = bias_add_vi32(vi32_load(value + i), vi32_load(bias + i));
            vi32_store(output + i, result, block->stream);
        }
        vi32_store(output + last, tail, block->stream);
    }
}

static void bias_add_i32_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int32_t *value = OPF_INPUT_ROW(int32_t, block, 0, row);
        const vi32 bias = vi32_splat(OPF_INPUT_ROW(int32_t, block, 1, 0)[channel]);
        int32_t *output = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = bias_add_vi32(vi32_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            opf_prefetch(value + i, VI32_LANES * sizeof *value, block->ahead);
            const vi32 result = bias_add_vi32(vi32_load(value + i), bias);
            vi32_store(output + i, result, block->stream);
        }
        vi32_store(output + last, tail, block->stream);
    }
}

/* output = value + bias */
OPF_INLINE vi64 bias_add_vi64(vi64 value, vi64 bias) {
    return vi64_add(value, bias);
}

static void bias_add_i64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *value = OPF_INPUT_ROW(int64_t, block, 0, row);
        const int64_t *bias = OPF_INPUT_ROW(int64_t, block, 1, row);
        int64_t *output = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = bias_add_vi64(vi64_load(value + last), vi64_load(bias + last));
        for (size_t i = 0; i < last; i += VI64_LANES) {
            opf_prefetch(value + i, VI64_LANES * sizeof *value, block->ahead);
            const vi64 result = bias_add_vi64(vi64_load(value + i), vi64_load(bias + i));
            vi64_store(output + i, result, block->stream);
        }
        vi64_store(output + last, tail, block->stream);
    }
}

static void bias_add_i64_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const int64_t *value = OPF_INPUT_ROW(int64_t, block, 0, row);
        const vi64 bias = vi64_splat(OPF_INPUT_ROW(int64_t, block, 1, 0)[channel]);
        int64_t *output = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = bias_add_vi64(vi64_load(value + last), bias);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            opf_prefetch(value + i, VI64_LANES * sizeof *value, block->ahead);
            const vi64 result = bias_add_vi64(vi64_load(value + i), bias);
            vi64_store(output + i, result, block->stream);
        }
        vi64_store(output + last, tail, block->stream);
    }
}

/* output = value + bias */
OPF_INLINE vc64 bias_add_vc64(vc64 value, vc64 bias) {
    return vc64_add(value, bias);
}

static void bias_add_c64_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c64 *value = OPF_INPUT_ROW(opf_c64, block, 0, row);
        const opf_c64 *bias = OPF_INPUT_ROW(opf_c64, block, 1, row);
        opf_c64 *output = OPF_OUTPUT_ROW(opf_c64, block, 0, row);
        const vc64 tail = bias_add_vc64(vc64_load(value + last), vc64_load(bias + last));
        for (size_t i = 0; i < last; i += VC64_LANES) {
            opf_prefetch(value + i, VC64_LANES * sizeof *value, block->ahead);
            const vc64 result = bias_add_vc64(vc64_load(value + i), vc64_load(bias + i));
            vc64_store(output + i, result, block->stream);
        }
        vc64_store(output + last, tail, block->stream);
    }
}

static void bias_add_c64_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC64_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const opf_c64 *value = OPF_INPUT_ROW(opf_c64, block, 0, row);
        const vc64 bias = vc64_splat_pair(OPF_INPUT_ROW(opf_c64, block, 1, 0)[channel]);
        opf_c64 *output = OPF_OUTPUT_ROW(opf_c64, block, 0, row);
        const vc64 tail = bias_add_vc64(vc64_load(value + last), bias);
        for (size_t i = 0; i < last; i += VC64_LANES) {
            opf_prefetch(value + i, VC64_LANES * sizeof *value, block->ahead);
            const vc64 result = bias_add_vc64(vc64_load(value + i), bias);
            vc64_store(output + i, result, block->stream);
        }
        vc64_store(output + last, tail, block->stream);
    }
}

/* output = value + bias */
OPF_INLINE vc128 bias_add_vc128(vc128 value, vc128 bias) {
    return vc128_add(value, bias);
}

static void bias_add_c128_by_column(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC128_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c128 *value = OPF_INPUT_ROW(opf_c128, block, 0, row);
        const opf_c128 *bias = OPF_INPUT_ROW(opf_c128, block, 1, row);
        opf_c128 *output = OPF_OUTPUT_ROW(opf_c128, block, 0, row);
        const vc128 tail = bias_add_vc128(vc128_load(value + last), vc128_load(bias + last));
        for (size_t i = 0; i < last; i += VC128_LANES) {
            opf_prefetch(value + i, VC128_LANES * sizeof *value, block->ahead);
            const vc128 result = bias_add_vc128(vc128_load(value + i), vc128_load(bias + i));
            vc128_store(output + i, result, block->stream);
        }
        vc128_store(output + last, tail, block->stream);
    }
}

static void bias_add_c128_by_row(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC128_LANES;
    size_t channel = block->channel;
    for (size_t row = 0; row < block->rows; row++, channel = opf_next_channel(block, channel)) {
        const opf_c128 *value = OPF_INPUT_ROW(opf_c128, block, 0, row);
        const vc128 bias = vc128_splat_pair(OPF_INPUT_ROW(opf_c128, block, 1, 0)[channel]);
        opf_c128 *output = OPF_OUTPUT_ROW(opf_c128, block, 0, row);
        const vc128 tail = bias_add_vc128(vc128_load(value + last), bias);
        for (size_t i = 0; i < last; i += VC128_LANES) {
            opf_prefetch(value + i, VC128_LANES * sizeof *value, block->ahead);
            const vc128 result = bias_add_vc128(vc128_load(value + i), bias);
            vc128_store(output + i, result, block->stream);
        }
        vc128_store(output + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_bias_add_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = bias_add_f16_by_column, .by_row = bias_add_f16_by_row,
     .by_tile = bias_add_f16_by_tile, .tile_columns = OPF_TILE_COLUMNS(float, 1)},
    {.lanes = VF32_LANES, .by_column = bias_add_bf16_by_column, .by_row = bias_add_bf16_by_row,
     .by_tile = bias_add_bf16_by_tile, .tile_columns = OPF_TILE_COLUMNS(float, 1)},
    {.lanes = VF32_LANES, .by_column = bias_add_f32_by_column, .by_row = bias_add_f32_by_row},
    {.lanes = VF64_LANES, .by_column = bias_add_f64_by_column, .by_row = bias_add_f64_by_row},
    {.lanes = VI8_LANES, .by_column = bias_add_i8_by_column, .by_row = bias_add_i8_by_row},
    {.lanes = VI16_LANES, .by_column = bias_add_i16_by_column, .by_row = bias_add_i16_by_row},
    {.lanes = VI32_LANES, .by_column = bias_add_i32_by_column, .by_row = bias_add_i32_by_row},
    {.lanes = VI64_LANES, .by_column = bias_add_i64_by_column, .by_row = bias_add_i64_by_row},
    /* bias_add_u8 computes the same bits as bias_add_i8. */
    {.lanes = VI8_LANES, .by_column = bias_add_i8_by_column, .by_row = bias_add_i8_by_row},
    /* bias_add_u16 computes the same bits as bias_add_i16. */
    {.lanes = VI16_LANES, .by_column = bias_add_i16_by_column, .by_row = bias_add_i16_by_row},
    /* bias_add_u32 computes the same bits as bias_add_i32. */
    {.lanes = VI32_LANES, .by_column = bias_add_i32_by_column, .by_row = bias_add_i32_by_row},
    /* bias_add_u64 computes the same bits as bias_add_i64. */
    {.lanes = VI64_LANES, .by_column = bias_add_i64_by_column, .by_row = bias_add_i64_by_row},
    {.lanes = VC64_LANES, .by_column = bias_add_c64_by_column, .by_row = bias_add_c64_by_row},
    {.lanes = VC128_LANES, .by_column = bias_add_c128_by_column, .by_row = bias_add_c128_by_row},
};

#endif
