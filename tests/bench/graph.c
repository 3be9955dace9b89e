/* Usage: bench-graph    The graph layer's three targets, on one thread. */
#include "cli/timing.h"
#include "opforge.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { CHAIN = 1000, SMALL = 16 };

static opf_error error;
static opf_context *context;

static void check(opf_status status) {
    if (status != OPF_OK) {
        fprintf(stderr, "%s\n", error.message);
        exit(1);
    }
}

/* The statements, count times over. In them, %1$d numbers this time and %2$d the next. */
static opf_graph *repeated(const char *parameters, const char *statements, int count) {
    char *text = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&text, &size);
    fprintf(out, "opforge 1\nfunc f(%s) {\n", parameters);
    for (int i = 0; i < count; i++)
        fprintf(out, statements, i, i + 1);
    fprintf(out, "return x%d\n}\n", count);
    fclose(out);
    opf_graph *graph = NULL;
    check(opf_graph_parse(text, size, "bench", &graph, &error));
    free(text);
    return graph;
}

static const char image[] = "x0: f32[8,56,56,64], b: f32[64]";
static const char layer[] = "t%1$d = Transpose(x%1$d, [0,3,1,2])\n"
                            "u%1$d = BiasAdd(t%1$d, b) {data_format=NCHW}\n"
                            "r%1$d = Relu(u%1$d)\n"
                            "x%2$d = Transpose(r%1$d, [0,2,3,1])\n";

static void optimize(void *graph) {
    check(opf_graph_transform(graph, "optimize", &error));
}

static int compare(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_optimize(void) {
    enum { RUNS = 5 };
    double ns[2][RUNS];
    for (int run = 0; run < 2 * RUNS; run++) {
        opf_graph *graph = repeated(image, layer, (run % 2 ? 100000 : 10000) / 4);
        const clock_t start = clock(); /* CPU time, which other processes disturb less */
        optimize(graph);
        ns[run % 2][run / 2] = (double)(clock() - start) * 1e9 / CLOCKS_PER_SEC;
        opf_graph_free(graph);
    }
    qsort(ns[0], RUNS, sizeof(double), compare);
    qsort(ns[1], RUNS, sizeof(double), compare);
    const double small = ns[0][RUNS / 2], large = ns[1][RUNS / 2];
    printf("optimize: 10,000 ops %.1f ms, 100,000 ops %.1f ms: %.1f times (target: under 15)\n",
           small / 1e6, large / 1e6, large / small);
}

typedef struct job {
    opf_prepared *prepared;
    const opf_tensor *tensors[3]; /* x, b and the result */
} job;

static opf_tensor *zeros(int rank, const int64_t *shape) {
    opf_tensor *tensor = NULL;
    check(opf_tensor_new((opf_device){OPF_CPU, 0}, OPF_F32, rank, shape, &tensor, &error));
    memset(tensor->data, 0, opf_tensor_elements(tensor) * sizeof(float));
    return tensor;
}

static job job_for(const opf_graph *graph, int rank, const int64_t *shape) {
    job made = {NULL, {zeros(rank, shape), zeros(1, shape + rank - 1), zeros(rank, shape)}};
    check(opf_function_prepare(context, graph, "f", made.tensors, 2, &made.prepared, &error));
    return made;
}

static void run_prepared(void *argument) {
    const job *work = argument;
    check(opf_prepared_run(work->prepared, work->tensors, 2, work->tensors + 2, 1, &error));
}

static void run_typed(void *argument) {
    const opf_tensor *const *t = ((const job *)argument)->tensors;
    for (int i = 0; i < CHAIN; i++)
        check(opf_bias_add(context, i ? t[2] : t[0], t[1], NULL, t[2], &error));
}

static void time_overhead(void) {
    opf_graph *graph = repeated("x0: f32[1,?], b: f32[?]", "x%2$d = BiasAdd(x%1$d, b)\n", CHAIN);
    job work = job_for(graph, 2, (int64_t[]){1, SMALL});
    candidate pair[2] = {{run_prepared, &work, 0}, {run_typed, &work, 0}};
    time_in_turn(pair);
    printf("a small BiasAdd: prepared %.1f ns, typed %.1f ns (target: no more)\n",
           pair[0].ns / CHAIN, pair[1].ns / CHAIN);
    opf_graph_free(graph);
}

static void time_layer(void) {
    const int64_t shape[] = {8, 56, 56, 64};
    opf_graph *graph = repeated(image, layer, 1);
    job before = job_for(graph, 4, shape);
    optimize(graph);
    job after = job_for(graph, 4, shape);
    candidate pair[2] = {{run_prepared, &before, 0}, {run_prepared, &after, 0}};
    time_in_turn(pair);
    printf("Transpose, BiasAdd, Relu, Transpose on 8x56x56x64: %.2f ms, optimised %.2f ms: "
           "%.1f times (target: 2)\n",
           pair[0].ns / 1e6, pair[1].ns / 1e6, pair[0].ns / pair[1].ns);
    opf_graph_free(graph);
}

int main(void) {
    check(opf_context_new((opf_device){OPF_CPU, 0}, &context, &error));
    check(opf_context_set_threads(context, 1, &error));
    time_optimize();
    time_overhead();
    time_layer();
    return 0;
}
