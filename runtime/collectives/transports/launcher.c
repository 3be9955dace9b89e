#include "collectives/transports/launcher.h"

#include "core/hash.h"

#include <limits.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>

/* Names of variables. */
typedef struct launcher {
    const char *command; /* for messages */
    const char *rank, *size;
    const char *size_here, *hosts; /* one of them says whether the ranks share a host */
    const char *job[3];
    const char *socket;  /* to the launcher's agent on this host, which stands for the job */
    bool may_start_none; /* rank 0 may be a batch script, which has a size but no peers */
} launcher;

/* Innermost first: torchrun is often started by mpirun, and either by Slurm. */
static const launcher launchers[] = {
    {"torchrun", "RANK", "WORLD_SIZE", .size_here = "LOCAL_WORLD_SIZE",
     .job = {"TORCHELASTIC_RUN_ID", "MASTER_ADDR", "MASTER_PORT"}},
    {"mpirun", "OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE",
     .size_here = "OMPI_COMM_WORLD_LOCAL_SIZE",
     .job = {"PMIX_NAMESPACE", "OMPI_MCA_ess_base_jobid"}},
    {"mpirun", "PMI_RANK", "PMI_SIZE", "MPI_LOCALNRANKS", "SLURM_STEP_NUM_NODES",
     .job = {"SLURM_JOB_ID", "SLURM_STEP_ID"}, .socket = "PMI_FD"},
    {"srun", "SLURM_PROCID", "SLURM_STEP_NUM_TASKS", .hosts = "SLURM_STEP_NUM_NODES",
     .job = {"SLURM_JOB_ID", "SLURM_STEP_ID"}},
    {"srun", "SLURM_PROCID", "SLURM_NTASKS", .hosts = "SLURM_STEP_NUM_NODES",
     .job = {"SLURM_JOB_ID", "SLURM_STEP_ID"}, .may_start_none = true},
};

static const char *variable(const char *name) {
    const char *value = name ? getenv(name) : NULL;
    return value && *value ? value : NULL;
}

/* command may be NULL, for any. */
static const launcher *find_launcher(const char *command) {
    for (size_t i = 0; i < OPF_COUNT(launchers); i++)
        if ((!command || strcmp(launchers[i].command, command) == 0) &&
            variable(launchers[i].rank) && variable(launchers[i].size))
            return &launchers[i];
    return NULL;
}

/* Leaves the number as it is if the variable is not set. */
static opf_status read_number(const char *caller, const char *name, int *number, opf_error *error) {
    const char *text = variable(name);
    if (!text)
        return OPF_OK;
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    if (end == text || end[strspn(end, " \t\r\n")] || value < 0 || value > INT_MAX)
        return OPF_REFUSE(error, "%s: the variable %s is '%s', but must be a whole number from 0",
                          caller, name, text);
    *number = (int)value;
    return OPF_OK;
}

opf_status opf_launcher_place(const char *caller, int *rank, int *size, opf_error *error) {
    const launcher *found = find_launcher(NULL);
    if (!found) {
        opf_phrase pairs = {""};
        for (size_t i = 0; i < OPF_COUNT(launchers); i++)
            opf_phrase_add(&pairs, "%s%s and %s", i ? ", " : "", launchers[i].rank,
                           launchers[i].size);
        return OPF_FAIL(error, OPF_NOT_FOUND,
                        "%s: no launcher has given this process a rank; it looked for %s", caller,
                        pairs.text);
    }
    OPF_TRY(read_number(caller, found->rank, rank, error));
    OPF_TRY(read_number(caller, found->size, size, error));
    int here = *size, hosts = 1;
    OPF_TRY(read_number(caller, found->size_here, &here, error));
    if (!variable(found->size_here))
        OPF_TRY(read_number(caller, found->hosts, &hosts, error));
    if (here != *size || hosts != 1)
        return OPF_REFUSE(error,
                          "%s: the %d ranks are on several hosts (%s is %d), but shared memory "
                          "serves one; use MPI, or give a rank and size within this host",
                          caller, *size, hosts != 1 ? found->hosts : found->size_here,
                          hosts != 1 ? hosts : here);
    return OPF_OK;
}

int opf_launcher_started(const char **name) {
    const launcher *found = find_launcher("mpirun");
    if (!found)
        found = find_launcher(NULL);
    int rank = 0, size = 0;
    if (!found)
        return 0;
    read_number("", found->rank, &rank, NULL);
    read_number("", found->size, &size, NULL);
    *name = found->command;
    return found->may_start_none && rank == 0 ? 0 : size;
}

static uint64_t hash_text(uint64_t hash, const char *text) {
    return opf_hash_bytes(hash, text, text ? strlen(text) : 0);
}

static uint64_t process_behind(const char *socket_variable) {
    int descriptor = -1;
    struct ucred agent = {0};
    socklen_t size = sizeof agent;
    if (read_number("", socket_variable, &descriptor, NULL) != OPF_OK || descriptor < 0 ||
        getsockopt(descriptor, SOL_SOCKET, SO_PEERCRED, &agent, &size) != 0)
        return 0;
    return (uint64_t)agent.pid;
}

uint64_t opf_launcher_key(const char *name) {
    uint64_t key = hash_text(0, name);
    const launcher *found = find_launcher(NULL);
    if (variable("OPF_JOB") || !found)
        return hash_text(key, variable("OPF_JOB"));
    for (size_t i = 0; i < OPF_COUNT(found->job); i++)
        key = hash_text(key, variable(found->job[i]));
    return key ^ process_behind(found->socket);
}
