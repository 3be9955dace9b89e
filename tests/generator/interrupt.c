/* Preloaded into the generator. Raises the signal SIGNAL just before its change number STEP to the
 * file system. */
#include <dlfcn.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/types.h>

static long setting(const char *name) {
    const char *text = getenv(name);
    return text ? strtol(text, NULL, 10) : 0;
}

static void *step_to(const char *function) {
    static long steps;
    if (++steps == setting("STEP"))
        raise((int)setting("SIGNAL"));
    return dlsym(RTLD_NEXT, function);
}

/* Each has a name of its own in C, so that it need not match a header's declaration. */
#define STEP(name, parameters, ...)                         \
    int stepping_##name parameters __asm__(#name);          \
    int stepping_##name parameters {                        \
        __typeof__(stepping_##name) *next = step_to(#name); \
        return next(__VA_ARGS__);                           \
    }

STEP(rename, (const char *from, const char *to), from, to)
STEP(unlink, (const char *path), path)
STEP(mkdir, (const char *path, mode_t mode), path, mode)
STEP(rmdir, (const char *path), path)
STEP(fclose, (void *file), file)
