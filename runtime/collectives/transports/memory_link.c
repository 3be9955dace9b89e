#include "collectives/transports/memory_link.h"

/* The state is one word, so that failing, joining a reset and ending it are single operations. */
#define FAILED_BY 0xFFFFU /* one more than the rank, or OUTSIDER */
#define OUTSIDER FAILED_BY
#define ONE_RESETTING 0x10000U
#define RESETTING 0xFFFF0000U
#define RESETS_SHIFT 32

enum {
    PIECE_BYTES = 128 << 10,
    ALL_ROWS_BYTES = 16 << 20, /* on one side, of all the ranks together */
    SPINS = 256                /* a few microseconds */
};

opf_seat *opf_member_seat(const opf_member *self, int rank) {
    return (opf_seat *)((char *)(self->memory + 1) + (size_t)rank * self->seat_bytes);
}

/* ---- Failing */

static void blame(opf_link_memory *memory, uint32_t who) {
    uint64_t state = atomic_load(&memory->state);
    while (!(state & FAILED_BY))
        if (atomic_compare_exchange_weak(&memory->state, &state, state | who))
            break;
    opf_event_ring(&memory->bell);
}

/* The reason is complete before the state points to it, so dying half way harms nobody. */
void opf_member_fail(opf_group *group, const opf_error *why) {
    opf_member *self = (opf_member *)group;
    opf_forkable_lock_take(&self->lock);
    if (!(atomic_load(&self->memory->state) & FAILED_BY)) {
        opf_member_seat(self, group->rank)->failure = *why;
        blame(self->memory, (uint32_t)group->rank + 1);
    }
    self->is_interrupted = true;
    opf_event_ring(&self->memory->bell);
    opf_forkable_lock_release(&self->lock);
}

void opf_link_memory_complain(opf_link_memory *memory, const opf_error *why) {
    if (atomic_exchange(&memory->has_complaint, true))
        return;
    memory->complaint = *why;
    blame(memory, OUTSIDER);
}

opf_status opf_member_check(const opf_member *self, const char *caller, opf_error *error) {
    const uint32_t who = atomic_load(&self->memory->state) & FAILED_BY;
    if (!who)
        return OPF_OK;
    const opf_error *why =
        who == OUTSIDER ? &self->memory->complaint : &opf_member_seat(self, (int)who - 1)->failure;
    return OPF_FAIL(error, why->status, "%s: %s", caller, why->message);
}

void opf_member_leave(opf_member *self) {
    atomic_store(&opf_member_seat(self, self->link.group.rank)->has_left, true);
    opf_event_ring(&self->memory->bell);
}

/* ---- Waiting */

/* Waits until the condition holds, time is up, or a rank is found dead, which it then returns. */
static int wait_and_watch(opf_member *self, bool (*holds)(void *), void *argument, double timeout) {
    const double deadline = opf_now() + timeout;
    for (double left = timeout;;) {
        const double slice = self->watch && self->watch_seconds < left ? self->watch_seconds : left;
        if (opf_event_wait_until(&self->memory->bell, holds, argument, slice))
            return OPF_NO_RANK;
        const int dead = self->watch ? self->watch(self) : OPF_NO_RANK;
        left = deadline - opf_now();
        if (dead != OPF_NO_RANK || left <= 0)
            return dead;
    }
}

typedef struct barrier {
    const opf_member *self;
    opf_places posts;
    uint64_t stamp;
    int next; /* every rank before this one has posted */
} barrier;

static inline bool has_posted(const barrier *b, int rank) {
    const opf_post *post = opf_place(b->posts, rank);
    return atomic_load_explicit(&post->stamp, memory_order_acquire) == b->stamp;
}

static inline bool all_have_posted(barrier *b) {
    const opf_group *group = &b->self->link.group;
    while (b->next < group->size && (b->next == group->rank || has_posted(b, b->next)))
        b->next++;
    return b->next == group->size;
}

static bool is_decided(void *argument) {
    barrier *b = argument;
    return all_have_posted(b) || atomic_load(&b->self->memory->state) & FAILED_BY;
}

