#include "cpu/pool.h"

#include "core/wait.h"
#include "cpu/parallel.h"
#include "cpu/thread_count.h"

#include <pthread.h>
#include <signal.h>

/* Each thread starts on its own share of the tasks, so that repeated calls find their data in the
 * same core's cache, and then takes what is left of the others'. The caller therefore never waits
 * for a worker to wake, only for a task that is already running. */
typedef struct share {
    /* round << 32 | next task << 16 | end. The round keeps a late worker out of a later job. */
    _Alignas(OPF_CACHE_LINE) _Atomic uint64_t tasks;
    opf_event round; /* the last round that this thread was asked to join */
} share;

#define DISMISSED SIZE_MAX

static struct {
    atomic_bool busy;
    size_t workers;
    pthread_t handles[OPF_MAX_THREADS];
    uint32_t round;
    /* task and argument may be read only after claiming a task. */
    _Alignas(OPF_CACHE_LINE) opf_task *task;
    void *argument;
    atomic_size_t threads; /* of the last call, or DISMISSED */
    _Alignas(OPF_CACHE_LINE) opf_event unfinished;
    share shares[OPF_MAX_THREADS]; /* the first is the caller's */
} pool;

static bool claim(share *from, uint32_t round, size_t *index) {
    uint64_t tasks = atomic_load(&from->tasks);
    do {
        *index = tasks >> 16 & 0xFFFF;
        if (tasks >> 32 != round || *index == (tasks & 0xFFFF))
            return false;
    } while (!atomic_compare_exchange_weak(&from->tasks, &tasks, tasks + (1 << 16)));
    return true;
}

static void take_part(size_t self, size_t threads, uint32_t round) {
    uint32_t done = 0;
    for (size_t i = 0, index = 0; i < threads; i++)
        for (; claim(&pool.shares[(self + i) % threads], round, &index); done++)
            pool.task(pool.argument, index);
    if (done && atomic_fetch_sub(&pool.unfinished.word, done) == done)
        opf_event_wake(&pool.unfinished);
}

static void *serve(void *own_share) {
    share *own = own_share;
    for (uint32_t round = 0;;) {
        round = opf_event_wait(&own->round, round, UINT32_MAX, OPF_UNTIL_DONE);
        const size_t threads = atomic_load_explicit(&pool.threads, memory_order_relaxed);
        if (threads == DISMISSED)
            return NULL;
        take_part((size_t)(own - pool.shares), threads, round);
    }
}

static void call_workers(size_t count, uint32_t round) {
    for (size_t i = 1; i <= count; i++) {
        atomic_store(&pool.shares[i].round.word, round);
        opf_event_wake(&pool.shares[i].round);
    }
}

/* A module that holds the library may be unloaded, and its code with it. The pool stays busy, so
 * whatever is called later runs on its own thread. */
__attribute__((destructor)) static void dismiss_workers(void) {
    if (atomic_exchange(&pool.busy, true)) /* the process is exiting in the middle of a call */
        return;
    atomic_store(&pool.threads, DISMISSED);
    call_workers(pool.workers, ++pool.round);
    for (size_t i = 0; i < pool.workers; i++)
        pthread_join(pool.handles[i], NULL);
}

/* A child of fork() has none of the workers, and its new ones must not take up the tasks of a call
 * that another of the parent's threads was making. */
static void forget_workers(void) {
    for (size_t i = 0; i < OPF_MAX_THREADS; i++) {
        atomic_store(&pool.shares[i].tasks, 0);
        atomic_store(&pool.shares[i].round.sleepers, 0);
    }
    atomic_store(&pool.unfinished.sleepers, 0);
    pool.workers = 0;
    atomic_store(&pool.busy, false);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_workers);
}

/* If the system refuses a thread, the others do its share. */
static void start_workers(size_t wanted) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);

    /* The program's own signals belong on its own threads; faults must reach its handlers. */
    sigset_t blocked, callers;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGBUS);
    sigdelset(&blocked, SIGFPE);
    pthread_sigmask(SIG_SETMASK, &blocked, &callers);
    for (; pool.workers < wanted; pool.workers++) {
        pthread_t *handle = &pool.handles[pool.workers];
        if (pthread_create(handle, NULL, serve, &pool.shares[pool.workers + 1]) != 0)
            break;
        opf_unbind_thread(*handle);
    }
    pthread_sigmask(SIG_SETMASK, &callers, NULL);
}

bool opf_pool_run(size_t threads, size_t count, opf_task *task, void *argument) {
    if (atomic_exchange(&pool.busy, true))
        return false;
    if (pool.workers < threads - 1)
        start_workers(threads - 1);

    const uint32_t round = ++pool.round;
    pool.task = task;
    pool.argument = argument;
    atomic_store_explicit(&pool.threads, threads, memory_order_relaxed);
    atomic_store_explicit(&pool.unfinished.word, (uint32_t)count, memory_order_relaxed);
    for (size_t i = 0; i < threads; i++)
        atomic_store_explicit(&pool.shares[i].tasks,
                              (uint64_t)round << 32 | opf_piece_start(count, threads, i) << 16 |
                                  opf_piece_start(count, threads, i + 1),
                              memory_order_release);
    call_workers(threads - 1, round);

    take_part(0, threads, round);
    for (uint32_t left = atomic_load(&pool.unfinished.word); left > 0;)
        left = opf_event_wait(&pool.unfinished, left, UINT32_MAX, OPF_UNTIL_DONE);
    atomic_store_explicit(&pool.busy, false, memory_order_release);
    return true;
}
