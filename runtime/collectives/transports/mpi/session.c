/* Leaving a group never waits. An endpoint that has been freed stays on a list until its peers have
 * left too, and is looked after whenever another is made or freed, and before MPI ends. */
#include "collectives/transports/mpi/session.h"

#include "collectives/transports/launcher.h"
#include "core/plugin.h"
#include "core/wait.h"

#include <unistd.h>

#define CALLER "opf_group_new_mpi"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static const opf_mpi_entries *mpi;
static bool allows_any_thread, has_ended;
static _Atomic pid_t started_by;
static opf_endpoint *endpoints;

static bool is_inherited(void) {
    return started_by && started_by != getpid();
}

static void sweep(void) {
    for (opf_endpoint **at = &endpoints; *at;) {
        opf_endpoint *each = *at;
        if (each->is_released && opf_endpoint_part(each)) {
            *at = each->next;
            opf_endpoint_free(each);
        } else {
            at = &each->next;
        }
    }
}

static void release(opf_group *group) {
    pthread_mutex_lock(&lock);
    ((opf_endpoint *)group)->is_released = true;
    ((opf_endpoint *)group)->successor = NULL;
    sweep();
    pthread_mutex_unlock(&lock);
}

static const opf_transport over_mpi = {.run = opf_link_run,
                                       .fail = opf_endpoint_fail,
                                       .reset = opf_endpoint_reset,
                                       .release = release,
                                       .join = opf_endpoint_join};

void opf_mpi_hand_over(opf_endpoint *endpoint, opf_group *successor) {
    pthread_mutex_lock(&lock);
    endpoint->successor = successor;
    pthread_mutex_unlock(&lock);
}

/* Peers in shared memory would take a rank that is waiting for MPI to end for a slow one. */
static void fail_successors(void) {
    for (const opf_endpoint *each = endpoints; each; each = each->next) {
        opf_error why;
        opf_error_set(&why, OPF_CANCELLED, "rank %d has left the group", each->link.group.rank);
        if (each->successor)
            each->successor->transport->fail(each->successor, &why);
    }
}

/* MPI_Finalize waits for every rank without bound, so it is not safe with one that has gone silent.
 * A process that ends without it makes the launcher end the job. */
static bool before_the_end(void) {
    const double start = opf_now(), grace_for_the_silent = 1;
    bool is_safe = true;
    if (is_inherited())
        return false;
    pthread_mutex_lock(&lock);
    fail_successors();
    for (bool is_waiting = !has_ended; is_waiting; opf_pause_since(start)) {
        is_waiting = false;
        is_safe = true;
        for (opf_endpoint *each = endpoints; each; each = each->next) {
            const bool has_parted = opf_endpoint_part(each);
            is_waiting |= !has_parted;
            is_safe &= has_parted || !each->has_silent_peer;
        }
        if (opf_now() - start > (is_safe ? OPF_DEFAULT_TIMEOUT_SECONDS : grace_for_the_silent))
            break;
    }
    for (opf_endpoint *each = endpoints; each; each = each->next)
        opf_endpoint_end(each);
    sweep();
    has_ended = true;
    pthread_mutex_unlock(&lock);
    return is_safe;
}

static opf_status start(opf_error *error) {
    const void *found = NULL;
    OPF_TRY(opf_plugin_load("MPI", "libopforge-mpi.so", "opf_mpi_plugin", &found, error));
    const opf_mpi_entries *entries = found;
    const char *problem = entries->abi == OPF_MPI_ABI
                              ? entries->start(before_the_end, &allows_any_thread)
                              : "libopforge-mpi.so is from another release of opforge";
    if (problem)
        return OPF_FAIL(error, OPF_UNAVAILABLE, CALLER ": %s", problem);
    started_by = getpid();
    mpi = entries;
    return OPF_OK;
}

static opf_status check_size(bool is_world, int size, opf_error *error) {
    if (size > OPF_MAX_GROUP_SIZE)
        return OPF_REFUSE(error, CALLER ": the communicator has %d ranks, but may have at most %d",
                          size, OPF_MAX_GROUP_SIZE);
    /* Each process would be a group of its own, and every sum silently wrong. */
    const char *launcher = NULL;
    const int started = is_world && size == 1 ? opf_launcher_started(&launcher) : 0;
    if (started > 1)
        return OPF_FAIL(error, OPF_UNAVAILABLE,
                        CALLER ": %s started %d ranks, but MPI sees only one; use the mpirun "
                               "of the MPI that libopforge-mpi.so was built with, or srun with "
                               "an --mpi that it supports",
                        launcher, started);
    return OPF_OK;
}

static opf_status open_endpoint(const void *communicator, size_t bytes, opf_endpoint **endpoint,
                                opf_error *error) {
    if (!mpi)
        OPF_TRY(start(error));
    sweep();
    opf_channel *channel = NULL;
    int rank = 0, size = 0;
    const char *problem = mpi->open(communicator, bytes, &channel, &rank, &size);
    if (problem)
        return OPF_REFUSE(error, CALLER ": %s", problem);
    opf_status status = check_size(!communicator, size, error);
    if (status == OPF_OK)
        status = opf_endpoint_new(mpi, channel, &over_mpi, rank, size, endpoint, error);
    if (status != OPF_OK) {
        mpi->close(channel);
        return status;
    }
    (*endpoint)->allows_any_thread = allows_any_thread;
    (*endpoint)->next = endpoints;
    endpoints = *endpoint;
    return OPF_OK;
}

opf_status opf_mpi_open(const void *communicator, size_t bytes, opf_endpoint **endpoint,
                        opf_error *error) {
    if (is_inherited())
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        CALLER ": MPI is that of process %ld; this one only inherited it through "
                               "fork, and is no rank",
                        (long)started_by);
    pthread_mutex_lock(&lock);
    const opf_status status = open_endpoint(communicator, bytes, endpoint, error);
    pthread_mutex_unlock(&lock);
    return status;
}
