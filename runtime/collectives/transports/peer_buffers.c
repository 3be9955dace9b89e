/* Each buffer of a plan holds a range of one whole: all of it, or a rank's share. One thread does
 * all that concerns an element of that whole. So ranks may share memory wherever it stands for the
 * same element to both. */
#include "collectives/transports/peer_buffers.h"

#include "collectives/merger.h"

enum {
    MERGED_BYTES = 2048, /* at a time, on a stack that may be small */
    COPIED_BYTES = 32768
};

/* Where the whole would start, if the buffer held all of it. */
static uintptr_t input_origin(const opf_collective *plan, const opf_post *post, int rank) {
    return (uintptr_t)post->input - (size_t)rank * plan->output_pitch;
}

static uintptr_t output_origin(const opf_collective *plan, const opf_post *post, int rank) {
    return (uintptr_t)post->output - (size_t)rank * plan->input_pitch;
}

/* ---- Buffers that ranks share */

static size_t other_inputs(const opf_collective *plan) {
    return opf_is_all_reduce(plan) ? plan->call->input_count - 1 : 0;
}

static size_t other_operands(const opf_collective *plan) {
    return other_inputs(plan) + (opf_finishes_on_rows(plan) ? plan->op->output_count : 0);
}

void opf_post_buffers(opf_link *link, const opf_collective *plan) {
    opf_post *post = opf_next_post(link);
    post->input = plan->input;
    post->output = plan->output;
    const size_t inputs = other_inputs(plan);
    for (size_t i = 0; i < other_operands(plan); i++) {
        const opf_view *view =
            i < inputs ? &plan->call->input_views[i + 1] : &plan->call->output_views[i - inputs];
        const opf_span operand = {view->data, view->elements * view->element_size};
        opf_span *posted = &((opf_thread_member *)link)->others[link->steps & 1][i];
        /* Left unwritten, the line stays in the peers' caches. */
        if (posted->data != operand.data || posted->bytes != operand.bytes)
            *posted = operand;
    }
}

static const opf_span *others_of(const opf_link *link, int rank) {
    const opf_thread_member *all = ((const opf_thread_member *)link)->mapping;
    return all[rank].others[~link->steps & 1];
}

/* A comparison of two ranks' buffers. */
typedef struct survey {
    const opf_link *link;
    const opf_collective *plan;
    bool may_coincide;
    opf_post own;
} survey;

static survey new_survey(const opf_link *link, const opf_collective *plan, bool may_coincide) {
    return (survey){link, plan, may_coincide, {.input = plan->input, .output = plan->output}};
}

static const opf_post *post_of(const survey *s, int rank) {
    return rank == s->link->group.rank ? &s->own : opf_last_post(s->link, rank);
}

static bool clashes(const survey *s, opf_span output, uintptr_t origin, int rank) {
    const opf_collective *plan = s->plan;
    const opf_post *post = post_of(s, rank);
    const int ranks = s->link->group.size;
    if (opf_bytes_overlap(output.data, output.bytes, post->input, opf_input_bytes(plan, ranks)) &&
        !(s->may_coincide && origin == input_origin(plan, post, rank)))
        return true;
    if (opf_bytes_overlap(output.data, output.bytes, post->output, opf_output_bytes(plan, ranks)) &&
        !(s->may_coincide && origin == output_origin(plan, post, rank)))
        return true;
    for (size_t i = 0; i < other_operands(plan); i++) {
        const opf_span other = others_of(s->link, rank)[i];
        const bool coincides = s->may_coincide && other.data == output.data &&
                               other.bytes == output.bytes && !plan->op->inputs[i + 1].per_channel;
        if (!coincides && opf_bytes_overlap(output.data, output.bytes, other.data, other.bytes))
            return true;
    }
    return false;
}

/* The first other rank with a buffer that an output of the writer's must not meet. */
static int first_clash(const survey *s, int writer) {
    const opf_collective *plan = s->plan;
    const opf_post *post = post_of(s, writer);
    const opf_span output = {post->output, opf_output_bytes(plan, s->link->group.size)};
    for (int rank = 0; rank < s->link->group.size; rank++) {
        if (rank == writer)
            continue;
        if (clashes(s, output, output_origin(plan, post, writer), rank))
            return rank;
        for (size_t i = other_inputs(plan); i < other_operands(plan); i++)
            if (clashes(s, others_of(s->link, writer)[i], 0, rank))
                return rank;
    }
    return OPF_NO_RANK;
}

bool opf_buffers_lie_apart(const opf_link *link, const opf_collective *plan) {
    const survey s = new_survey(link, plan, false);
    for (int writer = 0; writer < link->group.size; writer++)
        if (first_clash(&s, writer) != OPF_NO_RANK)
            return false;
    return true;
}

