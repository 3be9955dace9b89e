/* Generated from the specs by templates/op.c.in. Edit those, then run `ninja`. */
#include "released_ops/ops.h"

#include "core/op.h"

extern const opf_op opf_channel_norm_op;
extern const opf_op opf_scale_and_bound_op;
extern const opf_op opf_shifted_total_op;

static const opf_op *const ops[] = {
    &opf_channel_norm_op,
    &opf_scale_and_bound_op,
    &opf_shifted_total_op,
    NULL,
};

const opf_library opf_library_released_ops = {
    .abi = 2,
    .name = "released_ops",
    .ops = ops,
    .op_count = OPF_COUNT(ops) - 1,
};
