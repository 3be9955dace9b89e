/* The transport among threads of one process. Messages that fit the cache are staged as between
 * processes: where cores share no cache, that is twice as fast as touching a peer's buffers. For
 * the rest each rank merges one slice for everybody, straight from and into its peers' buffers, and
 * no rank returns while a peer may still be doing so. */
#include "collectives/transports/memory_link.h"
#include "cpu/thread_count.h"

#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    STAGING_RANKS = 8, /* every rank compares all pairs of buffers first */
    BLOCK_BYTES = 2048 /* merged at a time, on a stack that may be small */
};

typedef struct span {
    const char *data;
    size_t bytes;
} span;

typedef struct thread_member {
    opf_member member;
    void *mapping; /* all the members, and then the link's memory */
    size_t mapping_bytes;
    const opf_call *call; /* on a device, for rank 0 to queue */
    opf_error outcome;    /* of that, in rank 0 */
    /* The inputs after the first, for which a post has no room. Like posts, one for each side. */
    _Alignas(OPF_LINE_PAIR) span other_inputs[2][OPF_MAX_INPUTS];
} thread_member;

/* ---- Buffers that ranks share */

static bool overlap(const char *a, const char *b, size_t bytes) {
    return opf_bytes_overlap(a, bytes, b, bytes);
}

static size_t other_input_count(const opf_call *call) {
    return opf_traits_of(call->op).reduces_ranks ? call->input_count - 1 : 0;
}

/* Whether an output lies on another input of that rank, other than exactly if that is allowed. */
static bool meets_other_input(const opf_link *link, const opf_call *call, int rank,
                              const char *output, size_t bytes, bool may_coincide) {
    const thread_member *peer = (thread_member *)((const thread_member *)link)->mapping + rank;
    for (size_t i = 0; i < other_input_count(call); i++) {
        const span input = peer->other_inputs[~link->steps & 1][i];
        if (may_coincide && input.data == output && input.bytes == bytes &&
            !call->op->inputs[i + 1].per_channel)
            continue;
        if (opf_bytes_overlap(output, bytes, input.data, input.bytes))
            return true;
    }
    return false;
}

static bool buffers_lie_apart(const opf_link *link, const opf_call *call, size_t bytes) {
    /* Nearer than the real one, which the peers have just read. */
    const opf_post own = {.input = call->input_views[0].data, .output = call->output_views[0].data};
    for (int writer = 0; writer < link->group.size; writer++) {
        const char *output =
            (writer == link->group.rank ? &own : opf_last_post(link, writer))->output;
        for (int rank = 0; rank < link->group.size; rank++) {
            const opf_post *other = rank == link->group.rank ? &own : opf_last_post(link, rank);
            if (rank != writer &&
                (overlap(output, other->input, bytes) || overlap(output, other->output, bytes) ||
                 meets_other_input(link, call, rank, output, bytes, false)))
                return false;
        }
    }
    return true;
}

/* Slices let ranks share a whole buffer, since one thread does all that concerns an element. */
static int first_overlapped_in_part(const opf_link *link, const opf_call *call, size_t bytes) {
    const char *output = call->output_views[0].data;
    for (int rank = 0; rank < link->group.size; rank++) {
        const opf_post *other = opf_last_post(link, rank);
        if ((output != other->input && overlap(output, other->input, bytes)) ||
            (output != other->output && overlap(output, other->output, bytes)) ||
            meets_other_input(link, call, rank, output, bytes, true))
            return rank;
    }
    return OPF_NO_RANK;
}

static void post_buffers(opf_link *link, const opf_call *call) {
    opf_post *post = opf_next_post(link);
    post->input = call->input_views[0].data;
    post->output = call->output_views[0].data;
    for (size_t i = 0; i < other_input_count(call); i++) {
        const opf_view *view = &call->input_views[i + 1];
        const span input = {view->data, view->elements * view->element_size};
        span *posted = &((thread_member *)link)->other_inputs[link->steps & 1][i];
        /* Left unwritten, the line stays in the peers' caches. */
        if (posted->data != input.data || posted->bytes != input.bytes)
            *posted = input;
    }
}

