/* Builds y = Relu(BiasAdd(x, b)), optimises it, prepares it once and runs it. */
#include <opforge.h>
#include <stdio.h>
#include <stdlib.h>

static opf_error error;

static void check(opf_status status) {
    if (status != OPF_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

static opf_value *apply(opf_function *f, const char *op, opf_value *const *inputs, size_t count) {
    opf_node *node = NULL;
    const opf_node_info info = {.op = op, .inputs = inputs, .input_count = count};
    check(opf_function_add_node(f, &info, &node, &error));
    return opf_node_result(node, 0);
}

int main(void) {
    opf_graph *graph = NULL;
    opf_function *f = NULL;
    opf_value *parameters[2];
    const int64_t any_rows[] = {-1, 2};
    check(opf_graph_new(&graph, &error));
    check(opf_function_begin(graph, "layer", &f, &error));
    check(opf_function_add_placeholder(f, "x", OPF_F32, 2, any_rows, &parameters[0], &error));
    check(opf_function_add_placeholder(f, "b", OPF_F32, 1, any_rows + 1, &parameters[1], &error));
    opf_value *sum = apply(f, "BiasAdd", parameters, 2), *result = apply(f, "Relu", &sum, 1);
    check(opf_function_end(f, &result, 1, &error));
    check(opf_graph_transform(graph, "optimize", &error));

    float x[] = {1, 2, 3, 4}, b[] = {10, -3}, y[4];
    const int64_t shape[] = {2, 2};
    const opf_tensor tensors[] = {opf_tensor_wrap(x, OPF_F32, 2, shape),
                                  opf_tensor_wrap(b, OPF_F32, 1, shape),
                                  opf_tensor_wrap(y, OPF_F32, 2, shape)};
    const opf_tensor *inputs[] = {&tensors[0], &tensors[1]}, *output = &tensors[2];
    opf_prepared *prepared = NULL;
    check(opf_function_prepare(NULL, graph, "layer", inputs, 2, &prepared, &error));
    opf_graph_free(graph);
    check(opf_prepared_run(prepared, inputs, 2, &output, 1, &error));
    printf("%g %g %g %g\n", y[0], y[1], y[2], y[3]); /* 11 0 13 1 */
    opf_prepared_free(prepared);
    return 0;
}
