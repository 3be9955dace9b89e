#include "cli/run_processes.h"

#include "cli/command.h"
#include "cli/results.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/random.h>
#include <sys/wait.h>
#include <unistd.h>

static opf_status take_part(rank_call *call, const opf_op *op, const run_options *options,
                            size_t ranks, opf_error *error) {
    opf_attr_value timeout;
    if (rank_role_value(op, op->collective->timeout, options, &timeout, NULL) != OPF_OK ||
        !(timeout.real > 0))
        timeout.real = 0; /* the call refuses a wrong one, once the others can be told */
    OPF_TRY(opf_group_join(call->group, timeout.real, error));
    if ((size_t)opf_group_size(call->group) != ranks)
        return OPF_REFUSE(error,
                          "%s: it was given the inputs of %zu ranks, but MPI has %d; start it "
                          "with mpirun -n %zu",
                          op->name, ranks, opf_group_size(call->group), ranks);
    OPF_TRY(rank_prepare(call, op, options, (size_t)opf_group_rank(call->group), error));
    rank_run(call);
    if (call->status != OPF_OK)
        return OPF_FAIL(error, call->status, "%s", call->error.message);
    return results_write_own(call, &options->outputs, error);
}

/* Frees the group. Whatever goes wrong on one rank becomes an error on all. */
static opf_status run_rank(opf_group *group, const opf_op *op, const run_options *options,
                           size_t ranks, opf_error *error) {
    rank_call call = {.group = group};
    const opf_status status = take_part(&call, op, options, ranks, error);
    if (status != OPF_OK)
        opf_group_abort(group, error->message);
    rank_release(&call);
    return status;
}

opf_status run_under_mpi(const opf_op *op, const run_options *options, size_t ranks,
                         opf_error *error) {
    opf_group *group = NULL;
    OPF_TRY(opf_group_new_mpi(NULL, 0, OPF_MPI_NO_SHM, &group, error));
    return run_rank(group, op, options, ranks, error);
}

/* Rank 0 hears of every failure, and is the one to report it. */
static _Noreturn void run_child(pid_t parent, const char *name, const opf_op *op,
                                const run_options *options, size_t rank, size_t ranks) {
    opf_group *group = NULL;
    opf_error error;
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    _exit(getppid() != parent ||
          opf_group_new_shm(name, (int)rank, (int)ranks, &group, &error) != OPF_OK ||
          run_rank(group, op, options, ranks, &error) != OPF_OK);
}

/* After a failure a child removes its files and ends at once, unless it is stuck or never joined.
 */
static void end_child(pid_t child, int *patience_in_milliseconds) {
    while (waitpid(child, NULL, WNOHANG) == 0) {
        if (--*patience_in_milliseconds < 0)
            kill(child, SIGKILL);
        usleep(1000);
    }
}

opf_status run_in_shared_memory(const opf_op *op, const run_options *options, size_t ranks,
                                opf_error *error) {
    const pid_t parent = getpid();
    uint64_t nonce = 0;
    char name[48];
    if (getrandom(&nonce, sizeof nonce, GRND_NONBLOCK) < 0)
        nonce = 0; /* the process's number alone is unique, except between containers */
    snprintf(name, sizeof name, "run-%ld-%" PRIx64, (long)parent, nonce);
    opf_group *group = NULL;
    OPF_TRY(opf_group_new_shm(name, 0, (int)ranks, &group, error));

    pid_t children[OPF_MAX_SHM_GROUP_SIZE];
    size_t started = 1;
    opf_status status = OPF_OK;
    for (; started < ranks && (children[started] = fork()) >= 0; started++)
        if (children[started] == 0)
            run_child(parent, name, op, options, started, ranks);
    if (started < ranks) {
        status = OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot start a process for rank %zu: %s",
                          started, strerror(errno));
        opf_group_free(group);
    } else {
        status = run_rank(group, op, options, ranks, error);
    }
    int patience_in_milliseconds = 5000;
    for (size_t rank = 1; rank < started; rank++)
        end_child(children[rank], &patience_in_milliseconds);
    return status;
}
