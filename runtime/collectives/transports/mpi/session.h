/* MPI in this process: the plug-in, and every endpoint that MPI still has work for. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_MPI_SESSION_H
#define OPF_COLLECTIVES_TRANSPORTS_MPI_SESSION_H

#include "collectives/transports/mpi/endpoint.h"

/* Makes an endpoint that has yet to join, and which opf_group_free frees. */
opf_status opf_mpi_open(const void *communicator, size_t bytes, opf_endpoint **endpoint,
                        opf_error *error);

/* The successor fails when MPI ends. Free the endpoint first. */
void opf_mpi_hand_over(opf_endpoint *endpoint, opf_group *successor);

#endif
