/* The files that the generator reads: specs, modules and templates. */
#ifndef GEN_LUA_SOURCE_H
#define GEN_LUA_SOURCE_H

#include "lua/lexer.h"

#include <sys/types.h>
#include <time.h>

typedef struct Source {
    int id;
    const char *path;  /* as the user would type it: for messages and the depfile */
    const char *label; /* the same on every machine: for generated files */
    const char *text;  /* no byte order mark; lines end in LF */
    bool is_template;
    Tokens tokens; /* empty for a template */
    WideNumerals wide_numerals;
    LIST(const struct Source *) required; /* directly or not */
    dev_t device;
    ino_t inode;
    struct timespec modified;
} Source;

/* Where a message points. Zeros mean unknown; a caret is drawn if `length` is set. */
typedef struct {
    const Source *source;
    int line;
    size_t offset;
    size_t length;
} Place;

/* Reads a file once, however it is named. On failure returns NULL and sets `problem`. */
const Source *source_read(const char *path, const char *label, bool is_template,
                          const char **problem);

/* Records that `user` has required `module`, which has run. */
void source_note_required(const Source *user, const Source *module);

/* One that has been saved or deleted since it was read, or NULL. */
const Source *changed_source(void);

/* Sources are numbered from 0 as they are read. NULL past the last. */
const Source *source_by_id(int id);

#endif
