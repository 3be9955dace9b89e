/* Usage: graph-tests SUITE...   from the top of the checkout. */
#include "graph/suites.h"
#include "support/suite.h"

extern const opf_library opf_library_cells;

static const suite suites[] = {{"branches", suite_branches},
                               {"examples", suite_examples},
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
    if (opf_library_register(&opf_library_cells, NULL) != OPF_OK)
        return 1;
    return run_suites(suites, COUNT(suites), argc, argv);
}
