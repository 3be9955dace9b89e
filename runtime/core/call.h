/* The one path that every call takes: describe, verify, check the memory, launch. */
#ifndef OPF_CORE_CALL_H
#define OPF_CORE_CALL_H

#include "core/context.h"
#include "core/op.h"
#include "core/view.h"

OPF_BEGIN_C

/* A size or rank that is not known until run time. */
#define OPF_UNKNOWN (-1)

/* What an output must be. */
struct opf_result_shape {
    opf_dtype dtype;
    int rank;
    int64_t sizes[OPF_MAX_RANK];
};

struct opf_call {
    const opf_op *op;
    opf_context *context;
    const opf_tensor *const *inputs;
    size_t input_count;               /* the op's, unless it has optional or variadic inputs */
    const opf_tensor *const *outputs; /* NULL until they exist */
    /* A word, 0 at first, that a native kernel keeps from one run of an opf_eager or of a graph's
     * node to the next. NULL in a typed call. */
    uint64_t *state;
    opf_attr_value attrs[OPF_MAX_ATTRS];

    /* Filled in along the way: */
    size_t variant; /* the row of the dispatch table */
    opf_device device;
    opf_view input_views[OPF_MAX_INPUTS], output_views[OPF_MAX_OUTPUTS];
};

static inline void opf_call_begin(opf_call *call, const opf_op *op, opf_context *context,
                                  const opf_tensor *const *inputs,
                                  const opf_tensor *const *outputs) {
    call->op = op;
    call->context = context;
    call->inputs = inputs;
    call->input_count = op->input_count;
    call->outputs = outputs;
    call->state = NULL;
}

/* Starts a call with default attributes. Type attributes are left to be inferred. */
OPF_API void opf_call_init(opf_call *call, const opf_op *op, opf_context *context,
                           const opf_tensor *const *inputs, const opf_tensor *const *outputs);

/* Infers the types, checks the attributes, picks the variant and runs the op's verifier. It reads
 * only the data of host inputs, and that may be NULL: the inputs may be mere descriptions, with
 * unknown sizes. */
OPF_API opf_status opf_call_verify(opf_call *call, opf_result_shape *results, opf_error *error);

/* Checks everything, then launches. A refused call writes nothing. */
OPF_API opf_status opf_call_run(opf_call *call, opf_error *error);

/* The same, into new tensors that the caller must free. */
OPF_API opf_status opf_call_run_allocating(opf_call *call, opf_tensor **results, opf_error *error);

/* Checks the inputs of a call that has no outputs yet, and says what those must be. */
OPF_API opf_status opf_call_plan(opf_call *call, opf_result_shape *results, opf_error *error);

/* Runs a planned call that has since been given outputs, without checking its inputs again. */
OPF_API opf_status opf_call_run_planned(opf_call *call, const opf_result_shape *results,
                                        opf_error *error);

/* Gives up on a call for the reason in why, which it copies to error. */
OPF_API opf_status opf_call_abandon(const opf_call *call, const opf_error *why, opf_error *error);

/* A typed function, for any operands. attrs is the op's struct, or NULL. */
OPF_API opf_status opf_call_typed(const opf_op *op, opf_context *context,
                                  const opf_tensor *const *inputs, const void *attrs,
                                  const opf_tensor *const *outputs, opf_error *error);

/* The same for an op whose last input is optional, or else variadic and given in rest. */
OPF_API opf_status opf_call_typed_open(const opf_op *op, opf_context *context,
                                       const opf_tensor *const *inputs,
                                       const opf_tensor *const *rest, size_t rest_count,
                                       const void *attrs, const opf_tensor *const *outputs,
                                       opf_error *error);

static inline opf_dtype opf_operand_dtype(const opf_call *call, const opf_operand_info *operand) {
    return operand->dtype ? operand->dtype : (opf_dtype)call->attrs[operand->type_attr].integer;
}

static inline const opf_tensor *opf_primary_of(const opf_call *call) {
    return call->inputs[call->op->primary];
}

/* The primary input, seen as [outer, channels, inner]. */
typedef struct opf_channel_split {
    size_t outer, channels, inner;
} opf_channel_split;

/* The primary input must have a known rank of 1 or more. */
static inline int opf_call_channel_axis(const opf_call *call) {
    const opf_layout_info *layout = &call->op->layout;
    if (layout->channels_first && call->attrs[layout->attr].integer == layout->channels_first)
        return 1;
    return opf_primary_of(call)->rank - 1;
}

/* A reduce with outputs of rank 0 sees one channel, whose plane is all the elements. */
static inline opf_channel_split opf_call_split(const opf_call *call) {
    const opf_tensor *primary = opf_primary_of(call);
    if (call->op->output_count && call->op->outputs[0].single) {
        const opf_channel_split whole = {1, 1, opf_tensor_elements(primary)};
        return whole;
    }
    const int channel_axis = opf_call_channel_axis(call);
    opf_channel_split split = {1, (size_t)primary->shape[channel_axis], 1};
    for (int axis = 0; axis < channel_axis; axis++)
        split.outer *= (size_t)primary->shape[axis];
    for (int axis = channel_axis + 1; axis < primary->rank; axis++)
        split.inner *= (size_t)primary->shape[axis];
    return split;
}

OPF_END_C

#endif
