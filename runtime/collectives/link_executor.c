/* The executor of plans over a link. It chooses among the ways of link_chunks.c and link_slices.c.
 */
#include "collectives/link_executor.h"

#include "core/workspace.h"

/* Two ranks move as many bytes whether or not they share a merge, and sharing takes one step more.
 */
enum { UNSHARED_BYTES = 32768 };

static bool shares_the_merge(const opf_execution *run) {
    const opf_link *link = run->link;
    return opf_is_all_reduce(run->plan) && link->piece_bytes > 0 &&
           run->plan->bytes > (link->swaps ? UNSHARED_BYTES : link->mail_bytes);
}

static bool is_mail(const opf_execution *run) {
    return opf_mail_bytes(run) <= run->link->mail_bytes;
}

static opf_status run_into_results(const opf_execution *run, opf_error *error) {
    if (is_mail(run))
        return opf_send_as_mail(run, error);
    return (shares_the_merge(run) ? opf_reduce_in_slices : opf_send_in_chunks)(run, error);
}

/* In place the lines are likely to be in a cache, and streaming would only push them out. */
static bool should_stream(const opf_link *link, const opf_collective *plan) {
    const bool is_rewritten = plan->input == plan->output && !plan->output_pitch;
    return plan->bytes > link->mail_bytes && !is_rewritten &&
           opf_link_outgrows_cache(link, opf_output_bytes(plan, link->group.size));
}

opf_status opf_execution_lacks(const opf_execution *run, size_t bytes, opf_error *error) {
    opf_error why;
    opf_lack_workspace(run->plan->op->name, bytes, &why);
    return opf_call_abandon(run->plan->call, &why, error);
}

static opf_status merge_and_then_finish(opf_execution *run, opf_error *error) {
    const opf_merger *merger = run->plan->merger;
    const size_t bytes = merger->elements * merger->merged_size;
    opf_context limited = opf_link_context(run->link, run->plan);
    run->results = opf_workspace_take(&limited, bytes);
    if (!run->results)
        return opf_execution_lacks(run, bytes, error);
    opf_status status = run_into_results(run, error);
    if (status == OPF_OK)
        status = opf_finish_all(merger, &limited, run->results, error);
    opf_workspace_return(&limited, run->results);
    return status;
}

static opf_status merge_and_finish(opf_execution *run, opf_error *error) {
    const opf_link *link = run->link;
    const opf_merger *merger = run->plan->merger;
    const size_t bytes = run->plan->bytes;
    const size_t row_bytes = opf_merger_columns(merger) * merger->part_size;
    const bool can_finish_in_link =
        bytes > 0 && merger->merged_size == merger->part_size && row_bytes <= link->piece_bytes;
    if (can_finish_in_link && link->swaps && !shares_the_merge(run))
        return opf_swap_and_finish(run, error);
    if (can_finish_in_link && shares_the_merge(run) &&
        bytes >= row_bytes * (size_t)link->group.size)
        return opf_reduce_in_rows(run, error);
    return merge_and_then_finish(run, error);
}

static __attribute__((noinline)) opf_status run_any(opf_execution *run, opf_error *error) {
    run->streams = should_stream(run->link, run->plan);
    return opf_finishes_on_rows(run->plan) ? merge_and_finish(run, error)
                                           : run_into_results(run, error);
}

opf_status opf_link_execute(opf_link *link, const opf_collective *plan, opf_link_vet *vet,
                            opf_error *error) {
    opf_execution run = {link, plan, vet, plan->output, false};
    OPF_TRY(opf_link_ready(link, plan->op->name, error));
    return plan->output && is_mail(&run) ? opf_send_as_mail(&run, error) : run_any(&run, error);
}

opf_status opf_link_run(opf_group *group, const opf_collective *plan, opf_error *error) {
    return opf_link_execute((opf_link *)group, plan, NULL, error);
}