/* Each rank checks its own output, and posts what it found in place of a digest. */
static opf_status check_buffers(opf_link *link, const opf_call *call, const opf_step *step,
                                size_t bytes, opf_error *error) {
    const int found = first_overlapped_in_part(link, call, bytes);
    post_buffers(link, call);
    opf_next_post(link)->digest = (uint64_t)(found - OPF_NO_RANK);
    OPF_TRY(opf_link_step(link, step, error));
    for (int rank = 0; rank < link->group.size; rank++)
        if (opf_last_post(link, rank)->digest)
            return OPF_REFUSE(error,
                              "%s: the output of rank %d overlaps a buffer of rank %d, but must "
                              "be exactly the same memory or lie apart from it",
                              step->caller, rank,
                              (int)opf_last_post(link, rank)->digest + OPF_NO_RANK);
    return OPF_OK;
}

/* ---- Merging in slices */

typedef struct slice {
    const opf_link *link;
    const opf_map_plan *plan;
    bool streams;
    size_t element_size, begin, end;
} slice;

static void merge_block(const slice *own, size_t begin, size_t end) {
    const opf_link *link = own->link;
    const size_t start = begin * own->element_size, bytes = (end - begin) * own->element_size;
    const void *parts[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; rank < link->group.size; rank++)
        parts[rank] = opf_last_post(link, rank)->input + start;
    _Alignas(OPF_CACHE_LINE) char sum[BLOCK_BYTES];
    const opf_merge_parts merge = {parts, (size_t)link->group.size, sum, begin};
    opf_map_range(own->plan, &merge, begin, end);
    for (int rank = 0; rank < link->group.size; rank++) {
        const opf_post *post = opf_last_post(link, rank);
        if (own->streams && post->output != post->input)
            opf_copy_past_cache(post->output + start, sum, bytes);
        else
            memcpy(post->output + start, sum, bytes);
    }
}

static void merge_blocks(const void *job, size_t first, size_t last) {
    const slice *own = job;
    const size_t block = BLOCK_BYTES / own->element_size;
    for (size_t begin = own->begin + first * block; first < last; first++, begin += block)
        merge_block(own, begin, opf_lesser(begin + block, own->end));
    if (own->streams)
        opf_end_streaming();
}

static void merge_own_slice(const opf_link *link, const opf_collective *collective) {
    const opf_view *output = &collective->call->output_views[0];
    const size_t ranks = (size_t)link->group.size, rank = (size_t)link->group.rank;
    const size_t grain = OPF_CACHE_LINE, grains = opf_divide_up(output->elements, grain);
    const slice own = {
        link,
        &collective->plan,
        opf_link_outgrows_cache(link, output->elements * output->element_size),
        output->element_size,
        opf_lesser(opf_piece_start(grains, ranks, rank) * grain, output->elements),
        opf_lesser(opf_piece_start(grains, ranks, rank + 1) * grain, output->elements)};
    const size_t bytes = (own.end - own.begin) * own.element_size;
    opf_link_parallel(link, collective->call, opf_divide_up(bytes, BLOCK_BYTES), 2 * ranks * bytes,
                      merge_blocks, &own);
}

static void queue_for_all(thread_member *first, const opf_device_work *work) {
    const int size = first->member.link.group.size;
    const opf_call *calls[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; rank < size; rank++)
        calls[rank] = first[rank].call;
    first->outcome.status = work->queue_for_all(calls, size, work->argument, &first->outcome);
}

static bool has_no_visitors(void *memory) {
    return atomic_load(&((opf_link_memory *)memory)->visitors) == 0;
}

/* A visitor counts itself in and then looks for a failure; a rank that has seen one then looks for
 * visitors. So either the visit is called off, or the rank waits for its end. */
