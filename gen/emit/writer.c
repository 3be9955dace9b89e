#include "emit/writer.h"

#include "emit/changes.h"
#include "emit/lock.h"
#include "lua/diagnostics.h"
#include "support/files.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static bool cannot(const char *verb, const char *path) {
    report_error(NOWHERE, "cannot %s %s: %s", verb, path, strerror(errno));
    return false;
}

static bool write_temporary(Change *change, Strings *made_folders) {
    static size_t count;
    const char *folder = path_folder(change->path);
    change->temporary = format("%s/" OWN_PREFIX "-%ld-%zu.tmp", folder, (long)getpid(), count++);
    return (make_folders(folder, made_folders) && write_file(change->temporary, change->content)) ||
           cannot("write", change->path);
}

static bool put_in_place(const Change *change) {
    return rename(change->temporary, change->path) == 0 || cannot("replace", change->path);
}

static bool remove_file(const char *path) {
    return unlink(path) == 0 || cannot("delete", path);
}

/* Takes the steps that can be undone, and undoes them if one fails. */
static bool prepare(Plan *plan, Change *journal, Strings *made_folders) {
    bool done = true;
    for (size_t i = 0; i < plan->leftovers.count && done; i++)
        done = remove_file(plan->leftovers.items[i]);
    done = done && write_temporary(journal, made_folders) && put_in_place(journal);
    for (size_t i = 0; i < plan->changes.count && done; i++)
        done = write_temporary(&plan->changes.items[i], made_folders);
    if (done)
        return true;
    for (size_t i = 0; i < plan->changes.count && plan->changes.items[i].temporary; i++)
        unlink(plan->changes.items[i].temporary);
    if (journal->temporary)
        unlink(journal->temporary);
    if (!plan->has_journal)
        unlink(journal->path);
    for (size_t i = made_folders->count; i > 0; i--)
        rmdir(made_folders->items[i - 1]);
    return false;
}

/* A run that was cut short may have made, or removed, only some of the path's folders. */
static void remove_empty_folders(const char *folder, const char *path) {
    for (path = path_folder(path); !equal(path, "."); path = path_folder(path))
        rmdir(path_join(folder, path));
}

/* The manifest is the last change, so it lists the orphans until they are gone. */
static bool carry_out(const Plan *plan, const char *folder) {
    bool done = true;
    for (size_t i = 0; i < plan->orphans.count && done; i++)
        done = remove_file(path_join(folder, plan->orphans.items[i]));
    for (size_t i = 0; i < plan->retired.count; i++)
        remove_empty_folders(folder, plan->retired.items[i]);
    for (size_t i = 0; i < plan->changes.count; i++) {
        done = done && put_in_place(&plan->changes.items[i]);
        if (!done)
            unlink(plan->changes.items[i].temporary);
    }
    return done;
}

/* A request to stop takes effect once the folder is whole, a moment later. */
static sigset_t put_off_signals(void) {
    static const int requests[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
    sigset_t blocked, before;
    sigemptyset(&blocked);
    for (size_t i = 0; i < COUNT_OF(requests); i++)
        sigaddset(&blocked, requests[i]);
    sigprocmask(SIG_BLOCK, &blocked, &before);
    return before;
}

bool write_outputs(const char *folder, Outputs outputs) {
    Strings made_folders = {0};
    if (!make_folders(folder, &made_folders))
        return cannot("write", folder);
    if (!lock_folder(folder, TO_WRITE))
        return false;
    Plan plan = make_plan(folder, outputs);
    if (error_count() > 0 || is_up_to_date(&plan))
        return error_count() == 0;

    const Text intent = manifest_text(join_manifests(plan.journal, manifest_of(outputs)));
    Change journal = {.path = path_join(folder, JOURNAL_NAME), .content = &intent};
    const sigset_t before = put_off_signals();
    const bool done = prepare(&plan, &journal, &made_folders) && carry_out(&plan, folder) &&
                      remove_file(journal.path);
    sigprocmask(SIG_SETMASK, &before, NULL);
    return done;
}
