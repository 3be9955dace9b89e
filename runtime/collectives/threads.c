/* The transport among threads of one process. Ranks read and write each other's buffers directly.
 *
 * Each rank posts its call and counts itself in. The last to arrive checks that all agree. It
 * merges a small message alone, which makes one hand-over in all; otherwise it has each rank merge
 * one slice for everybody, and the last to finish lets them all go.
 *
 * No rank may return while a peer can still touch its memory, so a timeout or an abort takes effect
 * only before all have arrived. From then on every rank is running and the work is bounded. */
#include "collectives/group.h"
#include "collectives/signature.h"
#include "core/wait.h"
#include "cpu/parallel.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The state is one word, so that arriving and failing cannot both win. */
#define ARRIVED 0x3FFFU
#define FAILED 0x4000U
#define STEP 0x8000U
#define STEPS (~(ARRIVED | FAILED))

enum {
    ALONE_BYTES = 16384, /* of all ranks together */
    CHUNK_BYTES = 16384  /* merged at a time, so that it is still in cache when it is handed out */
};

typedef struct member {
    _Alignas(OPF_CACHE_LINE) opf_group group;
    struct meeting *meeting;
    bool is_resetting; /* under the lock */

    /* The post. Peers may read it once all have arrived. */
    _Alignas(OPF_CACHE_LINE) _Atomic uint32_t arrived_in; /* the step, with its lowest bit set */
    uint64_t digest;
    const opf_call *call;
    const char *input;
    char *output;
} member;

typedef enum verdict { DONE, IN_SLICES, REFUSED } verdict;

typedef struct meeting {
    _Alignas(OPF_CACHE_LINE) opf_event state;
    verdict verdict;
    atomic_int slices_done;

    _Alignas(OPF_CACHE_LINE) int size;
    opf_error refusal;

    pthread_mutex_t lock;
    opf_error failure;
    int present, resetting;
    opf_event resets;

    member members[];
} meeting;

/* ---- Failing */

static void fail(opf_group *group, const opf_error *why) {
    meeting *m = ((member *)group)->meeting;
    pthread_mutex_lock(&m->lock);
    if (!(atomic_fetch_or(&m->state.word, FAILED) & FAILED))
        m->failure = *why;
    pthread_mutex_unlock(&m->lock);
    opf_event_wake(&m->state);
}

static opf_status report_failure(meeting *m, const opf_call *call, opf_error *error) {
    pthread_mutex_lock(&m->lock);
    const opf_status status = m->failure.status;
    opf_error_set(error, status, "%s: %s", call->op->name, m->failure.message);
    pthread_mutex_unlock(&m->lock);
    return status;
}

static void add_rank(opf_phrase *ranks, int rank) {
    opf_phrase_add(ranks, "%srank %d", ranks->text[0] ? ", " : "", rank);
}

/* Fails the group, unless its state is no longer word. */
static void time_out(meeting *m, uint32_t word, double timeout) {
    opf_phrase missing = {""};
    for (int rank = 0; rank < m->size; rank++)
        if (atomic_load(&m->members[rank].arrived_in) != ((word & STEPS) | 1))
            add_rank(&missing, rank);
    if (!missing.text[0]) /* the last has posted, and is about to count itself in */
        return;
    pthread_mutex_lock(&m->lock);
    if (atomic_compare_exchange_strong(&m->state.word, &word, word | FAILED))
        opf_error_set(&m->failure, OPF_DEADLINE_EXCEEDED,
                      "timed out after %g s waiting for %s, of %d ranks", timeout, missing.text,
                      m->size);
    pthread_mutex_unlock(&m->lock);
    opf_event_wake(&m->state);
}

/* ---- Checking and merging */

static opf_status check_signatures(const meeting *m, opf_error *error) {
    for (int rank = 1; rank < m->size; rank++) {
        if (m->members[rank].digest == m->members[0].digest)
            continue;
        opf_signature of_first, of_rank;
        opf_signature_of(m->members[0].call, &of_first);
        opf_signature_of(m->members[rank].call, &of_rank);
        return opf_signature_mismatch(m->members[0].call->op, &of_first, rank, &of_rank, error);
    }
    return OPF_OK;
}