/* A step that all have reached succeeds whatever came after, so a rank may finish and leave. */
static __attribute__((noinline)) opf_status await_posts(opf_member *self, barrier b,
                                                        const opf_step *step, opf_error *error) {
    const int dead = wait_and_watch(self, is_decided, &b, step->timeout);
    if (all_have_posted(&b))
        return OPF_OK;
    opf_phrase missing = {""};
    for (int rank = b.next; rank < self->link.group.size; rank++)
        if (rank != self->link.group.rank && !has_posted(&b, rank))
            opf_phrase_add_rank(&missing, rank);
    if (!missing.text[0])
        return OPF_OK;
    opf_error why;
    if (dead != OPF_NO_RANK)
        opf_error_set(&why, OPF_CANCELLED, "rank %d has died", dead);
    else
        opf_word_timeout(&why, step->timeout, missing.text, self->link.group.size);
    opf_member_fail(&self->link.group, &why); /* unless it has failed already */
    return opf_member_check(self, step->caller, error);
}

static opf_status carry(opf_link *link, const opf_step *step, opf_error *error) {
    opf_member *self = (opf_member *)link;
    if (atomic_load(&self->memory->state) & FAILED_BY)
        OPF_TRY(opf_member_check(self, step->caller, error));
    /* Counting the resets keeps a stamp from before one from matching any after it. */
    const uint64_t stamp = (uint64_t)(self->resets + 1) << RESETS_SHIFT | link->steps;
    atomic_store_explicit(&opf_next_post(link)->stamp, stamp, memory_order_release);
    /* Its fence holds back the first look at the peers' posts. One that came sooner would only take
     * their lines from them as they are about to write. */
    opf_event_ring(&self->memory->bell);
    if (step->meanwhile)
        step->meanwhile(step->argument);
    barrier b = {self, opf_next_side(link)->posts, stamp, 0};
    for (int spin = 0; !all_have_posted(&b); spin++) {
        if (spin == self->spins)
            return await_posts(self, b, step, error);
        opf_relax();
    }
    return OPF_OK;
}

/* ---- Resetting */

static int first_to_have_left(const opf_member *self) {
    for (int rank = 0; rank < self->link.group.size; rank++)
        if (atomic_load(&opf_member_seat(self, rank)->has_left))
            return rank;
    return OPF_NO_RANK;
}

static bool reset_is_decided(void *argument) {
    const opf_member *self = argument;
    return atomic_load(&self->memory->state) >> RESETS_SHIFT != self->resets ||
           self->is_interrupted || first_to_have_left(self) != OPF_NO_RANK;
}

/* The last to come knows that no rank is inside a call, and clears the failure. */
static void enter_reset(opf_member *self) {
    const uint64_t others = (uint64_t)(self->link.group.size - 1) * ONE_RESETTING;
    const uint64_t fresh = (uint64_t)(self->resets + 1) << RESETS_SHIFT;
    uint64_t state = atomic_load(&self->memory->state);
    while (!atomic_compare_exchange_weak(&self->memory->state, &state,
                                         (state & RESETTING) == others ? fresh
                                                                       : state + ONE_RESETTING))
        continue;
    opf_event_ring(&self->memory->bell);
}

/* False if it is too late, because the reset has happened. */
static bool back_out_of_reset(opf_member *self) {
    uint64_t state = atomic_load(&self->memory->state);
    while (state >> RESETS_SHIFT == self->resets)
        if (atomic_compare_exchange_weak(&self->memory->state, &state, state - ONE_RESETTING))
            return true;
    return false;
}

static opf_status explain_reset(const opf_member *self, int dead, double timeout,
                                opf_error *error) {
    const int left = first_to_have_left(self);
    if (left != OPF_NO_RANK)
        return OPF_FAIL(error, OPF_CANCELLED, "opf_group_reset: rank %d has left the group", left);
    if (dead != OPF_NO_RANK)
        return OPF_FAIL(error, OPF_CANCELLED, "opf_group_reset: rank %d has died", dead);
    if (self->is_interrupted)
        return OPF_FAIL(error, OPF_CANCELLED, "opf_group_reset: it was aborted");
    opf_phrase missing = {""};
    for (int rank = 0; rank < self->link.group.size; rank++)
        if (!atomic_load(&opf_member_seat(self, rank)->is_resetting))
            opf_phrase_add_rank(&missing, rank);
    return OPF_FAIL(error, OPF_DEADLINE_EXCEEDED,
                    "opf_group_reset: timed out after %g s waiting for %s", timeout,
                    missing.text[0] ? missing.text : "a rank that came just too late");
}

