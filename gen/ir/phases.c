#include "ir/phases.h"

#include "ir/ranks.h"

#include <string.h>

/* Keeping a value takes a store, a load and room in the cache: about this many cheap operations. */
enum { COST_OF_KEEPING = 4 };

typedef struct {
    const Op *op;
    const Kernel *kernel;
    int count;
    Node *nodes;   /* the kernel's, with a leaf in place of each that an earlier phase has made */
    int *known_in; /* by node: the first loop that could read it */
    int last_loop, param_count, kept_count, per_row_count;
    Phases phases;
} Cutter;

/* A phase's results, as nodes of the kernel. */
typedef struct {
    LIST(int) nodes;
    Phase phase;
} Draft;

static void add_result(Draft *draft, int node, TargetKind kind, int index) {
    PUSH(draft->nodes, node);
    PUSH(draft->phase.targets, (Target){kind, index});
}

static void add_outputs(const Cutter *cutter, Draft *draft, bool per_row) {
    for (int i = 0; i < cutter->kernel->output_count; i++)
        if ((cutter->op->outputs[i].role == ROLE_ROW) == per_row)
            add_result(draft, cutter->kernel->outputs[i], TO_OUTPUT, i);
}

static Draft draft_loop(const Cutter *cutter, int number) {
    Draft draft = {0};
    for (int i = 0; i < cutter->count; i++) {
        const Node *node = &cutter->kernel->nodes.items[i];
        if (node->op == NODE_REDUCE && cutter->known_in[i] == number + 1)
            add_result(&draft, node->args[0], TO_REDUCTION, node->index);
    }
    if (number == cutter->last_loop)
        add_outputs(cutter, &draft, false);
    return draft;
}

static void finish_phase(Cutter *cutter, Draft draft) {
    if (draft.nodes.count == 0)
        return;
    int *moved = arena_alloc((size_t)cutter->count * sizeof(int));
    draft.phase.expression = expression_slice(cutter->nodes, cutter->count, draft.nodes.items,
                                              (int)draft.nodes.count, moved);
    PUSH(cutter->phases, draft.phase);
    for (size_t i = 0; i < draft.nodes.count; i++) {
        const Target target = draft.phase.targets.items[i];
        Node *node = &cutter->nodes[draft.nodes.items[i]];
        if (target.kind == TO_PARAM || target.kind == TO_KEPT)
            *node = (Node){.op = target.kind == TO_PARAM ? NODE_PARAM : NODE_KEPT,
                           .index = target.index,
                           .axes = node->axes,
                           .is_condition = node->is_condition};
    }
}

static bool is_computed(const Node *node) {
    return operations[node->op].arity > 0 && node->op != NODE_REDUCE;
}

static void mark_results(const Draft *draft, bool *marks) {
    for (size_t i = 0; i < draft->nodes.count; i++)
        marks[draft->nodes.items[i]] = true;
}

static void mark_arguments(const Node *node, bool *marks) {
    for (int k = 0; is_computed(node) && k < operations[node->op].arity; k++)
        marks[node->args[k]] = true;
}

/* The nodes that a loop reads or computes, if it leaves out what does not vary along the row. */
static bool *nodes_of_loop(const Cutter *cutter, const Draft *loop) {
    bool *is_used = arena_alloc((size_t)cutter->count);
    mark_results(loop, is_used);
    for (int i = cutter->count - 1; i >= 0; i--)
        if (is_used[i] && cutter->nodes[i].axes & AXIS_CHANNEL)
            mark_arguments(&cutter->nodes[i], is_used);
    return is_used;
}

static void finish_per_row(Cutter *cutter, Draft draft) {
    draft.phase.is_per_row = true;
    if (draft.nodes.count > 0)
        draft.phase.name = format("row%d", ++cutter->per_row_count);
    finish_phase(cutter, draft);
}

/* What varies by nothing at all is left in the loop, from which compilers lift it. */
static void cut_out_row_values(Cutter *cutter, const Draft *loop) {
    const bool *is_used = nodes_of_loop(cutter, loop);
    Draft draft = {0};
    for (int i = 0; i < cutter->count; i++)
        if (is_used[i] && cutter->nodes[i].axes == AXIS_ROW && is_computed(&cutter->nodes[i]))
            add_result(&draft, i, TO_PARAM, cutter->param_count++);
    finish_per_row(cutter, draft);
}

/* By node: what computing it in a loop takes, counted no further than COST_OF_KEEPING. */
static int *costs_of(const Cutter *cutter) {
    int *costs = arena_alloc((size_t)cutter->count * sizeof(int));
    for (int i = 0; i < cutter->count; i++) {
        const Node *node = &cutter->nodes[i];
        if (!is_computed(node) || !(node->axes & AXIS_CHANNEL))
            continue;
        int cost = operations[node->op].flags & IS_COSTLY ? COST_OF_KEEPING : 1;
        for (int k = 0; k < operations[node->op].arity; k++)
            cost += costs[node->args[k]];
        costs[i] = cost < COST_OF_KEEPING ? cost : COST_OF_KEEPING;
    }
    return costs;
}

