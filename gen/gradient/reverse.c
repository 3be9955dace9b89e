#include "gradient/reverse.h"

#include "gradient/rules.h"

/* What is known of a node of the forward graph. */
typedef struct {
    int value;       /* in the algebra */
    int factor;      /* the same for use in a rule, where it need not have the forward's bits */
    bool varies;     /* along the row */
    bool is_active;  /* a wanted leaf can change it */
    Adjoint adjoint; /* one for each element if it varies, and else for each row */
    Adjoint spread;  /* if it does not: what it has from each element, still to be summed */
} Facts;

typedef struct {
    Algebra *algebra;
    const Node *nodes;
    Facts *facts;
} Sweep;

static int leaf_of(const Node *node) {
    return node->op == NODE_INPUT ? node->index : node->op == NODE_PARAM ? MERGED_LEAF : -1;
}

/* The node of the exp in a quotient such as a sigmoid, or -1. */
static int logistic_power(const Sweep *sweep, const Node *node) {
    if (node->op != NODE_DIV)
        return -1;
    const Node *divisor = &sweep->nodes[node->args[1]];
    const int which = logistic_argument(sweep->nodes, divisor);
    return which < 0 ? -1 : divisor->args[which];
}

static Facts evaluate(const Sweep *sweep, const Reversal *reversal, const Node *node) {
    Algebra *algebra = sweep->algebra;
    const int leaf = leaf_of(node);
    if (leaf >= 0) {
        const int value = reversal->leaves[leaf];
        return (Facts){.value = value,
                       .factor = value,
                       .varies = algebra->varies[value],
                       .is_active = reversal->is_wanted[leaf]};
    }
    Facts facts = {.varies = node->op == NODE_COLUMN};
    Node copy = *node;
    for (int k = 0; k < operations[node->op].arity; k++) {
        const Facts *argument = &sweep->facts[node->args[k]];
        copy.args[k] = argument->value;
        facts.varies |= argument->varies && !is_row_word(node->op);
        facts.is_active |= argument->is_active;
    }
    facts.factor = facts.value = make_node(algebra, copy);
    /* Its rules need the reciprocal anyway. */
    if (logistic_power(sweep, node) >= 0)
        facts.factor = MAKE(algebra, MUL, copy.args[0],
                            MAKE(algebra, DIV, make_number(algebra, 1), copy.args[1]));
    return facts;
}

static void pass_to(const Sweep *sweep, int node, Adjoint adjoint, bool is_for_each_element) {
    Facts *facts = &sweep->facts[node];
    Adjoint *total = is_for_each_element && !facts->varies ? &facts->spread : &facts->adjoint;
    *total = adjoint_plus(sweep->algebra, *total, adjoint);
}

static void step_back(const Sweep *sweep, const Node *node, const Facts *facts) {
    const int power = logistic_power(sweep, node);
    /* A condition must come out as it did on the way forward. */
    const bool multiplies = node->op == NODE_MUL || node->op == NODE_FMA;
    Step step = {
        sweep->algebra, node, {0}, power < 0 ? facts->value : facts->factor, facts->adjoint};
    for (int k = 0; k < operations[node->op].arity; k++) {
        const Facts *argument = &sweep->facts[node->args[k]];
        step.args[k] = multiplies ? argument->factor : argument->value;
    }
    for (int k = 0; k < operations[node->op].arity; k++) {
        const int to = power >= 0 && k == 1 ? sweep->nodes[power].args[0] : node->args[k];
        if (sweep->facts[to].is_active)
            pass_to(sweep, to,
                    power < 0 ? rules[node->op](&step, k)
                              : logistic_rule(&step, sweep->facts[power].value, k),
                    facts->varies || is_row_word(node->op));
    }
}

static Adjoint seed(Algebra *algebra, const Reversal *reversal, int upstream) {
    const Adjoint adjoint = adjoint_of(algebra, upstream);
    if (!reversal->upstream_is_masked)
        return adjoint;
    return adjoint_if(adjoint, MAKE(algebra, EQ, upstream, make_number(algebra, 0)), false);
}

const char *reverse(Algebra *algebra, Reversal *reversal) {
    const Expression *forward = reversal->forward;
    const Sweep sweep = {algebra, forward->nodes,
                         arena_alloc((size_t)forward->node_count * sizeof(Facts))};
    for (int i = 0; i < forward->node_count; i++) {
        const Node *node = &forward->nodes[i];
        if (operations[node->op].arity > 0 && !rules[node->op])
            return operations[node->op].name;
        sweep.facts[i] = evaluate(&sweep, reversal, node);
    }
    for (int i = 0; i < forward->result_count; i++) {
        reversal->results[i] = sweep.facts[forward->results[i]].value;
        if (reversal->upstream[i] != NO_NODE)
            pass_to(&sweep, forward->results[i], seed(algebra, reversal, reversal->upstream[i]),
                    reversal->is_along_row[i]);
    }
    for (int leaf = 0; leaf < LEAF_COUNT; leaf++)
        reversal->gradients[leaf] = make_number(algebra, 0);
    for (int i = forward->node_count - 1; i >= 0 && !algebra->is_full; i--) {
        const Node *node = &forward->nodes[i];
        Facts *facts = &sweep.facts[i];
        if (!facts->is_active)
            continue;
        facts->adjoint =
            adjoint_plus(algebra, facts->adjoint, adjoint_summed_along_row(algebra, facts->spread));
        if (leaf_of(node) >= 0)
            reversal->gradients[leaf_of(node)] = adjoint_value(algebra, facts->adjoint);
        else
            step_back(&sweep, node, facts);
    }
    return NULL;
}
