#include "options.h"

#include "emit/manifest.h"
#include "emit/runtime_names.h"
#include "support/files.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIST_BYTES = 1 << 16 };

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
    "  --prefix WORD         start its C names with WORD_ (default: opf). With another, its ops\n"
    "                        yield to any others of the same names\n"
    "  --headers DIR         the folder of its headers, under include/ (default: its name)\n"
    "  --depfile FILE        with --stamp: list there what the stamp depends on, for Ninja\n"
    "  --stamp FILE          with --depfile: write FILE last, on success\n"
    "  --help                print this text\n"
    "  --version             print the version\n"
    "\n"
    "A run that names no folder or library also makes those in " MORE_LIBRARIES ", if any.\n"
    "Exits with 0 on success, 1 on an error or a failed check, and 2 on wrong usage.\n";

static const char *origin = "opforge-gen"; /* of the options that are being read */

static OptionsResult wrong(const char *message) {
    fprintf(stderr, "%s: error: %s\nTry 'opforge-gen --help'.\n", origin, message);
    return OPTIONS_WRONG;
}

/* An option with a value: it fills either `once` or `repeated`. */
typedef struct {
    const char *name;
    const char **once;
    Strings *repeated;
} Setting;

/* Reads `--name value` or `--name=value` at argv[*next]. */
static OptionsResult read_setting(char **argv, int *next, Options *options, Library *library) {
    const Setting settings[] = {
        {"--specs", NULL, &library->specs},   {"--templates", &options->templates, NULL},
        {"--out", &library->out, NULL},       {"--only", NULL, &options->only},
        {"--library", &library->name, NULL},  {"--depfile", &options->depfile, NULL},
        {"--stamp", &options->stamp, NULL},   {"--compatible", &options->compatible, NULL},
        {"--prefix", &library->prefix, NULL}, {"--headers", &library->headers, NULL},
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

/* With no underscore and one case, no two prefixes can lead to one name. */
static bool is_prefix(const char *word) {
    return islower((unsigned char)word[0]) &&
           !word[strspn(word, "abcdefghijklmnopqrstuvwxyz0123456789")];
}

static bool is_header_folder(const char *path) {
    const char *c = path;
    while (is_word_char(*c) || *c == '/' || *c == '-')
        c++;
    return !*c && path_stays_inside(path);
}

static OptionsResult add_library(Options *options, Library library) {
    if (library.specs.count == 0)
        PUSH(library.specs, "specs");
    library.out = library.out ? library.out : "out";
    if (!library.name && only_looks(options))
        library.name = library_of_folder(library.out);
    library.name = library.name ? library.name : "opforge";
    library.prefix = library.prefix ? library.prefix : USUAL_PREFIX;
    library.headers = library.headers ? library.headers : library.name;
    if (!is_word(library.name) || isdigit((unsigned char)library.name[0]))
        return wrong(format("--library needs a C identifier, not '%s'", library.name));
    if (!is_prefix(library.prefix))
        return wrong(
            format("--prefix needs a small letter, then small letters and digits, not '%s'",
                   library.prefix));
    if (!is_header_folder(library.headers))
        return wrong(format("--headers needs a relative path of letters, digits, _ and -, not '%s'",
                            library.headers));
    if (is_public_name(library_symbol(&library)))
        return wrong(format("--library cannot be '%s': %s is a function of the runtime",
                            library.name, library_symbol(&library)));
    for (size_t i = 0; i < options->libraries.count; i++)
        if (equal(options->libraries.items[i].out, library.out))
            return wrong(format("two libraries cannot share the folder %s", library.out));
    PUSH(options->libraries, library);
    return OPTIONS_RUN;
}

static OptionsResult add_listed_library(Options *options, char *line) {
    LIST(char *) words = {0};
    for (char *word = strtok(line, " \t\r"); word && *word != '#'; word = strtok(NULL, " \t\r"))
        PUSH(words, word);
    if (words.count == 0)
        return OPTIONS_RUN;
    PUSH(words, NULL);
    Options run = {0};
    Library library = {0};
    for (int next = 0; words.items[next]; next++)
        if (read_setting(words.items, &next, &run, &library) == OPTIONS_WRONG)
            return OPTIONS_WRONG;
    if (run.only.count > 0 || run.templates || run.depfile || run.stamp || run.compatible)
        return wrong("a library takes only --specs, --out, --library, --prefix and --headers");
    return add_library(options, library);
}

static OptionsResult add_listed_libraries(Options *options) {
    Text content = {0};
    if (!read_file(MORE_LIBRARIES, MAX_LIST_BYTES, &content))
        return errno == ENOENT || errno == ENOTDIR
                   ? OPTIONS_RUN
                   : wrong(format("cannot read " MORE_LIBRARIES ": %s", strerror(errno)));
    const char *line = text_string(&content);
    for (int number = 1; *line; number++) {
        const size_t length = strcspn(line, "\n");
        origin = format(MORE_LIBRARIES ":%d", number);
        if (add_listed_library(options, copy_string(line, length)) == OPTIONS_WRONG)
            return OPTIONS_WRONG;
        line += length + (line[length] == '\n');
    }
    return OPTIONS_RUN;
}

static OptionsResult complete(Options *options, Library library) {
    const bool is_plain = library.specs.count == 0 && !library.out && !library.name &&
                          !library.prefix && !library.headers && !options->templates;
    options->templates = options->templates ? options->templates : default_templates();
    if (add_library(options, library) == OPTIONS_WRONG)
        return OPTIONS_WRONG;
    if (!options->depfile != !options->stamp)
        return wrong("--depfile and --stamp go together");
    const char *looks = options->check ? "--check" : options->diff ? "--diff" : "--compatible";
    if (only_looks(options) && options->stamp)
        return wrong(format("%s writes nothing, so it takes no --depfile or --stamp", looks));
    return is_plain ? add_listed_libraries(options) : OPTIONS_RUN;
}

OptionsResult parse_options(int argc, char **argv, Options *options) {
    Library library = {0};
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
        else if (read_setting(argv, &next, options, &library) == OPTIONS_WRONG)
            return OPTIONS_WRONG;
    }
    return complete(options, library);
}