static void keep_costly_values(Cutter *cutter, Draft *loop, int number) {
    const bool *is_used = nodes_of_loop(cutter, loop);
    const int *costs = costs_of(cutter);
    bool *is_needed = arena_alloc((size_t)cutter->count);
    for (int later = number + 1; later <= cutter->last_loop; later++) {
        const Draft draft = draft_loop(cutter, later);
        mark_results(&draft, is_needed);
    }
    for (int i = cutter->count - 1; i >= 0 && cutter->kept_count < MAX_KEPT; i--) {
        if (!is_needed[i])
            continue;
        if (is_used[i] && costs[i] == COST_OF_KEEPING && !cutter->nodes[i].is_condition)
            add_result(loop, i, TO_KEPT, cutter->kept_count++);
        else
            mark_arguments(&cutter->nodes[i], is_needed);
    }
}

static Cutter new_cutter(const Op *op, const Kernel *kernel) {
    const size_t count = kernel->nodes.count;
    Cutter cutter = {.op = op,
                     .kernel = kernel,
                     .count = (int)count,
                     .nodes = arena_alloc(count * sizeof(Node)),
                     .known_in = arena_alloc(count * sizeof(int)),
                     .param_count = (int)kernel->reductions.count};
    memcpy(cutter.nodes, kernel->nodes.items, count * sizeof(Node));
    int *known_in = cutter.known_in;
    for (size_t i = 0; i < count; i++) {
        const Node *node = &cutter.nodes[i];
        for (int k = 0; k < operations[node->op].arity; k++)
            if (known_in[i] < known_in[node->args[k]])
                known_in[i] = known_in[node->args[k]];
        known_in[i] += node->op == NODE_REDUCE;
        cutter.last_loop = known_in[i] > cutter.last_loop ? known_in[i] : cutter.last_loop;
    }
    return cutter;
}

static const char *loop_name(int number, int last, Cut cut) {
    if (cut == CUT_AT_REDUCTIONS)
        return number < last ? "term" : last > 0 ? "finish" : "map";
    return number < last ? format("term%d", number + 1) : "map";
}

Phases cut_into_phases(const Op *op, const Kernel *kernel, Cut cut) {
    Cutter cutter = new_cutter(op, kernel);
    for (int number = 0; number <= cutter.last_loop; number++) {
        Draft loop = draft_loop(&cutter, number);
        loop.phase.name = loop_name(number, cutter.last_loop, cut);
        if (cut >= CUT_OUT_ROW_VALUES)
            cut_out_row_values(&cutter, &loop);
        if (cut >= CUT_AND_KEEP)
            keep_costly_values(&cutter, &loop, number);
        finish_phase(&cutter, loop);
    }
    Draft outputs = {0};
    add_outputs(&cutter, &outputs, true);
    finish_per_row(&cutter, outputs);
    return cutter.phases;
}

static const char *problem_of(const Phase *phase) {
    const Expression *expression = &phase->expression;
    int leaves = 0;
    for (int i = 0; i < expression->node_count; i++)
        leaves += !is_computed(&expression->nodes[i]) && expression->nodes[i].op != NODE_CONST;
    const int most = leaves > expression->result_count ? leaves : expression->result_count;
    if (most > MAX_PHASE_VALUES)
        return format("one step of the kernel reads or gives %d values, but the limit is %d", most,
                      MAX_PHASE_VALUES);
    for (size_t i = 0; i < phase->targets.count; i++)
        if (phase->targets.items[i].index >= MAX_ROW_VALUES)
            return format("the kernel has more than the limit of %d values for each row",
                          MAX_ROW_VALUES);
    return NULL;
}

static const char *problem_among(Phases phases) {
    const char *problem = NULL;
    for (size_t i = 0; i < phases.count && !problem; i++)
        problem = problem_of(&phases.items[i]);
    return problem;
}

static const char *cut_on_rows(const Op *op, Variant *variant) {
    KernelOnRows *cut = arena_alloc(sizeof *cut);
    cut->kernel = kernel_on_rows(op, variant);
    if (cut->kernel.reductions.count > MAX_ROW_VALUES)
        return format("the kernel has %zu reductions, but the limit is %d",
                      cut->kernel.reductions.count, MAX_ROW_VALUES);
    cut->recomputing = cut_into_phases(op, &cut->kernel, CUT_OUT_ROW_VALUES);
    cut->keeping = cut_into_phases(op, &cut->kernel, CUT_AND_KEEP);
    variant->on_rows = cut;
    const char *problem = problem_among(cut->recomputing);
    return problem ? problem : problem_among(cut->keeping);
}

const char *cut_kernels_on_rows(Op *op) {
    const char *problem = NULL;
    for (size_t i = 0, count = is_on_rows(op) ? op->variants.count : 0; i < count && !problem; i++)
        problem = cut_on_rows(op, &op->variants.items[i]);
    return problem;
}
