/* The file system. Functions that return false leave the reason in errno. */
#ifndef GEN_SUPPORT_FILES_H
#define GEN_SUPPORT_FILES_H

#include "support/text.h"

const char *path_join(const char *folder, const char *name);
const char *path_folder(const char *path); /* "." if it has none */
const char *path_last_component(const char *path);

/* Relative, with no empty, "." or ".." component, backslash or control character. */
bool path_stays_inside(const char *path);

/* The way between two absolute paths of folders that have no links or dots in them. */
const char *path_between(const char *from, const char *to);

bool is_folder(const char *path);

/* Fails with EFBIG beyond `limit` bytes, and on anything but a regular file. */
bool read_file(const char *path, size_t limit, Text *content);
bool write_file(const char *path, const Text *content);

/* The sorted names in `folder` that match a pattern of the shell's, without folders. */
bool list_folder(const char *folder, const char *pattern, Strings *names);

/* Makes `folder` and its parents; adds those that were missing to `made`, outermost first. */
bool make_folders(const char *folder, Strings *made);

#endif