static opf_status visit_peers(opf_member *self, const opf_collective *collective, size_t bytes,
                              const opf_device_work *work, opf_error *error) {
    opf_link *link = &self->link;
    opf_link_memory *memory = self->memory;
    /* All have arrived and are running, so there is nothing left to time out. */
    const opf_step step = {.caller = collective->call->op->name, .timeout = OPF_UNTIL_DONE};
    opf_status status = check_buffers(link, collective->call, &step, bytes, error);
    if (status == OPF_OK) {
        atomic_fetch_add(&memory->visitors, 1);
        status = opf_member_check(self, step.caller, error);
        if (status == OPF_OK && !work)
            merge_own_slice(link, collective);
        else if (status == OPF_OK && link->group.rank == 0)
            queue_for_all((thread_member *)self, work);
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

static opf_status all_reduce(opf_group *group, const opf_collective *collective, opf_error *error) {
    opf_link *link = (opf_link *)group;
    const size_t bytes = collective->plan.elements * collective->call->output_views[0].element_size;
    OPF_TRY(opf_link_ready(link, collective->call->op->name, error));
    post_buffers(link, collective->call);
    if (!opf_link_outgrows_cache(link, bytes) && group->size <= STAGING_RANKS) {
        OPF_TRY(opf_link_begin_reduce(link, collective, error));
        if (buffers_lie_apart(link, collective->call, bytes))
            return opf_link_end_reduce(link, collective, error);
    } else {
        OPF_TRY(opf_link_open(link, collective, &(opf_step){0}, NULL, error));
    }
    return visit_peers((opf_member *)group, collective, bytes, NULL, error);
}

static opf_status on_device(opf_group *group, const opf_collective *collective,
                            const opf_device_work *work, opf_error *error) {
    thread_member *self = (thread_member *)group;
    const opf_view *output = &collective->call->output_views[0];
    OPF_TRY(opf_link_ready(&self->member.link, collective->call->op->name, error));
    self->call = collective->call;
    post_buffers(&self->member.link, collective->call);
    OPF_TRY(opf_link_open(&self->member.link, collective, &(opf_step){0}, NULL, error));
    OPF_TRY(visit_peers(&self->member, collective, output->elements * output->element_size, work,
                        error));
    /* Rank 0 writes this again only once all have opened another call. */
    const opf_error *outcome = &((thread_member *)self->mapping)->outcome;
    return outcome->status == OPF_OK ? OPF_OK
                                     : OPF_FAIL(error, outcome->status, "%s", outcome->message);
}

/* ---- Making and freeing */

/* A call that one of the parent's threads was making will never end in the child. */
static bool is_whole_copy(const opf_group *group) {
    const thread_member *all = ((const thread_member *)group)->mapping;
    for (int rank = 0; rank < group->size; rank++) {
        const opf_group *peer = &all[rank].member.link.group;
        if (peer->in_call && peer->process != getpid())
            return false;
    }
    return true;
}

static void release(opf_group *group) {
    thread_member *self = (thread_member *)group;
    opf_member_leave(&self->member);
    if (atomic_fetch_sub(&self->member.memory->members, 1) == 1)
        munmap(self->mapping, self->mapping_bytes);
}

static const opf_transport among_threads = {.all_reduce = all_reduce,
                                            .fail = opf_member_fail,
                                            .reset = opf_member_reset,
                                            .release = release,
                                            .permute = opf_link_permute,
                                            .share = opf_link_share,
                                            .on_device = on_device,
                                            .is_whole_copy = is_whole_copy,
                                            .discard = release};

opf_status opf_group_new_threads(int size, opf_group **members, opf_error *error) {
    if (size < 1 || size > OPF_MAX_GROUP_SIZE)
        return OPF_REFUSE(error, "the group's size is %d, but must be from 1 to %d", size,
                          OPF_MAX_GROUP_SIZE);
    if (!members)
        return OPF_REFUSE(error, "opf_group_new_threads: members is NULL");
    const size_t bytes = (size_t)size * sizeof(thread_member) + opf_link_memory_bytes(size);
    /* Mapped, so that rows which are never used cost no memory. */
    thread_member *all =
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