static const char *sharing_rule(const opf_collective *plan) {
    if (opf_finishes_on_rows(plan))
        return "lie apart from it, since each rank finishes the rows for itself";
    return plan->input_pitch || plan->output_pitch
               ? "hold the same elements where the two meet, or lie apart from it"
               : "be exactly the same memory or lie apart from it";
}

/* Each rank checks its own outputs, and posts what it found in place of a digest. */
opf_status opf_check_buffers(opf_link *link, const opf_collective *plan, const opf_step *step,
                             opf_error *error) {
    const survey s = new_survey(link, plan, !opf_finishes_on_rows(plan));
    const int found = first_clash(&s, link->group.rank);
    opf_post_buffers(link, plan);
    opf_next_post(link)->digest = (uint64_t)(found - OPF_NO_RANK);
    OPF_TRY(opf_link_step(link, step, error));
    for (int rank = 0; rank < link->group.size; rank++) {
        const int met =
            rank == link->group.rank ? found : (int)opf_last_post(link, rank)->digest + OPF_NO_RANK;
        if (met != OPF_NO_RANK)
            return OPF_REFUSE(error,
                              "%s: the output of rank %d overlaps a buffer of rank %d, but must %s",
                              step->caller, rank, met, sharing_rule(plan));
    }
    return OPF_OK;
}

/* ---- Working in them */

/* The bytes of the whole that a rank works on. */
typedef struct slice {
    const opf_link *link;
    const opf_collective *plan;
    bool streams;
    size_t begin, end, block;
} slice;

static const char *input_at(const slice *own, int rank, size_t at) {
    const bool is_own = rank == own->link->group.rank;
    return (is_own ? own->plan->input : opf_last_post(own->link, rank)->input) +
           (at - (size_t)rank * own->plan->output_pitch);
}

static void hand_out(const slice *own, const char *from, size_t at, size_t bytes) {
    const opf_group *group = &own->link->group;
    const size_t pitch = own->plan->input_pitch;
    for (int rank = pitch ? group->rank : 0; rank < (pitch ? group->rank + 1 : group->size);
         rank++) {
        char *to =
            (rank == group->rank ? own->plan->output : opf_last_post(own->link, rank)->output) +
            (at - (size_t)rank * pitch);
        if (to == from)
            continue;
        /* In place a merge has just read each line, and streaming would save nothing. */
        if (own->streams && !(own->plan->merger && to == input_at(own, rank, at)))
            opf_copy_past_cache(to, from, bytes,
                                own->plan->merger ? input_at(own, rank, at + bytes) : from + bytes);
        else
            memcpy(to, from, bytes);
    }
}

static void merge_block(const slice *own, size_t at, size_t bytes) {
    const opf_merger *merger = own->plan->merger;
    const int ranks = own->link->group.size;
    const void *parts[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; rank < ranks; rank++)
        parts[rank] = input_at(own, rank, at);
    _Alignas(OPF_CACHE_LINE) char sum[MERGED_BYTES];
    opf_merge(merger, parts, ranks, sum, at / merger->part_size, bytes / merger->part_size);
    hand_out(own, sum, at, bytes);
}

static void run_blocks(const void *job, size_t first, size_t last) {
    const slice *own = job;
    const int source = own->plan->output_pitch ? own->link->group.rank : own->plan->route.source;
    for (size_t at = own->begin + first * own->block; first < last; first++, at += own->block) {
        const size_t bytes = opf_lesser(own->block, own->end - at);
        if (own->plan->merger)
            merge_block(own, at, bytes);
        else
            hand_out(own, input_at(own, source, at), at, bytes);
    }
    if (own->streams)
        opf_end_streaming();
}

void opf_work_in_peers_buffers(const opf_link *link, const opf_collective *plan) {
    const size_t ranks = (size_t)link->group.size, rank = (size_t)link->group.rank;
    const size_t grain = 4 * OPF_CACHE_LINE, grains = opf_divide_up(plan->bytes, grain);
    slice own = {link,
                 plan,
                 opf_link_outgrows_cache(link, opf_output_bytes(plan, link->group.size)),
                 rank * plan->bytes,
                 (rank + 1) * plan->bytes,
                 plan->merger ? MERGED_BYTES : COPIED_BYTES};
    if (!plan->input_pitch && !plan->output_pitch) {
        own.begin = opf_lesser(opf_piece_start(grains, ranks, rank) * grain, plan->bytes);
        own.end = opf_lesser(opf_piece_start(grains, ranks, rank + 1) * grain, plan->bytes);
    }
    const size_t bytes = own.end - own.begin;
    opf_link_parallel(link, plan, opf_divide_up(bytes, own.block), 2 * ranks * bytes, run_blocks,
                      &own);
}
