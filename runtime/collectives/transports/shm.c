/* Each rank holds a record lock on one byte of the shared memory's file. The kernel drops it when
 * the process ends, and a forked child does not inherit it, so it shows whether the rank lives. */
#include "collectives/transports/shm.h"

#include "collectives/transports/launcher.h"
#include "collectives/transports/memory_link.h"
#include "collectives/transports/rendezvous.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#define JOIN "opf_group_join"

enum { FORMAT = 3 }; /* of the memory and the protocol */

static const double SERVE_SECONDS = 0.002, WATCH_SECONDS = 0.05;

typedef struct process_member {
    opf_member member;
    opf_rendezvous place;
    opf_link_memory *mapping;
    size_t bytes;
    /* Written under the member's lock: */
    atomic_bool is_seated;
    opf_error early_failure; /* from before then */
} process_member;

/* ---- Watching the others */

static struct flock lock_of(int rank) {
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = rank, .l_len = 1};
}

static int watch(opf_member *member) {
    const process_member *self = (process_member *)member;
    opf_rendezvous_serve(&self->place);
    for (int rank = 0; rank < member->link.group.size; rank++) {
        struct flock lock = lock_of(rank);
        /* F_GETLK would overlook ranks in this same process. */
        if (rank != member->link.group.rank &&
            atomic_load(&opf_member_seat(member, rank)->is_taken) &&
            fcntl(self->place.memory, F_OFD_GETLK, &lock) == 0 && lock.l_type == F_UNLCK)
            return rank;
    }
    return OPF_NO_RANK;
}

static void fail(opf_group *group, const opf_error *why) {
    process_member *self = (process_member *)group;
    opf_forkable_lock_take(&self->member.lock);
    const bool is_seated = self->is_seated;
    if (!is_seated && self->early_failure.status == OPF_OK)
        self->early_failure = *why;
    opf_forkable_lock_release(&self->member.lock);
    if (is_seated)
        opf_member_fail(group, why);
}

/* ---- Joining */

static opf_error early_failure(process_member *self) {
    opf_forkable_lock_take(&self->member.lock);
    const opf_error why = self->early_failure;
    opf_forkable_lock_release(&self->member.lock);
    return why;
}

static opf_status find_memory(process_member *self, double timeout, opf_error *error) {
    const int size = self->member.link.group.size;
    const double start = opf_now();
    for (;;) {
        OPF_TRY(opf_rendezvous_try(&self->place, opf_link_memory_bytes(size), error));
        if (self->place.memory >= 0)
            return OPF_OK;
        opf_wait_run_hook();
        /* An aborted rank tries a little longer, so that the others can hear of it. */
        const double waited = opf_now() - start;
        const opf_error why = early_failure(self);
        if (why.status != OPF_OK && waited > WATCH_SECONDS)
            return OPF_FAIL(error, why.status, JOIN ": %s", why.message);
        if (waited >= timeout)
            return OPF_FAIL(error, OPF_DEADLINE_EXCEEDED,
                            JOIN ": timed out after %g s: the first process to come to '%s' does "
                                 "not answer",
                            timeout, self->place.name);
    }
}

static opf_status map_memory(process_member *self, opf_error *error) {
    struct stat about = {0};
    void *mapping = MAP_FAILED;
    if (fstat(self->place.memory, &about) == 0)
        mapping = mmap(NULL, (size_t)about.st_size, PROT_READ | PROT_WRITE,
                       MAP_SHARED | MAP_POPULATE, self->place.memory, 0);
    if (mapping == MAP_FAILED)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED,
                        JOIN ": cannot map %zu bytes of shared memory: %s", (size_t)about.st_size,
                        strerror(errno));
    self->mapping = mapping;
    self->bytes = (size_t)about.st_size;
    if (self->place.is_host) {
        self->mapping->format = FORMAT;
        self->mapping->size = self->member.link.group.size;
    }
    if (self->mapping->format != FORMAT)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        JOIN ": the other ranks of '%s' run another release of opforge",
                        self->place.name);
    return OPF_OK;
}

static opf_status claim_seat(process_member *self, opf_error *why) {
    const opf_group *group = &self->member.link.group;
    if (self->mapping->size != group->size)
        return OPF_REFUSE(why, "rank %d says that '%s' has %d ranks, but the first to come said %d",
                          group->rank, self->place.name, group->size, self->mapping->size);
    opf_member_attach(&self->member, self->mapping);
    struct flock lock = lock_of(group->rank);
    const bool is_locked = fcntl(self->place.memory, F_SETLK, &lock) == 0;
    if (!is_locked && errno != EAGAIN && errno != EACCES)
        return OPF_FAIL(why, OPF_UNAVAILABLE, "rank %d cannot lock the shared memory: %s",
                        group->rank, strerror(errno));
    if (!is_locked || atomic_exchange(&opf_member_seat(&self->member, group->rank)->is_taken, true))
        return OPF_FAIL(why, OPF_ALREADY_EXISTS,
                        "rank %d came to '%s' twice; give each job its own name or OPF_JOB",
                        group->rank, self->place.name);
    return OPF_OK;
}

