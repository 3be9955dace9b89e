/* A group made from an MPI communicator. Its ranks meet through MPI, and then move to shared memory
 * if they all can. */
#include "collectives/transports/mpi/session.h"
#include "collectives/transports/shm.h"
#include "cpu/thread_count.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

typedef struct mpi_group {
    opf_group group;
    bool may_use_shm;
    /* Kept even after a move, since its parting shows whether MPI can be ended. */
    opf_endpoint *endpoint;
    opf_group *carrier;   /* the endpoint, or a member of a group in shared memory */
    pthread_mutex_t lock; /* for changing the carrier, and for reaching it from outside a call */
    opf_error first_failure;
} mpi_group;

static bool has_moved(const mpi_group *self) {
    return self->carrier != &self->endpoint->link.group;
}

/* Passes on the status of a call. */
static opf_status note_timeout(opf_group *group, opf_status status) {
    const mpi_group *self = (mpi_group *)group;
    if (status == OPF_DEADLINE_EXCEEDED && has_moved(self))
        opf_endpoint_note_silence(self->endpoint, true);
    return status;
}

/* ---- Choosing the carrier */

/* Ranks can meet in shared memory if these are equal. Host names are not proof of that. */
typedef struct address {
    char boot[40]; /* empty if unknown */
    uint64_t network_namespace, user;
} address;

typedef struct introduction {
    address home;
    uint64_t key; /* at random; 0 if the rank is not to use shared memory */
} introduction;

static introduction introduce(bool may_use_shm) {
    introduction own = {.home.user = geteuid()};
    struct stat network;
    FILE *boot = fopen("/proc/sys/kernel/random/boot_id", "re");
    const bool is_known = boot && fgets(own.home.boot, sizeof own.home.boot, boot) &&
                          stat("/proc/self/ns/net", &network) == 0;
    if (boot)
        fclose(boot);
    if (is_known)
        own.home.network_namespace = network.st_ino;
    if (is_known && may_use_shm && getrandom(&own.key, sizeof own.key, GRND_NONBLOCK) < 0)
        own.key = 0;
    return own;
}

static opf_status move_to_shm(mpi_group *self, uint64_t key, double timeout, opf_error *error) {
    opf_group *member = NULL;
    OPF_TRY(opf_shm_new("mpi", key, self->group.rank, self->group.size, &member, error));
    pthread_mutex_lock(&self->lock);
    self->carrier = member;
    if (self->first_failure.status != OPF_OK)
        member->transport->fail(member, &self->first_failure);
    pthread_mutex_unlock(&self->lock);
    opf_mpi_hand_over(self->endpoint, member);
    return note_timeout(&self->group, opf_group_join(member, timeout, error));
}

static opf_status choose_carrier(mpi_group *self, introduction *all, double timeout,
                                 opf_error *error) {
    opf_link *link = (opf_link *)self->carrier;
    const introduction own = introduce(self->may_use_shm);
    const opf_collective introducing = opf_sharing_plan(&own, sizeof own, all, timeout);
    OPF_TRY(opf_link_run(self->carrier, &introducing, error));
    int on_this_host = 1;
    bool can_move = self->group.size <= OPF_MAX_SHM_GROUP_SIZE;
    for (int rank = 0; rank < self->group.size; rank++) {
        on_this_host += rank != self->group.rank && strcmp(all[rank].home.boot, own.home.boot) == 0;
        can_move &= all[rank].key && memcmp(&all[rank].home, &own.home, sizeof own.home) == 0;
    }
    const size_t cpus_each = opf_usable_cpus() / (size_t)on_this_host;
    link->spare_threads = cpus_each ? (int)opf_lesser(cpus_each, opf_context_threads(NULL)) : 1;
    return can_move ? move_to_shm(self, all[0].key, timeout, error) : OPF_OK;
}

static opf_status join(opf_group *group, double timeout, opf_error *error) {
    mpi_group *self = (mpi_group *)group;
    introduction *all = calloc((size_t)group->size, sizeof *all);
    if (!all)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_group_join: out of memory");
    opf_status status = opf_endpoint_join(self->carrier, timeout, error);
    if (status == OPF_OK)
        status = choose_carrier(self, all, timeout, error);
    free(all);
    return status;
}

/* ---- Forwarding */

static opf_group *carrier_of(opf_group *group) {
    return ((mpi_group *)group)->carrier;
}

static opf_status run(opf_group *group, const opf_collective *plan, opf_error *error) {
    return note_timeout(group, opf_link_run(carrier_of(group), plan, error));
}

static opf_status reset(opf_group *group, double timeout, opf_error *error) {
    const mpi_group *self = (mpi_group *)group;
    const opf_status status = self->carrier->transport->reset(self->carrier, timeout, error);
    if (status == OPF_OK && has_moved(self))
        opf_endpoint_note_silence(self->endpoint, false);
    return note_timeout(group, status);
}

static void fail(opf_group *group, const opf_error *why) {
    mpi_group *self = (mpi_group *)group;
    pthread_mutex_lock(&self->lock);
    if (self->first_failure.status == OPF_OK)
        self->first_failure = *why;
    self->carrier->transport->fail(self->carrier, why);
    pthread_mutex_unlock(&self->lock);
}

static void release(opf_group *group) {
    mpi_group *self = (mpi_group *)group;
    if (has_moved(self))
        opf_group_free(&self->endpoint->link.group);
    opf_group_free(self->carrier);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* The endpoint stays on the session's list, which a child leaves alone. */
static void discard(opf_group *group) {
    mpi_group *self = (mpi_group *)group;
    if (has_moved(self))
        self->carrier->transport->discard(self->carrier);
    free(self);
}

static const opf_transport through_carrier = {
    .run = run, .fail = fail, .reset = reset, .release = release, .join = join, .discard = discard};

opf_status opf_group_new_mpi(const void *communicator, size_t communicator_size, unsigned flags,
                             opf_group **group, opf_error *error) {
    if (!group)
        return OPF_REFUSE(error, "opf_group_new_mpi: group is NULL");
    if (flags & ~OPF_MPI_NO_SHM)
        return OPF_REFUSE(
            error, "opf_group_new_mpi: flags is 0x%x, but must be 0 or OPF_MPI_NO_SHM", flags);
    opf_endpoint *endpoint = NULL;
    OPF_TRY(opf_mpi_open(communicator, communicator_size, &endpoint, error));
    mpi_group *self = calloc(1, sizeof *self);
    if (!self) {
        opf_group_free(&endpoint->link.group);
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_group_new_mpi: out of memory");
    }
    const char *setting = getenv("OPF_MPI_SHM");
    self->may_use_shm = !(flags & OPF_MPI_NO_SHM) && !(setting && strcmp(setting, "0") == 0);
    self->endpoint = endpoint;
    self->carrier = &endpoint->link.group;
    self->group.transport = &through_carrier;
    self->group.rank = self->carrier->rank;
    self->group.size = self->carrier->size;
    self->group.standing = OPF_NOT_JOINED;
    self->group.process = getpid();
    pthread_mutex_init(&self->lock, NULL);
    *group = &self->group;
    return OPF_OK;
}
