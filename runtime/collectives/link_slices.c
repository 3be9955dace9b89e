/* An all-reduce over a link, in which the ranks share the merging.
 *
 * The message is cut into chunks, and a chunk into one piece for each rank. In round k a rank
 * collects the sums of chunk k - 2, sends out its parts of chunk k, and merges its own piece of
 * chunk k - 1. That is a reduce-scatter and an all-gather at one step a chunk, with a ring's
 * traffic, yet each element is merged in one place and in the op's order.
 *
 * If pieces are whole rows, a finish on rows can read each sum where it arrives. */
#include "collectives/link_executor.h"

#include "core/workspace.h"

/* A chunk outside the message has pieces of 0. */
typedef struct chunk {
    size_t start, piece;
} chunk;

/* Sizes count elements. */
typedef struct progress {
    const opf_execution *run;
    const opf_merger *merger;
    size_t slot;  /* the bytes that an element has in the link's buffers, as a part or as a sum */
    size_t grain; /* of pieces and blocks */
    size_t block, blocks;
    chunk collected, merged, sent;
    /* For finishing rows, of which each share of the blocks has scratch_bytes; or else NULL. */
    char *scratch;
    size_t scratch_bytes, shares;
} progress;

/* One thread's part in a round. */
typedef struct worker {
    const progress *r;
    opf_finisher *finisher; /* or NULL */
    char *scratch;
} worker;

static chunk chunk_at(const progress *r, size_t start) {
    const opf_link *link = r->run->link;
    const size_t elements = r->merger->elements;
    if (start >= elements)
        return (chunk){elements, 0};
    const size_t grains = opf_divide_up(elements - start, (size_t)link->group.size * r->grain);
    return (chunk){start, opf_lesser(grains, link->piece_bytes / (r->slot * r->grain)) * r->grain};
}

/* Finds the block at offset in a rank's piece: returns its length, and its place in the message. */
static size_t find_block(const progress *r, chunk in, int rank, size_t offset, size_t *at) {
    *at = in.start + (size_t)rank * in.piece + offset;
    if (offset >= in.piece || *at >= r->merger->elements)
        return 0;
    return opf_lesser(opf_lesser(in.piece - offset, r->merger->elements - *at), r->block);
}

static char *block_in(const progress *r, opf_places places, int rank, size_t offset) {
    return (char *)opf_place(places, rank) + offset * r->slot;
}

static void deliver(const worker *w, size_t at, const char *sum, size_t length, size_t wanted) {
    const size_t size = w->r->merger->merged_size;
    if (w->finisher)
        opf_finish_rows(w->finisher, sum, at, length, w->scratch);
    else
        opf_deliver(w->r->run, at * size, sum, length * size, wanted * w->r->merger->part_size);
}

/* In shared memory the new part goes over the sum just read, whose lines this core now holds. */
static void trade_block(const worker *w, int peer, size_t offset) {
    const progress *r = w->r;
    const opf_side *side = opf_next_side(r->run->link);
    const size_t size = r->merger->part_size;
    size_t sum_at = 0, part_at = 0;
    const size_t sum_length = find_block(r, r->collected, peer, offset, &sum_at);
    const size_t part_length = find_block(r, r->sent, peer, offset, &part_at);
    if (sum_length)
        deliver(w, sum_at, block_in(r, side->sums_in, peer, offset), sum_length,
                part_at + r->block);
    if (part_length)
        opf_copy_block(block_in(r, side->parts_out, peer, offset),
                       r->run->plan->input + part_at * size, part_length * size);
}

/* Its array is too large to share a small stack with a finish. */
static __attribute__((noinline)) void merge_parts(const progress *r, size_t offset, size_t at,
                                                  size_t length, char *sum) {
    const opf_link *link = r->run->link;
    const void *parts[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; rank < link->group.size; rank++)
        parts[rank] = block_in(r, opf_last_side(link)->parts_in, rank, offset);
    parts[link->group.rank] = r->run->plan->input + at * r->merger->part_size;
    opf_merge(r->merger, parts, link->group.size, sum, at, length);
}

/* Likewise the sum goes over the parts just read, if it is of their size. */
static void merge_block(const worker *w, size_t offset) {
    const progress *r = w->r;
    const opf_group *group = &r->run->link->group;
    const opf_places sums = opf_last_side(r->run->link)->sums_out;
    const size_t size = r->merger->merged_size;
    size_t at = 0;
    const size_t length = find_block(r, r->merged, group->rank, offset, &at);
    if (!length)
        return;
    const bool fits = size == r->merger->part_size;
    const int next = (group->rank + 1) % group->size;
    char *sum = fits ? block_in(r, sums, next, offset) : r->run->results + at * size;
    merge_parts(r, offset, at, length, sum);
    for (int peer = 0; peer < group->size; peer++)
        if (peer != group->rank && (peer == next ? !fits : sums.stride != 0))
            opf_copy_block(block_in(r, sums, peer, offset), sum, length * size);
    if (fits)
        deliver(w, at, sum, length, at + length);
}

