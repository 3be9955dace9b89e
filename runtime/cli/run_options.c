#include "cli/run_options.h"

#include "cli/command.h"
#include "cli/flags.h"
#include "core/op.h"

#include <stdlib.h>
#include <string.h>

static void add(word_list *list, const char *word) {
    list->items[list->count++] = word;
}

static int take_output(run_options *options, char *value) {
    add(&options->outputs, value);
    return 0;
}

static int take_attr(run_options *options, char *value) {
    char *equals = strchr(value, '=');
    if (!equals || equals == value)
        return usage_error("--attr is '%s', but must be NAME=VALUE", value);
    *equals = '\0';
    add(&options->attr_names, value);
    add(&options->attr_values, equals + 1);
    return 0;
}

static int take_dtype(run_options *options, char *value) {
    return flag_dtype(value, &options->guests);
}

static int take_device(run_options *options, char *value) {
    return flag_device(value, &options->device);
}

static int take_threads(run_options *options, char *value) {
    return flag_threads(value, &options->threads);
}

static int take_transport(run_options *options, char *value) {
    if (strcmp(value, "threads") != 0 && strcmp(value, "shm") != 0 && strcmp(value, "mpi") != 0)
        return usage_error("--transport is '%s', but must be threads, shm or mpi", value);
    options->transport = value;
    return 0;
}

static const struct {
    const char *name;
    int (*take)(run_options *options, char *value);
} flags[] = {
    {"-o", take_output},       {"--attr", take_attr},       {"--dtype", take_dtype},
    {"--device", take_device}, {"--threads", take_threads}, {"--transport", take_transport},
};

/* Takes `--flag value` or `--flag=value`, and moves *at onto the last word used. */
static int take_flag(int argc, char **argv, int *at, run_options *options) {
    char *word = argv[*at];
    const size_t length = strcspn(word, "=");
    for (size_t i = 0; i < OPF_COUNT(flags); i++) {
        if (strlen(flags[i].name) != length || strncmp(word, flags[i].name, length) != 0)
            continue;
        if (!word[length] && ++*at == argc)
            return usage_error("%s needs a value", word);
        return flags[i].take(options, word[length] ? word + length + 1 : argv[*at]);
    }
    return usage_error("unknown option '%s'", word);
}

int run_options_parse(int argc, char **argv, run_options *options) {
    const size_t room = (size_t)argc;
    const char **words = allocate_or_exit(4 * room, sizeof *words);
    *options = (run_options){.inputs = {words, 0},
                             .outputs = {words + room, 0},
                             .attr_names = {words + 2 * room, 0},
                             .attr_values = {words + 3 * room, 0},
                             .transport = "threads"};
    bool flags_ended = false;
    for (int at = 0; at < argc; at++) {
        int status = 0;
        if (!flags_ended && strcmp(argv[at], "--") == 0)
            flags_ended = true;
        else if (!flags_ended && argv[at][0] == '-')
            status = take_flag(argc, argv, &at, options);
        else if (!options->op)
            options->op = argv[at];
        else
            add(&options->inputs, argv[at]);
        if (status != 0)
            return status;
    }
    if (!options->op)
        return usage_error("run needs the name of an op");
    const opf_op *op = NULL;
    const bool gives_nothing = opf_op_find(options->op, &op, NULL) == OPF_OK && !op->output_count;
    if (options->outputs.count == 0 && !gives_nothing)
        return usage_error("run needs -o OUT.npy");
    return 0;
}

void run_options_free(run_options *options) {
    free(options->inputs.items);
}
