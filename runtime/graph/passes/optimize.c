/* optimize: the default pipeline.
 *
 * Moving transposes can multiply them, and so can switching a format. So the graph is cut into
 * islands that no transpose can leave, each strategy is tried on a copy, and every island gets the
 * one that serves it best. Leaving it alone is one of them. */
#include "graph/passes/layout.h"

typedef struct strategy {
    bool assigns, moves_to_begin, switches_formats;
} strategy;

/* Each ends by moving to the end. Choice 0 is to do nothing, and choice i is strategies[i - 1]. */
static const strategy strategies[] = {
    {.switches_formats = true},
    {.assigns = true, .moves_to_begin = true},
    {.moves_to_begin = true, .switches_formats = true},
};

/* Fewer transposes are better. Among equals, so are fewer ops in a format that they do not prefer.
 */
#define TRANSPOSE_COST ((uint64_t)1 << 32)

typedef struct survey {
    OPF_LIST_OF(uint32_t) parents; /* a forest of islands; island 0 has the nodes that never move */
    bool has_gpu;
    uint64_t *costs; /* of each island */
} survey;

static uint32_t root_of(survey *islands, uint32_t island) {
    uint32_t *parents = islands->parents.items;
    while (parents[island] != island)
        island = parents[island] = parents[parents[island]];
    return island;
}

/* A value's tally is an island that it belongs to. */
static void join(survey *islands, const opf_node *node, opf_value *value) {
    if (value->tally)
        islands->parents.items[root_of(islands, node->mark)] = root_of(islands, value->tally);
    value->tally = node->mark;
}

static void find_islands(opf_graph *graph, opf_ir_block *block, void *argument) {
    survey *islands = argument;
    for (opf_node *node = block->first; node; node = node->next) {
        opf_ir_look_ahead(node, 1);
        const bool is_transpose = opf_ir_is_op(node, "Transpose");
        node->mark = 0;
        if (!is_transpose && (!node->op || node->op->layout.kind == OPF_LAYOUT_FIXED))
            continue;
        node->mark = islands->parents.count;
        OPF_APPEND_TO(&graph->arena, islands->parents, node->mark);
        for (size_t i = 0; i < node->inputs.count; i++)
            if (is_transpose ? i == 0 : opf_layout_moves_input(node, i))
                join(islands, node, node->inputs.items[i]);
        for (size_t i = 0; i < node->results.count; i++)
            if (is_transpose || opf_layout_moves_output(node, i))
                join(islands, node, node->results.items[i]);
    }
}

/* It also marks each node with the root of its island. */
static void add_costs(opf_graph *graph, opf_ir_block *block, void *argument) {
    (void)graph;
    survey *islands = argument;
    for (opf_node *node = block->first; node; node = node->next) {
        opf_ir_look_ahead(node, 1);
        node->mark = root_of(islands, node->mark);
        if (node->mark)
            islands->costs[node->mark] += opf_ir_is_op(node, "Transpose")
                                              ? TRANSPOSE_COST
                                              : opf_layout_is_worse(node, islands->has_gpu);
    }
}

static void follow(opf_graph *graph, const strategy *plan, opf_layout_sweep sweep) {
    sweep.switches_formats = plan->switches_formats;
    if (plan->assigns)
        opf_layout_assign(graph, sweep, NULL);
    if (plan->moves_to_begin)
        opf_layout_move_to_begin(graph, sweep);
    opf_layout_move_to_end(graph, sweep);
}

typedef struct trial {
    opf_graph *copy;
    const strategy *plan;
    survey *islands;
} trial;

static void run_trial(void *argument) {
    const trial *tried = argument;
    follow(tried->copy, tried->plan, (opf_layout_sweep){0});
    opf_ir_each_block(tried->copy, add_costs, tried->islands);
}

static void try_on_copy(const opf_graph *graph, const strategy *plan, survey *islands) {
    trial tried = {NULL, plan, islands};
    opf_error why;
    const bool failed = opf_graph_duplicate(graph, &tried.copy, &why) != OPF_OK ||
                        opf_attempt(run_trial, &tried, &why) != OPF_OK;
    opf_graph_free(tried.copy);
    if (failed)
        opf_give_up_with(&why);
}

static bool has_any(const uint64_t *costs, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (costs[i])
            return true;
    return false;
}

static void choose_layouts(opf_graph *graph) {
    opf_layout_tidy(graph);
    opf_ir_verify(graph);
    survey islands = {.has_gpu = opf_layout_has_gpu(graph)};
    OPF_APPEND_TO(&graph->arena, islands.parents, 0);
    opf_ir_each_block(graph, find_islands, &islands);

    const size_t count = islands.parents.count;
    uint64_t *best = islands.costs = OPF_NEW_IN(&graph->arena, uint64_t, count);
    uint8_t *choices = OPF_NEW_IN(&graph->arena, uint8_t, count);
    unsigned chosen = 0;
    opf_ir_each_block(graph, add_costs, &islands);
    for (size_t choice = 1; choice <= OPF_COUNT(strategies) && has_any(best, count); choice++) {
        islands.costs = OPF_NEW_IN(&graph->arena, uint64_t, count);
        try_on_copy(graph, &strategies[choice - 1], &islands);
        for (size_t i = 0; i < count; i++) {
            if (islands.costs[i] < best[i]) {
                best[i] = islands.costs[i];
                choices[i] = (uint8_t)choice;
                chosen |= 1U << choice;
            }
        }
    }
    opf_ir_settle(graph);
    for (size_t choice = 1; choice <= OPF_COUNT(strategies); choice++)
        if (chosen >> choice & 1)
            follow(graph, &strategies[choice - 1],
                   (opf_layout_sweep){choices, (uint8_t)choice, false});
    opf_ir_verify(graph);
}

void opf_pass_optimize(opf_graph *graph, const char *argument) {
    opf_pass_run(graph, "prune");
    choose_layouts(graph);
    opf_pass_run(graph, "prune");
    opf_pass_fuse(graph, argument);
}
