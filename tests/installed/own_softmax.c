/* Usage: own-softmax ORDER
 * A program whose own library, called nn, has a Softmax that doubles. In ORDER, o registers that
 * library, s the second one and f a function called Softmax that is Relu. After each it prints what
 * the name means, and at the end what the typed functions give. */
#include "nn/ops.h"
#include "opforge.h"
#include "opforge/graph.h"
#include "opforge/nn/ops.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float in[] = {3, 3}, out[2];
static const int64_t shape[] = {2};
static opf_tensor x, y;
static opf_error error;

static void check(opf_status status) {
    if (status != OPF_OK) {
        puts(error.message);
        exit(1);
    }
}

static void print_by_name(const char *name) {
    opf_eager *eager = NULL;
    check(opf_eager_new(NULL, name, &eager, &error));
    check(opf_eager_add_input(eager, &x, &error));
    check(opf_eager_execute_into(eager, (const opf_tensor *const[]){&y}, 1, &error));
    opf_eager_free(eager);
    printf("%g ", out[0]);
}

static void add_function(const char *path, const char *name) {
    opf_graph *graph = NULL;
    check(opf_graph_load(path, &graph, &error));
    check(opf_function_register(graph, name, &error));
    opf_graph_free(graph);
}

int main(int argc, char **argv) {
    x = opf_tensor_wrap(in, OPF_F32, 1, shape);
    y = opf_tensor_wrap(out, OPF_F32, 1, shape);
    for (const char *step = argc > 1 ? argv[1] : ""; *step; step++) {
        if (*step == 'o' || *step == 's')
            check(opf_library_register(*step == 'o' ? &opf_library_nn : &opfnn_library, &error));
        else if (*step == 'f')
            add_function("relu.opg", "Softmax");
        print_by_name("Softmax");
    }
    size_t listed = 0;
    for (size_t i = 0; opf_op_at(i); i++)
        listed += strcmp(opf_op_name(opf_op_at(i)), "Softmax") == 0;
    const opf_op *found = NULL; /* ours has no gradient, and must not get the shipped one's */
    if (opf_op_find("Softmax", &found, NULL) == OPF_OK &&
        strstr(opf_op_summary(found), "Not what") && opf_op_backward(found))
        return 1;
    check(opf_softmax(NULL, &x, NULL, &y, &error));
    printf("listed %zu, own %g, ", listed, out[0]);
    check(opf_nn_softmax(NULL, &x, NULL, &y, &error));
    printf("%g, ", out[0]);
    check(opfnn_softmax(NULL, &x, NULL, &y, &error));
    printf("shipped %g\n", out[0]);
    return 0;
}
