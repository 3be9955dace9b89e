#include "collectives/transports/mpi/plugin.h"

#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { REQUESTS_PER_PEER = 8 };

typedef struct batch {
    MPI_Request *requests;
    int *peers;
    int count;
} batch;

struct opf_channel {
    MPI_Comm parent, own;
    bool is_connecting;
    int capacity;
    batch sends, receives;
    int *finished; /* scratch for MPI_Testsome */
    MPI_Status *statuses;
};

static const char *problem(int code) {
    static _Thread_local char text[MPI_MAX_ERROR_STRING];
    int length = 0;
    if (code == MPI_SUCCESS)
        return NULL;
    return MPI_Error_string(code, text, &length) == MPI_SUCCESS ? text : "an unknown error of MPI";
}

#define TRY(call)                             \
    do {                                      \
        const char *problem_ = problem(call); \
        if (problem_)                         \
            return problem_;                  \
    } while (0)

/* ---- Starting and ending MPI */

static bool (*end_channels)(void);
static pid_t initialised_by;

static bool is_finalised(void) {
    int answer = 0;
    MPI_Finalized(&answer);
    return answer;
}

static void finalise_at_exit(void) {
    if (getpid() == initialised_by && !is_finalised() && end_channels())
        MPI_Finalize();
}

/* Over TCP, MPICH 4.0 hangs if a rank that is still polling answers a peer's disconnection: the
 * peer goes on to a barrier, where it no longer answers in turn (pmodels/mpich#6596). */
static void let_peers_stop_polling(void) {
#ifdef MPICH
    struct timespec left = {0, 250000000};
    while (nanosleep(&left, &left) != 0)
        continue;
#endif
}

/* MPI_Finalize begins by deleting the attributes of MPI_COMM_SELF. */
static int on_finalise(MPI_Comm communicator, int key, void *value, void *extra) {
    (void)communicator, (void)key, (void)value, (void)extra;
    end_channels();
    let_peers_stop_polling();
    return MPI_SUCCESS;
}

/* The program's own MPI takes the place of the one that the plug-in was linked with. This is one of
 * the few calls that is safe if they differ. */
static const char *check_library(void) {
    static char version[16384];
    int length = 0;
    MPI_Get_library_version(version, &length);
#ifdef OPEN_MPI
    if (strstr(version, "MPICH") || strstr(version, "Intel"))
        return "the plug-in was built for Open MPI, but the program uses another MPI; rebuild it "
               "with MPICC set to that one's mpicc";
#else
    if (strstr(version, "Open MPI"))
        return "the program uses Open MPI, but the plug-in was built for another MPI; rebuild it "
               "with MPICC set to Open MPI's mpicc";
#endif
    return NULL;
}

static const char *start(bool (*before_the_end)(void), bool *allows_any_thread) {
    int is_initialised = 0, level = 0, key = 0;
    if (check_library())
        return check_library();
    if (is_finalised())
        return "MPI has been finalised";
    end_channels = before_the_end;
    TRY(MPI_Initialized(&is_initialised));
    if (!is_initialised) {
        TRY(MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level));
        initialised_by = getpid();
        atexit(finalise_at_exit);
    }
    TRY(MPI_Query_thread(&level));
    *allows_any_thread = level == MPI_THREAD_MULTIPLE;
    TRY(MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_finalise, &key, NULL));
    return problem(MPI_Comm_set_attr(MPI_COMM_SELF, key, NULL));
}

/* ---- Channels */

static void close_channel(opf_channel *channel) {
    if (channel->own != MPI_COMM_NULL && !is_finalised())
        MPI_Comm_free(&channel->own);
    free(channel->sends.requests);
    free(channel->sends.peers);
    free(channel->receives.requests);
    free(channel->receives.peers);
    free(channel->finished);
    free(channel->statuses);
    free(channel);
}

static bool allocate_batch(batch *b, size_t capacity) {
    b->requests = calloc(capacity, sizeof(MPI_Request));
    b->peers = calloc(capacity, sizeof(int));
    return b->requests && b->peers;
}

static const char *open_channel(const void *communicator, size_t bytes, opf_channel **channel,
                                int *rank, int *size) {
    MPI_Comm parent = MPI_COMM_WORLD;
    int is_inter = 0;
    if (is_finalised())
        return "MPI has been finalised";
    if (communicator && bytes != sizeof(MPI_Comm))
        return "the communicator's size is not that of the plug-in's MPI_Comm";
    if (communicator)
        memcpy(&parent, communicator, sizeof(MPI_Comm));
    if (parent == MPI_COMM_NULL)
        return "the communicator is MPI_COMM_NULL";
    TRY(MPI_Comm_test_inter(parent, &is_inter));
    if (is_inter)
        return "the communicator is an intercommunicator";
    TRY(MPI_Comm_rank(parent, rank));
    TRY(MPI_Comm_size(parent, size));

    opf_channel *made = malloc(sizeof *made);
    if (!made)
        return "out of memory";
    const size_t capacity = (size_t)*size * REQUESTS_PER_PEER;
    *made = (opf_channel){.parent = parent, .own = MPI_COMM_NULL, .capacity = (int)capacity};
    made->finished = calloc(capacity, sizeof(int));
    made->statuses = calloc(capacity, sizeof(MPI_Status));
    if (!allocate_batch(&made->sends, capacity) || !allocate_batch(&made->receives, capacity) ||
        !made->finished || !made->statuses) {
        close_channel(made);
        return "out of memory";
    }
    *channel = made;
    return NULL;
}

