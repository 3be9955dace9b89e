/* The transport among threads of one process. Messages that fit the cache are staged as between
 * processes: where cores share no cache, that is twice as fast as touching a peer's buffers. For
 * the rest each rank does one slice for everybody, straight from and into its peers' buffers, and
 * no rank returns while a peer may still be doing so. */
#include "collectives/transports/peer_buffers.h"
#include "cpu/thread_count.h"

#include <sys/mman.h>
#include <unistd.h>

enum { STAGING_RANKS = 8 }; /* every rank compares all pairs of buffers first */

/* Its array is too large to share a small stack with a merge. */
static __attribute__((noinline)) void queue_for_all(opf_thread_member *first,
                                                    const opf_device_work *work) {
    const int size = first->member.link.group.size;
    const opf_collective *plans[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; rank < size; rank++)
        plans[rank] = first[rank].plan;
    first->outcome.status = work->queue_for_all(plans, size, work->kernels, &first->outcome);
}

/* All have arrived and are running, so there is nothing left to time out. */
static opf_step later_step(const opf_collective *plan) {
    return (opf_step){.caller = plan->op->name, .timeout = OPF_UNTIL_DONE};
}

static bool has_no_visitors(void *memory) {
    return atomic_load(&((opf_link_memory *)memory)->visitors) == 0;
}

/* A visitor counts itself in and then looks for a failure; a rank that has seen one then looks for
 * visitors. So either the visit is called off, or the rank waits for its end. */
static opf_status visit_peers(opf_member *self, const opf_collective *plan,
                              const opf_device_work *work, opf_error *error) {
    opf_link *link = &self->link;
    opf_link_memory *memory = self->memory;
    const opf_step step = later_step(plan);
    opf_status status = opf_check_buffers(link, plan, &step, error);
    if (status == OPF_OK) {
        atomic_fetch_add(&memory->visitors, 1);
        status = opf_member_check(self, step.caller, error);
        if (status == OPF_OK && !work)
            opf_work_in_peers_buffers(link, plan);
        else if (status == OPF_OK && link->group.rank == 0)
            queue_for_all((opf_thread_member *)self, work);
        atomic_fetch_sub(&memory->visitors, 1);
    }
    if (status == OPF_OK)
        status = opf_link_step(link, &step, error);
    if (status != OPF_OK) {
        opf_event_ring(&memory->bell);
        opf_event_wait_until(&memory->bell, has_no_visitors, memory, OPF_UNTIL_DONE);
    }
    return status;
}

static bool is_better_staged(const opf_link *link, const opf_collective *plan) {
    const size_t whole = opf_input_bytes(plan, link->group.size) +
                         (size_t)(link->group.size - 1) * plan->output_pitch;
    return link->group.size <= STAGING_RANKS &&
           (opf_finishes_on_rows(plan) || !opf_link_outgrows_cache(link, whole));
}

static opf_status run(opf_group *group, const opf_collective *plan, opf_error *error) {
    opf_link *link = (opf_link *)group;
    /* Only staging makes a cycle safe in place. */
    if (plan->is_pairwise || !plan->call || !plan->call->input_count)
        return opf_link_run(group, plan, error);
    OPF_TRY(opf_link_ready(link, plan->op->name, error));
    opf_post_buffers(link, plan);
    if (is_better_staged(link, plan)) {
        const opf_status status = opf_link_execute(link, plan, opf_buffers_lie_apart, error);
        if (status != OPF_LINK_DECLINED)
            return status;
    } else {
        OPF_TRY(opf_link_open(link, plan, &(opf_step){0}, NULL, error));
    }
    if (!opf_finishes_on_rows(plan))
        return visit_peers((opf_member *)group, plan, NULL, error);
    const opf_step step = later_step(plan);
    OPF_TRY(opf_check_buffers(link, plan, &step, error));
    return opf_link_run(group, plan, error);
}

static opf_status on_device(opf_group *group, const opf_collective *plan,
                            const opf_device_work *work, opf_error *error) {
    opf_thread_member *self = (opf_thread_member *)group;
    OPF_TRY(opf_link_ready(&self->member.link, plan->op->name, error));
    self->plan = plan;
    opf_post_buffers(&self->member.link, plan);
    OPF_TRY(opf_link_open(&self->member.link, plan, &(opf_step){0}, NULL, error));
    OPF_TRY(visit_peers(&self->member, plan, work, error));
    /* Rank 0 writes this again only once all have opened another call. */
    const opf_error *outcome = &((opf_thread_member *)self->mapping)->outcome;
    return outcome->status == OPF_OK ? OPF_OK
                                     : OPF_FAIL(error, outcome->status, "%s", outcome->message);
}

/* ---- Making and freeing */

/* A call that one of the parent's threads was making will never end in the child. */
static bool is_whole_copy(const opf_group *group) {
    const opf_thread_member *all = ((const opf_thread_member *)group)->mapping;
    for (int rank = 0; rank < group->size; rank++) {
        const opf_group *peer = &all[rank].member.link.group;
        if (peer->in_call && peer->process != getpid())
            return false;
    }
    return true;
}

static void release(opf_group *group) {
    opf_thread_member *self = (opf_thread_member *)group;
    opf_member_leave(&self->member);
    if (atomic_fetch_sub(&self->member.memory->members, 1) == 1)
        munmap(self->mapping, self->mapping_bytes);
}

static const opf_transport among_threads = {.run = run,
                                            .fail = opf_member_fail,
                                            .reset = opf_member_reset,
                                            .release = release,
                                            .on_device = on_device,
                                            .is_whole_copy = is_whole_copy,
                                            .discard = release};

opf_status opf_group_new_threads(int size, opf_group **members, opf_error *error) {
    if (size < 1 || size > OPF_MAX_GROUP_SIZE)
        return OPF_REFUSE(error, "the group's size is %d, but must be from 1 to %d", size,
                          OPF_MAX_GROUP_SIZE);
    if (!members)
        return OPF_REFUSE(error, "opf_group_new_threads: members is NULL");
    const size_t bytes = (size_t)size * sizeof(opf_thread_member) + opf_link_memory_bytes(size);
    /* Mapped, so that rows which are never used cost no memory. */
    opf_thread_member *all =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot allocate %zu bytes for a group",
                        bytes);
    opf_link_memory *memory = (opf_link_memory *)(all + size);
    atomic_store(&memory->members, size);
    for (int rank = 0; rank < size; rank++) {
        opf_member *added = &all[rank].member;
        opf_member_init(added, &among_threads, rank, size);
        added->link.group.process = opf_own_process_id();
        opf_member_attach(added, memory);
        opf_member_set_cpus(added, opf_usable_cpus());
        all[rank].mapping = all;
        all[rank].mapping_bytes = bytes;
        members[rank] = &added->link.group;
    }
    return OPF_OK;
}
