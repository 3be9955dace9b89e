/* MPI in this process: the plug-in, and every endpoint that MPI still has work for. */
#ifndef OPF_COLLECTIVES_MPI_SESSION_H
#define OPF_COLLECTIVES_MPI_SESSION_H

#include "collectives/mpi/endpoint.h"

/* Makes an endpoint that has yet to join, and which opf_group_free frees. */
opf_status opf_mpi_open(const void *communicator, size_t bytes, opf_endpoint **endpoint,
                        opf_error *error);

#endif
