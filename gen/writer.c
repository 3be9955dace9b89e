#include "writer.h"

#include "diagnostics.h"
#include "files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static Strings sorted_paths(Outputs outputs) {
    Strings paths = {0};
    for (size_t i = 0; i < outputs.count; i++)
        PUSH(paths, outputs.items[i].path);
    strings_sort_unique(&paths);
    return paths;
}

void add_manifest(Outputs *outputs) {
    Output manifest = {.path = MANIFEST_NAME};
    text_add(&manifest.content,
             "# " GENERATED_MARK "by opforge-gen: the files that it owns in this folder.\n");
    Strings paths = sorted_paths(*outputs);
    for (size_t i = 0; i < paths.count; i++)
        text_add(&manifest.content, format("%s\n", paths.items[i]));
    PUSH(*outputs, manifest);
}

static Strings read_manifest(const char *folder) {
    Strings paths = {0};
    Text content = {0};
    if (!read_file(path_join(folder, MANIFEST_NAME), MAX_OUTPUT_BYTES, &content) ||
        !is_marked(&content))
        return paths;
    const char *line = text_string(&content);
    for (line += strcspn(line, "\r\n"); *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, "\r\n");
        const char *path = copy_string(line, strcspn(line, "\r\n"));
        if (path_stays_inside(path))
            PUSH(paths, path);
    }
    strings_sort_unique(&paths);
    return paths;
}

static void plan_output(Plan *plan, const char *folder, const Output *output, Strings owned) {
    Change change = {.path = path_join(folder, output->path), .content = &output->content};
    Text old = {0};
    change.exists = read_file(change.path, MAX_OUTPUT_BYTES, &old);
    if (!change.exists && errno != ENOENT) {
        report_error(NOWHERE, "cannot read %s: %s", change.path, strerror(errno));
    } else if (change.exists && !is_marked(&old) && !sorted_strings_have(owned, output->path)) {
        report_error(NOWHERE,
                     "%s was not written by the generator, so it is not overwritten: move it away",
                     change.path);
    } else if (old.length != output->content.length ||
               memcmp(text_string(&old), text_string(&output->content), old.length) != 0) {
        PUSH(plan->changes, change);
    }
}

/* A link could lead to generated files that belong to another folder. */
static bool passes_through_link(const char *folder, const char *path) {
    struct stat status;
    for (; !equal(path, "."); path = path_folder(path))
        if (lstat(path_join(folder, path), &status) == 0 && S_ISLNK(status.st_mode))
            return true;
    return false;
}

Plan make_plan(const char *folder, Outputs outputs) {
    Plan plan = {0};
    Strings owned = read_manifest(folder), current = sorted_paths(outputs);
    for (size_t i = 0; i < outputs.count; i++)
        plan_output(&plan, folder, &outputs.items[i], owned);
    for (size_t i = 0; i < owned.count; i++) {
        const char *path = owned.items[i];
        Text old = {0};
        if (!sorted_strings_have(current, path) && !passes_through_link(folder, path) &&
            read_file(path_join(folder, path), MAX_OUTPUT_BYTES, &old) && is_marked(&old))
            PUSH(plan.orphans, path);
    }
    return plan;
}

bool check_outputs(const char *folder, Outputs outputs) {
    Plan plan = make_plan(folder, outputs);
    for (size_t i = 0; i < plan.changes.count; i++)
        fprintf(stderr, "%s: %s\n", plan.changes.items[i].path,
                plan.changes.items[i].exists ? "stale" : "missing");
    for (size_t i = 0; i < plan.orphans.count; i++)
        fprintf(stderr, "%s: orphaned\n", path_join(folder, plan.orphans.items[i]));
    if (plan.changes.count + plan.orphans.count > 0)
        report_error(NOWHERE, "%s is out of date: run the generator without --check", folder);
    return error_count() == 0;
}

static bool write_temporaries(Plan *plan, Strings *made_folders) {
    for (size_t i = 0; i < plan->changes.count; i++) {
        Change *change = &plan->changes.items[i];
        const char *folder = path_folder(change->path);
        change->temporary = format("%s/.opforge-gen-%ld-%zu.tmp", folder, (long)getpid(), i);
        if (!make_folders(folder, made_folders) ||
            !write_file(change->temporary, change->content)) {
            report_error(NOWHERE, "cannot write %s: %s", change->path, strerror(errno));
            return false;
        }
    }
    return true;
}

static bool remove_orphans(const char *folder, Strings orphans) {
    for (size_t i = 0; i < orphans.count; i++) {
        const char *path = path_join(folder, orphans.items[i]);
        if (unlink(path) != 0) {
            report_error(NOWHERE, "cannot delete %s: %s", path, strerror(errno));
            return false;
        }
        const char *parent = path_folder(orphans.items[i]);
        while (!equal(parent, ".") && rmdir(path_join(folder, parent)) == 0)
            parent = path_folder(parent);
    }
    return true;
}

static bool rename_temporaries(const Plan *plan) {
    for (size_t i = 0; i < plan->changes.count; i++) {
        const Change *change = &plan->changes.items[i];
        if (rename(change->temporary, change->path) != 0) {
            report_error(NOWHERE, "cannot replace %s: %s", change->path, strerror(errno));
            return false;
        }
    }
    return true;
}

bool write_outputs(const char *folder, Outputs outputs) {
    Plan plan = make_plan(folder, outputs);
    if (error_count() > 0)
        return false;
    /* Orphans go before the manifest is replaced, so that an interrupted run forgets none. */
    Strings made_folders = {0};
    if (write_temporaries(&plan, &made_folders) && remove_orphans(folder, plan.orphans) &&
        rename_temporaries(&plan))
        return true;
    for (size_t i = 0; i < plan.changes.count; i++)
        if (plan.changes.items[i].temporary)
            unlink(plan.changes.items[i].temporary);
    for (size_t i = made_folders.count; i > 0; i--)
        rmdir(made_folders.items[i - 1]);
    return false;
}
