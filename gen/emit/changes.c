#include "emit/changes.h"

#include "emit/lock.h"
#include "lua/diagnostics.h"
#include "support/files.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_link(const char *path) {
    struct stat status;
    return lstat(path, &status) == 0 && S_ISLNK(status.st_mode);
}

static void plan_output(Plan *plan, const char *folder, const Output *output, Manifest manifest) {
    Change change = {.path = path_join(folder, output->path), .content = &output->content};
    Text old = {0};
    change.exists = read_file(change.path, MAX_OUTPUT_BYTES, &old);
    if (!change.exists && errno != ENOENT) {
        report_error(NOWHERE, "cannot read %s: %s", change.path, strerror(errno));
    } else if ((change.exists || is_link(change.path)) &&
               !sorted_strings_have(manifest.paths, output->path) &&
               !is_still_generated(plan->journal, output->path, &old) &&
               !is_earlier_form(&old, output)) {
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
    for (; !equal(path, "."); path = path_folder(path))
        if (is_link(path_join(folder, path)))
            return true;
    return false;
}

static void find_orphans(Plan *plan, const char *folder, Manifest manifest, Strings current) {
    const Strings listed = join_manifests(manifest, plan->journal).paths;
    for (size_t i = 0; i < listed.count; i++) {
        const char *path = listed.items[i];
        if (sorted_strings_have(current, path) || equal(path, MANIFEST_NAME) ||
            passes_through_link(folder, path))
            continue;
        PUSH(plan->retired, path);
        Text old = {0};
        if (read_file(path_join(folder, path), MAX_OUTPUT_BYTES, &old) &&
            (is_still_generated(manifest, path, &old) ||
             is_still_generated(plan->journal, path, &old)))
            PUSH(plan->orphans, path);
    }
}

static void find_leftovers(Plan *plan, const char *folder, Strings paths) {
    Strings folders = {0};
    PUSH(folders, path_folder(path_join(folder, MANIFEST_NAME)));
    for (size_t i = 0; i < paths.count; i++)
        PUSH(folders, path_folder(path_join(folder, paths.items[i])));
    strings_sort_unique(&folders);
    for (size_t i = 0; i < folders.count; i++) {
        Strings names = {0};
        list_folder(folders.items[i], TEMPORARY_PATTERN, &names);
        for (size_t k = 0; k < names.count; k++)
            PUSH(plan->leftovers, path_join(folders.items[i], names.items[k]));
    }
}

Plan make_plan(const char *folder, Outputs outputs) {
    const char *journal = path_join(folder, JOURNAL_NAME);
    Plan plan = {.has_journal = access(journal, F_OK) == 0, .journal = read_manifest(journal)};
    const Manifest manifest = read_manifest(path_join(folder, MANIFEST_NAME));
    const Manifest current = manifest_of(outputs);
    for (size_t i = 0; i < outputs.count; i++)
        plan_output(&plan, folder, &outputs.items[i], manifest);
    find_orphans(&plan, folder, manifest, current.paths);
    find_leftovers(&plan, folder,
                   join_manifests(current, join_manifests(manifest, plan.journal)).paths);
    return plan;
}

Plan look_at_folder(const char *folder, Outputs outputs) {
    const Plan plan = lock_folder(folder, TO_READ) ? make_plan(folder, outputs) : (Plan){0};
    unlock_folder(); /* or a diff that waits in a pager would hold up the build */
    return plan;
}

bool is_up_to_date(const Plan *plan) {
    return plan->changes.count + plan->orphans.count + plan->leftovers.count == 0 &&
           !plan->has_journal;
}

bool check_outputs(const char *folder, Outputs outputs) {
    const Plan plan = look_at_folder(folder, outputs);
    for (size_t i = 0; i < plan.changes.count; i++)
        fprintf(stderr, "%s: %s\n", plan.changes.items[i].path,
                plan.changes.items[i].exists ? "stale" : "missing");
    for (size_t i = 0; i < plan.orphans.count; i++)
        fprintf(stderr, "%s: orphaned\n", path_join(folder, plan.orphans.items[i]));
    for (size_t i = 0; i < plan.leftovers.count; i++)
        fprintf(stderr, "%s: left by a run that was cut short\n", plan.leftovers.items[i]);
    if (plan.has_journal)
        fprintf(stderr, "%s: left by a run that was cut short\n", path_join(folder, JOURNAL_NAME));
    if (!is_up_to_date(&plan))
        report_error(NOWHERE, "%s is out of date: run the generator without --check", folder);
    return error_count() == 0;
}