static bool overlap_in_part(const char *a, const char *b, size_t bytes) {
    const uintptr_t x = (uintptr_t)a, y = (uintptr_t)b;
    return x != y && (x < y ? y - x : x - y) < bytes;
}

/* Ranks may share a whole buffer, since one thread does all that concerns an element. */
static opf_status check_buffers(const meeting *m, size_t bytes, opf_error *error) {
    for (const member *a = m->members; a < m->members + m->size; a++)
        for (const member *b = m->members; b < m->members + m->size; b++)
            if (overlap_in_part(a->output, b->input, bytes) ||
                overlap_in_part(a->output, b->output, bytes))
                return OPF_REFUSE(error,
                                  "%s: the output of rank %d overlaps a buffer of rank %d, but "
                                  "must be exactly the same memory or lie apart from it",
                                  a->call->op->name, a->group.rank, b->group.rank);
    return OPF_OK;
}

static void merge_for_all(const member *self, const opf_collective *collective, size_t begin,
                          size_t end) {
    const meeting *m = self->meeting;
    const size_t size = collective->call->output_views[0].element_size;
    const void *parts[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; begin < end && rank < m->size; rank++)
        parts[rank] = m->members[rank].input;
    const opf_merge merge = {parts, (size_t)m->size, self->output, 0};
    for (size_t count = 0; begin < end; begin += count) {
        count = opf_min(end - begin, CHUNK_BYTES / size);
        opf_map_range(&collective->plan, &merge, begin, begin + count);
        for (const member *peer = m->members; peer < m->members + m->size; peer++)
            if (peer->output != self->output)
                memcpy(peer->output + begin * size, self->output + begin * size, count * size);
    }
}

/* ---- The protocol */

static void advance(meeting *m, bool ends_call) {
    atomic_fetch_add(&m->state.word, STEP - (ends_call ? (uint32_t)m->size : 0));
    opf_event_wake(&m->state);
}

static void decide(const member *self, const opf_collective *collective) {
    meeting *m = self->meeting;
    const size_t elements = collective->plan.elements;
    const size_t bytes = elements * collective->call->output_views[0].element_size;
    if (check_signatures(m, &m->refusal) != OPF_OK ||
        check_buffers(m, bytes, &m->refusal) != OPF_OK) {
        m->verdict = REFUSED;
    } else if (bytes <= ALONE_BYTES / (size_t)m->size) {
        merge_for_all(self, collective, 0, elements);
        m->verdict = DONE;
    } else {
        m->verdict = IN_SLICES;
    }
    advance(m, m->verdict != IN_SLICES);
}

/* False if the group failed while a rank was still missing. */
static bool await_verdict(meeting *m, uint32_t step, double timeout) {
    uint32_t word = opf_event_wait(&m->state, step, STEPS | FAILED, timeout);
    for (; (word & STEPS) == step && (word & ARRIVED) < (uint32_t)m->size;
         word = atomic_load(&m->state.word)) {
        if (word & FAILED)
            return false;
        time_out(m, word, timeout);
    }
    opf_event_wait(&m->state, step, STEPS, OPF_UNTIL_DONE);
    return true;
}

static void merge_own_slice(const member *self, const opf_collective *collective, uint32_t step) {
    meeting *m = self->meeting;
    const size_t elements = collective->plan.elements, grain = OPF_CACHE_LINE;
    const size_t grains = opf_divide_up(elements, grain), rank = (size_t)self->group.rank;
    merge_for_all(self, collective, opf_piece_start(grains, (size_t)m->size, rank) * grain,
                  opf_min(opf_piece_start(grains, (size_t)m->size, rank + 1) * grain, elements));
    if (atomic_fetch_add(&m->slices_done, 1) == m->size - 1) {
        atomic_store_explicit(&m->slices_done, 0, memory_order_relaxed);
        advance(m, true);
    } else {
        opf_event_wait(&m->state, step, STEPS, OPF_UNTIL_DONE);
    }
}

