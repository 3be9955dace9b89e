/* Which CPUs the process may use, and how many threads a call takes when its context does not say.
 */
#ifndef OPF_CPU_THREAD_COUNT_H
#define OPF_CPU_THREAD_COUNT_H

#include "opforge/status.h"

#include <sched.h>
#include <stdbool.h>
#include <stddef.h>

/* False if the system does not say. */
bool opf_process_cpus(cpu_set_t *cpus);

/* The tightest quota of the process's cgroups and their parents, in whole CPUs, or SIZE_MAX.
 * root goes before /proc and /sys. */
size_t opf_cgroup_cpus(const char *root);

/* Fails if OPF_NUM_THREADS is set to what is no count. */
opf_status opf_check_thread_variable(opf_error *error);

#endif
