/* Error messages: where, what was found, and what would be right. They go to stderr. */
#ifndef GEN_LUA_DIAGNOSTICS_H
#define GEN_LUA_DIAGNOSTICS_H

#include "lua/source.h"

#define NOWHERE ((Place){0})

typedef struct {
    Place place;
    const char *message;
    const char *hint;    /* beside the caret, or NULL */
    const char *choices; /* the valid choices, or NULL */
    Place origin;        /* the line in a template's module that raised the error */
} Diagnostic;

/* Names the op that the following errors are about; NULL for none. */
void report_about(const char *op_name);

/* An error that was printed before is counted, but not printed again. */
void report(Diagnostic diagnostic);
void report_error(Place place, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* For a `word` that is none of `choices`. */
void report_unknown(Place place, const char *word, Strings choices, const char *pattern, ...)
    PRINTF_LIKE(4, 5);
Diagnostic with_choices(Diagnostic diagnostic, const char *word, Strings choices);
const char *did_you_mean(const char *word, Strings choices);

size_t error_count(void);

/* True once further errors would not be shown, so that there is no point in going on. */
bool too_many_errors(void);

#endif
