/* As a program, says how many CPUs a worker gets when its starter, or main, is bound. As a module,
 * has run_relu for unload.c. */
#include "opforge.h"

#include <dirent.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

int run_relu(void);

int run_relu(void) {
    static float values[1 << 20];
    const opf_tensor x = opf_tensor_wrap(values, OPF_F32, 1, (const int64_t[]){1 << 20});
    opf_context *context = NULL;
    const int failed = opf_context_new(x.device, &context, NULL) ||
                       opf_context_set_threads(context, 2, NULL) ||
                       opf_relu(context, &x, NULL, &x, NULL);
    opf_context_free(context);
    return failed;
}

static int cpus_of(pid_t thread) {
    cpu_set_t cpus;
    return sched_getaffinity(thread, sizeof cpus, &cpus) == 0 ? CPU_COUNT(&cpus) : -1;
}

static void *call_when_bound(void *unused) {
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(sched_getcpu(), &one);
    const pid_t bound = getenv("BIND_MAIN") ? getpid() : 0;
    DIR *tasks = NULL;
    if (sched_setaffinity(bound, sizeof one, &one) || run_relu() ||
        !(tasks = opendir("/proc/self/task")))
        abort();
    printf("main %d, caller %d", cpus_of(getpid()), cpus_of(0));
    for (const struct dirent *entry; (entry = readdir(tasks));) {
        const pid_t thread = (pid_t)strtol(entry->d_name, NULL, 10);
        if (thread && thread != getpid() && thread != gettid())
            printf(", worker %d", cpus_of(thread));
    }
    puts("");
    closedir(tasks);
    return unused;
}

int main(void) {
    pthread_t caller;
    return pthread_create(&caller, NULL, call_when_bound, NULL) || pthread_join(caller, NULL);
}
