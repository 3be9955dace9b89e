/* The loop along each row that ends in stores. row_leaves.h has its words. */
#if OPF_SUM_COUNT
#include "cpu/loops/column_sums.h"
#endif

OPF_FUNCTION void OPF_NAMED()(const opf_row_block *given) {
    enum { span = OPF_LANES };
    const opf_row_block *block = OPF_PRIVATE_COPY(given);
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
    const size_t last = block->end > OPF_LANES ? block->end - OPF_LANES : 0;
    const size_t last_place = (block->end - 1) / OPF_LANES * OPF_LANES;
    OPF_EACH(OPF_PHASE_BEGIN, OPF_PHASE_STAGE)
#if OPF_SUM_COUNT
    opf_sum_stack stack = *block->sums;
#endif
    for (size_t row = 0; row < block->rows; row++) {
#if OPF_SUM_COUNT
        const bool starts_group = !(stack.row & (stack.group_rows - 1));
#endif
        OPF_EACH(OPF_ROW_BEGIN, OPF_PHASE_STAGE)
        OPF_EACH_OUTPUT(OPF_ROW_BEGIN, OPF_PHASE_TARGETS)
        /* The last vector overlaps the one before, whose store may be to an input. */
        size_t i = last;
        OPF_MAY_BE_UNUSED size_t at = last, place = last_place;
        OPF_EACH(OPF_ROW_AHEAD, OPF_PHASE_STAGE)
        const __auto_type tail = OPF_PHASE_RESULT(OPF_ALONG);
        for (i = block->begin; i < last; i += OPF_LANES) {
            at = place = i;
            OPF_EACH(OPF_ROW_AHEAD, OPF_PHASE_STAGE)
            const __auto_type result = OPF_PHASE_RESULT(OPF_ALONG);
            OPF_EACH_OUTPUT(OPF_PUT, OPF_PHASE_TARGETS)
        }
        i = last;
        const __auto_type result = tail;
#if OPF_SUM_COUNT
        place = last_place;
#endif
        OPF_EACH_OUTPUT(OPF_PUT, OPF_PHASE_TARGETS)
#if OPF_SUM_COUNT
        OPF_NAMED(_end_row)(&stack);
        *block->sums = stack;
#endif
    }
}

#undef OPF_KERNEL
