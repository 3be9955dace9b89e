/* The two loops that end in sums, in the order of cpu/reduce_order.h. Takes
 * OPF_FOLD(suffix) for its functions' names, OPF_TERM for the stage, and OPF_INIT. */
#define OPF_ROW_OF(type, n, row) OPF_TERM_ROW(opf_stored_##type, block, n, row)
#define OPF_MERGED(a, b) OPF_NAMED(_merge)(block->attrs, a, b)

/* bf16 terms load fastest with their even and odd elements apart, and are put in order once summed.
 */
#if 0 OPF_EACH(OPF_COUNT_SPLIT, OPF_TERM)
#define OPF_IN_ORDER vf32_unsplit
#define OPF_FIRST vf32_first_split
#else
#define OPF_IN_ORDER OPF_JUST
#define OPF_FIRST OPF_V(first)
#endif

OPF_INLINE OPF_VECTOR OPF_FOLD(_term)(const opf_fold_block *block, OPF_MAY_BE_UNUSED size_t row,
                                      OPF_MAY_BE_UNUSED size_t i) {
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
    OPF_EACH(OPF_BEGIN, OPF_TERM)
    OPF_EACH(OPF_AT_ROW, OPF_TERM)
    return OPF_VALUE_OF(OPF_TERM);
}

OPF_INLINE OPF_VECTOR OPF_FOLD(_group)(const opf_fold_block *block, size_t row, size_t rows,
                                       size_t i) {
    OPF_VECTOR sum = OPF_V(splat)(OPF_INIT);
    OPF_UNROLLED for (size_t step = 0; step < rows; step++) sum =
        OPF_MERGED(sum, OPF_FOLD(_term)(block, row, i + step * block->stride));
    return sum;
}

/* The sum of a block's only row. */
OPF_INLINE OPF_VECTOR OPF_FOLD(_single)(const opf_fold_block *block, size_t i) {
    return OPF_IN_ORDER(OPF_FOLD(_group)(block, 0, 1, i));
}

OPF_FUNCTION void OPF_FOLD(_columns)(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - OPF_LANES;
    OPF_VECTOR sums[OPF_STRIP_BYTES / sizeof(OPF_VECTOR)];
    size_t row = 0;
    for (; block->rows - row >= OPF_GROUP_ROWS; row += OPF_GROUP_ROWS) {
        size_t step = 0, i = 0;
        for (; i + OPF_LANES <= last; step += 2, i += 2 * OPF_LANES) {
            const OPF_VECTOR sum = OPF_FOLD(_group)(block, row, OPF_GROUP_ROWS, i);
            const OPF_VECTOR other = OPF_FOLD(_group)(block, row, OPF_GROUP_ROWS, i + OPF_LANES);
            sums[step] = row == 0 ? sum : OPF_MERGED(sums[step], sum);
            sums[step + 1] = row == 0 ? other : OPF_MERGED(sums[step + 1], other);
        }
        for (; i < block->columns; step++, i += OPF_LANES) {
            const OPF_VECTOR sum =
                OPF_FOLD(_group)(block, row, OPF_GROUP_ROWS, i < last ? i : last);
            sums[step] = row == 0 ? sum : OPF_MERGED(sums[step], sum);
        }
    }
    for (size_t step = 0, i = 0; i < block->columns; step++, i += OPF_LANES) {
        const size_t at = i < last ? i : last;
        OPF_VECTOR sum = OPF_FOLD(_group)(block, row, block->rows % OPF_GROUP_ROWS, at);
        sum = row == 0 ? sum : OPF_MERGED(sums[step], sum);
        OPF_V(store)((OPF_LANE *)block->sums + at, OPF_IN_ORDER(sum), false);
    }
}

OPF_INLINE OPF_LANE OPF_FOLD(_row)(const opf_fold_block *block, size_t row) {
    enum { STEPS = OPF_VIRTUAL_BYTES / sizeof(OPF_VECTOR), span = STEPS * OPF_LANES };
    OPF_EACH(OPF_AT_ROW, OPF_TERM)
    OPF_VECTOR sums[STEPS];
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++) sums[step] = OPF_V(splat)(OPF_INIT);
    size_t i = 0;
    for (; block->columns - i >= span; i += span) {
        OPF_EACH(OPF_AHEAD, OPF_TERM)
        OPF_UNROLLED for (size_t step = 0; step < STEPS; step++) sums[step] =
            OPF_MERGED(sums[step], OPF_FOLD(_term)(block, row, i + step * OPF_LANES));
    }
    OPF_UNROLLED for (size_t step = 0; step < STEPS; step++, i += OPF_LANES) {
        if (i >= block->columns)
            break;
        const OPF_VECTOR sum = OPF_MERGED(sums[step], OPF_FOLD(_term)(block, row, i));
        sums[step] = OPF_FIRST(block->columns - i, sum, sums[step]);
    }
    /* A half that lies past the end of the row holds only init, on every instruction set. */
    OPF_UNROLLED for (size_t half = STEPS / 2; half > 0; half /= 2)
        OPF_UNROLLED for (size_t step = 0; step < half;
                          step++) if (half * OPF_LANES < block->columns) sums[step] =
            OPF_MERGED(sums[step], sums[step + half]);
    OPF_VECTOR sum = OPF_IN_ORDER(sums[0]);
    OPF_UNROLLED for (size_t half = OPF_LANES / 2; half > 0; half /= 2) if (half < block->columns)
        sum = OPF_MERGED(sum, OPF_V(shift_down)(sum, half));
    return OPF_V(lane0)(sum);
}

/* The loop is there twice so that the compiler makes a copy for rows within one vector, where
 * little of a row's work is left. */
OPF_FUNCTION void OPF_FOLD(_rows)(const opf_fold_block *given) {
    const opf_fold_block *block = OPF_PRIVATE_COPY(given);
    if (block->columns <= OPF_LANES)
        for (size_t row = 0; row < block->rows; row++)
            ((OPF_LANE *)block->sums)[row] = OPF_FOLD(_row)(block, row);
    else
        for (size_t row = 0; row < block->rows; row++)
            ((OPF_LANE *)block->sums)[row] = OPF_FOLD(_row)(block, row);
}

#undef OPF_ROW_OF
#undef OPF_MERGED
#undef OPF_IN_ORDER
#undef OPF_FIRST
#undef OPF_FOLD
#undef OPF_TERM
