/* Generated from specs/bias_add_grad.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* a + b */
OPF_INLINE vf32 bias_add_grad_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

OPF_INLINE vf32 bias_add_grad_fold_f16_in_f32_column(const opf_fold_block *block, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
        sum = bias_add_grad_merge_vf32(sum, vf32_load_f16(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vf32(vf32_load((float *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_f16_in_f32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    float *sums = block->sums;
    const size_t last = block->columns - VF32_LANES;
    const vf32 tail = bias_add_grad_fold_f16_in_f32_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VF32_LANES)
        vf32_store(sums + i, bias_add_grad_fold_f16_in_f32_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VF32_LANES)
        vf32_store(sums + i, bias_add_grad_fold_f16_in_f32_column(block, block->rows, i), false);
    vf32_store(sums + last, tail, false);
}

static void bias_add_grad_fold_f16_in_f32_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
        vf32 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vf32_splat(0.0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VF32_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vf32(sums[step],
                                                      vf32_load_f16(at + i + step * VF32_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VF32_LANES) {
            if (i >= block->columns)
                break;
            const vf32 sum = bias_add_grad_merge_vf32(sums[step], vf32_load_f16(at + i));
            sums[step] = vf32_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vf32(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
        ((float *)block->sums)[row] = vf32_lane0(sums[0]);
    }
}

OPF_INLINE vf32 bias_add_grad_fold_f32_column(const opf_fold_block *block, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const float *at = OPF_TERM_ROW(float, block, 0, row);
        sum = bias_add_grad_merge_vf32(sum, vf32_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vf32(vf32_load((float *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_f32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    float *sums = block->sums;
    const size_t last = block->columns - VF32_LANES;
    const vf32 tail = bias_add_grad_fold_f32_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VF32_LANES)
        vf32_store(sums + i, bias_add_grad_fold_f32_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VF32_LANES)
        vf32_store(sums + i, bias_add_grad_fold_f32_column(block, block->rows, i), false);
    vf32_store(sums + last, tail, false);
}

static void bias_add_grad_fold_f32_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    for (size_t row = 0; row < block->rows; row++) {
        const float *at = OPF_TERM_ROW(float, block, 0, row);
        vf32 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vf32_splat(0.0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VF32_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vf32(sums[step],
                                                      vf32_load(at + i + step * VF32_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VF32_LANES) {
            if (i >= block->columns)
                break;
            const vf32 sum = bias_add_grad_merge_vf32(sums[step], vf32_load(at + i));
            sums[step] = vf32_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vf32(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
        ((float *)block->sums)[row] = vf32_lane0(sums[0]);
    }
}

static void bias_add_grad_f16_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *out_backprop = OPF_INPUT_ROW(float, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = vf32_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = vf32_load(out_backprop + i);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

OPF_INLINE vf32 bias_add_grad_fold_bf16_in_f32_column(const opf_fold_block *block, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
        sum = bias_add_grad_merge_vf32(sum, vf32_load_bf16(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vf32(vf32_load((float *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_bf16_in_f32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    float *sums = block->sums;
    const size_t last = block->columns - VF32_LANES;
    const vf32 tail = bias_add_grad_fold_bf16_in_f32_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VF32_LANES)
        vf32_store(sums + i, bias_add_grad_fold_bf16_in_f32_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VF32_LANES)
        vf32_store(sums + i, bias_add_grad_fold_bf16_in_f32_column(block, block->rows, i), false);
    vf32_store(sums + last, tail, false);
}

static void bias_add_grad_fold_bf16_in_f32_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
        vf32 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vf32_splat(0.0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VF32_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vf32(sums[step],
                                                      vf32_load_bf16(at + i + step * VF32_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VF32_LANES) {
            if (i >= block->columns)
                break;
            const vf32 sum = bias_add_grad_merge_vf32(sums[step], vf32_load_bf16(at + i));
            sums[step] = vf32_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vf32(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
        ((float *)block->sums)[row] = vf32_lane0(sums[0]);
    }
}

static void bias_add_grad_bf16_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *out_backprop = OPF_INPUT_ROW(float, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = vf32_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = vf32_load(out_backprop + i);
            vf32_store_bf16(output + i, result, block->stream);
        }
        vf32_store_bf16(output + last, tail, block->stream);
    }
}

static void bias_add_grad_f32_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *out_backprop = OPF_INPUT_ROW(float, block, 0, row);
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = vf32_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = vf32_load(out_backprop + i);
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vf64 bias_add_grad_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vf64 bias_add_grad_fold_f64_column(const opf_fold_block *block, size_t rows, size_t i) {
    vf64 sum = vf64_splat(0.0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const double *at = OPF_TERM_ROW(double, block, 0, row);
        sum = bias_add_grad_merge_vf64(sum, vf64_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vf64(vf64_load((double *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_f64_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    double *sums = block->sums;
    const size_t last = block->columns - VF64_LANES;
    const vf64 tail = bias_add_grad_fold_f64_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VF64_LANES)
        vf64_store(sums + i, bias_add_grad_fold_f64_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VF64_LANES)
        vf64_store(sums + i, bias_add_grad_fold_f64_column(block, block->rows, i), false);
    vf64_store(sums + last, tail, false);
}

static void bias_add_grad_fold_f64_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf64) };
    for (size_t row = 0; row < block->rows; row++) {
        const double *at = OPF_TERM_ROW(double, block, 0, row);
        vf64 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vf64_splat(0.0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VF64_LANES; i += STEPS * VF64_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VF64_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vf64(sums[step],
                                                      vf64_load(at + i + step * VF64_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VF64_LANES) {
            if (i >= block->columns)
                break;
            const vf64 sum = bias_add_grad_merge_vf64(sums[step], vf64_load(at + i));
            sums[step] = vf64_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vf64(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VF64_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vf64(sums[0], vf64_shift_down(sums[0], half));
        ((double *)block->sums)[row] = vf64_lane0(sums[0]);
    }
}

static void bias_add_grad_f64_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *out_backprop = OPF_INPUT_ROW(double, block, 0, row);
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = vf64_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            const vf64 result = vf64_load(out_backprop + i);
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi8 bias_add_grad_merge_vi8(vi8 a, vi8 b) {
    return vi8_add(a, b);
}

OPF_INLINE vi8 bias_add_grad_fold_i8_column(const opf_fold_block *block, size_t rows, size_t i) {
    vi8 sum = vi8_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const int8_t *at = OPF_TERM_ROW(int8_t, block, 0, row);
        sum = bias_add_grad_merge_vi8(sum, vi8_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vi8(vi8_load((int8_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_i8_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    int8_t *sums = block->sums;
    const size_t last = block->columns - VI8_LANES;
    const vi8 tail = bias_add_grad_fold_i8_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VI8_LANES)
        vi8_store(sums + i, bias_add_grad_fold_i8_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VI8_LANES)
        vi8_store(sums + i, bias_add_grad_fold_i8_column(block, block->rows, i), false);
    vi8_store(sums + last, tail, false);
}

static void bias_add_grad_fold_i8_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi8) };
    for (size_t row = 0; row < block->rows; row++) {
        const int8_t *at = OPF_TERM_ROW(int8_t, block, 0, row);
        vi8 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vi8_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VI8_LANES; i += STEPS * VI8_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VI8_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vi8(sums[step],
                                                     vi8_load(at + i + step * VI8_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VI8_LANES) {
            if (i >= block->columns)
                break;
            const vi8 sum = bias_add_grad_merge_vi8(sums[step], vi8_load(at + i));
            sums[step] = vi8_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vi8(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VI8_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vi8(sums[0], vi8_shift_down(sums[0], half));
        ((int8_t *)block->sums)[row] = vi8_lane0(sums[0]);
    }
}

static void bias_add_grad_i8_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int8_t *out_backprop = OPF_INPUT_ROW(int8_t, block, 0, row);
        int8_t *output = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = vi8_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VI8_LANES) {
            const vi8 result = vi8_load(out_backprop + i);
            vi8_store(output + i, result, block->stream);
        }
        vi8_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi16 bias_add_grad_merge_vi16(vi16 a, vi16 b) {
    return vi16_add(a, b);
}

OPF_INLINE vi16 bias_add_grad_fold_i16_column(const opf_fold_block *block, size_t rows, size_t i) {
    vi16 sum = vi16_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const int16_t *at = OPF_TERM_ROW(int16_t, block, 0, row);
        sum = bias_add_grad_merge_vi16(sum, vi16_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vi16(vi16_load((int16_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_i16_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    int16_t *sums = block->sums;
    const size_t last = block->columns - VI16_LANES;
    const vi16 tail = bias_add_grad_fold_i16_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VI16_LANES)
        vi16_store(sums + i, bias_add_grad_fold_i16_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VI16_LANES)
        vi16_store(sums + i, bias_add_grad_fold_i16_column(block, block->rows, i), false);
    vi16_store(sums + last, tail, false);
}

static void bias_add_grad_fold_i16_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi16) };
    for (size_t row = 0; row < block->rows; row++) {
        const int16_t *at = OPF_TERM_ROW(int16_t, block, 0, row);
        vi16 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vi16_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VI16_LANES; i += STEPS * VI16_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VI16_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vi16(sums[step],
                                                      vi16_load(at + i + step * VI16_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VI16_LANES) {
            if (i >= block->columns)
                break;
            const vi16 sum = bias_add_grad_merge_vi16(sums[step], vi16_load(at + i));
            sums[step] = vi16_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vi16(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VI16_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vi16(sums[0], vi16_shift_down(sums[0], half));
        ((int16_t *)block->sums)[row] = vi16_lane0(sums[0]);
    }
}

static void bias_add_grad_i16_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int16_t *out_backprop = OPF_INPUT_ROW(int16_t, block, 0, row);
        int16_t *output = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = vi16_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VI16_LANES) {
            const vi16 result = vi16_load(out_backprop + i);
            vi16_store(output + i, result, block->stream);
        }
        vi16_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi32 bias_add_grad_merge_vi32(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

OPF_INLINE vi32 bias_add_grad_fold_i32_column(const opf_fold_block *block, size_t rows, size_t i) {
    vi32 sum = vi32_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const int32_t *at = OPF_TERM_ROW(int32_t, block, 0, row);
        sum = bias_add_grad_merge_vi32(sum, vi32_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vi32(vi32_load((int32_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_i32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    int32_t *sums = block->sums;
    const size_t last = block->columns - VI32_LANES;
    const vi32 tail = bias_add_grad_fold_i32_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VI32_LANES)
        vi32_store(sums + i, bias_add_grad_fold_i32_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VI32_LANES)
        vi32_store(sums + i, bias_add_grad_fold_i32_column(block, block->rows, i), false);
    vi32_store(sums + last, tail, false);
}

static void bias_add_grad_fold_i32_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi32) };
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *at = OPF_TERM_ROW(int32_t, block, 0, row);
        vi32 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vi32_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VI32_LANES; i += STEPS * VI32_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VI32_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vi32(sums[step],
                                                      vi32_load(at + i + step * VI32_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VI32_LANES) {
            if (i >= block->columns)
                break;
            const vi32 sum = bias_add_grad_merge_vi32(sums[step], vi32_load(at + i));
            sums[step] = vi32_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vi32(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VI32_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vi32(sums[0], vi32_shift_down(sums[0], half));
        ((int32_t *)block->sums)[row] = vi32_lane0(sums[0]);
    }
}

static void bias_add_grad_i32_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *out_backprop = OPF_INPUT_ROW(int32_t, block, 0, row);
        int32_t *output = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = vi32_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            const vi32 result = vi32_load(out_backprop + i);
            vi32_store(output + i, result, block->stream);
        }
        vi32_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi64 bias_add_grad_merge_vi64(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

OPF_INLINE vi64 bias_add_grad_fold_i64_column(const opf_fold_block *block, size_t rows, size_t i) {
    vi64 sum = vi64_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const int64_t *at = OPF_TERM_ROW(int64_t, block, 0, row);
        sum = bias_add_grad_merge_vi64(sum, vi64_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vi64(vi64_load((int64_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_i64_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    int64_t *sums = block->sums;
    const size_t last = block->columns - VI64_LANES;
    const vi64 tail = bias_add_grad_fold_i64_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VI64_LANES)
        vi64_store(sums + i, bias_add_grad_fold_i64_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VI64_LANES)
        vi64_store(sums + i, bias_add_grad_fold_i64_column(block, block->rows, i), false);
    vi64_store(sums + last, tail, false);
}

static void bias_add_grad_fold_i64_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi64) };
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *at = OPF_TERM_ROW(int64_t, block, 0, row);
        vi64 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vi64_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VI64_LANES; i += STEPS * VI64_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VI64_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vi64(sums[step],
                                                      vi64_load(at + i + step * VI64_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VI64_LANES) {
            if (i >= block->columns)
                break;
            const vi64 sum = bias_add_grad_merge_vi64(sums[step], vi64_load(at + i));
            sums[step] = vi64_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vi64(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VI64_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vi64(sums[0], vi64_shift_down(sums[0], half));
        ((int64_t *)block->sums)[row] = vi64_lane0(sums[0]);
    }
}

static void bias_add_grad_i64_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *out_backprop = OPF_INPUT_ROW(int64_t, block, 0, row);
        int64_t *output = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = vi64_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            const vi64 result = vi64_load(out_backprop + i);
            vi64_store(output + i, result, block->stream);
        }
        vi64_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vu8 bias_add_grad_merge_vu8(vu8 a, vu8 b) {
    return vu8_add(a, b);
}

OPF_INLINE vu8 bias_add_grad_fold_u8_column(const opf_fold_block *block, size_t rows, size_t i) {
    vu8 sum = vu8_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const uint8_t *at = OPF_TERM_ROW(uint8_t, block, 0, row);
        sum = bias_add_grad_merge_vu8(sum, vu8_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vu8(vu8_load((uint8_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_u8_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    uint8_t *sums = block->sums;
    const size_t last = block->columns - VU8_LANES;
    const vu8 tail = bias_add_grad_fold_u8_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VU8_LANES)
        vu8_store(sums + i, bias_add_grad_fold_u8_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VU8_LANES)
        vu8_store(sums + i, bias_add_grad_fold_u8_column(block, block->rows, i), false);
    vu8_store(sums + last, tail, false);
}

static void bias_add_grad_fold_u8_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vu8) };
    for (size_t row = 0; row < block->rows; row++) {
        const uint8_t *at = OPF_TERM_ROW(uint8_t, block, 0, row);
        vu8 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vu8_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VU8_LANES; i += STEPS * VU8_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VU8_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vu8(sums[step],
                                                     vu8_load(at + i + step * VU8_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VU8_LANES) {
            if (i >= block->columns)
                break;
            const vu8 sum = bias_add_grad_merge_vu8(sums[step], vu8_load(at + i));
            sums[step] = vu8_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vu8(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VU8_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vu8(sums[0], vu8_shift_down(sums[0], half));
        ((uint8_t *)block->sums)[row] = vu8_lane0(sums[0]);
    }
}

static void bias_add_grad_u8_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint8_t *out_backprop = OPF_INPUT_ROW(uint8_t, block, 0, row);
        uint8_t *output = OPF_OUTPUT_ROW(uint8_t, block, 0, row);
        const vu8 tail = vu8_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VU8_LANES) {
            const vu8 result = vu8_load(out_backprop + i);
            vu8_store(output + i, result, block->stream);
        }
        vu8_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vu16 bias_add_grad_merge_vu16(vu16 a, vu16 b) {
    return vu16_add(a, b);
}

OPF_INLINE vu16 bias_add_grad_fold_u16_column(const opf_fold_block *block, size_t rows, size_t i) {
    vu16 sum = vu16_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
        sum = bias_add_grad_merge_vu16(sum, vu16_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vu16(vu16_load((uint16_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_u16_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    uint16_t *sums = block->sums;
    const size_t last = block->columns - VU16_LANES;
    const vu16 tail = bias_add_grad_fold_u16_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VU16_LANES)
        vu16_store(sums + i, bias_add_grad_fold_u16_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VU16_LANES)
        vu16_store(sums + i, bias_add_grad_fold_u16_column(block, block->rows, i), false);
    vu16_store(sums + last, tail, false);
}

static void bias_add_grad_fold_u16_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vu16) };
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
        vu16 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vu16_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VU16_LANES; i += STEPS * VU16_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VU16_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vu16(sums[step],
                                                      vu16_load(at + i + step * VU16_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VU16_LANES) {
            if (i >= block->columns)
                break;
            const vu16 sum = bias_add_grad_merge_vu16(sums[step], vu16_load(at + i));
            sums[step] = vu16_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vu16(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VU16_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vu16(sums[0], vu16_shift_down(sums[0], half));
        ((uint16_t *)block->sums)[row] = vu16_lane0(sums[0]);
    }
}

static void bias_add_grad_u16_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *out_backprop = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vu16 tail = vu16_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VU16_LANES) {
            const vu16 result = vu16_load(out_backprop + i);
            vu16_store(output + i, result, block->stream);
        }
        vu16_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vu32 bias_add_grad_merge_vu32(vu32 a, vu32 b) {
    return vu32_add(a, b);
}

OPF_INLINE vu32 bias_add_grad_fold_u32_column(const opf_fold_block *block, size_t rows, size_t i) {
    vu32 sum = vu32_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const uint32_t *at = OPF_TERM_ROW(uint32_t, block, 0, row);
        sum = bias_add_grad_merge_vu32(sum, vu32_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vu32(vu32_load((uint32_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_u32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    uint32_t *sums = block->sums;
    const size_t last = block->columns - VU32_LANES;
    const vu32 tail = bias_add_grad_fold_u32_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VU32_LANES)
        vu32_store(sums + i, bias_add_grad_fold_u32_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VU32_LANES)
        vu32_store(sums + i, bias_add_grad_fold_u32_column(block, block->rows, i), false);
    vu32_store(sums + last, tail, false);
}

static void bias_add_grad_fold_u32_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vu32) };
    for (size_t row = 0; row < block->rows; row++) {
        const uint32_t *at = OPF_TERM_ROW(uint32_t, block, 0, row);
        vu32 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vu32_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VU32_LANES; i += STEPS * VU32_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VU32_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vu32(sums[step],
                                                      vu32_load(at + i + step * VU32_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VU32_LANES) {
            if (i >= block->columns)
                break;
            const vu32 sum = bias_add_grad_merge_vu32(sums[step], vu32_load(at + i));
            sums[step] = vu32_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vu32(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VU32_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vu32(sums[0], vu32_shift_down(sums[0], half));
        ((uint32_t *)block->sums)[row] = vu32_lane0(sums[0]);
    }
}

static void bias_add_grad_u32_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint32_t *out_backprop = OPF_INPUT_ROW(uint32_t, block, 0, row);
        uint32_t *output = OPF_OUTPUT_ROW(uint32_t, block, 0, row);
        const vu32 tail = vu32_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VU32_LANES) {
            const vu32 result = vu32_load(out_backprop + i);
            vu32_store(output + i, result, block->stream);
        }
        vu32_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vu64 bias_add_grad_merge_vu64(vu64 a, vu64 b) {
    return vu64_add(a, b);
}

OPF_INLINE vu64 bias_add_grad_fold_u64_column(const opf_fold_block *block, size_t rows, size_t i) {
    vu64 sum = vu64_splat(0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const uint64_t *at = OPF_TERM_ROW(uint64_t, block, 0, row);
        sum = bias_add_grad_merge_vu64(sum, vu64_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vu64(vu64_load((uint64_t *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_u64_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    uint64_t *sums = block->sums;
    const size_t last = block->columns - VU64_LANES;
    const vu64 tail = bias_add_grad_fold_u64_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VU64_LANES)
        vu64_store(sums + i, bias_add_grad_fold_u64_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VU64_LANES)
        vu64_store(sums + i, bias_add_grad_fold_u64_column(block, block->rows, i), false);
    vu64_store(sums + last, tail, false);
}

static void bias_add_grad_fold_u64_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vu64) };
    for (size_t row = 0; row < block->rows; row++) {
        const uint64_t *at = OPF_TERM_ROW(uint64_t, block, 0, row);
        vu64 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vu64_splat(0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VU64_LANES; i += STEPS * VU64_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VU64_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vu64(sums[step],
                                                      vu64_load(at + i + step * VU64_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VU64_LANES) {
            if (i >= block->columns)
                break;
            const vu64 sum = bias_add_grad_merge_vu64(sums[step], vu64_load(at + i));
            sums[step] = vu64_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vu64(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VU64_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vu64(sums[0], vu64_shift_down(sums[0], half));
        ((uint64_t *)block->sums)[row] = vu64_lane0(sums[0]);
    }
}

static void bias_add_grad_u64_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint64_t *out_backprop = OPF_INPUT_ROW(uint64_t, block, 0, row);
        uint64_t *output = OPF_OUTPUT_ROW(uint64_t, block, 0, row);
        const vu64 tail = vu64_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VU64_LANES) {
            const vu64 result = vu64_load(out_backprop + i);
            vu64_store(output + i, result, block->stream);
        }
        vu64_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vc64 bias_add_grad_merge_vc64(vc64 a, vc64 b) {
    return vc64_add(a, b);
}

OPF_INLINE vc64 bias_add_grad_fold_c64_column(const opf_fold_block *block, size_t rows, size_t i) {
    vc64 sum = vc64_splat(0.0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const opf_c64 *at = OPF_TERM_ROW(opf_c64, block, 0, row);
        sum = bias_add_grad_merge_vc64(sum, vc64_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vc64(vc64_load((opf_c64 *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_c64_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    opf_c64 *sums = block->sums;
    const size_t last = block->columns - VC64_LANES;
    const vc64 tail = bias_add_grad_fold_c64_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VC64_LANES)
        vc64_store(sums + i, bias_add_grad_fold_c64_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VC64_LANES)
        vc64_store(sums + i, bias_add_grad_fold_c64_column(block, block->rows, i), false);
    vc64_store(sums + last, tail, false);
}

static void bias_add_grad_fold_c64_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vc64) };
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c64 *at = OPF_TERM_ROW(opf_c64, block, 0, row);
        vc64 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vc64_splat(0.0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VC64_LANES; i += STEPS * VC64_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VC64_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vc64(sums[step],
                                                      vc64_load(at + i + step * VC64_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VC64_LANES) {
            if (i >= block->columns)
                break;
            const vc64 sum = bias_add_grad_merge_vc64(sums[step], vc64_load(at + i));
            sums[step] = vc64_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vc64(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VC64_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vc64(sums[0], vc64_shift_down(sums[0], half));
        ((opf_c64 *)block->sums)[row] = vc64_lane0(sums[0]);
    }
}

static void bias_add_grad_c64_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c64 *out_backprop = OPF_INPUT_ROW(opf_c64, block, 0, row);
        opf_c64 *output = OPF_OUTPUT_ROW(opf_c64, block, 0, row);
        const vc64 tail = vc64_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VC64_LANES) {
            const vc64 result = vc64_load(out_backprop + i);
            vc64_store(output + i, result, block->stream);
        }
        vc64_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vc128 bias_add_grad_merge_vc128(vc128 a, vc128 b) {
    return vc128_add(a, b);
}

OPF_INLINE vc128 bias_add_grad_fold_c128_column(const opf_fold_block *block, size_t rows, size_t i) {
    vc128 sum = vc128_splat(0.0);
    OPF_UNROLLED for (size_t row = 0; row < rows; row++) {
        const opf_c128 *at = OPF_TERM_ROW(opf_c128, block, 0, row);
        sum = bias_add_grad_merge_vc128(sum, vc128_load(at + i));
    }
    if (block->accumulate)
        sum = bias_add_grad_merge_vc128(vc128_load((opf_c128 *)block->sums + i), sum);
    return sum;
}

static void bias_add_grad_fold_c128_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    opf_c128 *sums = block->sums;
    const size_t last = block->columns - VC128_LANES;
    const vc128 tail = bias_add_grad_fold_c128_column(block, block->rows, last);
    size_t i = 0;
    for (; block->rows == OPF_GROUP_ROWS && i < last; i += VC128_LANES)
        vc128_store(sums + i, bias_add_grad_fold_c128_column(block, OPF_GROUP_ROWS, i), false);
    for (; i < last; i += VC128_LANES)
        vc128_store(sums + i, bias_add_grad_fold_c128_column(block, block->rows, i), false);
    vc128_store(sums + last, tail, false);
}

static void bias_add_grad_fold_c128_rows(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vc128) };
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c128 *at = OPF_TERM_ROW(opf_c128, block, 0, row);
        vc128 sums[STEPS];
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = vc128_splat(0.0);
        size_t i = 0;
        for (; block->columns - i >= STEPS * VC128_LANES; i += STEPS * VC128_LANES) {
            opf_prefetch_ahead(at + i, STEPS * VC128_LANES * sizeof *at);
            OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
                sums[step] = bias_add_grad_merge_vc128(sums[step],
                                                       vc128_load(at + i + step * VC128_LANES));
        }
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VC128_LANES) {
            if (i >= block->columns)
                break;
            const vc128 sum = bias_add_grad_merge_vc128(sums[step], vc128_load(at + i));
            sums[step] = vc128_first(block->columns - i, sum, sums[step]);
        }
        OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
            OPF_UNROLLED for (size_t step = 0; step < half; step++)
                sums[step] = bias_add_grad_merge_vc128(sums[step], sums[step + half]);
        OPF_UNROLLED for (size_t half = VC128_LANES / 2; half > 0; half /= 2)
            sums[0] = bias_add_grad_merge_vc128(sums[0], vc128_shift_down(sums[0], half));
        ((opf_c128 *)block->sums)[row] = vc128_lane0(sums[0]);
    }
}

static void bias_add_grad_c128_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC128_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c128 *out_backprop = OPF_INPUT_ROW(opf_c128, block, 0, row);
        opf_c128 *output = OPF_OUTPUT_ROW(opf_c128, block, 0, row);
        const vc128 tail = vc128_load(out_backprop + last);
        for (size_t i = 0; i < last; i += VC128_LANES) {
            const vc128 result = vc128_load(out_backprop + i);
            vc128_store(output + i, result, block->stream);
        }
        vc128_store(output + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_bias_add_grad_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = bias_add_grad_f16_finish, .sum_size = sizeof(float),
     .fold_terms = {bias_add_grad_fold_f16_in_f32_columns, bias_add_grad_fold_f16_in_f32_rows},
     .fold_sums = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows}},
    {.lanes = VF32_LANES, .by_column = bias_add_grad_bf16_finish, .sum_size = sizeof(float),
     .fold_terms = {bias_add_grad_fold_bf16_in_f32_columns, bias_add_grad_fold_bf16_in_f32_rows},
     .fold_sums = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows}},
    {.lanes = VF32_LANES, .by_column = bias_add_grad_f32_finish, .sum_size = sizeof(float),
     .fold_terms = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows},
     .fold_sums = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows}},
    {.lanes = VF64_LANES, .by_column = bias_add_grad_f64_finish, .sum_size = sizeof(double),
     .fold_terms = {bias_add_grad_fold_f64_columns, bias_add_grad_fold_f64_rows},
     .fold_sums = {bias_add_grad_fold_f64_columns, bias_add_grad_fold_f64_rows}},
    {.lanes = VI8_LANES, .by_column = bias_add_grad_i8_finish, .sum_size = sizeof(int8_t),
     .fold_terms = {bias_add_grad_fold_i8_columns, bias_add_grad_fold_i8_rows},
     .fold_sums = {bias_add_grad_fold_i8_columns, bias_add_grad_fold_i8_rows}},
    {.lanes = VI16_LANES, .by_column = bias_add_grad_i16_finish, .sum_size = sizeof(int16_t),
     .fold_terms = {bias_add_grad_fold_i16_columns, bias_add_grad_fold_i16_rows},
     .fold_sums = {bias_add_grad_fold_i16_columns, bias_add_grad_fold_i16_rows}},
    {.lanes = VI32_LANES, .by_column = bias_add_grad_i32_finish, .sum_size = sizeof(int32_t),
     .fold_terms = {bias_add_grad_fold_i32_columns, bias_add_grad_fold_i32_rows},
     .fold_sums = {bias_add_grad_fold_i32_columns, bias_add_grad_fold_i32_rows}},
    {.lanes = VI64_LANES, .by_column = bias_add_grad_i64_finish, .sum_size = sizeof(int64_t),
     .fold_terms = {bias_add_grad_fold_i64_columns, bias_add_grad_fold_i64_rows},
     .fold_sums = {bias_add_grad_fold_i64_columns, bias_add_grad_fold_i64_rows}},
    {.lanes = VU8_LANES, .by_column = bias_add_grad_u8_finish, .sum_size = sizeof(uint8_t),
     .fold_terms = {bias_add_grad_fold_u8_columns, bias_add_grad_fold_u8_rows},
     .fold_sums = {bias_add_grad_fold_u8_columns, bias_add_grad_fold_u8_rows}},
    {.lanes = VU16_LANES, .by_column = bias_add_grad_u16_finish, .sum_size = sizeof(uint16_t),
     .fold_terms = {bias_add_grad_fold_u16_columns, bias_add_grad_fold_u16_rows},
     .fold_sums = {bias_add_grad_fold_u16_columns, bias_add_grad_fold_u16_rows}},
    {.lanes = VU32_LANES, .by_column = bias_add_grad_u32_finish, .sum_size = sizeof(uint32_t),
     .fold_terms = {bias_add_grad_fold_u32_columns, bias_add_grad_fold_u32_rows},
     .fold_sums = {bias_add_grad_fold_u32_columns, bias_add_grad_fold_u32_rows}},
    {.lanes = VU64_LANES, .by_column = bias_add_grad_u64_finish, .sum_size = sizeof(uint64_t),
     .fold_terms = {bias_add_grad_fold_u64_columns, bias_add_grad_fold_u64_rows},
     .fold_sums = {bias_add_grad_fold_u64_columns, bias_add_grad_fold_u64_rows}},
    {.lanes = VC64_LANES, .by_column = bias_add_grad_c64_finish, .sum_size = sizeof(opf_c64),
     .fold_terms = {bias_add_grad_fold_c64_columns, bias_add_grad_fold_c64_rows},
     .fold_sums = {bias_add_grad_fold_c64_columns, bias_add_grad_fold_c64_rows}},
    {.lanes = VC128_LANES, .by_column = bias_add_grad_c128_finish, .sum_size = sizeof(opf_c128),
     .fold_terms = {bias_add_grad_fold_c128_columns, bias_add_grad_fold_c128_rows},
     .fold_sums = {bias_add_grad_fold_c128_columns, bias_add_grad_fold_c128_rows}},
};

#endif
