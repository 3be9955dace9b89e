/* The public functions on whole graphs. */
#include "graph/passes.h"
#include "graph/text/print.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

opf_status opf_graph_new(opf_graph **graph, opf_error *error) {
    if (!graph)
        return OPF_REFUSE(error, "the pointer to receive the graph is NULL");
    *graph = calloc(1, sizeof **graph);
    return *graph ? OPF_OK : OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "out of memory for a graph");
}

void opf_graph_free(opf_graph *graph) {
    if (graph)
        opf_arena_free(&graph->arena);
    free(graph);
}

typedef struct request {
    opf_graph *graph;
    const opf_graph *original;
    const char *name, *text;
    size_t size;
} request;

/* Runs work on a new graph, which is kept only if it succeeds. */
static opf_status make(void (*work)(void *), request asked, opf_graph **graph, opf_error *error) {
    OPF_TRY(opf_graph_new(graph, error));
    asked.graph = *graph;
    const opf_status status = opf_attempt(work, &asked, error);
    if (status != OPF_OK) {
        opf_graph_free(*graph);
        *graph = NULL;
    }
    return status;
}

static void parse(void *argument) {
    const request *asked = argument;
    OPF_INSIST(asked->text, "opf_graph_parse: text is NULL");
    asked->graph->source =
        opf_arena_string(&asked->graph->arena, asked->name ? asked->name : "graph");
    opf_ir_parse(asked->graph, asked->text, asked->size);
    opf_ir_verify(asked->graph);
}

opf_status opf_graph_parse(const char *text, size_t size, const char *name, opf_graph **graph,
                           opf_error *error) {
    return make(parse, (request){.name = name, .text = text, .size = size}, graph, error);
}

/* Stops just past the limit, which the parser then reports. Returns false if reading failed. */
static bool read_all(FILE *file, char **text, size_t *size) {
    for (size_t room = 1 << 16; *size <= OPF_MAX_GRAPH_BYTES && !feof(file); room *= 2) {
        room = room > OPF_MAX_GRAPH_BYTES ? OPF_MAX_GRAPH_BYTES + 1 : room;
        char *larger = realloc(*text, room);
        if (!larger)
            return false;
        *text = larger;
        *size += fread(larger + *size, 1, room - *size, file);
        if (ferror(file))
            return false;
    }
    return true;
}

opf_status opf_graph_load(const char *path, opf_graph **graph, opf_error *error) {
    if (!path || !graph)
        return OPF_REFUSE(error, "opf_graph_load: path or graph is NULL");
    *graph = NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return OPF_FAIL(error, OPF_NOT_FOUND, "%s: cannot open: %s", path, strerror(errno));
    char *text = NULL;
    size_t size = 0;
    const opf_status status = read_all(file, &text, &size)
                                  ? opf_graph_parse(text, size, path, graph, error)
                                  : OPF_REFUSE(error, "%s: cannot read: %s", path, strerror(errno));
    fclose(file);
    free(text);
    return status;
}

static void copy(void *argument) {
    const request *asked = argument;
    opf_ir_require_whole(asked->original);
    opf_ir_copy_graph(asked->graph, asked->original);
    opf_ir_verify(asked->graph);
}

opf_status opf_graph_duplicate(const opf_graph *graph, opf_graph **duplicate, opf_error *error) {
    return make(copy, (request){.original = graph}, duplicate, error);
}

/* Changes are made to a copy, which takes the graph's place only if all goes well. */
static opf_status change(opf_graph *graph, void (*work)(void *), const char *text,
                         opf_error *error) {
    opf_graph *changed = NULL;
    OPF_TRY(make(work, (request){.original = graph, .text = text}, &changed, error));
    opf_arena_free(&graph->arena);
    *graph = *changed;
    OPF_FOR_EACH(function, graph->functions)
        (*function)->graph = graph;
    free(changed);
    return OPF_OK;
}

static void add_device(void *argument) {
    const request *asked = argument;
    OPF_INSIST(asked->text, "opf_graph_add_device: name is NULL");
    opf_ir_require_whole(asked->original);
    opf_ir_copy_graph(asked->graph, asked->original);
    opf_ir_add_device(asked->graph, (opf_ir_position){0, 0}, asked->text);
    opf_ir_verify(asked->graph);
}

opf_status opf_graph_add_device(opf_graph *graph, const char *name, opf_error *error) {
    return change(graph, add_device, name, error);
}

static void transform(void *argument) {
    const request *asked = argument;
    opf_error why;
    if (opf_pass_check(asked->text, &why) != OPF_OK)
        opf_give_up_with(&why);
    copy(argument);
    opf_pass_run(asked->graph, asked->text);
}

opf_status opf_graph_transform(opf_graph *graph, const char *pass, opf_error *error) {
    return change(graph, transform, pass, error);
}

typedef struct printing {
    const opf_graph *graph;
    opf_ir_printer *print;
    opf_arena arena;
    char **text;
} printing;

static void print_to_text(void *argument) {
    printing *job = argument;
    OPF_INSIST(job->text, "the pointer to receive the text is NULL");
    *job->text = NULL;
    opf_ir_require_whole(job->graph);
    opf_text_buffer text = {.arena = &job->arena};
    job->print(&text, job->graph);
    *job->text = strdup(text.data);
    if (!*job->text)
        opf_give_up(OPF_RESOURCE_EXHAUSTED, "out of memory for the text of a graph");
}

static opf_status print_with(printing job, opf_error *error) {
    const opf_status status = opf_attempt(print_to_text, &job, error);
    opf_arena_free(&job.arena);
    return status;
}

opf_status opf_graph_print(const opf_graph *graph, char **text, opf_error *error) {
    return print_with((printing){.graph = graph, .print = opf_ir_print, .text = text}, error);
}

opf_status opf_graph_print_dot(const opf_graph *graph, char **text, opf_error *error) {
    return print_with((printing){.graph = graph, .print = opf_ir_print_dot, .text = text}, error);
}
