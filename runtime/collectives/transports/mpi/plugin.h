/* What libopforge-mpi.so offers: messages between ranks, and nothing else. Each MPI has an ABI of
 * its own, so this is all that is compiled against one. The plug-in uses nothing of libopforge.
 *
 * A function that returns text returns NULL, or else what went wrong. Only start may block. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_MPI_PLUGIN_H
#define OPF_COLLECTIVES_TRANSPORTS_MPI_PLUGIN_H

#include <stdbool.h>
#include <stddef.h>

#define OPF_MPI_ABI 1

/* As a peer or a tag. */
#define OPF_MPI_ANY (-1)

/* A communicator of our own, with its unfinished messages. One thread at a time may use it. */
typedef struct opf_channel opf_channel;

typedef struct opf_mpi_entries {
    int abi; /* stays first */

    /* Initialises MPI unless that has been done. before_the_end runs before MPI is finalised, and
     * perhaps twice. If MPI is ours, that happens at exit, unless before_the_end returns false. */
    const char *(*start)(bool (*before_the_end)(void), bool *allows_any_thread);

    /* Local. communicator points to an MPI_Comm of that many bytes, or is NULL for the world. */
    const char *(*open)(const void *communicator, size_t bytes, opf_channel **channel, int *rank,
                        int *size);
    /* Starts to duplicate the communicator. That counts as a receive, and comes before any other.
     */
    const char *(*connect)(opf_channel *channel);
    /* Once nothing is unfinished. */
    void (*close)(opf_channel *channel);

    /* At most 8 of each may be unfinished for each peer. Until then MPI owns the buffer. */
    const char *(*send)(opf_channel *channel, const void *data, size_t bytes, int peer, int tag);
    const char *(*receive)(opf_channel *channel, void *data, size_t room, int peer, int tag);
    const char *(*poll)(opf_channel *channel, bool *all_received, bool *all_sent);
    bool (*waits_for)(const opf_channel *channel, int peer); /* as of the last poll */
    /* Those that have begun to arrive still finish. */
    void (*cancel_receives)(opf_channel *channel);

    /* Finds the first message from *peer with *tag, and sets both; *peer is ANY if there is none.
     */
    const char *(*probe)(opf_channel *channel, int *peer, int *tag);
    /* Receives a short message that probe has found, and which has therefore arrived whole. */
    const char *(*take)(opf_channel *channel, void *data, size_t room, int peer, int tag);
} opf_mpi_entries;

#endif
