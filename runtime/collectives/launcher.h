/* What torchrun, Open MPI, MPICH and Slurm tell the processes that they start. */
#ifndef OPF_COLLECTIVES_LAUNCHER_H
#define OPF_COLLECTIVES_LAUNCHER_H

#include "core/error.h"

#include <stdint.h>

/* Fails if there is no launcher, or if its ranks are on several hosts. */
opf_status opf_launcher_place(const char *caller, int *rank, int *size, opf_error *error);

/* How many ranks mpirun says that it has started, or 0. */
int opf_launcher_mpi_size(void);

/* A hash of name and of what tells this job from others. */
uint64_t opf_launcher_key(const char *name);

#endif