static void run_blocks(const worker *w, size_t begin, size_t end) {
    const opf_group *group = &w->r->run->link->group;
    for (size_t block = begin; block < end; block++) {
        for (int peer = 0; peer < group->size; peer++)
            if (peer != group->rank)
                trade_block(w, peer, block * w->r->block);
        merge_block(w, block * w->r->block);
    }
    if (w->r->run->streams)
        opf_end_streaming();
}

static void deliver_blocks(const void *job, size_t begin, size_t end) {
    run_blocks(&(worker){job, NULL, NULL}, begin, end);
}

static void finish_shares(const void *job, size_t begin, size_t end) {
    const progress *r = job;
    opf_finisher finisher;
    opf_finisher_init(&finisher, r->merger, r->run->streams);
    run_blocks(&(worker){r, &finisher, r->scratch + begin * r->scratch_bytes},
               opf_piece_start(r->blocks, r->shares, begin),
               opf_piece_start(r->blocks, r->shares, end));
}

static void run_round(progress *r) {
    const opf_link *link = r->run->link;
    /* Pieces never grow from one chunk to the next. */
    const size_t longest = r->collected.piece ? r->collected.piece
                           : r->merged.piece  ? r->merged.piece
                                              : r->sent.piece;
    const size_t touched =
        (r->collected.piece + r->merged.piece + r->sent.piece) * r->slot * (size_t)link->group.size;
    r->blocks = opf_divide_up(longest, r->block);
    if (r->scratch && r->merged.piece + r->collected.piece > 0)
        opf_link_parallel(link, r->run->plan, r->shares, touched, finish_shares, r);
    else
        opf_link_parallel(link, r->run->plan, r->blocks, touched, deliver_blocks, r);
}

static opf_status run_rounds(progress *r, opf_error *error) {
    r->sent = chunk_at(r, 0);
    for (bool is_first = true;; is_first = false) {
        run_round(r);
        if (!r->merged.piece && !r->sent.piece)
            return OPF_OK;
        opf_step step = {.parts = r->sent.piece * r->slot, .sums = r->merged.piece * r->slot};
        OPF_TRY(opf_execution_step(r->run, is_first, &step, NULL, error));
        r->collected = r->merged;
        r->merged = r->sent;
        r->sent = chunk_at(r, r->sent.start + (size_t)r->run->link->group.size * r->sent.piece);
    }
}

opf_status opf_reduce_in_slices(const opf_execution *run, opf_error *error) {
    const opf_merger *merger = run->plan->merger;
    const size_t slot =
        merger->merged_size > merger->part_size ? merger->merged_size : merger->part_size;
    progress r = {run, merger, slot, OPF_CACHE_LINE / slot, .block = OPF_BLOCK_BYTES / slot};
    return run_rounds(&r, error);
}

/* Returns the lap that chose the stores. */
static __attribute__((noinline)) opf_lap plan_finish(opf_execution *run, progress *r) {
    opf_finisher finisher;
    opf_finisher_init(&finisher, r->merger, false);
    const opf_lap stores = opf_plan_row_stores(&finisher.rows);
    const opf_context limited = opf_link_context(run->link, run->plan);
    run->streams = finisher.rows.stream;
    r->scratch_bytes = finisher.rows.scratch_bytes;
    r->shares = opf_threads_for(&limited, run->plan->bytes * 2);
    return stores;
}

opf_status opf_reduce_in_rows(const opf_execution *given, opf_error *error) {
    opf_execution run = *given;
    const opf_merger *merger = run.plan->merger;
    const size_t columns = opf_merger_columns(merger), size = merger->part_size;
    progress r = {&run, merger, size, columns,
                  .block = opf_divide_up(OPF_BLOCK_BYTES, columns * size) * columns};
    const opf_lap stores = plan_finish(&run, &r);
    r.scratch = opf_workspace_take(run.plan->call->context, r.shares * r.scratch_bytes);
    if (!r.scratch)
        return opf_execution_lacks(&run, r.shares * r.scratch_bytes, error);
    const opf_status status = run_rounds(&r, error);
    opf_workspace_return(run.plan->call->context, r.scratch);
    opf_lap_end(&stores);
    return status;
}
