/* Waiting for another thread: spin briefly, then yield the core, then sleep. */
#ifndef OPF_CORE_WAIT_H
#define OPF_CORE_WAIT_H

#include "opforge/status.h"

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

/* A word that threads can wait on. All zeros is a valid start. */
typedef struct opf_event {
    _Atomic uint32_t word;
    _Atomic uint32_t sleepers;
} opf_event;

/* A timeout for waits whose end is certain, because a running thread has bounded work to finish. */
#define OPF_UNTIL_DONE 1e30

/* Seconds on a clock that never jumps. */
double opf_now(void);

/* Returns the word once its bits under mask differ from those of seen, or else when the timeout, in
 * seconds, has passed. What was written before the change is then visible. */
uint32_t opf_event_wait(opf_event *event, uint32_t seen, uint32_t mask, double timeout);

/* Call after changing the word, with a sequentially consistent operation. */
void opf_event_wake(opf_event *event);

/* For a condition that spans several words, the event serves as a bell. The wait yields and then
 * sleeps, but does not spin. Whoever may have made the condition true rings afterwards. */
bool opf_event_wait_until(opf_event *bell, bool (*holds)(void *), void *argument, double timeout);
void opf_event_ring(opf_event *bell);

/* Runs on a thread that waits for other ranks, soon after a signal and at least once a second. It
 * may abort the group: that is how a binding lets Ctrl-C end the wait. It must not end MPI. */
typedef struct opf_wait_hook {
    void (*run)(struct opf_wait_hook *hook);
} opf_wait_hook;

/* Sets the calling thread's hook, or NULL, and returns the one before. */
OPF_API opf_wait_hook *opf_wait_set_hook(opf_wait_hook *next);
void opf_wait_run_hook(void);

/* One turn of a spinning loop. */
static inline void opf_relax(void) {
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("isb");
#endif
}

#endif
