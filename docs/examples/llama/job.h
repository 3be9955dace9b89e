/* What llama.py asks for. It comes on the standard input, as lines of a name and some words. */
#ifndef LLAMA_JOB_H
#define LLAMA_JOB_H

#include <opforge.h>

void read_job(void);

/* What follows the name. A name that the job lacks ends the program. */
const char *job_text(const char *name);
int64_t job_integer(const char *name);
double job_real(const char *name);

/* Prints the message and exits. The other ranks then fail in their next collective. */
_Noreturn void fail(const char *format, ...) __attribute__((format(printf, 1, 2)));

void *zeroed(size_t count, size_t size);

/* For a call whose last argument is &error. */
#define CHECK(call)                    \
    do {                               \
        opf_error error;               \
        if ((call) != OPF_OK)          \
            fail("%s", error.message); \
    } while (0)

#endif