static opf_status all_reduce(opf_group *group, const opf_collective *collective, opf_error *error) {
    member *self = (member *)group;
    meeting *m = self->meeting;
    const opf_call *call = collective->call;
    self->digest = collective->digest;
    self->call = call;
    self->input = call->inputs[0]->data;
    self->output = call->outputs[0]->data;

    uint32_t word = atomic_load(&m->state.word);
    const uint32_t step = word & STEPS; /* it cannot advance without this rank */
    atomic_store_explicit(&self->arrived_in, step | 1, memory_order_relaxed);
    do {
        if (word & FAILED)
            return report_failure(m, call, error);
    } while (!atomic_compare_exchange_weak(&m->state.word, &word, word + 1));

    if ((word & ARRIVED) + 1 == (uint32_t)m->size)
        decide(self, collective);
    else if (!await_verdict(m, step, collective->timeout))
        return report_failure(m, call, error);

    if (m->verdict == REFUSED)
        return OPF_REFUSE(error, "%s", m->refusal.message);
    if (m->verdict == IN_SLICES)
        merge_own_slice(self, collective, step + STEP);
    return OPF_OK;
}

/* ---- Resetting, making and freeing */

/* Wakes the ranks that are resetting: all have come, or one has left. */
static void announce(meeting *m) {
    atomic_fetch_add(&m->resets.word, 1);
    opf_event_wake(&m->resets);
}

static opf_status reset(opf_group *group, double timeout, opf_error *error) {
    member *self = (member *)group;
    meeting *m = self->meeting;
    opf_error why;
    opf_error_set(&why, OPF_CANCELLED, "rank %d is resetting the group", group->rank);
    fail(group, &why);

    pthread_mutex_lock(&m->lock);
    const uint32_t before = atomic_load(&m->resets.word);
    self->is_resetting = true;
    if (++m->resetting == m->size) { /* so no rank is inside a call */
        for (int rank = 0; rank < m->size; rank++)
            m->members[rank].is_resetting = false;
        m->resetting = 0;
        atomic_store(&m->state.word, (atomic_load(&m->state.word) & STEPS) + STEP);
        announce(m);
    } else if (m->present == m->size) {
        pthread_mutex_unlock(&m->lock);
        opf_event_wait(&m->resets, before, UINT32_MAX, timeout);
        pthread_mutex_lock(&m->lock);
    }

    opf_status status = OPF_OK;
    if (self->is_resetting) {
        opf_phrase missing = {""};
        for (int rank = 0; rank < m->size; rank++)
            if (!m->members[rank].is_resetting)
                add_rank(&missing, rank);
        status = m->present < m->size
                     ? OPF_FAIL(error, OPF_CANCELLED, "opf_group_reset: a rank has left the group")
                     : OPF_FAIL(error, OPF_DEADLINE_EXCEEDED,
                                "opf_group_reset: timed out after %g s waiting for %s", timeout,
                                missing.text);
        self->is_resetting = false;
        m->resetting--;
    }
    pthread_mutex_unlock(&m->lock);
    return status;
}

static void release(opf_group *group) {
    meeting *m = ((member *)group)->meeting;
    pthread_mutex_lock(&m->lock);
    const bool is_last = --m->present == 0;
    announce(m);
    pthread_mutex_unlock(&m->lock);
    if (is_last) {
        pthread_mutex_destroy(&m->lock);
        free(m);
    }
}

static const opf_transport among_threads = {all_reduce, fail, reset, release};

opf_status opf_group_new_threads(int size, opf_group **members, opf_error *error) {
    if (size < 1 || size > OPF_MAX_GROUP_SIZE)
        return OPF_REFUSE(error, "the group's size is %d, but must be from 1 to %d", size,
                          OPF_MAX_GROUP_SIZE);
    if (!members)
        return OPF_REFUSE(error, "opf_group_new_threads: members is NULL");
    const size_t bytes = sizeof(meeting) + (size_t)size * sizeof(member);
    meeting *m = aligned_alloc(OPF_CACHE_LINE, bytes);
    if (!m)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot allocate %zu bytes for a group",
                        bytes);
    memset(m, 0, bytes);
    m->size = m->present = size;
    pthread_mutex_init(&m->lock, NULL);
    for (int rank = 0; rank < size; rank++) {
        member *added = &m->members[rank];
        added->group.transport = &among_threads;
        added->group.rank = rank;
        added->group.size = size;
        added->meeting = m;
        members[rank] = &added->group;
    }
    return OPF_OK;
}
