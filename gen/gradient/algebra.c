#include "gradient/algebra.h"

#include <math.h>
#include <string.h>

Algebra *algebra_begin(void) {
    static Algebra algebra; /* too large for the stack */
    recorder_reset(&algebra.made, NULL, NULL);
    algebra.is_full = false;
    return &algebra;
}

static int record(Algebra *algebra, Node node, bool varies) {
    const int index = recorder_add(&algebra->made, node);
    if (index < 0) {
        algebra->is_full = true;
        return 0;
    }
    int depth = 0;
    for (int k = 0; k < operations[node.op].arity; k++) {
        varies |= algebra->varies[node.args[k]];
        depth = depth > algebra->depth[node.args[k]] ? depth : algebra->depth[node.args[k]];
    }
    algebra->varies[index] = varies && !is_row_word(node.op);
    algebra->depth[index] = depth + is_row_word(node.op);
    return index;
}

int make_input(Algebra *algebra, int index, bool is_condition, bool varies) {
    const Node input = {.op = NODE_INPUT, .index = index, .is_condition = is_condition};
    return record(algebra, input, varies);
}

static bool is_small_integer(double number) {
    return fabs(number) <= 0x1p24 && number == floor(number) && !(number == 0 && signbit(number));
}

int make_number(Algebra *algebra, double number) {
    Constant constant = {.is_integer = is_small_integer(number), .number = number};
    constant.integer = constant.is_integer ? (int64_t)number : 0;
    return record(algebra, (Node){.op = NODE_CONST, .constant = constant}, false);
}

static bool is(const Algebra *algebra, int node, NodeOp op) {
    return node_at(algebra, node)->op == op;
}

bool is_number(const Algebra *algebra, int node, double number) {
    return is(algebra, node, NODE_CONST) && node_at(algebra, node)->constant.number == number;
}

static int argument(const Algebra *algebra, int node, int which) {
    return node_at(algebra, node)->args[which];
}

/* ---- Each of these gives a simpler node, or NO_NODE. None changes more than the sign of a zero.
 */

static int simpler_negation(Algebra *algebra, int a) {
    if (is(algebra, a, NODE_CONST))
        return make_number(algebra, -node_at(algebra, a)->constant.number);
    return is(algebra, a, NODE_NEG) ? argument(algebra, a, 0) : NO_NODE;
}

static int simpler_sum(Algebra *algebra, int a, int b) {
    if (is_number(algebra, b, 0))
        return a;
    return is(algebra, b, NODE_NEG) ? MAKE(algebra, SUB, a, argument(algebra, b, 0)) : NO_NODE;
}

static int simpler_difference(Algebra *algebra, int a, int b) {
    if (is_number(algebra, b, 0))
        return a;
    if (is_number(algebra, a, 0))
        return MAKE(algebra, NEG, b);
    return is(algebra, b, NODE_NEG) ? MAKE(algebra, ADD, a, argument(algebra, b, 0)) : NO_NODE;
}

/* For a product, or a quotient. */
static int simpler_multiple(Algebra *algebra, int a, int b) {
    return is_number(algebra, b, 1)    ? a
           : is_number(algebra, b, -1) ? MAKE(algebra, NEG, a)
                                       : NO_NODE;
}

static int simpler_fma(Algebra *algebra, int a, int b, int c) {
    if (is_number(algebra, c, 0))
        return MAKE(algebra, MUL, a, b);
    if (is_number(algebra, a, 1) || is_number(algebra, b, 1))
        return MAKE(algebra, ADD, MAKE(algebra, MUL, a, b), c);
    return NO_NODE;
}

static bool asks(const Algebra *algebra, int node, int condition) {
    return is(algebra, node, NODE_WHERE) && argument(algebra, node, 0) == condition;
}

static int simpler_choice(Algebra *algebra, int condition, int a, int b) {
    if (a == b)
        return a;
    if (asks(algebra, a, condition))
        return MAKE(algebra, WHERE, condition, argument(algebra, a, 1), b);
    if (asks(algebra, b, condition))
        return MAKE(algebra, WHERE, condition, a, argument(algebra, b, 2));
    return NO_NODE;
}

static int either_way(Algebra *algebra, int (*simpler)(Algebra *, int, int), int a, int b) {
    const int found = simpler(algebra, a, b);
    return found != NO_NODE ? found : simpler(algebra, b, a);
}

static int simpler(Algebra *algebra, const Node *node) {
    const int a = node->args[0], b = node->args[1], c = node->args[2];
    switch (node->op) {
    case NODE_CONST:
        return is_small_integer(node->constant.number) ? make_number(algebra, node->constant.number)
                                                       : NO_NODE;
    case NODE_STOP_GRADIENT:
        return a;
    case NODE_NEG:
        return simpler_negation(algebra, a);
    case NODE_ADD:
        return either_way(algebra, simpler_sum, a, b);
    case NODE_SUB:
        return simpler_difference(algebra, a, b);
    case NODE_MUL:
        return either_way(algebra, simpler_multiple, a, b);
    case NODE_DIV:
        return simpler_multiple(algebra, a, b);
    case NODE_FMA:
        return simpler_fma(algebra, a, b, c);
    case NODE_WHERE:
        return simpler_choice(algebra, a, b, c);
    default:
        return NO_NODE;
    }
}

int make_node(Algebra *algebra, Node node) {
    if (algebra->is_full)
        return 0;
    const int found = simpler(algebra, &node);
    if (found != NO_NODE)
        return found;
    node.is_condition = operations[node.op].flags & COMPARES;
    if (node.op == NODE_ADD || node.op == NODE_MUL) {
        const Node swapped = {.op = node.op, .args = {node.args[1], node.args[0]}};
        const int twin = recorder_find(&algebra->made, swapped);
        if (twin >= 0)
            return twin;
    }
    return record(algebra, node, node.op == NODE_COLUMN);
}

Expression algebra_slice(Algebra *algebra, const int *results, int count) {
    Recorder *made = &algebra->made;
    memset(made->kept, 0, (size_t)made->count * sizeof *made->kept);
    return expression_slice(made->nodes, made->count, results, count, made->kept);
}
