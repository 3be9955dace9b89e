#include "core/wait.h"

#include <limits.h>
#include <sched.h>
#include <time.h>

#ifdef __linux__
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>
#endif

/* Long enough for a flag to cross between running cores. With more threads than cores, whatever is
 * spun is taken from the thread that is being waited for. */
enum { SPINS = 32 };

/* A sleep and a wake-up cost tens of microseconds, so shorter waits are spent yielding. */
static const double YIELD_SECONDS = 200e-6;

double opf_now(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static _Thread_local opf_wait_hook *hook;

opf_wait_hook *opf_wait_set_hook(opf_wait_hook *next) {
    opf_wait_hook *previous = hook;
    hook = next;
    return previous;
}

void opf_wait_run_hook(void) {
    if (hook)
        hook->run(hook);
}

/* May return early. */
static void sleep_on(opf_event *event, uint32_t word, double seconds) {
#ifdef __linux__
    const struct timespec limit = {0, (long)((seconds < 0.9 ? seconds : 0.9) * 1e9)};
    atomic_fetch_add(&event->sleepers, 1);
    syscall(SYS_futex, &event->word, FUTEX_WAIT, word, seconds < OPF_UNTIL_DONE / 2 ? &limit : NULL,
            NULL, 0);
    atomic_fetch_sub(&event->sleepers, 1);
#else
    (void)event, (void)word, (void)seconds;
    nanosleep(&(struct timespec){0, 200000}, NULL);
#endif
    if (atomic_load(&event->word) == word && seconds < OPF_UNTIL_DONE / 2)
        opf_wait_run_hook();
}

void opf_event_wake(opf_event *event) {
    if (atomic_load(&event->sleepers) == 0)
        return;
#ifdef __linux__
    syscall(SYS_futex, &event->word, FUTEX_WAKE, INT_MAX, NULL, NULL, 0);
#endif
}

uint32_t opf_event_wait(opf_event *event, uint32_t seen, uint32_t mask, double timeout) {
    for (int spin = 0; spin < SPINS; spin++) {
        const uint32_t word = atomic_load(&event->word);
        if ((word ^ seen) & mask)
            return word;
        opf_relax();
    }
    const double start = opf_now();
    for (;;) {
        const double waited = opf_now() - start;
        const uint32_t word = atomic_load(&event->word);
        if ((word ^ seen) & mask || waited >= timeout)
            return word;
        if (waited < YIELD_SECONDS)
            sched_yield();
        else
            sleep_on(event, word, timeout - waited);
    }
}

bool opf_event_wait_until(opf_event *bell, bool (*holds)(void *), void *argument, double timeout) {
    const double start = opf_now();
    while (!holds(argument)) {
        const double waited = opf_now() - start;
        if (waited >= timeout)
            return false;
        if (waited < YIELD_SECONDS) {
            sched_yield();
            continue;
        }
        /* Either the ringer sees this sleeper, or the sleeper sees what the ringer wrote. */
        atomic_fetch_add(&bell->sleepers, 1);
        atomic_thread_fence(memory_order_seq_cst);
        const uint32_t word = atomic_load(&bell->word);
        if (!holds(argument))
            sleep_on(bell, word, timeout - waited);
        atomic_fetch_sub(&bell->sleepers, 1);
    }
    return true;
}

void opf_event_ring(opf_event *bell) {
    atomic_thread_fence(memory_order_seq_cst);
    if (atomic_load_explicit(&bell->sleepers, memory_order_relaxed) == 0)
        return;
    atomic_fetch_add(&bell->word, 1);
    opf_event_wake(bell);
}
