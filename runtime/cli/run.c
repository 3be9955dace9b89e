/* `opforge run`: one op, from .npy files to .npy files. */
#include "cli/command.h"
#include "cli/rank.h"
#include "cli/results.h"
#include "cli/run_processes.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static opf_status refuse_files(const opf_op *op, bool inputs, size_t given, opf_error *error) {
    const size_t count = inputs ? op->input_count : op->output_count;
    opf_phrase names = {""};
    for (size_t i = 0; i < count; i++)
        opf_phrase_add_item(&names, (inputs ? op->inputs : op->outputs)[i].name);
    return OPF_REFUSE(error, "%s: it needs one file for each %s (%s)%s, but was given %zu",
                      op->name, inputs ? "input" : "output", count ? names.text : "it has none",
                      inputs && op->collective ? " of each rank" : "", given);
}

/* A barrier has no files to count them by. */
static opf_status read_ranks(const opf_op *op, const run_options *options, size_t *ranks,
                             opf_error *error) {
    const opf_attr_info *attr = &op->attrs[op->collective->size];
    opf_attr_value size;
    OPF_TRY(rank_role_value(op, op->collective->size, options, &size, error));
    if (size.integer < 1 || size.integer > OPF_MAX_GROUP_SIZE)
        return OPF_REFUSE(error, "%s: it has no inputs, so it needs --attr %s=N, from 1 to %d",
                          op->name, attr->name, OPF_MAX_GROUP_SIZE);
    *ranks = (size_t)size.integer;
    return OPF_OK;
}

static opf_status count_ranks(const opf_op *op, const run_options *options, size_t *ranks,
                              opf_error *error) {
    const size_t files = options->inputs.count;
    *ranks = 1;
    if (op->collective && op->input_count == 0)
        OPF_TRY(read_ranks(op, options, ranks, error));
    else if (op->collective && files > op->input_count)
        *ranks = files / op->input_count;
    if (files != *ranks * op->input_count)
        return refuse_files(op, true, files, error);
    if (options->outputs.count != op->output_count)
        return refuse_files(op, false, options->outputs.count, error);
    return OPF_OK;
}

static opf_status make_group(rank_call *calls, size_t ranks, opf_error *error) {
    opf_group **members = allocate_or_exit(ranks, sizeof(opf_group *));
    const opf_status status = opf_group_new_threads((int)ranks, members, error);
    for (size_t rank = 0; rank < ranks; rank++)
        calls[rank].group = members[rank];
    free(members);
    return status;
}

static void *run_on_thread(void *call) {
    rank_run(call);
    return NULL;
}

/* Reports the cause of a failure, rather than the cancellations that followed from it. */
static opf_status run_ranks(rank_call *calls, size_t ranks, opf_error *error) {
    pthread_t *threads = allocate_or_exit(ranks, sizeof *threads);
    size_t started = 1;
    while (started < ranks &&
           pthread_create(&threads[started], NULL, run_on_thread, &calls[started]) == 0)
        started++;
    if (started < ranks)
        opf_group_abort(calls[started].group, "its thread could not be started");
    rank_run(&calls[0]);
    for (size_t rank = 1; rank < started; rank++)
        pthread_join(threads[rank], NULL);
    free(threads);

    const rank_call *worst = &calls[0];
    for (const rank_call *call = calls; call < calls + started; call++)
        if (call->status != OPF_OK && (worst->status == OPF_OK || worst->status == OPF_CANCELLED))
            worst = call;
    *error = worst->error;
    return worst->status;
}

static opf_status run_calls(const opf_op *op, const run_options *options, rank_call *calls,
                            size_t ranks, opf_error *error) {
    if (op->collective)
        OPF_TRY(make_group(calls, ranks, error));
    for (size_t rank = 0; rank < ranks; rank++)
        OPF_TRY(rank_prepare(&calls[rank], op, options, rank, error));
    OPF_TRY(run_ranks(calls, ranks, error));
    return results_write_all(calls, ranks, &options->outputs, error);
}

static opf_status run(const run_options *options, opf_error *error) {
    const opf_op *op = NULL;
    size_t ranks = 0;
    OPF_TRY(opf_op_find(options->op, &op, error));
    OPF_TRY(count_ranks(op, options, &ranks, error));
    if (op->collective && strcmp(options->transport, "shm") == 0)
        return run_in_shared_memory(op, options, ranks, error);
    if (op->collective && strcmp(options->transport, "mpi") == 0)
        return run_under_mpi(op, options, ranks, error);
    rank_call *calls = allocate_or_exit(ranks, sizeof *calls);
    const opf_status status = run_calls(op, options, calls, ranks, error);
    for (size_t rank = 0; rank < ranks; rank++)
        rank_release(&calls[rank]);
    free(calls);
    return status;
}

int command_run(int argc, char **argv) {
    run_options options;
    opf_error error;
    int status = run_options_parse(argc, argv, &options);
    if (status == 0)
        status = exit_status(run(&options, &error), &error);
    run_options_free(&options);
    return status;
}
