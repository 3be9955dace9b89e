/* Which CPUs the process may use, and how many threads a call takes when its context does not say.
 */
#ifndef OPF_CPU_THREAD_COUNT_H
#define OPF_CPU_THREAD_COUNT_H

#include "opforge/status.h"

#include <pthread.h>
#include <stddef.h>

/* How many threads of the process can run at once. */
size_t opf_usable_cpus(void);

/* Gives a new thread the process's CPUs, beside those that it inherited from its maker, who may be
 * bound to one. */
void opf_unbind_thread(pthread_t thread);

/* The tightest quota of the process's cgroups and their parents, in whole CPUs, or SIZE_MAX.
 * root goes before /proc and /sys. */
size_t opf_cgroup_cpus(const char *root);

/* Fails if OPF_NUM_THREADS is set to what is no count. */
opf_status opf_check_thread_variable(opf_error *error);

#endif
