/* Generated from specs/ops.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* x * x */
OPF_INLINE vf32 channel_norm_term_vf32(vf32 x) {
    return vf32_mul(x, x);
}

/* a + b */
OPF_INLINE vf32 channel_norm_merge_vf32(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

/* norm = sqrt(merged) */
OPF_INLINE vf32 channel_norm_finish_vf32(vf32 merged) {
    return vf32_sqrt(merged);
}

OPF_INLINE vf32 channel_norm_f32_terms_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    if (rows == 0)
        return sum;
    const float *x = OPF_TERM_ROW(float, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = channel_norm_merge_vf32(sum,
                                      channel_norm_term_vf32(vf32_load(x + step * block->stride)));
    return sum;
}

static void channel_norm_f32_terms_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    vf32 sums[OPF_STRIP_BYTES / sizeof(vf32)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VF32_LANES <= last; step += 2, i += 2 * VF32_LANES) {
            const vf32 sum = channel_norm_f32_terms_group(block, row, OPF_GROUP_ROWS, i);
            const vf32 other = channel_norm_f32_terms_group(block, row, OPF_GROUP_ROWS, i + VF32_LANES);
            sums[step] = row == 0 ? sum : channel_norm_merge_vf32(sums[step], sum);
            sums[step + 1] = row == 0 ? other : channel_norm_merge_vf32(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VF32_LANES) {
            const vf32 sum = channel_norm_f32_terms_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : channel_norm_merge_vf32(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VF32_LANES) {
        vf32 sum = channel_norm_f32_terms_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : channel_norm_merge_vf32(sums[step], sum);
        vf32_store((float *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE float channel_norm_f32_terms_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    const float *x = OPF_TERM_ROW(float, block, 0, row);
    vf32 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vf32_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
        opf_prefetch_ahead(x + i, STEPS * VF32_LANES * sizeof *x);
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = channel_norm_merge_vf32(
                sums[step], channel_norm_term_vf32(vf32_load(x + i + step * VF32_LANES)));
    }
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VF32_LANES) {
        if (i >= block->columns)
            break;
        const vf32 sum = channel_norm_merge_vf32(sums[step],
                                                 channel_norm_term_vf32(vf32_load(x + i)));
        sums[step] = vf32_first(block->columns - i, sum, sums[step]);
    }
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VF32_LANES < block->columns)
                sums[step] = channel_norm_merge_vf32(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = channel_norm_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
    return vf32_lane0(sums[0]);
}

OPF_DEFINE_ROWS(channel_norm_f32_terms, float, VF32_LANES)

static void channel_norm_f32_finish_terms(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        float *norm = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = channel_norm_finish_vf32(channel_norm_f32_terms_group(terms, 0, 1, last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = channel_norm_finish_vf32(
                channel_norm_f32_terms_group(terms, 0, 1, i));
            vf32_store(norm + i, result, block->stream);
        }
        vf32_store(norm + last, tail, block->stream);
    }
}

OPF_INLINE vf32 channel_norm_fold_f32_group(const opf_fold_block *block, size_t row, size_t rows, size_t i) {
    vf32 sum = vf32_splat(0.0);
    if (rows == 0)
        return sum;
    const float *at = OPF_TERM_ROW(float, block, 0, row) + i;
    OPF_UNROLLED for (size_t step = 0; step < rows; step++)
        sum = channel_norm_merge_vf32(sum, vf32_load(at + step * block->stride));
    return sum;
}

static void channel_norm_fold_f32_columns(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    vf32 sums[OPF_STRIP_BYTES / sizeof(vf32)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + VF32_LANES <= last; step += 2, i += 2 * VF32_LANES) {
            const vf32 sum = channel_norm_fold_f32_group(block, row, OPF_GROUP_ROWS, i);
            const vf32 other = channel_norm_fold_f32_group(block, row, OPF_GROUP_ROWS, i + VF32_LANES);
            sums[step] = row == 0 ? sum : channel_norm_merge_vf32(sums[step], sum);
            sums[step + 1] = row == 0 ? other : channel_norm_merge_vf32(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += VF32_LANES) {
            const vf32 sum = channel_norm_fold_f32_group(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : channel_norm_merge_vf32(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += VF32_LANES) {
        vf32 sum = channel_norm_fold_f32_group(block, row, block->rows % OPF_GROUP_ROWS, i < last ? i : last);
        sum = row == 0 ? sum : channel_norm_merge_vf32(sums[step], sum);
        vf32_store((float *)block->sums + (i < last ? i : last), sum, false);
    }
}

OPF_INLINE float channel_norm_fold_f32_row(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(vf32) };
    const float *at = OPF_TERM_ROW(float, block, 0, row);
    vf32 sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
        sums[step] = vf32_splat(0.0);
    size_t i = 0;
    for (; block->columns - i >= STEPS * VF32_LANES; i += STEPS * VF32_LANES) {
        opf_prefetch_ahead(at + i, STEPS * VF32_LANES * sizeof *at);
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++)
            sums[step] = channel_norm_merge_vf32(sums[step], vf32_load(at + i + step * VF32_LANES));
    }
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += VF32_LANES) {
        if (i >= block->columns)
            break;
        const vf32 sum = channel_norm_merge_vf32(sums[step], vf32_load(at + i));
        sums[step] = vf32_first(block->columns - i, sum, sums[step]);
    }
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half; step++)
            if (half * VF32_LANES < block->columns)
                sums[step] = channel_norm_merge_vf32(sums[step], sums[step + half]);
    OPF_UNROLLED for (size_t half = VF32_LANES / 2; half > 0; half /= 2)
        if (half < block->columns)
            sums[0] = channel_norm_merge_vf32(sums[0], vf32_shift_down(sums[0], half));
    return vf32_lane0(sums[0]);
}

OPF_DEFINE_ROWS(channel_norm_fold_f32, float, VF32_LANES)

static void channel_norm_f32_finish(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        float *norm = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = channel_norm_finish_vf32(channel_norm_fold_f32_group(terms, 0, 1, last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = channel_norm_finish_vf32(
                channel_norm_fold_f32_group(terms, 0, 1, i));
            vf32_store(norm + i, result, block->stream);
        }
        vf32_store(norm + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_channel_norm_kernels)[] = {
    {
        .lanes = VF32_LANES, .sum_size = sizeof(float),
        .fold_terms = {channel_norm_f32_terms_columns, channel_norm_f32_terms_rows, channel_norm_f32_finish_terms},
        .fold_sums = {channel_norm_fold_f32_columns, channel_norm_fold_f32_rows, channel_norm_f32_finish}},
};

#endif
