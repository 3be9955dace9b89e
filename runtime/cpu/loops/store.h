/* The loop that ends in stores. Takes OPF_STORE(suffix) for its functions' names,
 * OPF_RESULT for the stage, OPF_OUTPUTS, and OPF_PARAM_0 if the stage has that leaf. */
#define OPF_ROW_OF(type, n, row) OPF_INPUT_ROW(opf_stored_##type, block, n, row)
#define OPF_TILES (0 OPF_EACH(OPF_COUNT_TILES, OPF_RESULT))

enum {
    OPF_STORE(_lanes) = OPF_LANES,
    OPF_STORE(_tile_columns) = OPF_TILES ? OPF_TILE_COLUMNS(OPF_LANE, (OPF_TILES + !OPF_TILES)) : 0
};

OPF_INLINE void OPF_STORE(_loop)(const opf_map_block *given, opf_map_form form) {
    enum { span = OPF_LANES, tile_steps = OPF_STORE(_tile_columns) / OPF_LANES };
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    OPF_MAY_BE_UNUSED const opf_attr_value *attrs = block->attrs;
#ifdef OPF_READS_TERMS
    OPF_MAY_BE_UNUSED const opf_fold_block *terms = OPF_PRIVATE_COPY(block->terms);
#endif
#ifdef OPF_PART_TYPE
    OPF_MAY_BE_UNUSED const OPF_PART_TYPE *const first_parts[] = {
        block->parts[0], block->parts[block->part_count > 1]};
#endif
    const size_t last = block->columns - OPF_LANES, steps = (block->columns - 1) / OPF_LANES;
    OPF_EACH(OPF_BEGIN, OPF_RESULT)
    size_t channel = form == OPF_ALONG_ROWS ? block->channel : 0;
    for (size_t row = 0; row < block->rows; row++) {
        OPF_EACH(OPF_AT_ROW, OPF_RESULT)
        OPF_EACH_OUTPUT(OPF_AT_ROW, OPF_OUTPUTS)
        /* The last vector overlaps the one before, whose store may be to an input. */
        size_t i = last;
        OPF_MAY_BE_UNUSED size_t step = steps;
        OPF_EACH(OPF_AHEAD, OPF_RESULT)
        const __auto_type tail = OPF_VALUE_OF(OPF_RESULT);
        /* A short first step brings the later stores onto cache lines. */
        const size_t skew = (uintptr_t)output_0 % 64 / sizeof *output_0 % OPF_LANES;
        i = step = 0;
        if (OPF_LANES > 1 && form != OPF_FROM_TILE && __builtin_expect(block->writes_ahead, 0) &&
            skew) {
            const __auto_type result = OPF_VALUE_OF(OPF_RESULT);
            OPF_EACH_OUTPUT(OPF_PUT, OPF_OUTPUTS)
            i = OPF_LANES - skew;
        }
        for (; i < last; i += OPF_LANES, step++) {
            OPF_EACH(OPF_AHEAD, OPF_RESULT)
            const __auto_type result = OPF_VALUE_OF(OPF_RESULT);
            OPF_EACH_OUTPUT(OPF_PUT, OPF_OUTPUTS)
        }
        i = last;
        const __auto_type result = tail;
        OPF_EACH_OUTPUT(OPF_PUT, OPF_OUTPUTS)
        if (form == OPF_ALONG_ROWS)
            channel = opf_next_channel(block, channel);
    }
}

OPF_FUNCTION void OPF_STORE(_by_column)(const opf_map_block *block) {
    OPF_STORE(_loop)(block, OPF_ALONG_COLUMNS);
}

OPF_FUNCTION void OPF_STORE(_by_row)(const opf_map_block *block) {
    OPF_STORE(_loop)(block, OPF_ALONG_ROWS);
}

OPF_FUNCTION void OPF_STORE(_by_tile)(const opf_map_block *block) {
    OPF_STORE(_loop)(block, OPF_FROM_TILE);
}

#undef OPF_ROW_OF
#undef OPF_TILES
#undef OPF_STORE
#undef OPF_RESULT
#undef OPF_OUTPUTS
#undef OPF_PARAM_0
