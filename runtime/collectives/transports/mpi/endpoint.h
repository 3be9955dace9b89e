/* A link whose steps are MPI messages between buffers of its own. MPI never sees a caller's memory,
 * because after a timeout it would still own it.
 *
 * A rank that fails sends every peer a notice. To reset or leave, it then sends a marker, and
 * discards what comes from each peer up to that peer's marker. Messages between two ranks keep
 * their order, so none is left over to be taken for part of a later call. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_MPI_ENDPOINT_H
#define OPF_COLLECTIVES_TRANSPORTS_MPI_ENDPOINT_H

#include "collectives/link.h"
#include "collectives/transports/mpi/plugin.h"

#include <pthread.h>

typedef enum opf_marker { OPF_NO_MARKER, OPF_RESET_MARKER, OPF_LAST_MARKER } opf_marker;

typedef struct opf_notice {
    uint64_t steps; /* that the sender has completed, and which its peers may still complete too */
    opf_error why;
} opf_notice;

typedef struct opf_endpoint {
    opf_link link;
    const opf_mpi_entries *mpi;
    bool allows_any_thread;
    char *buffers;
    size_t buffer_bytes;

    /* For the list of all endpoints, under its lock: */
    struct opf_endpoint *next;
    bool is_released;
    opf_group *successor; /* carries the calls in its place, unless NULL */

    pthread_mutex_t failing;
    _Atomic opf_status status; /* of the failure */
    opf_error failure;
    atomic_bool is_interrupted; /* failed as this rank since its reset began */

    pthread_mutex_t busy; /* held while in MPI; it guards the rest */
    opf_channel *channel; /* NULL once closed */
    enum { OPF_CHANNEL_NEW, OPF_CHANNEL_CONNECTING, OPF_CHANNEL_OPEN, OPF_CHANNEL_ENDED } stage;
    pthread_t caller; /* the thread that last used the group, and so may call MPI */
    uint64_t steps;
    double hook_ran_at;
    bool peers_know, has_silent_peer;
    opf_notice sent, heard; /* heard is the earliest, if its status is not OPF_OK */
    opf_marker marker_sent;
    opf_marker markers[]; /* received, by peer */
} opf_endpoint;

/* Takes over the channel if it succeeds. */
opf_status opf_endpoint_new(const opf_mpi_entries *mpi, opf_channel *channel,
                            const opf_transport *transport, int rank, int size, opf_endpoint **made,
                            opf_error *error);

/* For the opf_transport of an endpoint. */
void opf_endpoint_fail(opf_group *group, const opf_error *why);
opf_status opf_endpoint_join(opf_group *group, double timeout, opf_error *error);
opf_status opf_endpoint_reset(opf_group *group, double timeout, opf_error *error);

/* Records what its successor has found out. */
void opf_endpoint_note_silence(opf_endpoint *self, bool has_silent_peer);

/* Takes leaving a little further, without waiting. Returns true once the peers have left too. */
bool opf_endpoint_part(opf_endpoint *self);

/* MPI is about to end, whatever the peers do. */
void opf_endpoint_end(opf_endpoint *self);

/* After opf_endpoint_part has returned true. */
void opf_endpoint_free(opf_endpoint *self);

/* Gives up the core, for longer the longer the wait since start has been. */
void opf_pause_since(double start);

#endif
