/* Generated from the specs by templates/op.c.in. Edit those, then run `ninja`. */
#include "core/op.h"

#include "llama_ops/ops.h"

extern const opf_op opf_gated_dot_op;

static const opf_op *const ops[] = {
    &opf_gated_dot_op,
    NULL,
};

const opf_library opf_library_llama_ops = {
    .abi = 2,
    .name = "llama_ops",
    .ops = ops,
    .op_count = OPF_COUNT(ops) - 1,
};
