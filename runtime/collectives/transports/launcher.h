/* What torchrun, Open MPI, MPICH and Slurm tell the processes that they start. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_LAUNCHER_H
#define OPF_COLLECTIVES_TRANSPORTS_LAUNCHER_H

#include "core/error.h"

#include <stdint.h>

/* Fails if there is no launcher, or if its ranks are on several hosts. */
opf_status opf_launcher_place(const char *caller, int *rank, int *size, opf_error *error);

/* How many ranks a launcher says that it has started, and its name; or 0. An mpirun's word
 * comes before any other's. */
int opf_launcher_started(const char **name);

/* A hash of name and of what tells this job from others. */
uint64_t opf_launcher_key(const char *name);

#endif
