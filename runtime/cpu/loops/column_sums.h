/* What a loop that ends in stores needs if it also sums over rows. Its SUM targets each have a part
 * of a slot, which is laid out as a kept value is. */
OPF_FUNCTION void OPF_NAMED(_add)(void *to, const void *from, size_t bytes) {
    OPF_LANE *left = to;
    const OPF_LANE *right = from;
    for (size_t i = 0; i < bytes / sizeof(OPF_LANE); i += OPF_LANES)
        OPF_V(store)(left + i, OPF_V(add)(OPF_V(load)(left + i), OPF_V(load)(right + i)), false);
}

OPF_FUNCTION void OPF_NAMED(_store)(void *const *outputs, const void *slot, size_t columns) {
    const size_t pitch = (columns + OPF_LANES - 1) / OPF_LANES * OPF_LANES;
    const size_t last = columns > OPF_LANES ? columns - OPF_LANES : 0;
    for (size_t place = 0; place < pitch; place += OPF_LANES) {
        const size_t at = place < last ? place : last;
        OPF_EACH_OUTPUT(OPF_FINISH, OPF_PHASE_TARGETS)
    }
}

static const opf_column_kernels OPF_NAMED(_sums) = {OPF_NAMED(_add), OPF_NAMED(_store),
                                                    OPF_SUM_COUNT};

/* A finished group is added to the subtrees that it completes, and stays on the stack. */
OPF_INLINE void OPF_NAMED(_end_row)(opf_sum_stack *stack) {
    const size_t end = ++stack->row;
    if (end & (stack->group_rows - 1) && end != stack->end_row)
        return;
    const size_t through = (end + stack->group_rows - 1) & ~(stack->group_rows - 1);
    for (size_t rows = 2 * stack->group_rows;
         !(through & (rows - 1)) && through - rows >= stack->first_row; rows *= 2) {
        stack->top -= stack->slot_bytes;
        OPF_NAMED(_add)(stack->top, stack->top + stack->slot_bytes, stack->slot_bytes);
    }
    stack->top += stack->slot_bytes;
}
