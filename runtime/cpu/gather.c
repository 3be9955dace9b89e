#include "cpu/gather.h"

#include "core/walk.h"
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

static size_t padded_elements(const opf_call *call) {
    const size_t elements = call->input_views[call->op->primary].elements;
    return opf_round_up(elements, OPF_CACHE_LINE);
}

size_t opf_gathered_bytes(const opf_call *call) {
    size_t element_bytes = 0;
    for (size_t i = 0; i < call->op->input_count; i++)
        element_bytes += is_gathered(call, i) ? call->input_views[i].element_size : 0;
    ptrdiff_t bytes = 0;
    return __builtin_mul_overflow(padded_elements(call), element_bytes, &bytes) ? PTRDIFF_MAX
                                                                                : (size_t)bytes;
}

void opf_gather_inputs(const opf_call *call, char *room, opf_call *dense) {
    const size_t elements = call->input_views[call->op->primary].elements;
    gathering g;
    g.call = call;
    *dense = *call;
    for (size_t i = 0; i < call->op->input_count; i++) {
        const size_t size = call->input_views[i].element_size;
        g.copies[i] = is_gathered(call, i) ? room : NULL;
        if (g.copies[i]) {
            dense->input_views[i] = (opf_view){room, size, elements, elements, elements};
            room += padded_elements(call) * size;
        }
    }
    opf_walk_init(&g.walk, call, opf_least_outer_rank(call));
    opf_parallel_ranges(call->context, g.walk.rows, opf_gathered_bytes(call), copy_rows, &g);
}
