/* A backward op that sums over rows, or must first repeat a reduce, runs in passes. Each is a call
 * of a kernel on rows, which a device runs as any other, except that a per-channel output takes the
 * sum of its column. core/column_order.h has the order.
 *
 * A pass has the op's inputs, and its outputs in their order. For any other sum over rows it has a
 * per-row output of the compute type, whose values the device then adds. In NCHW a row is a plane,
 * and so per-channel operands have a value per row.
 *
 * A reduce also has a temporary of the compute type, with a value for each of its sums:
 *
 *   pass           last input   outputs
 *   total                       the temporary: the sums
 *   finish         temporary    those that are not per element, and the temporary's gradient
 *   rows, planes   temporary    those that are not per channel
 *
 * The finish takes the temporary as one row, which also stands in for each per-element input. Its
 * per-channel outputs are not summed, and its part of a rank-0 output counts as one more row's. */
#ifndef OPF_CORE_PASSES_H
#define OPF_CORE_PASSES_H

#include "core/call.h"

OPF_BEGIN_C

/* A matrix of the compute type, which may be overwritten, and where the sums of its columns go. */
typedef struct opf_column_terms {
    void *terms;
    size_t rows, columns;
    opf_dtype compute, dtype;
    void *sums;
} opf_column_terms;

typedef struct opf_pass_device opf_pass_device;
struct opf_pass_device {
    opf_status (*run)(const opf_pass_device *device, const opf_call *pass, opf_error *error);
    opf_status (*sum)(const opf_pass_device *device, const opf_column_terms *terms,
                      opf_error *error);
    opf_dtype compute;
};

/* Whether any axes after the channel axis have one element. The primary must have rank 1 or more.
 */
static inline bool opf_channels_are_last(const opf_call *call) {
    const opf_tensor *primary = opf_primary_of(call);
    bool are_last = true;
    for (int axis = opf_call_channel_axis(call) + 1; axis < primary->rank; axis++)
        are_last &= primary->shape[axis] == 1;
    return are_last;
}

/* The scratch that the passes need between them, or a refusal of the call's strides. */
OPF_API opf_status opf_plan_passes(const opf_call *call, opf_dtype compute, size_t *bytes,
                                   opf_error *error);

OPF_API opf_status opf_run_passes(const opf_call *call, const opf_pass_device *device,
                                  char *scratch, opf_error *error);

OPF_END_C

#endif
