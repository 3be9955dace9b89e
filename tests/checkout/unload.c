/* Usage: unload MODULE    Loads workers.c's module, runs it and unloads it, again and again. */
#include <dirent.h>
#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

int main(int argc, char **argv) {
    int unloaded = 0, threads = 0;
    for (int round = 0; argc == 2 && round < 20; round++) {
        void *module = dlopen(argv[1], RTLD_NOW);
        int (*run_relu)(void) = NULL;
        *(void **)&run_relu = module ? dlsym(module, "run_relu") : NULL;
        if (!run_relu || run_relu() != 0)
            return 1;
        if (round % 2) /* by then the workers sleep */
            usleep(2000);
        unloaded += dlclose(module) == 0 && !dlopen(argv[1], RTLD_NOW | RTLD_NOLOAD);
    }
    usleep(100000); /* a thread that has been joined stays listed for a moment */
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return 1;
    for (const struct dirent *entry; (entry = readdir(tasks));)
        threads += entry->d_name[0] != '.';
    closedir(tasks);
    printf("unloaded %d times; threads left: %d\n", unloaded, threads);
    return 0;
}
