#include "core/process.h"

#include <signal.h>
#include <unistd.h>

int opf_thread_start(pthread_t *thread, void *(*run)(void *), void *argument) {
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const int failure = pthread_create(thread, NULL, run, argument);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return failure;
}

static _Atomic pid_t known;

static void learn(void) {
    known = getpid();
}

static void start(void) {
    if (pthread_atfork(NULL, NULL, learn) == 0)
        learn();
}

pid_t opf_own_process_id(void) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    const pid_t process = atomic_load_explicit(&known, memory_order_relaxed);
    if (process)
        return process;
    pthread_once(&once, start);
    return getpid();
}

void opf_forkable_lock_take(opf_forkable_lock *lock) {
    const uint32_t own = (uint32_t)opf_own_process_id();
    while (atomic_exchange(&lock->holder.word, own) == own)
        opf_event_wait(&lock->holder, own, UINT32_MAX, OPF_UNTIL_DONE);
}

void opf_forkable_lock_release(opf_forkable_lock *lock) {
    atomic_store(&lock->holder.word, 0);
    opf_event_wake(&lock->holder);
}
