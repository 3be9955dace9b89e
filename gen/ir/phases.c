#include "ir/phases.h"

Phases cut_into_phases(const Kernel *kernel) {
    const Node *nodes = kernel->nodes.items;
    const int count = (int)kernel->nodes.count;
    int *known_in = arena_alloc((size_t)count * sizeof(int)); /* the first phase that has a node */
    int last = 0;
    for (int i = 0; i < count; i++) {
        for (int k = 0; k < operations[nodes[i].op].arity; k++)
            if (known_in[i] < known_in[nodes[i].args[k]])
                known_in[i] = known_in[nodes[i].args[k]];
        known_in[i] += nodes[i].op == NODE_REDUCE;
        last = known_in[i] > last ? known_in[i] : last;
    }

    Phases phases = {0};
    for (int number = 0; number <= last; number++) {
        Phase phase = {0};
        LIST(int) results = {0};
        for (int i = 0; i < count; i++) {
            if (nodes[i].op == NODE_REDUCE && known_in[i] == number + 1) {
                PUSH(phase.reductions, &kernel->reductions.items[nodes[i].index]);
                PUSH(results, nodes[i].args[0]);
            }
        }
        for (int i = 0; number == last && i < kernel->output_count; i++)
            PUSH(results, kernel->outputs[i]);
        int *kept = arena_alloc((size_t)count * sizeof(int));
        phase.expression = expression_slice(nodes, count, results.items, (int)results.count, kept);
        PUSH(phases, phase);
    }
    return phases;
}
