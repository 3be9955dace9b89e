/* The process's worker threads, started when first needed. */
#ifndef OPF_CPU_POOL_H
#define OPF_CPU_POOL_H

#include "opforge/context.h"

#include <stdbool.h>

/* Runs fewer than 65,536 tasks on up to that many threads, the caller's included. Returns false,
 * having run none, if another call has the pool: the cores are busy then, so queueing gains
 * nothing. */
bool opf_pool_run(size_t threads, size_t count, opf_task *task, void *argument);

#endif
