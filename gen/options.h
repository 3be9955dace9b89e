/* The command line. */
#ifndef GEN_OPTIONS_H
#define GEN_OPTIONS_H

#include "emit/library.h"

#define MORE_LIBRARIES "gen/op-libraries.txt"

typedef struct {
    LIST(Library) libraries; /* the command line's, then any from MORE_LIBRARIES */
    Strings only;
    const char *templates;
    const char *depfile, *stamp; /* both or neither */
    const char *compatible;      /* a file of released interfaces */
    bool check, diff;
} Options;

static inline bool only_looks(const Options *options) {
    return options->check || options->diff || options->compatible;
}

typedef enum { OPTIONS_RUN, OPTIONS_ANSWERED, OPTIONS_WRONG } OptionsResult;

/* Prints the help, the version or what is wrong, unless the result is OPTIONS_RUN. */
OptionsResult parse_options(int argc, char **argv, Options *options);

#endif
