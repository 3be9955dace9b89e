/* How the graph layer fails. All that it allocates is in arenas, so a failure can jump straight
 * back to the public function that began the work. */
#ifndef OPF_GRAPH_IR_ATTEMPT_H
#define OPF_GRAPH_IR_ATTEMPT_H

#include "core/error.h"

/* Runs work, and returns how it ended. Attempts may nest. */
opf_status opf_attempt(void (*work)(void *argument), void *argument, opf_error *error);

/* These end the innermost attempt of this thread. */
_Noreturn OPF_PRINTF(2) void opf_give_up(opf_status status, const char *format, ...);
_Noreturn void opf_give_up_with(const opf_error *why);

#define OPF_INSIST(condition, ...) \
    ((condition) ? (void)0 : opf_give_up(OPF_INVALID_ARGUMENT, __VA_ARGS__))

#endif
