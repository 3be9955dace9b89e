/* The public functions that read and write graphs as text. */
#include "graph/text/print.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct source {
    const char *name, *text;
    size_t size;
} source;

static void parse(opf_graph *graph, const void *argument) {
    const source *asked = argument;
    OPF_INSIST(asked->text, "opf_graph_parse: text is NULL");
    graph->source = opf_arena_string(&graph->arena, asked->name ? asked->name : "graph");
    opf_ir_parse(graph, asked->text, asked->size);
    opf_ir_verify(graph);
}

opf_status opf_graph_parse(const char *text, size_t size, const char *name, opf_graph **graph,
                           opf_error *error) {
    return opf_ir_make(parse, &(source){name, text, size}, graph, error);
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
