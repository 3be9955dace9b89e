/* Groups, for collective ops such as CollectiveReduce.
 *
 * An opf_group is one rank's membership of a group. Each rank puts its own into a context of its
 * own, and all then make the same collective calls in the same order.
 *
 * Ranks that disagree about a call all get OPF_INVALID_ARGUMENT; nothing is written, and the group
 * stays usable. Any other failure (a timeout, an abort, a rank that fails its own checks or leaves)
 * fails the group: outputs are undefined, and calls fail at once until it is reset.
 *
 * A child of fork() is not its parent's rank: its calls with a membership that the parent has
 * joined get OPF_FAILED_PRECONDITION, and aborting or freeing it does not touch the parent's group.
 * Only a group of threads, copied whole while none was in a call, is the child's own. */
#ifndef OPF_GROUP_H
#define OPF_GROUP_H

#include "opforge/context.h"

OPF_BEGIN_C

#define OPF_MAX_GROUP_SIZE 4096

/* The wait that a timeout of 0 stands for. */
#define OPF_DEFAULT_TIMEOUT_SECONDS 300.0

typedef struct opf_group opf_group;

/* Makes a group among threads of this process. members[r] receives the membership of rank r. */
OPF_API opf_status opf_group_new_threads(int size, opf_group **members, opf_error *error);

#define OPF_MAX_SHM_GROUP_SIZE 512

/* As both rank and size: take them from the variables of torchrun, Open MPI, MPICH or Slurm. */
#define OPF_FROM_LAUNCHER (-1)

/* Makes this process's membership of a group in shared memory; opf_group_join comes next.
 * Processes meet if they have the same name, user, job and network namespace. The job is the
 * variable OPF_JOB, or else the launcher's. A name is free again once its group has formed. */
OPF_API opf_status opf_group_new_shm(const char *name, int rank, int size, opf_group **group,
                                     opf_error *error);

/* A flag: send everything through MPI, even if all the ranks could share memory. Setting the
 * variable OPF_MPI_SHM to 0 does the same. */
#define OPF_MPI_NO_SHM 1U

/* Makes this process's membership of a group with the ranks of an MPI communicator; opf_group_join
 * comes next. Pass &comm and sizeof comm, and keep comm until joined; NULL and 0 mean the world.
 * This needs libopforge-mpi.so. Unless the program has initialised MPI, this does so, which waits
 * for all ranks on MPI's own terms, and MPI is then finalised at exit. The program's thread level
 * applies to every use of the group but opf_group_abort. */
OPF_API opf_status opf_group_new_mpi(const void *communicator, size_t communicator_size,
                                     unsigned flags, opf_group **group, opf_error *error);

/* Waits until every rank has come, in any order; opf_group_abort ends the wait. After a failure
 * the membership can only be freed. One that has joined, as threads have, returns at once. */
OPF_API opf_status opf_group_join(opf_group *group, double timeout_seconds, opf_error *error);

/* Waits until every rank has called it. It fails as a collective op does. It does not wait for work
 * that is queued on a GPU, other than an NCCL group's own collectives. */
OPF_API opf_status opf_group_barrier(opf_group *group, double timeout_seconds, opf_error *error);

/* Leaves the group. Ranks that wait for this one, now or later, get OPF_CANCELLED.
 * No context that holds the membership may make another collective call. NULL is ignored. */
OPF_API void opf_group_free(opf_group *group);

OPF_API int opf_group_rank(const opf_group *group);
OPF_API int opf_group_size(const opf_group *group);

/* Fails the group, from any thread: waiting ranks get OPF_CANCELLED with reason in the message.
 * It also ends this rank's wait in opf_group_join or opf_group_reset. */
OPF_API void opf_group_abort(opf_group *group, const char *reason);

/* Makes a failed group usable again. Every rank must call it, and waits for the others. */
OPF_API opf_status opf_group_reset(opf_group *group, double timeout_seconds, opf_error *error);

/* Makes group the one that this context's calls with the attribute group_key = key use.
 * The context only borrows it. NULL takes it out again. */
OPF_API opf_status opf_context_set_group(opf_context *context, int64_t key, opf_group *group,
                                         opf_error *error);

OPF_END_C

#endif
