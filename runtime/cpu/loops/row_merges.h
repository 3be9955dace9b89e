/* A loop along each row that ends in reductions. row_leaves.h has its words. */
OPF_INLINE void OPF_NAMED(_loop)(const opf_row_block *given, bool is_short) {
    enum { span = OPF_LEAF_SPAN, STEPS = span / OPF_LANES };
    const opf_row_block *block = OPF_PRIVATE_COPY(given);
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
    const size_t last = OPF_LAST_VECTOR;
    OPF_EACH(OPF_PHASE_BEGIN, OPF_PHASE_STAGE)
    OPF_EACH_OUTPUT(OPF_PHASE_BEGIN, OPF_PHASE_TARGETS)
    for (size_t row = 0; row < block->rows; row++) {
        OPF_EACH(OPF_ROW_BEGIN, OPF_PHASE_STAGE)
        OPF_EACH_OUTPUT(OPF_ROW_BEGIN, OPF_PHASE_TARGETS)
        bool is_last = false;
        for (size_t leaf = 0, i = is_short ? 0 : block->begin; !is_last; leaf++) {
            is_last = is_short || block->end - i <= OPF_LEAF_COLUMNS;
            const size_t end = is_last ? block->end : i + OPF_LEAF_COLUMNS;
            if (block->outputs_ahead)
                opf_prefetch_outputs(given, row, i, end - i);
            OPF_EACH_OUTPUT(OPF_LEAF_BEGIN, OPF_PHASE_TARGETS)
            for (; end - i >= span; i += span) {
                OPF_EACH(OPF_ROW_AHEAD, OPF_PHASE_STAGE)
                OPF_MAY_BE_UNUSED size_t place = i, at = i;
                /* All are computed before any is kept, so that their chains can overlap. The comma
                 * drops a const. */
                __typeof__((void)0, OPF_PHASE_RESULT(OPF_ALONG)) results[STEPS];
                OPF_EACH_STEP {
                    at = place = i + step * OPF_LANES;
                    results[step] = OPF_PHASE_RESULT(OPF_ALONG);
                }
                OPF_EACH_STEP {
                    place = i + step * OPF_LANES;
                    const __auto_type result = results[step];
                    OPF_EACH_OUTPUT(OPF_LEAF_TAKE, OPF_PHASE_TARGETS)
                }
            }
            if (!is_short && i < end) {
                OPF_EACH_OUTPUT(OPF_REST_BEGIN, OPF_PHASE_TARGETS)
                for (size_t first = i, place = i; place < end; place += OPF_LANES) {
                    const size_t at = place < last ? place : last;
                    const __auto_type result = OPF_PHASE_RESULT(OPF_ALONG);
                    OPF_EACH_OUTPUT(OPF_REST_TAKE, OPF_PHASE_TARGETS)
                }
                OPF_EACH_OUTPUT(OPF_REST_END, OPF_PHASE_TARGETS)
            } else {
                OPF_EACH_OUTPUT(OPF_NO_REST, OPF_PHASE_TARGETS)
            }
            const size_t taken_up = is_last ? leaf : leaf & ~(leaf + 1);
            OPF_EACH_OUTPUT(OPF_LEAF_END, OPF_PHASE_TARGETS)
        }
    }
}

/* Rows of one leaf with nothing left over, as heads are, get a copy of the loop with little else in
 * it. */
OPF_FUNCTION void OPF_NAMED()(const opf_row_block *block) {
    if (OPF_LANES > 1 && block->columns <= OPF_LEAF_COLUMNS && block->columns % OPF_LEAF_SPAN == 0)
        OPF_NAMED(_loop)(block, true);
    else
        OPF_NAMED(_loop)(block, false);
}

OPF_FUNCTION void OPF_NAMED(_join)(const opf_row_block *block, size_t stretches) {
    const size_t count = stretches * block->rows;
    for (size_t apart = block->rows; apart < count; apart *= 2)
        for (size_t row = 0; row < block->rows; row++)
            for (size_t left = row; left + apart < count; left += 2 * apart) {
                OPF_EACH_OUTPUT(OPF_JOIN_PAIR, OPF_PHASE_TARGETS)
            }
}

#undef OPF_KERNEL
