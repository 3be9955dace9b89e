/* `opforge opt` and `opforge call`. */
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/npy.h"
#include "cli/rank.h"
#include "graph/exec/plan.h"
#include "graph/passes.h"

#include <stdlib.h>
#include <string.h>

typedef struct graph_options {
    const char **words, **passes, **outputs; /* words are the arguments that are no options */
    opf_device *devices;
    size_t word_count, pass_count, output_count, device_count;
    bool as_dot;
    npy_guests guests;
    int threads;
} graph_options;

static int take_value(graph_options *options, const char *name, const char *value) {
    opf_error error;
    if (strcmp(name, "--device") == 0)
        return flag_device(value, &options->devices[options->device_count++]);
    if (strcmp(name, "--dtype") == 0)
        return flag_dtype(value, &options->guests);
    if (strcmp(name, "--threads") == 0)
        return flag_threads(value, &options->threads);
    if (strcmp(name, "-o") == 0)
        options->outputs[options->output_count++] = value;
    else if (opf_pass_check(value, &error) == OPF_OK)
        options->passes[options->pass_count++] = value;
    else
        return usage_error("%s", error.message);
    return 0;
}

/* An option's value follows it, or an equals sign. */
static int take_option(graph_options *options, bool is_call, char ***rest) {
    static const char *const names[] = {"--pass", "-o", "--device", "--dtype", "--threads"};
    const char *word = **rest;
    if (!is_call && strcmp(word, "--dot") == 0) {
        options->as_dot = true;
        return 0;
    }
    for (size_t i = 0; i < (is_call ? OPF_COUNT(names) : 1); i++) {
        const size_t length = strlen(names[i]);
        if (strncmp(word, names[i], length) != 0 || (word[length] && word[length] != '='))
            continue;
        if (!word[length] && !(*rest)[1])
            return usage_error("%s needs a value", word);
        return take_value(options, names[i], word[length] ? word + length + 1 : *++*rest);
    }
    return usage_error("unknown option '%s' of %s", word, is_call ? "call" : "opt");
}

static int parse_options(int argc, char **argv, bool is_call, graph_options *options) {
    *options = (graph_options){.words = allocate_or_exit((size_t)argc, sizeof(char *)),
                               .passes = allocate_or_exit((size_t)argc, sizeof(char *)),
                               .outputs = allocate_or_exit((size_t)argc, sizeof(char *)),
                               .devices = allocate_or_exit((size_t)argc, sizeof(opf_device))};
    int status = 0;
    bool has_ended = false;
    for (char **word = argv; status == 0 && *word; word++) {
        if (has_ended || (*word)[0] != '-' || !(*word)[1])
            options->words[options->word_count++] = *word;
        else if (strcmp(*word, "--") == 0)
            has_ended = true;
        else
            status = take_option(options, is_call, &word);
    }
    if (status == 0 && is_call && options->word_count < 2)
        return usage_error("call needs a graph file and the name of a function");
    if (status == 0 && !is_call && options->word_count != 1)
        return usage_error("opt needs one graph file, but was given %zu", options->word_count);
    if (status == 0 && options->threads && options->device_count > 1)
        return usage_error("--threads goes with one device");
    return status;
}

/* All that a command owns. */
typedef struct job {
    graph_options options;
    opf_graph *graph;
    opf_context *context;
    opf_prepared *prepared;
    opf_tensor **inputs, **outputs;
    char *text;
} job;

static opf_status load(job *j, opf_error *error) {
    const char *path = j->options.words[0];
    OPF_TRY(opf_graph_load(strcmp(path, "-") == 0 ? "/dev/stdin" : path, &j->graph, error));
    for (size_t i = 0; i < j->options.pass_count; i++)
        OPF_TRY(opf_graph_transform(j->graph, j->options.passes[i], error));
    return OPF_OK;
}

static opf_status opt(job *j, opf_error *error) {
    OPF_TRY((j->options.as_dot ? opf_graph_print_dot : opf_graph_print)(j->graph, &j->text, error));
    fputs(j->text, stdout);
    return OPF_OK;
}

