/* All-reduce over a link.
 *
 * A small message takes one step: each rank mails its input, and merges everybody's.
 *
 * A large one is cut into chunks, and a chunk into one piece for each rank. In round k a rank
 * collects the sums of chunk k - 2, sends out its parts of chunk k, and merges its own piece of
 * chunk k - 1. That is a reduce-scatter and an all-gather at one step a chunk, with a ring's
 * traffic, yet each element is merged in one place and in rank order. */
#include "collectives/link.h"

#include <string.h>

/* Handled at a time, so that a sum is still in the nearest cache when it is handed out. */
enum { BLOCK_BYTES = 8192 };

/* All in bytes. A chunk outside the message has pieces of 0. */
typedef struct chunk {
    size_t start, piece;
} chunk;

typedef struct progress {
    const opf_link *link;
    const opf_collective *collective;
    const char *input;
    char *output;
    size_t bytes;
    bool streams; /* the output goes past the cache */
    chunk collected, merged, sent;
    opf_merge_parts merge;
} progress;

static size_t bytes_of(const opf_collective *collective) {
    return collective->plan.elements * collective->call->output_views[0].element_size;
}

static chunk chunk_at(const opf_link *link, size_t bytes, size_t start) {
    const size_t ranks = (size_t)link->group.size;
    if (start >= bytes)
        return (chunk){bytes, 0};
    const size_t lines = opf_divide_up(bytes - start, ranks * OPF_CACHE_LINE);
    return (chunk){start, opf_lesser(lines * OPF_CACHE_LINE, link->piece_bytes)};
}

/* Finds the block at offset in a rank's piece: returns its length, and its place in the message. */
static size_t find_block(const progress *r, chunk in, int rank, size_t offset, size_t *at) {
    *at = in.start + (size_t)rank * in.piece + offset;
    if (offset >= in.piece || *at >= r->bytes)
        return 0;
    return opf_lesser(opf_lesser(in.piece - offset, r->bytes - *at), BLOCK_BYTES);
}

/* Knowing that a block is short, gcc would put `rep movsq` here, which is half as fast. */
static void copy_block(void *to, const void *from, size_t length) {
    __asm__("" : "+r"(length));
    memcpy(to, from, length);
}

static void deliver(const progress *r, size_t at, const char *sum, size_t length) {
    if (r->streams)
        opf_copy_past_cache(r->output + at, sum, length);
    else
        copy_block(r->output + at, sum, length);
}

/* In shared memory the new part goes over the sum just read, whose lines this core now holds. */
static void trade_block(const progress *r, int peer, size_t offset) {
    const opf_side *side = opf_next_side(r->link);
    size_t at = 0, length = find_block(r, r->collected, peer, offset, &at);
    if (length)
        deliver(r, at, (char *)opf_place(side->sums_in, peer) + offset, length);
    length = find_block(r, r->sent, peer, offset, &at);
    if (length)
        copy_block((char *)opf_place(side->parts_out, peer) + offset, r->input + at, length);
}

/* Likewise the sum goes over the parts just read. */
static void merge_block(const progress *r, size_t offset) {
    const opf_group *group = &r->link->group;
    const opf_places sums = opf_last_side(r->link)->sums_out;
    const size_t size = r->collective->call->output_views[0].element_size;
    size_t at = 0;
    const size_t length = find_block(r, r->merged, group->rank, offset, &at);
    if (!length)
        return;
    opf_map_range(&r->collective->plan, &r->merge, at / size, (at + length) / size);
    const char *sum = (char *)r->merge.result + offset;
    for (int peer = 0; sums.stride && peer < group->size; peer++)
        if (peer != group->rank && opf_place(sums, peer) != r->merge.result)
            copy_block((char *)opf_place(sums, peer) + offset, sum, length);
    deliver(r, at, sum, length);
}

static void run_blocks(const void *job, size_t begin, size_t end) {
    const progress *r = job;
    for (size_t block = begin; block < end; block++) {
        for (int peer = 0; peer < r->link->group.size; peer++)
            if (peer != r->link->group.rank)
                trade_block(r, peer, block * BLOCK_BYTES);
        merge_block(r, block * BLOCK_BYTES);
    }
    if (r->streams)
        opf_end_streaming();
}

