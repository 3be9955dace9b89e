/* Telling a process from the children that it forks, which inherit all but its threads. */
#ifndef OPF_CORE_PROCESS_H
#define OPF_CORE_PROCESS_H

#include "core/wait.h"

#include <sys/types.h>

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
