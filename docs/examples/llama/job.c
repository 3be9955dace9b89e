#include "job.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static char *job;

void read_job(void) {
    size_t room = 0;
    if (getdelim(&job, &room, '\0', stdin) < 0)
        fail("there is no job on the standard input; run llama.py");
}

const char *job_text(const char *name) {
    const size_t length = strlen(name);
    for (const char *at = job; (at = strstr(at, name)); at++)
        if ((at == job || at[-1] == '\n') && at[length] == ' ')
            return at + length + 1;
    fail("the model has no %s", name);
}

int64_t job_integer(const char *name) {
    return strtoll(job_text(name), NULL, 10);
}

double job_real(const char *name) {
    return strtod(job_text(name), NULL);
}

void fail(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vfprintf(stderr, format, arguments);
    va_end(arguments);
    fputc('\n', stderr);
    _Exit(1);
}

void *zeroed(size_t count, size_t size) {
    void *memory = calloc(count, size);
    if (!memory)
        fail("cannot allocate %zu times %zu bytes", count, size);
    return memory;
}