opf_status opf_member_reset(opf_group *group, double timeout, opf_error *error) {
    opf_member *self = (opf_member *)group;
    opf_seat *seat = opf_member_seat(self, group->rank);
    opf_error why;
    opf_error_set(&why, OPF_CANCELLED, "rank %d is resetting the group", group->rank);
    opf_member_fail(group, &why);
    self->is_interrupted = false;

    atomic_store(&seat->is_resetting, true);
    enter_reset(self);
    const int dead = wait_and_watch(self, reset_is_decided, self, timeout);
    opf_status status = OPF_OK;
    if (back_out_of_reset(self)) {
        status = explain_reset(self, dead, timeout, error);
    } else {
        self->resets++;
        opf_link_restart(&self->link);
    }
    atomic_store(&seat->is_resetting, false);
    return status;
}

/* ---- Layout */

static size_t post_bytes(int size) {
    const size_t bytes = sizeof(opf_post) + opf_link_mail_bytes(size);
    return opf_round_up(bytes, OPF_LINE_PAIR);
}

static size_t row_bytes(int size) {
    const size_t bytes = opf_lesser((size_t)size * PIECE_BYTES, ALL_ROWS_BYTES / (size_t)size);
    return bytes / OPF_LINE_PAIR * OPF_LINE_PAIR;
}

static size_t seat_bytes(int size) {
    return sizeof(opf_seat) + 2 * (post_bytes(size) + row_bytes(size));
}

size_t opf_link_memory_bytes(int size) {
    return sizeof(opf_link_memory) + (size_t)size * seat_bytes(size);
}

void opf_member_init(opf_member *self, const opf_transport *transport, int rank, int size) {
    opf_link *link = &self->link;
    link->group.transport = transport;
    link->group.rank = rank;
    link->group.size = size;
    link->carry = carry;
    link->mail_bytes = opf_link_mail_bytes(size);
    link->row_bytes = row_bytes(size);
    link->piece_bytes = link->row_bytes / (size_t)size / OPF_CACHE_LINE * OPF_CACHE_LINE;
    link->swaps = size == 2;
    if (link->swaps)
        link->row_bytes = link->piece_bytes;
    self->seat_bytes = seat_bytes(size);
}

/* On the second side two ranks have each other's post and row of the first. Those rows are the
 * pieces that a rank has for itself, which parts and sums leave free. */
static void lay_out_swaps(opf_link *link) {
    opf_side *first = &link->sides[0], *second = &link->sides[1];
    first->rows_in.stride += (ptrdiff_t)link->piece_bytes;
    second->posts = (opf_places){opf_place(first->posts, 1), -first->posts.stride};
    second->rows_in = (opf_places){opf_place(first->rows_in, 1), -first->rows_in.stride};
    first->row_out = opf_place(first->rows_in, link->group.rank);
    second->row_out = opf_place(second->rows_in, link->group.rank);
}

/* Piece j of rank i's row holds i's part for rank j, and then j's sum for rank i. */
void opf_member_attach(opf_member *self, opf_link_memory *memory) {
    opf_link *link = &self->link;
    const int rank = link->group.rank, size = link->group.size;
    const ptrdiff_t seat = (ptrdiff_t)self->seat_bytes, piece = (ptrdiff_t)link->piece_bytes;
    self->memory = memory;
    char *posts = (char *)(opf_member_seat(self, 0) + 1), *rows = posts + 2 * post_bytes(size);
    for (size_t i = 0; i < 2; i++) {
        opf_side *side = &link->sides[i];
        char *row = rows + i * row_bytes(size);
        side->posts = (opf_places){posts + i * post_bytes(size), seat};
        side->rows_in = (opf_places){row, seat};
        side->row_out = row + rank * seat;
        side->parts_out = (opf_places){side->row_out, piece};
        side->parts_in = (opf_places){row + rank * piece, seat};
        side->sums_out = side->parts_in;
        side->sums_in = side->parts_out;
    }
    if (link->swaps)
        lay_out_swaps(link);
}

void opf_member_set_cpus(opf_member *self, size_t cpus) {
    const size_t each = cpus / (size_t)self->link.group.size;
    /* With more ranks than CPUs, whatever is spun is taken from the rank that is awaited. */
    self->spins = each ? SPINS : 0;
    self->link.spare_threads = each ? (int)opf_lesser(each, opf_context_threads(NULL)) : 1;
}
