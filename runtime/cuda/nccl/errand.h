/* A call of NCCL's that has no timeout runs on a thread of its own, which can be left behind. */
#ifndef OPF_CUDA_NCCL_ERRAND_H
#define OPF_CUDA_NCCL_ERRAND_H

#include <pthread.h>
#include <stdatomic.h>
#include <stdbool.h>

typedef struct opf_errand {
    void (*run)(void *argument);
    void (*clean_up)(void *argument); /* after run, if it was abandoned; it may free the errand */
    void *argument;
    int gpu;

    pthread_t thread;
    atomic_int state;
} opf_errand;

/* Returns false if no thread can be started. Otherwise either join it or abandon it. */
bool opf_errand_start(opf_errand *errand);

bool opf_errand_is_done(opf_errand *errand);

void opf_errand_join(opf_errand *errand);

/* Returns false, having joined it, if it is done already. Otherwise it is no longer the caller's.
 */
bool opf_errand_abandon(opf_errand *errand);

#endif
