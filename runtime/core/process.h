/* The library's threads, and telling a process from the children that it forks, which inherit all
 * but those. */
#ifndef OPF_CORE_PROCESS_H
#define OPF_CORE_PROCESS_H

#include "core/wait.h"

#include <pthread.h>
#include <sys/types.h>

/* Returns as pthread_create does. The thread takes no signals: those are for the application's. */
int opf_thread_start(pthread_t *thread, void *(*run)(void *), void *argument);

/* getpid(), at the cost of a load. A child's own handlers of fork() may still see the parent's. */
pid_t opf_own_process_id(void);

/* A lock that is free in a child, whichever of the parent's threads held it. What it guards must
 * therefore be sound at every moment. All zeros is a valid start. */
typedef struct opf_forkable_lock {
    opf_event holder; /* its process */
} opf_forkable_lock;

void opf_forkable_lock_take(opf_forkable_lock *lock);
void opf_forkable_lock_release(opf_forkable_lock *lock);

#endif
