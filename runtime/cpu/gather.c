#include "cpu/gather.h"

#include "core/walk.h"
#include "core/workspace.h"
#include "cpu/parallel.h"

#include <string.h>

typedef struct gathering {
    const opf_call *call;
    char *copies[OPF_MAX_INPUTS]; /* NULL for an input that is read where it lies */
    opf_walk walk;
} gathering;

static void copy_rows(const void *job, size_t row, size_t end) {
    const gathering *g = job;
    while (row < end) {
        opf_distances start;
        const size_t rows = opf_lesser(opf_walk_locate(&g->walk, row, &start), end - row);
        for (size_t i = 0; i < g->call->op->input_count; i++) {
            const opf_view *view = &g->call->input_views[i];
            const size_t bytes = g->walk.columns * view->element_size;
            for (size_t done = 0; g->copies[i] && done < rows; done++) {
                const size_t from = start.input[i] + done * g->walk.steps[0].input[i];
                memcpy(g->copies[i] + (row + done) * bytes, view->data + from * view->element_size,
                       bytes);
            }
        }
        row += rows;
    }
}

static bool is_gathered(const opf_call *call, size_t input) {
    return opf_is_per_element(&call->op->inputs[input]) &&
           call->input_views[input].run != call->input_views[call->op->primary].elements;
}

opf_status opf_run_gathered(const opf_call *call, opf_status (*run)(const opf_call *, opf_error *),
                            opf_error *error) {
    const opf_op *op = call->op;
    const size_t elements = call->input_views[op->primary].elements;
    const size_t room = opf_divide_up(elements, OPF_CACHE_LINE) * OPF_CACHE_LINE;
    size_t element_bytes = 0, bytes = 0;
    for (size_t i = 0; i < op->input_count; i++)
        element_bytes += is_gathered(call, i) ? call->input_views[i].element_size : 0;
    const bool is_too_large = __builtin_mul_overflow(room, element_bytes, &bytes);
    char *copies =
        is_too_large || bytes > PTRDIFF_MAX ? NULL : opf_workspace_take(call->context, bytes);
    if (!copies)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED,
                        "%s: cannot allocate dense copies of its strided or broadcast inputs, "
                        "which have %zu elements",
                        op->name, elements);

    opf_call dense = *call;
    gathering g;
    g.call = call;
    char *next = copies;
    for (size_t i = 0; i < op->input_count; i++) {
        const size_t size = call->input_views[i].element_size;
        g.copies[i] = is_gathered(call, i) ? next : NULL;
        if (g.copies[i]) {
            dense.input_views[i] = (opf_view){next, size, elements, elements, elements};
            next += room * size;
        }
    }
    opf_walk_init(&g.walk, call, opf_least_outer_rank(call));
    opf_parallel_ranges(call->context, g.walk.rows, 2 * bytes, copy_rows, &g);
    const opf_status status = run(&dense, error);
    opf_workspace_return(call->context, copies);
    return status;
}
