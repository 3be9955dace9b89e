#include "depfile.h"

#include "diagnostics.h"
#include "files.h"

#include <errno.h>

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

static Text list_dependencies(const Options *options, Outputs outputs) {
    Strings paths = {0};
    for (size_t i = 0; i < options->specs.count; i++) /* an empty folder counts too */
        PUSH(paths, path_folder(path_join(options->specs.items[i], "spec")));
    for (int id = 0; source_by_id(id); id++)
        add_with_folder(&paths, source_by_id(id)->path);
    for (size_t i = 0; i < outputs.count; i++)
        add_with_folder(&paths, path_join(options->out, outputs.items[i].path));
    strings_sort_unique(&paths);

    Text text = {0};
    add_escaped(&text, options->stamp);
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

bool write_depfile_and_stamp(const Options *options, Outputs outputs) {
    if (!options->stamp)
        return true;
    Text stamp = {0};
    text_add(&stamp, "opforge-gen succeeded\n");
    return write_with_folder(options->depfile, list_dependencies(options, outputs)) &&
           write_with_folder(options->stamp, stamp);
}
