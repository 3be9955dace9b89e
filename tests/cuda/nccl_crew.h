/* Crews whose ranks are members of an NCCL group, each on a GPU of its own. */
#ifndef TESTS_CUDA_NCCL_CREW_H
#define TESTS_CUDA_NCCL_CREW_H

#include "cuda/crew.h"

/* As many ranks as there are GPUs, up to three. */
int most_ranks(void);

/* These skip the test if there are too few GPUs. Rank 0 is not on GPU 0, if there is a choice. */
crew *members_new(int size);
crew *joined_new(int size);

/* It has made all-reduces with the instance keys 0 and 1, and is loaded for the second. */
crew *knowing_two_instances(int size);

/* Communicators that the test makes for itself, as an application would. */
typedef struct lender {
    int (*initialise)(void **comm, int size, opf_nccl_id id, int rank, void *config);
    int (*state_of)(void *comm, int *state);
    int (*abort)(void *comm);
    const crew *own;
    int size;
    bool blocks;
    opf_nccl_id id;
    void *comms[MAX_CREW];
} lender;

lender lender_new(const crew *own, bool blocks);

/* Aborts every communicator, which is a double free if a group has. The crew may be gone. */
void abort_all(const lender *nccl);

/* Frees the crew's groups, and gives it new ones on the lender's communicators. */
void borrow_groups(crew *own, const lender *nccl);

/* One rank's all-reduce, and a rank_body that also waits for it. */
opf_status call(const crew *own, int rank, opf_error *error);
rank_body call_and_wait;

/* Shuts TCP connections of the only group, as a death would: all of rank 0's, or those of one other
 * rank, of which there must be two. Returns how many the group had. */
typedef enum { OF_NOBODY, OF_RANK_0, OF_ANOTHER_RANK } whose_connections;
int cut_connections(whose_connections whose);

/* Its thread lives on, and must not pass the first cut on as another's death. */
void cut_off_rank_0(opf_group *group);

typedef struct recording {
    cudaGraph_t graph;
    cudaGraphExec_t runnable;
} recording;

/* Captures crew_reduce on every rank, each on a thread of its own. */
void record_all(crew *own, recording *recordings);
void recording_free(recording *own);

#endif