/* A process that finds no seat fails the others too: two jobs may be mixing. */
static opf_status sit_down(process_member *self, opf_error *error) {
    opf_error why;
    if (claim_seat(self, &why) != OPF_OK) {
        opf_link_memory_complain(self->mapping, &why);
        return OPF_FAIL(error, why.status, JOIN ": %s", why.message);
    }
    opf_forkable_lock_take(&self->member.lock);
    self->is_seated = true;
    opf_forkable_lock_release(&self->member.lock);
    why = early_failure(self);
    if (why.status != OPF_OK)
        opf_member_fail(&self->member.link.group, &why);
    return OPF_OK;
}

static opf_status meet(process_member *self, const opf_step *step, opf_error *error) {
    OPF_TRY(find_memory(self, step->timeout, error));
    OPF_TRY(map_memory(self, error));
    OPF_TRY(sit_down(self, error));
    return opf_link_step(&self->member.link, step, error);
}

/* This step also keeps every rank from going on before the host has given up the name. */
static opf_status count_cpus(process_member *self, const opf_step *step, opf_error *error) {
    opf_link *link = &self->member.link;
    cpu_set_t all, of_rank;
    if (sched_getaffinity(0, sizeof all, &all) != 0)
        memset(&all, 0xFF, sizeof all);
    memcpy(opf_next_post(link)->mail, &all, sizeof all);
    OPF_TRY(opf_link_step(link, step, error));
    for (int rank = 0; rank < link->group.size; rank++) {
        memcpy(&of_rank, opf_last_post(link, rank)->mail, sizeof of_rank);
        CPU_OR(&all, &all, &of_rank);
    }
    opf_member_set_cpus(&self->member, (size_t)CPU_COUNT(&all));
    return OPF_OK;
}

static opf_status join(opf_group *group, double timeout, opf_error *error) {
    process_member *self = (process_member *)group;
    const opf_step step = {.caller = JOIN, .timeout = timeout};
    self->member.watch_seconds = SERVE_SECONDS;
    const opf_status status = meet(self, &step, error);
    if (status != OPF_OK && self->is_seated)
        opf_rendezvous_serve(&self->place); /* those at the door learn why */
    opf_rendezvous_end(&self->place);
    self->member.watch_seconds = WATCH_SECONDS;
    return status == OPF_OK ? count_cpus(self, &step, error) : status;
}

/* ---- Making and freeing */

static void discard(opf_group *group) {
    process_member *self = (process_member *)group;
    opf_rendezvous_end(&self->place);
    if (self->mapping)
        munmap(self->mapping, self->bytes);
    if (self->place.memory >= 0)
        close(self->place.memory);
    free(self);
}

static void release(opf_group *group) {
    process_member *self = (process_member *)group;
    if (self->is_seated)
        opf_member_leave(&self->member);
    discard(group);
}

static const opf_transport among_processes = {.run = opf_link_run,
                                              .fail = fail,
                                              .reset = opf_member_reset,
                                              .release = release,
                                              .join = join,
                                              .discard = discard};

opf_status opf_shm_new(const char *name, uint64_t key, int rank, int size, opf_group **group,
                       opf_error *error) {
    process_member *self = aligned_alloc(_Alignof(process_member), sizeof *self);
    if (!self)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot allocate %zu bytes for a group",
                        sizeof *self);
    memset(self, 0, sizeof *self);
    opf_member_init(&self->member, &among_processes, rank, size);
    opf_rendezvous_init(&self->place, name, key);
    self->member.watch = watch;
    self->member.link.group.standing = OPF_NOT_JOINED;
    *group = &self->member.link.group;
    return OPF_OK;
}

opf_status opf_group_new_shm(const char *name, int rank, int size, opf_group **group,
                             opf_error *error) {
    const char *caller = "opf_group_new_shm";
    if (!name || !*name || !group)
        return OPF_REFUSE(error, "%s: name is NULL or empty, or group is NULL", caller);
    if ((rank == OPF_FROM_LAUNCHER) != (size == OPF_FROM_LAUNCHER))
        return OPF_REFUSE(error, "%s: it was given a %s; give both, or leave both to the launcher",
                          caller,
                          size == OPF_FROM_LAUNCHER ? "rank but no size" : "size but no rank");
    if (rank == OPF_FROM_LAUNCHER)
        OPF_TRY(opf_launcher_place(caller, &rank, &size, error));
    if (size < 1 || size > OPF_MAX_SHM_GROUP_SIZE)
        return OPF_REFUSE(error, "%s: the group's size is %d, but must be from 1 to %d", caller,
                          size, OPF_MAX_SHM_GROUP_SIZE);
    if (rank < 0 || rank >= size)
        return OPF_REFUSE(error, "%s: the rank is %d, but must be from 0 to %d", caller, rank,
                          size - 1);
    return opf_shm_new(name, opf_launcher_key(name), rank, size, group, error);
}
