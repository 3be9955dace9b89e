/* What the ranks of a collective call must agree on: the op, the shape, the values of host
 * inputs, and the attributes other than lists, the timeout, the hint and the group's key.
 * Ranks that merge on the CPU must also round and flush alike, or their bits would differ. */
#ifndef OPF_COLLECTIVES_SIGNATURE_H
#define OPF_COLLECTIVES_SIGNATURE_H

#include "collectives/plan.h"

/* It holds no pointer, so it can be sent. */
typedef struct opf_signature {
    char op[64];
    int64_t rank, shape[OPF_MAX_RANK];
    int64_t attrs[OPF_MAX_ATTRS]; /* the bits of each value, or 0 where ranks may differ */
    uint64_t host_inputs;         /* a hash */
    int64_t device_type, float_mode;
} opf_signature;

void opf_signature_of(const opf_collective *plan, opf_signature *signature);

/* Says how the call of a rank differs from that of rank 0. op is this rank's own. */
opf_status opf_signature_mismatch(const opf_op *op, const opf_signature *of_first, int rank,
                                  const opf_signature *of_rank, opf_error *error);

#endif