/* Keeps the request that a call has just made in the batch's next place. */
static const char *keep(batch *b, int peer, int code) {
    if (code == MPI_SUCCESS)
        b->peers[b->count++] = peer;
    return problem(code);
}

static const char *connect_channel(opf_channel *channel) {
    batch *b = &channel->receives;
    channel->is_connecting = true;
    return keep(b, OPF_MPI_ANY, MPI_Comm_idup(channel->parent, &channel->own, b->requests));
}

/* ---- Messages */

static const char *send_bytes(opf_channel *channel, const void *data, size_t bytes, int peer,
                              int tag) {
    batch *b = &channel->sends;
    if (b->count == channel->capacity)
        return "too many messages are unfinished";
    return keep(
        b, peer,
        MPI_Isend(data, (int)bytes, MPI_BYTE, peer, tag, channel->own, &b->requests[b->count]));
}

static const char *receive_bytes(opf_channel *channel, void *data, size_t room, int peer, int tag) {
    batch *b = &channel->receives;
    if (b->count == channel->capacity)
        return "too many messages are unfinished";
    return keep(
        b, peer,
        MPI_Irecv(data, (int)room, MPI_BYTE, peer, tag, channel->own, &b->requests[b->count]));
}

static const char *poll_batch(const opf_channel *channel, batch *b, bool *is_done) {
    int finished = 0, kept = 0;
    int code = b->count ? MPI_Testsome(b->count, b->requests, &finished, channel->finished,
                                       channel->statuses)
                        : MPI_SUCCESS;
    for (int i = 0; code == MPI_ERR_IN_STATUS && i < finished; i++)
        if (channel->statuses[i].MPI_ERROR != MPI_SUCCESS)
            code = channel->statuses[i].MPI_ERROR;
    for (int i = 0; i < b->count; i++) {
        b->requests[kept] = b->requests[i];
        b->peers[kept] = b->peers[i];
        kept += b->requests[i] != MPI_REQUEST_NULL;
    }
    b->count = kept;
    *is_done = kept == 0;
    return problem(code);
}

static const char *poll_channel(opf_channel *channel, bool *all_received, bool *all_sent) {
    const char *trouble = poll_batch(channel, &channel->receives, all_received);
    if (!trouble && channel->is_connecting && *all_received) {
        channel->is_connecting = false;
        trouble = problem(MPI_Comm_set_errhandler(channel->own, MPI_ERRORS_RETURN));
    }
    return trouble ? trouble : poll_batch(channel, &channel->sends, all_sent);
}

static bool has_peer(const batch *b, int peer) {
    for (int i = 0; i < b->count; i++)
        if (b->peers[i] == peer)
            return true;
    return false;
}

static bool waits_for(const opf_channel *channel, int peer) {
    return has_peer(&channel->receives, peer) || has_peer(&channel->sends, peer);
}

static void cancel_receives(opf_channel *channel) {
    for (int i = 0; !channel->is_connecting && i < channel->receives.count; i++)
        MPI_Cancel(&channel->receives.requests[i]);
}

static const char *probe(opf_channel *channel, int *peer, int *tag) {
    int found = 0;
    MPI_Status status;
    TRY(MPI_Iprobe(*peer == OPF_MPI_ANY ? MPI_ANY_SOURCE : *peer,
                   *tag == OPF_MPI_ANY ? MPI_ANY_TAG : *tag, channel->own, &found, &status));
    *peer = found ? status.MPI_SOURCE : OPF_MPI_ANY;
    *tag = found ? status.MPI_TAG : OPF_MPI_ANY;
    return NULL;
}

static const char *take(opf_channel *channel, void *data, size_t room, int peer, int tag) {
    return problem(MPI_Recv(data, (int)room, MPI_BYTE, peer, tag, channel->own, MPI_STATUS_IGNORE));
}

__attribute__((visibility("default"))) const opf_mpi_entries opf_mpi_plugin = {
    .abi = OPF_MPI_ABI,
    .start = start,
    .open = open_channel,
    .connect = connect_channel,
    .close = close_channel,
    .send = send_bytes,
    .receive = receive_bytes,
    .poll = poll_channel,
    .waits_for = waits_for,
    .cancel_receives = cancel_receives,
    .probe = probe,
    .take = take,
};
