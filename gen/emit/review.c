#include "emit/review.h"

#include "emit/changes.h"
#include "emit/interface.h"
#include "lua/diagnostics.h"
#include "support/files.h"

#include <errno.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define INTERFACE_FOLDER "interface"

extern char **environ;

static Facts generated_facts(Outputs outputs) {
    Facts facts = {0};
    for (size_t i = 0; i < outputs.count; i++)
        if (starts_with(outputs.items[i].path, INTERFACE_FOLDER "/"))
            read_facts(text_string(&outputs.items[i].content), &facts);
    return facts;
}

/* Whatever damage the files have shows in the diff. */
static Facts facts_in(const char *folder) {
    Facts facts = {0};
    Strings names = {0};
    list_folder(folder, "*.txt", &names);
    for (size_t i = 0; i < names.count; i++) {
        Text content = {0};
        if (read_file(path_join(folder, names.items[i]), MAX_OUTPUT_BYTES, &content))
            read_facts(text_string(&content), &facts);
    }
    return facts;
}

static void print_summary(Differences differences) {
    if (differences.count == 0)
        puts("No op's interface or formula changes.");
    for (size_t i = 0; i < differences.count; i++)
        printf("%s: %s%s\n", differences.items[i].op, differences.items[i].text,
               differences.items[i].breaks_callers ? "  [breaks callers]" : "");
    putchar('\n');
}

/* Returns 0 or an errno. */
static int run_diff(const char *old_path, const char *old_label, const char *new_label,
                    FILE *input) {
    const char *arguments[] = {"diff",    "-aup", "-L",     old_label, "-L",
                               new_label, "--",   old_path, "-",       NULL};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, fileno(input), STDIN_FILENO);
    pid_t child = 0;
    const int failure =
        posix_spawnp(&child, "diff", &actions, NULL, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    int status = 0;
    if (failure || waitpid(child, &status, 0) < 0)
        return failure ? failure : errno;
    if (WIFSIGNALED(status) && WTERMSIG(status) == SIGPIPE) /* a pager has quit: end as diff did */
        raise(SIGPIPE);
    return WIFEXITED(status) && WEXITSTATUS(status) <= 1 ? 0 : EIO;
}

/* `content` is NULL for a file that would be deleted. */
static void print_diff(const char *path, bool exists, const Text *content) {
    const char *nothing = "/dev/null";
    FILE *input = tmpfile();
    int failure = 0;
    if (!input || fflush(stdout) != 0 ||
        (content && fwrite(text_string(content), 1, content->length, input) != content->length) ||
        fflush(input) != 0 || lseek(fileno(input), 0, SEEK_SET) != 0)
        failure = errno;
    else
        failure = run_diff(exists ? path : nothing, exists ? path_join("a", path) : nothing,
                           content ? path_join("b", path) : nothing, input);
    if (input)
        fclose(input);
    if (failure)
        report_error(NOWHERE, "cannot run diff on %s: %s", path, strerror(failure));
}

void print_review(const char *folder, Outputs outputs) {
    const Plan plan = look_at_folder(folder, outputs);
    if (plan.changes.count + plan.orphans.count == 0 || error_count() > 0)
        return;
    print_summary(
        compare_facts(facts_in(path_join(folder, INTERFACE_FOLDER)), generated_facts(outputs)));
    for (size_t i = 0; i < plan.changes.count && error_count() == 0; i++) {
        const Change *change = &plan.changes.items[i];
        print_diff(change->path, change->exists, change->content);
    }
    for (size_t i = 0; i < plan.orphans.count && error_count() == 0; i++)
        print_diff(path_join(folder, plan.orphans.items[i]), true, NULL);
}

void check_compatible(const char *released, Outputs outputs) {
    Text content = {0};
    Facts facts = {0};
    if (!read_file(released, MAX_OUTPUT_BYTES, &content)) {
        report_error(NOWHERE, "cannot read %s: %s", released, strerror(errno));
        return;
    }
    const int bad_line = read_facts(text_string(&content), &facts);
    if (bad_line || facts.count == 0) {
        report_error(NOWHERE, "%s:%d: this is not a line of the files in out/" INTERFACE_FOLDER,
                     released, bad_line ? bad_line : 1);
        return;
    }
    const Differences differences = compare_facts(facts, generated_facts(outputs));
    for (size_t i = 0; i < differences.count; i++)
        if (differences.items[i].breaks_callers)
            report_error(NOWHERE, "this breaks callers of %s: %s: %s", released,
                         differences.items[i].op, differences.items[i].text);
}