static opf_status prepare(job *j, size_t input_count, opf_error *error) {
    const graph_options *options = &j->options;
    const opf_tensor *const *inputs = (const opf_tensor *const *)j->inputs;
    const size_t device_count = options->device_count ? options->device_count : 1;
    if (device_count == 1) {
        OPF_TRY(opf_context_new(options->devices[0], &j->context, error));
        OPF_TRY(opf_context_set_threads(j->context, options->threads, error));
        OPF_TRY(opf_function_prepare(j->context, j->graph, options->words[1], inputs, input_count,
                                     &j->prepared, error));
        if (j->prepared->callers_team->groups.count == 0)
            return OPF_OK;
        /* Its collectives need groups, which a parallel device of one brings. */
        opf_prepared_free(j->prepared);
    }
    return opf_function_prepare_parallel(options->devices, device_count, j->graph,
                                         options->words[1], inputs, input_count, &j->prepared,
                                         error);
}

/* The inputs of a parallel device come device after device. */
static opf_dtype parameter_type(const job *j, size_t input) {
    for (size_t i = 0; i < j->graph->functions.count; i++) {
        const opf_function *function = j->graph->functions.items[i];
        const opf_ir_values parameters = function->body.parameters;
        if (strcmp(function->name, j->options.words[1]) == 0 && parameters.count > 0)
            return parameters.items[input % parameters.count]->type.dtype;
    }
    return OPF_NO_DTYPE;
}

static opf_status call(job *j, opf_error *error) {
    const graph_options *options = &j->options;
    const size_t input_count = options->word_count - 2;
    for (size_t i = 0; i < input_count; i++)
        OPF_TRY(npy_read(options->words[2 + i],
                         guests_for_type(options->guests, parameter_type(j, i)), &j->inputs[i],
                         error));
    OPF_TRY(prepare(j, input_count, error));
    size_t count = 0;
    while (opf_prepared_output(j->prepared, count))
        count++;
    if (count != options->output_count)
        return OPF_REFUSE(error, "%s: it needs -o for each of its %zu outputs, but was given %zu",
                          options->words[1], count, options->output_count);
    for (size_t i = 0; i < count; i++) {
        const opf_tensor *type = opf_prepared_output(j->prepared, i);
        OPF_TRY(opf_tensor_new(type->device, type->dtype, type->rank, type->shape, &j->outputs[i],
                               error));
    }
    OPF_TRY(opf_prepared_run(j->prepared, (const opf_tensor *const *)j->inputs, input_count,
                             (const opf_tensor *const *)j->outputs, count, error));
    for (size_t i = 0; i < count; i++)
        OPF_TRY(move_tensor(j->context, (opf_device){OPF_CPU, 0}, &j->outputs[i], error));
    return npy_write_all(count, options->outputs, (const opf_tensor *const *)j->outputs, error);
}

static int run_job(int argc, char **argv, opf_status (*work)(job *, opf_error *)) {
    job j = {.inputs = allocate_or_exit((size_t)argc, sizeof(opf_tensor *)),
             .outputs = allocate_or_exit((size_t)argc, sizeof(opf_tensor *))};
    int status = parse_options(argc, argv, work == call, &j.options);
    opf_error error;
    if (status == 0)
        status = exit_status(load(&j, &error), &error);
    if (status == 0)
        status = exit_status(work(&j, &error), &error);
    opf_prepared_free(j.prepared);
    for (int i = 0; i < argc; i++) {
        opf_tensor_free(j.inputs[i]);
        opf_tensor_free(j.outputs[i]);
    }
    opf_context_free(j.context);
    opf_graph_free(j.graph);
    void *const owned[] = {j.inputs,         j.outputs,         j.text,           j.options.words,
                           j.options.passes, j.options.outputs, j.options.devices};
    for (size_t i = 0; i < OPF_COUNT(owned); i++)
        free(owned[i]);
    return status;
}

int command_opt(int argc, char **argv) {
    return run_job(argc, argv, opt);
}

int command_call(int argc, char **argv) {
    return run_job(argc, argv, call);
}
