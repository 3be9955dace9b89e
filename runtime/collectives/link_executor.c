/* The executor of plans over a link. A small message takes one step, as mail. A larger one goes
 * straight to its targets, a chunk at each step, unless the ranks can share a merge: link_slices.c.
 */
#include "collectives/link_executor.h"

#include "core/workspace.h"

/* Of each message, the part that one step carries. */
typedef struct chunk {
    const opf_execution *run;
    size_t start, bytes;
    opf_places arrived; /* by the rank that sent it */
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
        if (from != run->results + at)
            opf_deliver(run, at, from, end - begin);
    }
    if (run->streams)
        opf_end_streaming();
}

static void receive(const chunk *c, size_t begin, size_t end) {
    (c->run->plan->merger ? merge_arrived : copy_arrived)(c, begin, end);
}

/* ---- As mail */

static void fetch_for_writing(const char *line) {
#ifdef __x86_64__ /* the builtin would need a flag, though older CPUs just ignore this */
    __asm__ volatile("prefetchw %0" : : "m"(*line));
#else
    __builtin_prefetch(line, 1);
#endif
}

static opf_status run_as_mail(const opf_execution *run, size_t bytes, opf_error *error) {
    const opf_collective *plan = run->plan;
    const opf_link *link = run->link;
    opf_step step = {.mail = plan->route.target == OPF_NO_RANK ? 0 : bytes};
    OPF_TRY(opf_execution_step(run, true, &step, plan->input, error));
    chunk whole = {run, 0, plan->bytes, opf_last_side(link)->posts};
    whole.arrived.first += opf_mail_offset(bytes) + (size_t)link->group.rank * plan->input_pitch;
    if (bytes)
        receive(&whole, 0, whole.bytes);
    /* The next call's mail is likely as long, and the peers have done with the lines for it. */
    for (size_t at = 0; at < opf_mail_offset(step.mail) + step.mail; at += OPF_CACHE_LINE)
        fetch_for_writing((const char *)opf_next_post(link) + at);
    return OPF_OK;
}

/* ---- In chunks */

static void send_blocks(const void *job, size_t first, size_t last) {
    const chunk *c = job;
    const opf_collective *plan = c->run->plan;
    const opf_link *link = c->run->link;
    const size_t begin = first * OPF_BLOCK_BYTES,
                 end = opf_lesser(last * OPF_BLOCK_BYTES, c->bytes);
    for (int peer = 0; peer < (plan->input_pitch ? link->group.size : 1); peer++)
        if (!plan->input_pitch || peer != link->group.rank)
            opf_copy_block((char *)opf_place(opf_next_side(link)->parts_out, peer) + begin,
                           plan->input + (size_t)peer * plan->input_pitch + c->start + begin,
                           end - begin);
}

static void receive_blocks(const void *job, size_t first, size_t last) {
    const chunk *c = job;
    receive(c, first * OPF_BLOCK_BYTES, opf_lesser(last * OPF_BLOCK_BYTES, c->bytes));
}

static opf_status run_in_chunks(const opf_execution *run, opf_error *error) {
    const opf_collective *plan = run->plan;
    const opf_link *link = run->link;
    const size_t ranks = (size_t)link->group.size;
    const bool scatters = plan->input_pitch;
    chunk c = {.run = run};
    for (; c.start < plan->bytes; c.start += c.bytes) {
        c.bytes = opf_lesser(plan->bytes - c.start, scatters ? link->piece_bytes : link->row_bytes);
        const size_t blocks = opf_divide_up(c.bytes, OPF_BLOCK_BYTES);
        if (plan->route.target != OPF_NO_RANK && ranks > 1)
            opf_link_parallel(link, plan, blocks, c.bytes * (scatters ? ranks : 1), send_blocks,
                              &c);
        opf_step step = {.route = plan->route};
        *(scatters ? &step.parts : &step.row) = c.bytes;
        OPF_TRY(opf_execution_step(run, c.start == 0, &step, NULL, error));
        c.arrived = scatters ? opf_last_side(link)->parts_in : opf_last_side(link)->rows_in;
        opf_link_parallel(link, plan, blocks,
                          c.bytes * (plan->route.source == OPF_ALL_RANKS ? ranks : 1),
                          receive_blocks, &c);
    }
    return OPF_OK;
}

/* ---- Choosing */

static bool shares_the_merge(const opf_execution *run) {
    return opf_is_all_reduce(run->plan) && run->link->piece_bytes > 0;
}

static opf_status run_into_results(opf_execution *run, opf_error *error) {
    const opf_collective *plan = run->plan;
    const int ranks = run->link->group.size;
    const size_t bytes = opf_input_bytes(plan, ranks);
    if (bytes <= run->link->mail_bytes)
        return run_as_mail(run, bytes, error);
    /* In place each line has just been read, and streaming would save nothing. */
    const bool is_rewritten =
        plan->input == plan->output && plan->route.target != OPF_NO_RANK && !plan->output_pitch;
    run->streams =
        !is_rewritten && opf_link_outgrows_cache(run->link, opf_output_bytes(plan, ranks));
    return shares_the_merge(run) ? opf_reduce_in_slices(run, error) : run_in_chunks(run, error);
}

opf_status opf_execution_borrow(const opf_execution *run, size_t bytes, char **memory,
                                opf_error *error) {
    const opf_call *call = run->plan->call;
    *memory = opf_workspace_take(call->context, bytes);
    if (*memory)
        return OPF_OK;
    opf_error why;
    opf_error_set(&why, OPF_RESOURCE_EXHAUSTED, "%s: cannot allocate %zu bytes of workspace",
                  call->op->name, bytes);
    opf_call_abandon(call, &why, error);
    return OPF_RESOURCE_EXHAUSTED;
}

static opf_status merge_and_then_finish(opf_execution *run, opf_error *error) {
    const opf_merger *merger = run->plan->merger;
    OPF_TRY(
        opf_execution_borrow(run, merger->elements * merger->merged_size, &run->results, error));
    opf_status status = run_into_results(run, error);
    opf_context limited = opf_link_context(run->link, run->plan);
    if (status == OPF_OK)
        status = opf_finish_all(merger, &limited, run->results, error);
    opf_workspace_return(&limited, run->results);
    return status;
}

opf_status opf_link_execute(opf_link *link, const opf_collective *plan, opf_link_vet *vet,
                            opf_error *error) {
    opf_execution run = {link, plan, vet, plan->output, false};
    OPF_TRY(opf_link_ready(link, plan->op->name, error));
    if (!opf_finishes_on_rows(plan))
        return run_into_results(&run, error);
    if (plan->bytes > link->mail_bytes && shares_the_merge(&run) && opf_can_reduce_in_rows(&run))
        return opf_reduce_in_rows(&run, error);
    return merge_and_then_finish(&run, error);
}

opf_status opf_link_run(opf_group *group, const opf_collective *plan, opf_error *error) {
    return opf_link_execute((opf_link *)group, plan, NULL, error);
}
