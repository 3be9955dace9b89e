/* Plans over a link whose bytes go straight to their targets: in one step as mail, or else a chunk
 * at each step. */
#include "collectives/link_executor.h"

#include "core/workspace.h"

/* Of each message, the part that one step carries. */
typedef struct chunk {
    const opf_execution *run;
    size_t start, bytes;
    opf_places arrived; /* by the rank that sent it */
    bool has_own;       /* what this rank has from itself is in the output already */
} chunk;

static const char *chunk_from(const chunk *c, int rank) {
    const opf_collective *plan = c->run->plan;
    return rank == c->run->link->group.rank
               ? plan->input + (size_t)rank * plan->input_pitch + c->start
               : opf_place(c->arrived, rank);
}

/* Its array is too large to share a small stack with a finish. */
static __attribute__((noinline)) void merge_arrived(const chunk *c, size_t begin, size_t end) {
    const opf_merger *merger = c->run->plan->merger;
    const int ranks = c->run->link->group.size, shift = __builtin_ctzll(merger->part_size);
    const size_t first = (c->start + begin) >> shift;
    const void *parts[OPF_MAX_GROUP_SIZE];
    for (int rank = 0; rank < ranks; rank++)
        parts[rank] = chunk_from(c, rank) + begin;
    opf_merge(merger, parts, ranks, c->run->results + first * merger->merged_size, first,
              (end - begin) >> shift);
}

static void copy_arrived(const chunk *c, size_t begin, size_t end) {
    const opf_execution *run = c->run;
    const int source = run->plan->route.source;
    if (source == OPF_NO_RANK) {
        memset(run->results + c->start + begin, 0, end - begin);
        return;
    }
    const int last = source == OPF_ALL_RANKS ? run->link->group.size - 1 : source;
    for (int rank = source == OPF_ALL_RANKS ? 0 : source; rank <= last; rank++) {
        const size_t at = (size_t)rank * run->plan->output_pitch + c->start + begin;
        const char *from = chunk_from(c, rank) + begin;
        if (from != run->results + at && !(c->has_own && rank == run->link->group.rank))
            opf_deliver(run, at, from, end - begin, c->start + c->bytes + begin);
    }
    if (run->streams)
        opf_end_streaming();
}

/* ---- As mail */

/* What follows the wait delays the next call on every rank, so little is left until then. */
typedef struct delivery {
    chunk whole;
    opf_map_kernel *merge; /* if it is a bare one */
    opf_map_block block;
    const void *parts[OPF_MAX_GROUP_SIZE];
} delivery;

static void expect_mail(void *argument) {
    delivery *d = argument;
    const opf_execution *run = d->whole.run;
    const opf_collective *plan = run->plan;
    const opf_group *group = &run->link->group;
    d->whole = (chunk){run, 0, plan->bytes, opf_next_side(run->link)->posts, false};
    d->whole.arrived.first += opf_mail_offset(opf_mail_bytes(run)) +
                              (run->link->swaps ? 0 : (size_t)group->rank * plan->input_pitch);
    if (!plan->merger || !plan->bytes)
        return;
    for (int rank = 0; rank < group->size; rank++)
        d->parts[rank] = chunk_from(&d->whole, rank);
    if (plan->merger->is_bare)
        d->merge = opf_set_up_merge(plan->merger, d->parts, group->size, run->results,
                                    plan->merger->elements, &d->block);
}

opf_status opf_send_as_mail(const opf_execution *run, opf_error *error) {
    const opf_collective *plan = run->plan;
    const opf_link *link = run->link;
    const size_t bytes = opf_mail_bytes(run);
    const char *mail = link->swaps && link->group.rank == 0 && plan->input_pitch
                           ? plan->input + plan->input_pitch
                           : plan->input;
    delivery d; /* too large to clear */
    d.whole.run = run;
    d.merge = NULL;
    opf_step step = {.mail = plan->route.target == OPF_NO_RANK ? 0 : bytes,
                     .meanwhile = expect_mail,
                     .argument = &d};
    OPF_TRY(opf_execution_step(run, true, &step, mail, error));
    if (d.merge)
        d.merge(&d.block);
    else if (bytes && plan->merger)
        opf_merge(plan->merger, d.parts, link->group.size, run->results, 0, plan->merger->elements);
    else if (bytes)
        copy_arrived(&d.whole, 0, plan->bytes);
    /* The next call's mail is likely as long, and the peers have done with the lines for it. */
    for (size_t at = 0; !link->swaps && at < opf_mail_offset(step.mail) + step.mail;
         at += OPF_CACHE_LINE)
        opf_fetch_for_writing((uintptr_t)opf_next_post(link) + at);
    return OPF_OK;
}

/* ---- In chunks */

/* Whether each peer is sent a piece of its own, rather than all of them one row. */
static bool sends_parts(const opf_execution *run) {
    return run->plan->input_pitch && !run->link->swaps;
}

static void send_blocks(const void *job, size_t first, size_t last) {
    const chunk *c = job;
    const opf_collective *plan = c->run->plan;
    const opf_link *link = c->run->link;
    const opf_side *side = opf_next_side(link);
    const size_t begin = first * OPF_BLOCK_BYTES,
                 end = opf_lesser(last * OPF_BLOCK_BYTES, c->bytes);
    for (int peer = 0; peer < link->group.size; peer++) {
        if (peer == link->group.rank)
            continue;
        char *to = sends_parts(c->run) ? opf_place(side->parts_out, peer) : side->row_out;
        opf_copy_block(to + begin,
                       plan->input + (size_t)peer * plan->input_pitch + c->start + begin,
                       end - begin);
        if (!sends_parts(c->run))
            break;
    }
}

