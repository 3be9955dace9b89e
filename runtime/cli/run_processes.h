/* `opforge run` with a process for each rank. */
#ifndef OPF_CLI_RUN_PROCESSES_H
#define OPF_CLI_RUN_PROCESSES_H

#include "cli/run_options.h"
#include "core/op.h"

/* This process is rank 0, and starts the others. */
opf_status run_in_shared_memory(const opf_op *op, const run_options *options, size_t ranks,
                                opf_error *error);

/* This process is the rank that MPI says. */
opf_status run_under_mpi(const opf_op *op, const run_options *options, size_t ranks,
                         opf_error *error);

#endif
