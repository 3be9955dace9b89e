/* An op library: where it comes from, where it goes, and what it is called. */
#ifndef GEN_EMIT_LIBRARY_H
#define GEN_EMIT_LIBRARY_H

#include "support/text.h"

#define USUAL_PREFIX "opf"

typedef struct {
    Strings specs;
    const char *out, *name;
    const char *prefix;  /* of its C names */
    const char *headers; /* their folder, as programs include it */
} Library;

/* The C name of its opf_library. A prefix of its own needs no more to be unique. */
static inline const char *library_symbol(const Library *library) {
    return equal(library->prefix, USUAL_PREFIX) ? format("opf_library_%s", library->name)
                                                : format("%s_library", library->prefix);
}

#endif
