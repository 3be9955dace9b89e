#include "cpu/thread_count.h"

#include "core/attr.h"
#include "core/context.h"
#include "cpu/parallel.h"

#include <dlfcn.h>
#include <limits.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* An OpenMP runtime that is told to bind its threads narrows the main thread's mask to its first
 * place, as early as when it is loaded. Its places are then all that is left of the process's mask.
 */
static void widen_to_openmp_places(cpu_set_t *cpus) {
    if (!getenv("OMP_PROC_BIND") && !getenv("OMP_PLACES") && !getenv("GOMP_CPU_AFFINITY") &&
        !getenv("KMP_AFFINITY"))
        return;
    int (*count_places)(void), (*count_cpus)(int);
    void (*list_cpus)(int, int *);
    *(void **)&count_places = dlsym(RTLD_DEFAULT, "omp_get_num_places");
    *(void **)&count_cpus = dlsym(RTLD_DEFAULT, "omp_get_place_num_procs");
    *(void **)&list_cpus = dlsym(RTLD_DEFAULT, "omp_get_place_proc_ids");
    cpu_set_t own;
    if (!count_places || !count_cpus || !list_cpus || sched_getaffinity(0, sizeof own, &own) != 0)
        return;
    cpu_set_t all, last_seen;
    CPU_ZERO(&all);
    CPU_ZERO(&last_seen);
    for (int place = count_places(); place-- > 0;) {
        int listed[CPU_SETSIZE];
        const int count = count_cpus(place);
        if (count > CPU_SETSIZE)
            continue;
        list_cpus(place, listed);
        CPU_ZERO(&last_seen);
        for (int i = 0; i < count; i++)
            CPU_SET(listed[i], &last_seen);
        CPU_OR(&all, &all, &last_seen);
    }
    if (CPU_EQUAL(&last_seen, cpus)) /* or else the program has chosen a mask of its own since */
        *cpus = all;
    sched_setaffinity(0, sizeof own, &own); /* LLVM's runtime binds a thread that asks */
}

static bool process_cpus(cpu_set_t *cpus) {
    if (sched_getaffinity(getpid(), sizeof *cpus, cpus) != 0)
        return false;
    widen_to_openmp_places(cpus);
    return true;
}

size_t opf_usable_cpus(void) {
    cpu_set_t cpus;
    const long allowed = process_cpus(&cpus) ? CPU_COUNT(&cpus) : sysconf(_SC_NPROCESSORS_ONLN);
    return opf_lesser(allowed > 0 ? (size_t)allowed : 1, opf_cgroup_cpus(""));
}

void opf_unbind_thread(pthread_t thread) {
    cpu_set_t cpus, own;
    if (!process_cpus(&cpus) || sched_getaffinity(0, sizeof own, &own) != 0)
        return;
    CPU_OR(&cpus, &cpus, &own);
    pthread_setaffinity_np(thread, sizeof cpus, &cpus);
}

/* ---- Cgroups */

/* The number in a file after that many others, or 0. "max" and -1 both stand for no quota. */
static size_t number_in(const char *folder, const char *name, int skipped) {
    char path[PATH_MAX + 32], text[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    char *at = fgets(text, sizeof text, file);
    fclose(file);
    long long number = 0;
    for (; at && skipped >= 0; skipped--)
        number = strtoll(at, &at, 10);
    return number > 0 ? (size_t)number : 0;
}

static size_t quota_of(const char *folder, bool is_v2) {
    const size_t quota = number_in(folder, is_v2 ? "cpu.max" : "cpu.cfs_quota_us", 0);
    const size_t period = number_in(folder, is_v2 ? "cpu.max" : "cpu.cfs_period_us", is_v2);
    return quota && period ? opf_divide_up(quota, period) : SIZE_MAX;
}

/* A container often has only the last part of the path mounted, which the walk up reaches too. */
static size_t tightest_quota(const char *root, char *group, bool is_v2) {
    size_t cpus = SIZE_MAX;
    for (char *end = group + strcspn(group, "\n"); end; end = strrchr(group, '/')) {
        char folder[PATH_MAX];
        *end = '\0';
        snprintf(folder, sizeof folder, "%s/sys/fs/cgroup%s%s", root, is_v2 ? "" : "/cpu", group);
        cpus = opf_lesser(cpus, quota_of(folder, is_v2));
    }
    return cpus;
}

size_t opf_cgroup_cpus(const char *root) {
    char line[PATH_MAX];
    snprintf(line, sizeof line, "%s/proc/self/cgroup", root);
    FILE *file = fopen(line, "re");
    if (!file)
        return SIZE_MAX;
    size_t cpus = SIZE_MAX;
    while (fgets(line, sizeof line, file)) { /* NUMBER:CONTROLLERS:PATH; version 2 lists none */
        char *group = line;
        strsep(&group, ":");
        char *controllers = strsep(&group, ":");
        for (const char *name; group && (name = strsep(&controllers, ","));)
            if (!*name || strcmp(name, "cpu") == 0)
                cpus = opf_lesser(cpus, tightest_quota(root, group, !*name));
    }
    fclose(file);
    return cpus;
}

/* ---- The count */

/* 0 unless the text is a positive number, followed by nothing or by one of those characters. */
static size_t count_in(const char *text, const char *ends) {
    int64_t count = 0;
    const char *end = text ? opf_read_int(text, &count) : NULL;
    return end && strchr(ends, *end) && count > 0 ? (size_t)count : 0;
}

opf_status opf_check_thread_variable(opf_error *error) {
    const char *text = getenv("OPF_NUM_THREADS");
    if (!text || !*text || count_in(text, "") - 1 < OPF_MAX_THREADS)
        return OPF_OK;
    return OPF_REFUSE(error, "OPF_NUM_THREADS is '%s', but must be from 1 to %d", text,
                      OPF_MAX_THREADS);
}

static size_t default_threads(void) {
    const size_t own = count_in(getenv("OPF_NUM_THREADS"), "");
    if (own)
        return own;
    const size_t threads = opf_usable_cpus();
    const size_t openmp = count_in(getenv("OMP_NUM_THREADS"), ","); /* a list is for nested teams */
    return openmp ? opf_lesser(threads, openmp) : threads;
}

static atomic_size_t known;

/* A child of fork is often given CPUs of its own. */
static void forget_count(void) {
    atomic_store(&known, 0);
}

static void watch_forks(void) {
    pthread_atfork(NULL, NULL, forget_count);
}

size_t opf_context_threads(const opf_context *context) {
    if (context && context->threads)
        return (size_t)context->threads;
    size_t threads = atomic_load_explicit(&known, memory_order_relaxed);
    if (!threads) {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, watch_forks);
        threads = opf_lesser(default_threads(), OPF_MAX_THREADS);
        atomic_store_explicit(&known, threads, memory_order_relaxed);
    }
    return threads;
}
