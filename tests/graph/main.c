/* Usage: graph-tests SUITE...   from the top of the checkout. */
#include "graph/suites.h"

#include <stdio.h>

extern const opf_library opf_library_cells;

static const struct {
    const char *name;
    int (*run)(void);
} suites[] = {{"examples", suite_examples},
              {"functions", suite_functions},
              {"ops", suite_ops},
              {"properties", suite_properties}};

opf_graph *parsed(const char *text) {
    opf_graph *graph = NULL;
    opf_error error;
    if (opf_graph_parse(text, strlen(text), "test.opg", &graph, &error) != OPF_OK)
        FAIL("%s\n%s", error.message, text);
    return graph;
}

char *printed(const opf_graph *graph) {
    char *text = NULL;
    ASSERT_OK(opf_graph_print(graph, &text, &error));
    return text;
}

int main(int argc, char **argv) {
    int failed = 0, ran = 0;
    if (opf_library_register(&opf_library_cells, NULL) != OPF_OK)
        return 1;
    for (int i = 1; i < argc; i++) {
        for (size_t k = 0; k < COUNT(suites); k++) {
            if (strcmp(suites[k].name, argv[i]) == 0) {
                failed += suites[k].run();
                ran++;
            }
        }
    }
    return ran == 0 || ran != argc - 1 ? 2 : failed != 0;
}
