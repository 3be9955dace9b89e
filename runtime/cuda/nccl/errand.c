#include "cuda/nccl/errand.h"

#include "core/process.h"
#include "cuda/gpus.h"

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
    atomic_init(&errand->state, RUNNING);
    return opf_thread_start(&errand->thread, serve, errand) == 0;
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
