/* A phase that runs once for each row, with a row in each lane. row_leaves.h has its words. */
OPF_FUNCTION void OPF_NAMED()(const opf_row_block *block) {
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
    OPF_EACH(OPF_PHASE_BEGIN, OPF_PHASE_STAGE)
    for (size_t row = 0; row < block->rows; row += OPF_LANES) {
        const size_t left = block->rows - row;
        OPF_MAY_BE_UNUSED const size_t count = left < OPF_LANES ? left : OPF_LANES;
        OPF_EACH(OPF_GATHER, OPF_PHASE_STAGE)
        const __auto_type result = OPF_PHASE_RESULT(OPF_ACROSS);
        OPF_EACH_OUTPUT(OPF_SCATTER, OPF_PHASE_TARGETS)
    }
}

#undef OPF_KERNEL
