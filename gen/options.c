#include "options.h"

#include "emit/manifest.h"
#include "emit/runtime_names.h"
#include "support/files.h"

#include <ctype.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char help[] =
    "usage: opforge-gen [OPTION]...\n"
    "Checks op specs and renders the templates over them.\n"
    "\n"
    "  --specs DIR           read DIR/*.lua, or one file; may be repeated (default: specs)\n"
    "  --templates DIR       run DIR/*.in (default: templates, or else the installed ones)\n"
    "  --out DIR             write there (default: out)\n"
    "  --only Op[:type,...]  generate only this op, or these of its types; may be repeated\n"
    "  --check               write nothing; name each stale, missing or orphaned file\n"
    "  --diff                write nothing; print what would change, by op and then by line\n"
    "  --compatible FILE     write nothing; fail on changes that break callers of FILE's ops\n"
    "  --library NAME        the op library's name, a C identifier (default: opforge, or in a\n"
    "                        run that writes nothing, that of the output folder)\n"
    "  --depfile FILE        with --stamp: list there what the stamp depends on, for Ninja\n"
    "  --stamp FILE          with --depfile: write FILE last, on success\n"
    "  --help                print this text\n"
    "  --version             print the version\n"
    "\n"
    "Exits with 0 on success, 1 on an error or a failed check, and 2 on wrong usage.\n";

static OptionsResult wrong(const char *message) {
    fprintf(stderr, "opforge-gen: error: %s\nTry 'opforge-gen --help'.\n", message);
    return OPTIONS_WRONG;
}

/* An option with a value: it fills either `once` or `repeated`. */
typedef struct {
    const char *name;
    const char **once;
    Strings *repeated;
} Setting;

/* Reads `--name value` or `--name=value` at argv[*next]. */
static OptionsResult read_setting(char **argv, int *next, Options *options) {
    const Setting settings[] = {
        {"--specs", NULL, &options->specs},     {"--templates", &options->templates, NULL},
        {"--out", &options->out, NULL},         {"--only", NULL, &options->only},
        {"--library", &options->library, NULL}, {"--depfile", &options->depfile, NULL},
        {"--stamp", &options->stamp, NULL},     {"--compatible", &options->compatible, NULL},
    };
    const char *argument = argv[*next], *equals = argument + strcspn(argument, "=");
    const char *name = copy_string(argument, (size_t)(equals - argument));
    Strings names = WORDS("--check", "--diff", "--help", "--version");
    for (const Setting *setting = settings; setting < settings + COUNT_OF(settings); setting++) {
        PUSH(names, setting->name);
        if (!equal(name, setting->name))
            continue;
        const char *value = *equals ? equals + 1 : argv[++*next];
        if (!value || !*value || (!*equals && starts_with(value, "--")))
            return wrong(format("%s needs a value", name));
        if (setting->repeated)
            PUSH(*setting->repeated, value);
        else if (setting->once && !*setting->once)
            *setting->once = value;
        else
            return wrong(format("%s is given twice", name));
        return OPTIONS_RUN;
    }
    const char *closest = closest_word(name, names);
    return wrong(format("unknown option '%s'%s", argument,
                        closest ? format("; did you mean '%s'?", closest) : ""));
}

static bool has_templates(const char *folder) {
    Strings names = {0};
    return list_folder(folder, "*.in", &names) && names.count > 0;
}

/* The installed ones are found from this program's own place, so that the prefix can be moved. */
static const char *default_templates(void) {
    char program[PATH_MAX];
    if (has_templates("templates") || !realpath("/proc/self/exe", program))
        return "templates";
    const char *installed = path_join(path_folder(path_folder(program)), "share/opforge/templates");
    return has_templates(installed) ? installed : "templates";
}

static OptionsResult complete(Options *options) {
    if (options->specs.count == 0)
        PUSH(options->specs, "specs");
    options->templates = options->templates ? options->templates : default_templates();
    options->out = options->out ? options->out : "out";
    if (!options->library && only_looks(options))
        options->library = library_of_folder(options->out);
    options->library = options->library ? options->library : "opforge";
    if (!is_word(options->library) || isdigit((unsigned char)options->library[0]))
        return wrong(format("--library needs a C identifier, not '%s'", options->library));
    if (is_public_name(format("opf_library_%s", options->library)))
        return wrong(format("--library cannot be '%s': opf_library_%s is a function of the runtime",
                            options->library, options->library));
    if (!options->depfile != !options->stamp)
        return wrong("--depfile and --stamp go together");
    const char *looks = options->check ? "--check" : options->diff ? "--diff" : "--compatible";
    if (only_looks(options) && options->stamp)
        return wrong(format("%s writes nothing, so it takes no --depfile or --stamp", looks));
    return OPTIONS_RUN;
}

OptionsResult parse_options(int argc, char **argv, Options *options) {
    for (int next = 1; next < argc; next++) {
        if (equal(argv[next], "--help") || equal(argv[next], "-h")) {
            fputs(help, stdout);
            return OPTIONS_ANSWERED;
        }
        if (equal(argv[next], "--version")) {
            puts("opforge-gen 0.1.0");
            return OPTIONS_ANSWERED;
        }
        if (equal(argv[next], "--check"))
            options->check = true;
        else if (equal(argv[next], "--diff"))
            options->diff = true;
        else if (read_setting(argv, &next, options) == OPTIONS_WRONG)
            return OPTIONS_WRONG;
    }
    return complete(options);
}
