/* Generated from specs/bias_add_grad.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* a + b */
OPF_INLINE vf32 bias_add_grad_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

OPF_INLINE vf32 bias_add_grad_fold_f16_in_f32_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    if (rows == 0)
        return sum;
    const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vf32(sum, vf32_load_f16(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_f16_in_f32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    vf32 sums[OPF_STRIP_BYTES / sizeof(vf32)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VF32_LANES <= last; step += 2, i += 2 * VF32_LANES) {
            const vf32 sum = bias_add_grad_fold_f16_in_f32_group(block, row, OPF_GROUP_ROWS, i);
            const vf32 other = bias_add_grad_fold_f16_in_f32_group(block, row, OPF_GROUP_ROWS, i + VF32_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vf32(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VF32_LANES) {
            const vf32 sum = bias_add_grad_fold_f16_in_f32_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VF32_LANES) {
        vf32 sum = bias_add_grad_fold_f16_in_f32_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
        vf32_store((float *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE float bias_add_grad_fold_f16_in_f32_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
    vf32 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vf32_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
        opf_prefetch(at + i, STEPS * VF32_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VF32_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vf32(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
    return vf32_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_f16_in_f32, float, VF32_LANES)

static void bias_add_grad_f16_finish_terms(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_grad_fold_f16_in_f32_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = bias_add_grad_fold_f16_in_f32_group(terms, 0, 1, i);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

OPF_INLINE vf32 bias_add_grad_fold_f32_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    if (rows == 0)
        return sum;
    const float *at = OPF_TERM_ROW(float, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vf32(sum, vf32_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_f32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    vf32 sums[OPF_STRIP_BYTES / sizeof(vf32)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VF32_LANES <= last; step += 2, i += 2 * VF32_LANES) {
            const vf32 sum = bias_add_grad_fold_f32_group(block, row, OPF_GROUP_ROWS, i);
            const vf32 other = bias_add_grad_fold_f32_group(block, row, OPF_GROUP_ROWS, i + VF32_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vf32(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VF32_LANES) {
            const vf32 sum = bias_add_grad_fold_f32_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VF32_LANES) {
        vf32 sum = bias_add_grad_fold_f32_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
        vf32_store((float *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE float bias_add_grad_fold_f32_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    const float *at = OPF_TERM_ROW(float, block, 0, row);
    vf32 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vf32_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
        opf_prefetch(at + i, STEPS * VF32_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VF32_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vf32(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
    return vf32_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_f32, float, VF32_LANES)

static void bias_add_grad_f16_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_grad_fold_f32_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = bias_add_grad_fold_f32_group(terms, 0, 1, i);
            vf32_store_f16(output + i, result, block->stream);
        }
        vf32_store_f16(output + last, tail, block->stream);
    }
}

OPF_INLINE vf32 bias_add_grad_fold_bf16_in_f32_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    if (rows == 0)
        return sum;
    const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vf32(sum, vf32_load_bf16_split(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_bf16_in_f32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    vf32 sums[OPF_STRIP_BYTES / sizeof(vf32)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VF32_LANES <= last; step += 2, i += 2 * VF32_LANES) {
            const vf32 sum = bias_add_grad_fold_bf16_in_f32_group(block, row, OPF_GROUP_ROWS, i);
            const vf32 other = bias_add_grad_fold_bf16_in_f32_group(block, row, OPF_GROUP_ROWS, i + VF32_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vf32(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VF32_LANES) {
            const vf32 sum = bias_add_grad_fold_bf16_in_f32_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VF32_LANES) {
        vf32 sum = bias_add_grad_fold_bf16_in_f32_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vf32(sums[step], sum);
        vf32_store((float *)block->sums + (i < last ? i : last), vf32_unsplit(sum), false);
    }
}

OPF_INLINE float bias_add_grad_fold_bf16_in_f32_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    const uint16_t *at = OPF_TERM_ROW(uint16_t, block, 0, row);
    vf32 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vf32_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
        opf_prefetch(at + i, STEPS * VF32_LANES * sizeof *at, block->ahead);
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = bias_add_grad_merge_vf32(sums[step],
                                                  vf32_load_bf16_split(at + i + step * VF32_LANES));
    }
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VF32_LANES) {
        if (i >= block->columns)
            break;
        const vf32 sum = bias_add_grad_merge_vf32(sums[step], vf32_load_bf16_split(at + i));
        sums[step] = vf32_first_split(block->columns - i, sum, sums[step]);
    }
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VF32_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vf32(sums[step], sums[step + half]);
    sums[0] = vf32_unsplit(sums[0]);
    OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
    return vf32_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_bf16_in_f32, float, VF32_LANES)

static void bias_add_grad_bf16_finish_terms(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_grad_fold_bf16_in_f32_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = bias_add_grad_fold_bf16_in_f32_group(terms, 0, 1, i);
            vf32_store_bf16_split_exact(output + i, result, block->stream);
        }
        vf32_store_bf16_split_exact(output + last, tail, block->stream);
    }
}

static void bias_add_grad_bf16_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        uint16_t *output = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = bias_add_grad_fold_f32_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = bias_add_grad_fold_f32_group(terms, 0, 1, i);
            vf32_store_bf16(output + i, result, block->stream);
        }
        vf32_store_bf16(output + last, tail, block->stream);
    }
}

static void bias_add_grad_f32_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        float *output = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = bias_add_grad_fold_f32_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = bias_add_grad_fold_f32_group(terms, 0, 1, i);
            vf32_store(output + i, result, block->stream);
        }
        vf32_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vf64 bias_add_grad_merge_vf64(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vf64 bias_add_grad_fold_f64_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vf64 sum = vf64_splat(0.0);
    if (rows == 0)
        return sum;
    const double *at = OPF_TERM_ROW(double, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vf64(sum, vf64_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_f64_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    vf64 sums[OPF_STRIP_BYTES / sizeof(vf64)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VF64_LANES <= last; step += 2, i += 2 * VF64_LANES) {
            const vf64 sum = bias_add_grad_fold_f64_group(block, row, OPF_GROUP_ROWS, i);
            const vf64 other = bias_add_grad_fold_f64_group(block, row, OPF_GROUP_ROWS, i + VF64_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf64(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vf64(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VF64_LANES) {
            const vf64 sum = bias_add_grad_fold_f64_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vf64(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VF64_LANES) {
        vf64 sum = bias_add_grad_fold_f64_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vf64(sums[step], sum);
        vf64_store((double *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE double bias_add_grad_fold_f64_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf64) };
    const double *at = OPF_TERM_ROW(double, block, 0, row);
    vf64 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vf64_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VF64_LANES; i += STEPS * VF64_LANES) {
        opf_prefetch(at + i, STEPS * VF64_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VF64_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vf64(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VF64_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vf64(sums[0], vf64_shift_down(sums[0], half));
    return vf64_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_f64, double, VF64_LANES)

static void bias_add_grad_f64_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        double *output = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = bias_add_grad_fold_f64_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            const vf64 result = bias_add_grad_fold_f64_group(terms, 0, 1, i);
            vf64_store(output + i, result, block->stream);
        }
        vf64_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi8 bias_add_grad_merge_vi8(vi8 a, vi8 b) {
    return vi8_add(a, b);
}

OPF_INLINE vi8 bias_add_grad_fold_i8_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vi8 sum = vi8_splat(0);
    if (rows == 0)
        return sum;
    const int8_t *at = OPF_TERM_ROW(int8_t, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vi8(sum, vi8_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_i8_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    vi8 sums[OPF_STRIP_BYTES / sizeof(vi8)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VI8_LANES <= last; step += 2, i += 2 * VI8_LANES) {
            const vi8 sum = bias_add_grad_fold_i8_group(block, row, OPF_GROUP_ROWS, i);
            const vi8 other = bias_add_grad_fold_i8_group(block, row, OPF_GROUP_ROWS, i + VI8_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi8(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vi8(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VI8_LANES) {
            const vi8 sum = bias_add_grad_fold_i8_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi8(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VI8_LANES) {
        vi8 sum = bias_add_grad_fold_i8_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vi8(sums[step], sum);
        vi8_store((int8_t *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE int8_t bias_add_grad_fold_i8_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi8) };
    const int8_t *at = OPF_TERM_ROW(int8_t, block, 0, row);
    vi8 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vi8_splat(0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VI8_LANES; i += STEPS * VI8_LANES) {
        opf_prefetch(at + i, STEPS * VI8_LANES * sizeof *at, block->ahead);
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = bias_add_grad_merge_vi8(sums[step], vi8_load(at + i + step * VI8_LANES));
    }
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VI8_LANES) {
        if (i >= block->columns)
            break;
        const vi8 sum = bias_add_grad_merge_vi8(sums[step], vi8_load(at + i));
        sums[step] = vi8_first(block->columns - i, sum, sums[step]);
    }
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VI8_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vi8(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VI8_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vi8(sums[0], vi8_shift_down(sums[0], half));
    return vi8_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_i8, int8_t, VI8_LANES)

static void bias_add_grad_i8_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VI8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        int8_t *output = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = bias_add_grad_fold_i8_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VI8_LANES) {
            const vi8 result = bias_add_grad_fold_i8_group(terms, 0, 1, i);
            vi8_store(output + i, result, block->stream);
        }
        vi8_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi16 bias_add_grad_merge_vi16(vi16 a, vi16 b) {
    return vi16_add(a, b);
}

OPF_INLINE vi16 bias_add_grad_fold_i16_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vi16 sum = vi16_splat(0);
    if (rows == 0)
        return sum;
    const int16_t *at = OPF_TERM_ROW(int16_t, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vi16(sum, vi16_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_i16_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    vi16 sums[OPF_STRIP_BYTES / sizeof(vi16)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VI16_LANES <= last; step += 2, i += 2 * VI16_LANES) {
            const vi16 sum = bias_add_grad_fold_i16_group(block, row, OPF_GROUP_ROWS, i);
            const vi16 other = bias_add_grad_fold_i16_group(block, row, OPF_GROUP_ROWS, i + VI16_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi16(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vi16(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VI16_LANES) {
            const vi16 sum = bias_add_grad_fold_i16_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi16(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VI16_LANES) {
        vi16 sum = bias_add_grad_fold_i16_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vi16(sums[step], sum);
        vi16_store((int16_t *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE int16_t bias_add_grad_fold_i16_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi16) };
    const int16_t *at = OPF_TERM_ROW(int16_t, block, 0, row);
    vi16 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vi16_splat(0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VI16_LANES; i += STEPS * VI16_LANES) {
        opf_prefetch(at + i, STEPS * VI16_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VI16_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vi16(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VI16_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vi16(sums[0], vi16_shift_down(sums[0], half));
    return vi16_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_i16, int16_t, VI16_LANES)

static void bias_add_grad_i16_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VI16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        int16_t *output = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = bias_add_grad_fold_i16_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VI16_LANES) {
            const vi16 result = bias_add_grad_fold_i16_group(terms, 0, 1, i);
            vi16_store(output + i, result, block->stream);
        }
        vi16_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi32 bias_add_grad_merge_vi32(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

OPF_INLINE vi32 bias_add_grad_fold_i32_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vi32 sum = vi32_splat(0);
    if (rows == 0)
        return sum;
    const int32_t *at = OPF_TERM_ROW(int32_t, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vi32(sum, vi32_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_i32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    vi32 sums[OPF_STRIP_BYTES / sizeof(vi32)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VI32_LANES <= last; step += 2, i += 2 * VI32_LANES) {
            const vi32 sum = bias_add_grad_fold_i32_group(block, row, OPF_GROUP_ROWS, i);
            const vi32 other = bias_add_grad_fold_i32_group(block, row, OPF_GROUP_ROWS, i + VI32_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi32(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vi32(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VI32_LANES) {
            const vi32 sum = bias_add_grad_fold_i32_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi32(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VI32_LANES) {
        vi32 sum = bias_add_grad_fold_i32_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vi32(sums[step], sum);
        vi32_store((int32_t *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE int32_t bias_add_grad_fold_i32_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi32) };
    const int32_t *at = OPF_TERM_ROW(int32_t, block, 0, row);
    vi32 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vi32_splat(0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VI32_LANES; i += STEPS * VI32_LANES) {
        opf_prefetch(at + i, STEPS * VI32_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VI32_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vi32(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VI32_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vi32(sums[0], vi32_shift_down(sums[0], half));
    return vi32_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_i32, int32_t, VI32_LANES)

static void bias_add_grad_i32_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        int32_t *output = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = bias_add_grad_fold_i32_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            const vi32 result = bias_add_grad_fold_i32_group(terms, 0, 1, i);
            vi32_store(output + i, result, block->stream);
        }
        vi32_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi64 bias_add_grad_merge_vi64(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

OPF_INLINE vi64 bias_add_grad_fold_i64_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vi64 sum = vi64_splat(0);
    if (rows == 0)
        return sum;
    const int64_t *at = OPF_TERM_ROW(int64_t, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vi64(sum, vi64_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_i64_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    vi64 sums[OPF_STRIP_BYTES / sizeof(vi64)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VI64_LANES <= last; step += 2, i += 2 * VI64_LANES) {
            const vi64 sum = bias_add_grad_fold_i64_group(block, row, OPF_GROUP_ROWS, i);
            const vi64 other = bias_add_grad_fold_i64_group(block, row, OPF_GROUP_ROWS, i + VI64_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi64(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vi64(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VI64_LANES) {
            const vi64 sum = bias_add_grad_fold_i64_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vi64(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VI64_LANES) {
        vi64 sum = bias_add_grad_fold_i64_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vi64(sums[step], sum);
        vi64_store((int64_t *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE int64_t bias_add_grad_fold_i64_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vi64) };
    const int64_t *at = OPF_TERM_ROW(int64_t, block, 0, row);
    vi64 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vi64_splat(0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VI64_LANES; i += STEPS * VI64_LANES) {
        opf_prefetch(at + i, STEPS * VI64_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VI64_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vi64(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VI64_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vi64(sums[0], vi64_shift_down(sums[0], half));
    return vi64_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_i64, int64_t, VI64_LANES)

static void bias_add_grad_i64_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        int64_t *output = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = bias_add_grad_fold_i64_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            const vi64 result = bias_add_grad_fold_i64_group(terms, 0, 1, i);
            vi64_store(output + i, result, block->stream);
        }
        vi64_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vc64 bias_add_grad_merge_vc64(vc64 a, vc64 b) {
    return vc64_add(a, b);
}

OPF_INLINE vc64 bias_add_grad_fold_c64_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vc64 sum = vc64_splat(0.0);
    if (rows == 0)
        return sum;
    const opf_c64 *at = OPF_TERM_ROW(opf_c64, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vc64(sum, vc64_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_c64_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC64_LANES;
    vc64 sums[OPF_STRIP_BYTES / sizeof(vc64)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VC64_LANES <= last; step += 2, i += 2 * VC64_LANES) {
            const vc64 sum = bias_add_grad_fold_c64_group(block, row, OPF_GROUP_ROWS, i);
            const vc64 other = bias_add_grad_fold_c64_group(block, row, OPF_GROUP_ROWS, i + VC64_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vc64(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vc64(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VC64_LANES) {
            const vc64 sum = bias_add_grad_fold_c64_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vc64(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VC64_LANES) {
        vc64 sum = bias_add_grad_fold_c64_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vc64(sums[step], sum);
        vc64_store((opf_c64 *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE opf_c64 bias_add_grad_fold_c64_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vc64) };
    const opf_c64 *at = OPF_TERM_ROW(opf_c64, block, 0, row);
    vc64 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vc64_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VC64_LANES; i += STEPS * VC64_LANES) {
        opf_prefetch(at + i, STEPS * VC64_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VC64_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vc64(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VC64_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vc64(sums[0], vc64_shift_down(sums[0], half));
    return vc64_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_c64, opf_c64, VC64_LANES)

static void bias_add_grad_c64_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VC64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        opf_c64 *output = OPF_OUTPUT_ROW(opf_c64, block, 0, row);
        const vc64 tail = bias_add_grad_fold_c64_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VC64_LANES) {
            const vc64 result = bias_add_grad_fold_c64_group(terms, 0, 1, i);
            vc64_store(output + i, result, block->stream);
        }
        vc64_store(output + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vc128 bias_add_grad_merge_vc128(vc128 a, vc128 b) {
    return vc128_add(a, b);
}

OPF_INLINE vc128 bias_add_grad_fold_c128_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vc128 sum = vc128_splat(0.0);
    if (rows == 0)
        return sum;
    const opf_c128 *at = OPF_TERM_ROW(opf_c128, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = bias_add_grad_merge_vc128(sum, vc128_load(at + step * block->stride));
    return sum;
}

static void bias_add_grad_fold_c128_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC128_LANES;
    vc128 sums[OPF_STRIP_BYTES / sizeof(vc128)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VC128_LANES <= last; step += 2, i += 2 * VC128_LANES) {
            const vc128 sum = bias_add_grad_fold_c128_group(block, row, OPF_GROUP_ROWS, i);
            const vc128 other = bias_add_grad_fold_c128_group(block, row, OPF_GROUP_ROWS, i + VC128_LANES);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vc128(sums[step], sum);
            sums[step + 1] = row == 0 ? other : bias_add_grad_merge_vc128(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VC128_LANES) {
            const vc128 sum = bias_add_grad_fold_c128_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : bias_add_grad_merge_vc128(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VC128_LANES) {
        vc128 sum = bias_add_grad_fold_c128_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : bias_add_grad_merge_vc128(sums[step], sum);
        vc128_store((opf_c128 *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE opf_c128 bias_add_grad_fold_c128_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vc128) };
    const opf_c128 *at = OPF_TERM_ROW(opf_c128, block, 0, row);
    vc128 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vc128_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VC128_LANES; i += STEPS * VC128_LANES) {
        opf_prefetch(at + i, STEPS * VC128_LANES * sizeof *at, block->ahead);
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
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VC128_LANES < block->columns)
                sums[step] = bias_add_grad_merge_vc128(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VC128_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = bias_add_grad_merge_vc128(sums[0], vc128_shift_down(sums[0], half));
    return vc128_lane0(sums[0]);
}

OPF_DEFINE_ROWS(bias_add_grad_fold_c128, opf_c128, VC128_LANES)

static void bias_add_grad_c128_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VC128_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        opf_c128 *output = OPF_OUTPUT_ROW(opf_c128, block, 0, row);
        const vc128 tail = bias_add_grad_fold_c128_group(terms, 0, 1, last);
        for (size_t i = 0; i < last; i += VC128_LANES) {
            const vc128 result = bias_add_grad_fold_c128_group(terms, 0, 1, i);
            vc128_store(output + i, result, block->stream);
        }
        vc128_store(output + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_bias_add_grad_kernels)[] = {
    {
        .lanes = VF32_LANES, .sum_size = sizeof(float),
        .fold_terms = {bias_add_grad_fold_f16_in_f32_columns, bias_add_grad_fold_f16_in_f32_rows, bias_add_grad_f16_finish_terms},
        .fold_sums = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows, bias_add_grad_f16_finish}},
    {
        .lanes = VF32_LANES, .sum_size = sizeof(float),
        .fold_terms = {bias_add_grad_fold_bf16_in_f32_columns, bias_add_grad_fold_bf16_in_f32_rows, bias_add_grad_bf16_finish_terms},
        .fold_sums = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows, bias_add_grad_bf16_finish}},
    {
        .lanes = VF32_LANES, .sum_size = sizeof(float),
        .fold_terms = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows, bias_add_grad_f32_finish},
        .fold_sums = {bias_add_grad_fold_f32_columns, bias_add_grad_fold_f32_rows, bias_add_grad_f32_finish}},
    {
        .lanes = VF64_LANES, .sum_size = sizeof(double),
        .fold_terms = {bias_add_grad_fold_f64_columns, bias_add_grad_fold_f64_rows, bias_add_grad_f64_finish},
        .fold_sums = {bias_add_grad_fold_f64_columns, bias_add_grad_fold_f64_rows, bias_add_grad_f64_finish}},
    {
        .lanes = VI8_LANES, .sum_size = sizeof(int8_t),
        .fold_terms = {bias_add_grad_fold_i8_columns, bias_add_grad_fold_i8_rows, bias_add_grad_i8_finish},
        .fold_sums = {bias_add_grad_fold_i8_columns, bias_add_grad_fold_i8_rows, bias_add_grad_i8_finish}},
    {
        .lanes = VI16_LANES, .sum_size = sizeof(int16_t),
        .fold_terms = {bias_add_grad_fold_i16_columns, bias_add_grad_fold_i16_rows, bias_add_grad_i16_finish},
        .fold_sums = {bias_add_grad_fold_i16_columns, bias_add_grad_fold_i16_rows, bias_add_grad_i16_finish}},
    {
        .lanes = VI32_LANES, .sum_size = sizeof(int32_t),
        .fold_terms = {bias_add_grad_fold_i32_columns, bias_add_grad_fold_i32_rows, bias_add_grad_i32_finish},
        .fold_sums = {bias_add_grad_fold_i32_columns, bias_add_grad_fold_i32_rows, bias_add_grad_i32_finish}},
    {
        .lanes = VI64_LANES, .sum_size = sizeof(int64_t),
        .fold_terms = {bias_add_grad_fold_i64_columns, bias_add_grad_fold_i64_rows, bias_add_grad_i64_finish},
        .fold_sums = {bias_add_grad_fold_i64_columns, bias_add_grad_fold_i64_rows, bias_add_grad_i64_finish}},
    /* bias_add_grad_u8 computes the same bits as bias_add_grad_i8. */
    {
        .lanes = VI8_LANES, .sum_size = sizeof(int8_t),
        .fold_terms = {bias_add_grad_fold_i8_columns, bias_add_grad_fold_i8_rows, bias_add_grad_i8_finish},
        .fold_sums = {bias_add_grad_fold_i8_columns, bias_add_grad_fold_i8_rows, bias_add_grad_i8_finish}},
    /* bias_add_grad_u16 computes the same bits as bias_add_grad_i16. */
    {
        .lanes = VI16_LANES, .sum_size = sizeof(int16_t),
        .fold_terms = {bias_add_grad_fold_i16_columns, bias_add_grad_fold_i16_rows, bias_add_grad_i16_finish},
        .fold_sums = {bias_add_grad_fold_i16_columns, bias_add_grad_fold_i16_rows, bias_add_grad_i16_finish}},
    /* bias_add_grad_u32 computes the same bits as bias_add_grad_i32. */
    {
        .lanes = VI32_LANES, .sum_size = sizeof(int32_t),
        .fold_terms = {bias_add_grad_fold_i32_columns, bias_add_grad_fold_i32_rows, bias_add_grad_i32_finish},
        .fold_sums = {bias_add_grad_fold_i32_columns, bias_add_grad_fold_i32_rows, bias_add_grad_i32_finish}},
    /* bias_add_grad_u64 computes the same bits as bias_add_grad_i64. */
    {
        .lanes = VI64_LANES, .sum_size = sizeof(int64_t),
        .fold_terms = {bias_add_grad_fold_i64_columns, bias_add_grad_fold_i64_rows, bias_add_grad_i64_finish},
        .fold_sums = {bias_add_grad_fold_i64_columns, bias_add_grad_fold_i64_rows, bias_add_grad_i64_finish}},
    {
        .lanes = VC64_LANES, .sum_size = sizeof(opf_c64),
        .fold_terms = {bias_add_grad_fold_c64_columns, bias_add_grad_fold_c64_rows, bias_add_grad_c64_finish},
        .fold_sums = {bias_add_grad_fold_c64_columns, bias_add_grad_fold_c64_rows, bias_add_grad_c64_finish}},
    {
        .lanes = VC128_LANES, .sum_size = sizeof(opf_c128),
        .fold_terms = {bias_add_grad_fold_c128_columns, bias_add_grad_fold_c128_rows, bias_add_grad_c128_finish},
        .fold_sums = {bias_add_grad_fold_c128_columns, bias_add_grad_fold_c128_rows, bias_add_grad_c128_finish}},
};

#endif
