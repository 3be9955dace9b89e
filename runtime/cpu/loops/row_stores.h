/* The loop along each row that ends in stores. row_leaves.h has its words. */
OPF_FUNCTION void OPF_NAMED()(const opf_row_block *given) {
    enum { span = OPF_LANES };
    const opf_row_block *block = OPF_PRIVATE_COPY(given);
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
    const size_t last = block->end > OPF_LANES ? block->end - OPF_LANES : 0;
    OPF_EACH(OPF_PHASE_BEGIN, OPF_PHASE_STAGE)
    for (size_t row = 0; row < block->rows; row++) {
        OPF_EACH(OPF_ROW_BEGIN, OPF_PHASE_STAGE)
        OPF_EACH_OUTPUT(OPF_ROW_BEGIN, OPF_PHASE_TARGETS)
        /* The last vector overlaps the one before, whose store may be to an input. */
        size_t i = last;
        OPF_MAY_BE_UNUSED size_t at = last, place = (block->end - 1) / OPF_LANES * OPF_LANES;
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
        OPF_EACH_OUTPUT(OPF_PUT, OPF_PHASE_TARGETS)
    }
}

#undef OPF_KERNEL