static progress first_round(const opf_link *link, const opf_collective *collective) {
    const size_t bytes = bytes_of(collective);
    /* Then each line has just been read, and streaming would save nothing. */
    const bool is_in_place =
        collective->call->input_views[0].data == collective->call->output_views[0].data;
    return (progress){.link = link,
                      .collective = collective,
                      .input = collective->call->input_views[0].data,
                      .output = collective->call->output_views[0].data,
                      .bytes = bytes,
                      .streams = opf_link_outgrows_cache(link, bytes) && !is_in_place,
                      .sent = chunk_at(link, bytes, 0)};
}

static void run_round(const progress *r) {
    /* Pieces never grow from one chunk to the next. */
    const size_t longest = r->collected.piece ? r->collected.piece
                           : r->merged.piece  ? r->merged.piece
                                              : r->sent.piece;
    const size_t touched =
        (r->collected.piece + r->merged.piece + r->sent.piece) * (size_t)r->link->group.size;
    opf_link_parallel(r->link, r->collective->call, opf_divide_up(longest, BLOCK_BYTES), touched,
                      run_blocks, r);
}

static void next_round(progress *r, const void **parts) {
    const opf_group *group = &r->link->group;
    r->collected = r->merged;
    r->merged = r->sent;
    r->sent = chunk_at(r->link, r->bytes, r->sent.start + (size_t)group->size * r->sent.piece);
    const size_t own =
        opf_lesser(r->merged.start + (size_t)group->rank * r->merged.piece, r->bytes);
    for (int rank = 0; rank < group->size; rank++)
        parts[rank] = opf_place(opf_last_side(r->link)->parts_in, rank);
    parts[group->rank] = r->input + own;
    void *result = opf_place(opf_last_side(r->link)->sums_out, (group->rank + 1) % group->size);
    r->merge = (opf_merge_parts){parts, (size_t)group->size, result,
                                 own / r->collective->call->output_views[0].element_size};
}

static opf_status run_rounds(opf_link *link, const opf_collective *collective, opf_error *error) {
    const void *parts[OPF_MAX_GROUP_SIZE];
    progress r = first_round(link, collective);
    opf_step step = {.caller = collective->call->op->name, .timeout = collective->timeout};
    for (;;) {
        next_round(&r, parts);
        run_round(&r);
        if (!r.merged.piece)
            return OPF_OK;
        step.parts = r.sent.piece;
        step.sums = r.merged.piece;
        OPF_TRY(opf_link_step(link, &step, error));
    }
}

static void fetch_for_writing(const char *line) {
#ifdef __x86_64__ /* the builtin would need a flag, though older CPUs just ignore this */
    __asm__ volatile("prefetchw %0" : : "m"(*line));
#else
    __builtin_prefetch(line, 1);
#endif
}

static void merge_mail(const opf_link *link, const opf_collective *collective, size_t bytes) {
    const opf_call *call = collective->call;
    const void *parts[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; rank < link->group.size; rank++)
        parts[rank] = (const char *)opf_last_post(link, rank) + opf_mail_offset(bytes);
    parts[link->group.rank] = call->input_views[0].data;
    const opf_merge_parts merge = {parts, (size_t)link->group.size, call->output_views[0].data, 0};
    opf_map_range(&collective->plan, &merge, 0, collective->plan.elements);
    /* The next call's mail is likely as long, and the peers have done with the lines for it. */
    for (size_t at = 0; at < opf_mail_offset(bytes) + bytes; at += OPF_CACHE_LINE)
        fetch_for_writing((const char *)opf_next_post(link) + at);
}

opf_status opf_link_begin_reduce(opf_link *link, const opf_collective *collective,
                                 opf_error *error) {
    const size_t bytes = bytes_of(collective);
    opf_step step = {.mail = bytes};
    if (bytes > link->mail_bytes) {
        const progress r = first_round(link, collective);
        run_round(&r);
        step = (opf_step){.parts = r.sent.piece};
    }
    return opf_link_open(link, collective, &step, collective->call->input_views[0].data, error);
}

opf_status opf_link_end_reduce(opf_link *link, const opf_collective *collective, opf_error *error) {
    const size_t bytes = bytes_of(collective);
    if (bytes > link->mail_bytes)
        return run_rounds(link, collective, error);
    if (bytes)
        merge_mail(link, collective, bytes);
    return OPF_OK;
}

opf_status opf_link_all_reduce(opf_group *group, const opf_collective *collective,
                               opf_error *error) {
    OPF_TRY(opf_link_ready((opf_link *)group, collective->call->op->name, error));
    OPF_TRY(opf_link_begin_reduce((opf_link *)group, collective, error));
    return opf_link_end_reduce((opf_link *)group, collective, error);
}