static void receive_blocks(const void *job, size_t first, size_t last) {
    const chunk *c = job;
    const size_t begin = first * OPF_BLOCK_BYTES,
                 end = opf_lesser(last * OPF_BLOCK_BYTES, c->bytes);
    (c->run->plan->merger ? merge_arrived : copy_arrived)(c, begin, end);
}

static void send_chunk(const chunk *c) {
    const opf_link *link = c->run->link;
    if (c->run->plan->route.target != OPF_NO_RANK)
        opf_link_parallel(link, c->run->plan, opf_divide_up(c->bytes, OPF_BLOCK_BYTES),
                          c->bytes * (sends_parts(c->run) ? (size_t)link->group.size : 1),
                          send_blocks, c);
}

static void keep_own(void *argument) {
    chunk *c = argument;
    const opf_execution *run = c->run;
    const int rank = run->link->group.rank;
    const size_t at = (size_t)rank * run->plan->output_pitch + c->start;
    if (chunk_from(c, rank) != run->results + at)
        opf_deliver(run, at, chunk_from(c, rank), c->bytes, c->start + c->bytes);
    c->has_own = true;
}

/* Between two ranks a step is cheap. Short chunks then let a receiver start early, and let a gather
 * find its own part still in the nearest cache. */
static size_t chunk_bytes(const opf_execution *run) {
    enum { SHORT_BYTES = 32768, ENOUGH_CHUNKS = 8 };
    const opf_collective *plan = run->plan;
    const opf_link *link = run->link;
    if (!link->swaps)
        return sends_parts(run) ? link->piece_bytes : link->row_bytes;
    size_t bytes = SHORT_BYTES;
    while (!plan->output_pitch && bytes < link->row_bytes && bytes * ENOUGH_CHUNKS < plan->bytes)
        bytes *= 2;
    return opf_lesser(bytes, link->row_bytes);
}

opf_status opf_send_in_chunks(const opf_execution *run, opf_error *error) {
    const opf_collective *plan = run->plan;
    const opf_link *link = run->link;
    const bool in_parts = sends_parts(run);
    const size_t most = chunk_bytes(run);
    const bool has_own_copy = !plan->merger && opf_route_has(plan->route.source, link->group.rank);
    const size_t sources = plan->route.source == OPF_ALL_RANKS ? (size_t)link->group.size : 1;
    for (chunk c = {.run = run}; c.start < plan->bytes; c.start += c.bytes) {
        c.bytes = opf_lesser(plan->bytes - c.start, most);
        send_chunk(&c);
        /* Until the first step is over, the output must stay as it is. */
        opf_step step = {.route = plan->route,
                         .meanwhile = has_own_copy && c.start ? keep_own : NULL,
                         .argument = &c};
        *(in_parts ? &step.parts : &step.row) = c.bytes;
        OPF_TRY(opf_execution_step(run, c.start == 0, &step, NULL, error));
        c.arrived = in_parts ? opf_last_side(link)->parts_in : opf_last_side(link)->rows_in;
        opf_link_parallel(link, plan, opf_divide_up(c.bytes, OPF_BLOCK_BYTES), c.bytes * sources,
                          receive_blocks, &c);
    }
    return OPF_OK;
}

/* ---- One chunk, which is finished where it arrives */

typedef struct finishing {
    const opf_collective *plan;
    opf_finisher finisher;
    char *scratch;
} finishing;

static void plan_finish(void *argument) {
    finishing *f = argument;
    opf_finisher_init(&f->finisher, f->plan->merger, false);
    f->scratch = opf_workspace_take(f->plan->call->context, f->finisher.rows.scratch_bytes);
}

/* The sum goes over the peer's part, which this rank is the next to write. */
static void finish_arrived(finishing *f, const chunk *c) {
    const opf_merger *merger = f->plan->merger;
    const size_t columns = opf_merger_columns(merger), size = merger->part_size;
    const size_t block = opf_divide_up(OPF_BLOCK_BYTES, columns * size) * columns;
    for (size_t first = 0; first < merger->elements; first += block) {
        const size_t count = opf_lesser(block, merger->elements - first), at = first * size;
        const void *const parts[] = {chunk_from(c, 0) + at, chunk_from(c, 1) + at};
        char *sum = (char *)opf_place(c->arrived, !c->run->link->group.rank) + at;
        opf_merge(merger, parts, 2, sum, first, count);
        opf_finish_rows(&f->finisher, sum, first, count, f->scratch);
    }
}

opf_status opf_swap_and_finish(const opf_execution *run, opf_error *error) {
    const opf_collective *plan = run->plan;
    const chunk whole = {run, 0, plan->bytes, opf_next_side(run->link)->rows_in, false};
    finishing f; /* too large to clear on every call */
    f.plan = plan;
    f.scratch = NULL;
    send_chunk(&whole);
    opf_step step = {
        .row = plan->bytes, .route = plan->route, .meanwhile = plan_finish, .argument = &f};
    const opf_status status = opf_execution_step(run, true, &step, NULL, error);
    if (!f.scratch)
        return status != OPF_OK ? status
                                : opf_execution_lacks(run, f.finisher.rows.scratch_bytes, error);
    if (status == OPF_OK)
        finish_arrived(&f, &whole);
    opf_workspace_return(plan->call->context, f.scratch);
    return status;
}
