/* Building error messages. */
#ifndef OPF_CORE_ERROR_H
#define OPF_CORE_ERROR_H

#include "opforge/status.h"

#include <stddef.h>

OPF_BEGIN_C

#define OPF_PRINTF(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

#define OPF_TRY(expression)                     \
    do {                                        \
        const opf_status tried_ = (expression); \
        if (tried_ != OPF_OK)                   \
            return tried_;                      \
    } while (0)

#define OPF_COUNT(array) (sizeof(array) / sizeof((array)[0]))

OPF_API OPF_PRINTF(3) __attribute__((cold)) void opf_error_set(opf_error *error, opf_status status,
                                                               const char *format, ...);

/* Fills error, unless it is NULL, and yields status. A macro, so that analysers see the value. */
#define OPF_FAIL(error, status, ...) (opf_error_set(error, status, __VA_ARGS__), status)
#define OPF_REFUSE(error, ...) OPF_FAIL(error, OPF_INVALID_ARGUMENT, __VA_ARGS__)

/* Declares a function that only words a refusal, so that it stays out of its callers' way. */
#define OPF_REFUSAL OPF_API __attribute__((cold)) opf_status

/* A piece of a message, returned by value so that it can stand in an argument list. */
typedef struct opf_phrase {
    char text[200];
} opf_phrase;

/* Text that does not fit ends in "...". */
OPF_API OPF_PRINTF(2) void opf_phrase_add(opf_phrase *phrase, const char *format, ...);

/* Adds an item to a comma-separated list. */
OPF_API void opf_phrase_add_item(opf_phrase *phrase, const char *item);

OPF_END_C

#endif
