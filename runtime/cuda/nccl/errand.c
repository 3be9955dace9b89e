#include "cuda/nccl/errand.h"

#include "cuda/gpus.h"

#include <signal.h>

enum { RUNNING, DONE, ABANDONED };

static void *serve(void *argument) {
    opf_errand *errand = argument;
    opf_cuda_ignore_captures();
    cudaSetDevice(errand->gpu);
    errand->run(errand->argument);
    if (atomic_exchange(&errand->state, DONE) == ABANDONED)
        errand->clean_up(errand->argument);
    return NULL;
}

bool opf_errand_start(opf_errand *errand) {
    sigset_t all, before; /* signals are for the application's threads */
    sigfillset(&all);
    atomic_init(&errand->state, RUNNING);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(&errand->thread, NULL, serve, errand);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return !failure;
}

bool opf_errand_is_done(opf_errand *errand) {
    return atomic_load(&errand->state) == DONE;
}

void opf_errand_join(opf_errand *errand) {
    pthread_join(errand->thread, NULL);
}

bool opf_errand_abandon(opf_errand *errand) {
    const pthread_t thread = errand->thread;
    if (atomic_exchange(&errand->state, ABANDONED) == DONE) {
        opf_errand_join(errand);
        return false;
    }
    pthread_detach(thread);
    return true;
}
