#include "graph/ir/attempt.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>

typedef struct attempt {
    jmp_buf start;
    struct attempt *outer;
    opf_error *error;
    volatile opf_status status;
} attempt;

static _Thread_local attempt *innermost;

opf_status opf_attempt(void (*work)(void *argument), void *argument, opf_error *error) {
    attempt own = {.outer = innermost, .error = error, .status = OPF_OK};
    innermost = &own;
    if (setjmp(own.start) == 0)
        work(argument);
    innermost = own.outer;
    return own.status;
}

void opf_give_up_with(const opf_error *why) {
    if (innermost->error)
        *innermost->error = *why;
    innermost->status = why->status;
    longjmp(innermost->start, 1);
}

void opf_give_up(opf_status status, const char *format, ...) {
    opf_error why;
    char text[2 * sizeof why.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    opf_error_set(&why, status, "%s", text);
    opf_give_up_with(&why);
}
