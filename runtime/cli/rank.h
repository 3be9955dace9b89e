/* One call that `opforge run` makes: a local op, or one rank of a collective. */
#ifndef OPF_CLI_RANK_H
#define OPF_CLI_RANK_H

#include "cli/run_options.h"
#include "core/op.h"
#include "opforge/eager.h"
#include "opforge/group.h"

typedef struct rank_call {
    const opf_op *op;
    opf_context *context;
    opf_eager *eager;
    opf_group *group; /* owned; NULL for a local op */
    opf_tensor *inputs[OPF_MAX_INPUTS];
    opf_tensor *results[OPF_MAX_OUTPUTS]; /* on the CPU, after a run that succeeded */
    opf_status status;                    /* of the run */
    opf_error error;
} rank_call;

/* Reads the rank's files and sets its attributes. call starts as zeros, but for its group. */
opf_status rank_prepare(rank_call *call, const opf_op *op, const run_options *options, size_t rank,
                        opf_error *error);

/* Replaces *tensor by a copy on the device, unless it is there. */
opf_status move_tensor(opf_context *context, opf_device device, opf_tensor **tensor,
                       opf_error *error);

/* What the options make of the number that plays a role in a collective; 0 if none does. */
opf_status rank_role_value(const opf_op *op, int role, const run_options *options,
                           opf_attr_value *value, opf_error *error);

void rank_run(rank_call *call);
void rank_release(rank_call *call);

#endif
