/* A libFuzzer harness for both parsers. Input that starts as a .npy file does goes to that one.
 * A graph that parses must print, read back and print the same, and go through the passes. */
#include "cli/npy.h"
#include "opforge/graph.h"

#include <stdlib.h>
#include <string.h>

static void read_npy(const uint8_t *data, size_t size) {
    FILE *file = fmemopen((void *)data, size, "rb");
    opf_tensor *tensor = NULL;
    opf_error error;
    if (!file)
        return;
    if (npy_read_stream(file, "fuzz.npy", size % 2, &tensor, &error) == OPF_OK)
        opf_tensor_free(tensor);
    fclose(file);
}

static void require_round_trip(const opf_graph *graph) {
    char *text = NULL, *again = NULL;
    opf_graph *read_back = NULL;
    opf_error error = {OPF_OK, "the texts differ"};
    if (opf_graph_print(graph, &text, &error) != OPF_OK ||
        opf_graph_parse(text, strlen(text), "printed", &read_back, &error) != OPF_OK ||
        opf_graph_print(read_back, &again, &error) != OPF_OK || strcmp(text, again) != 0) {
        fprintf(stderr, "%s\n%s", error.message, text ? text : "");
        abort();
    }
    free(text);
    free(again);
    opf_graph_free(read_back);
}

static void read_graph(const uint8_t *data, size_t size) {
    static const char *const passes[] = {
        "optimize",       "lift-host",          "split-host",
        "assign-devices", "assign-layout=NCHW", "move-transposes=begin",
        "effects"};
    opf_graph *graph = NULL;
    char *drawing = NULL;
    if (opf_graph_parse((const char *)data, size, "fuzz.opg", &graph, NULL) != OPF_OK)
        return;
    require_round_trip(graph);
    if (opf_graph_transform(graph, passes[size % (sizeof passes / sizeof *passes)], NULL) == OPF_OK)
        require_round_trip(graph);
    opf_graph_print_dot(graph, &drawing, NULL);
    free(drawing);
    opf_graph_free(graph);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    (size > 0 && data[0] == 0x93 ? read_npy : read_graph)(data, size);
    return 0;
}
