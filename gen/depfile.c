#include "depfile.h"

#include "lua/diagnostics.h"
#include "support/files.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static void add_escaped(Text *text, const char *path) {
    for (const char *c = path; *c; c++) {
        if (*c == ' ' || *c == '#' || *c == ':')
            text_add(text, "\\");
        else if (*c == '$')
            text_add(text, "$");
        text_append(text, c, 1);
    }
}

/* A folder's time changes when a file is added to it or removed. */
static void add_with_folder(Strings *paths, const char *path) {
    PUSH(*paths, path);
    PUSH(*paths, path_folder(path));
}

static void add_library(Strings *paths, const Library *library, Outputs outputs) {
    for (size_t i = 0; i < library->specs.count; i++) /* an empty folder counts too */
        PUSH(*paths, path_folder(path_join(library->specs.items[i], "spec")));
    for (size_t i = 0; i < outputs.count; i++)
        add_with_folder(paths, path_join(library->out, outputs.items[i].path));
}

static Strings list_dependencies(const Options *options, const Outputs *outputs) {
    Strings paths = {0};
    if (options->libraries.count > 1)
        PUSH(paths, MORE_LIBRARIES);
    for (size_t i = 0; i < options->libraries.count; i++)
        add_library(&paths, &options->libraries.items[i], outputs[i]);
    for (int id = 0; source_by_id(id); id++)
        add_with_folder(&paths, source_by_id(id)->path);
    strings_sort_unique(&paths);
    return paths;
}

/* Ninja ends a name at & ' " * ; < > ? ^ ` | and others, and has no escape for them. */
static bool ninja_can_read(const char *path) {
    for (const unsigned char *c = (const unsigned char *)path; *c; c++)
        if (!isalnum(*c) && isascii(*c) && !strchr(" #$()+,-./=@_~", *c))
            return false;
    return true;
}

/* A relative path gets a relative link, so that the project can be moved or copied. */
static bool make_link(const char *link, const char *path) {
    Strings made = {0};
    char from[PATH_MAX], here[PATH_MAX];
    if (!make_folders(path_folder(link), &made) || !realpath(path_folder(link), from) ||
        !realpath(".", here))
        return false;
    unlink(link);
    return symlink(path[0] == '/' ? path : path_join(path_between(from, here), path), link) == 0;
}

/* Puts a link, through which Ninja sees the same times, in place of each path that it cannot read.
 */
static bool link_odd_paths(const char *depfile, Strings paths) {
    for (size_t i = 0, count = 0; i < paths.count; i++) {
        if (ninja_can_read(paths.items[i]))
            continue;
        const char *link = format("%s.links/%zu", depfile, count++);
        if (!make_link(link, paths.items[i])) {
            report_error(NOWHERE, "cannot link %s to %s: %s", link, paths.items[i],
                         strerror(errno));
            return false;
        }
        paths.items[i] = link;
    }
    return true;
}

static Text depfile_text(const char *stamp, Strings paths) {
    Text text = {0};
    add_escaped(&text, stamp);
    text_add(&text, ":");
    for (size_t i = 0; i < paths.count; i++) {
        text_add(&text, " \\\n  ");
        add_escaped(&text, paths.items[i]);
    }
    text_add(&text, "\n");
    return text;
}

static bool write_with_folder(const char *path, Text content) {
    Strings made = {0};
    if (make_folders(path_folder(path), &made) && write_file(path, &content))
        return true;
    report_error(NOWHERE, "cannot write %s: %s", path, strerror(errno));
    return false;
}

bool write_depfile_and_stamp(const Options *options, const Outputs *outputs) {
    if (!options->stamp)
        return true;
    const Strings paths = list_dependencies(options, outputs);
    Text stamp = {0};
    text_add(&stamp, "opforge-gen succeeded\n");
    if (!link_odd_paths(options->depfile, paths) ||
        !write_with_folder(options->depfile, depfile_text(options->stamp, paths)) ||
        !write_with_folder(options->stamp, stamp))
        return false;
    /* The stamp is newer than a file that was saved during the run, and would hide that. */
    const Source *changed = changed_source();
    if (changed) {
        fprintf(stderr, "%s: note: it changed while the generator ran, so there is no stamp\n",
                changed->path);
        remove_stamp(options);
    }
    return true;
}

void remove_stamp(const Options *options) {
    struct stat status;
    if (options->stamp && lstat(options->stamp, &status) == 0 && S_ISREG(status.st_mode))
        unlink(options->stamp);
}
