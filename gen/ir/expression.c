#include "ir/expression.h"

#include <math.h>

const Operation operations[NODE_OP_COUNT] = {
    [NODE_INPUT] = {"input", NULL, 0, ON_INTEGERS | ON_COMPLEX},
    [NODE_SCALAR] = {"scalar", NULL, 0, ON_INTEGERS},
    [NODE_PARAM] = {"param", NULL, 0, ON_INTEGERS | ON_COMPLEX},
    [NODE_CONST] = {"const", NULL, 0, ON_INTEGERS | ON_COMPLEX},
    [NODE_KEPT] = {"kept", NULL, 0, ON_INTEGERS | ON_COMPLEX},
    [NODE_COLUMN] = {"column", NULL, 0, ON_INTEGERS},
    [NODE_COLUMN_COUNT] = {"column_count", NULL, 0, ON_INTEGERS},
    [NODE_ROW_LENGTH] = {"row_length", NULL, 0, 0},
    [NODE_ADD] = {"add", "+", 2, ON_INTEGERS | ON_COMPLEX | WRAPS},
    [NODE_SUB] = {"sub", "-", 2, ON_INTEGERS | ON_COMPLEX | WRAPS},
    [NODE_MUL] = {"mul", "*", 2, ON_INTEGERS | ON_COMPLEX | WRAPS},
    [NODE_DIV] = {"div", "/", 2, ON_INTEGERS | IS_COSTLY},
    [NODE_NEG] = {"neg", "-", 1, ON_INTEGERS | ON_COMPLEX | WRAPS},
    [NODE_MIN] = {"min", NULL, 2, ON_INTEGERS},
    [NODE_MAX] = {"max", NULL, 2, ON_INTEGERS},
    [NODE_ABS] = {"abs", NULL, 1, ON_INTEGERS},
    [NODE_SQRT] = {"sqrt", NULL, 1, IS_COSTLY},
    [NODE_EXP] = {"exp", NULL, 1, IS_COSTLY},
    [NODE_TANH] = {"tanh", NULL, 1, IS_COSTLY},
    [NODE_LOG] = {"log", NULL, 1, IS_COSTLY},
    [NODE_LOG1P] = {"log1p", NULL, 1, IS_COSTLY},
    [NODE_EXPM1] = {"expm1", NULL, 1, IS_COSTLY},
    [NODE_ERF] = {"erf", NULL, 1, IS_COSTLY},
    [NODE_ROUND] = {"round", NULL, 1, ON_INTEGERS},
    [NODE_FLOOR] = {"floor", NULL, 1, ON_INTEGERS},
    [NODE_CEIL] = {"ceil", NULL, 1, ON_INTEGERS},
    [NODE_CAST] = {"cast", NULL, 1, ON_INTEGERS | IS_NO_PLAIN_WORD | IS_COSTLY},
    [NODE_STOP_GRADIENT] = {"stop_gradient", NULL, 1, ON_INTEGERS | ON_COMPLEX | IS_NO_PLAIN_WORD},
    [NODE_FMA] = {"fma", NULL, 3, ON_INTEGERS | WRAPS},
    [NODE_LT] = {"lt", NULL, 2, ON_INTEGERS | COMPARES},
    [NODE_LE] = {"le", NULL, 2, ON_INTEGERS | COMPARES},
    [NODE_GT] = {"gt", NULL, 2, ON_INTEGERS | COMPARES},
    [NODE_GE] = {"ge", NULL, 2, ON_INTEGERS | COMPARES},
    [NODE_EQ] = {"eq", NULL, 2, ON_INTEGERS | COMPARES},
    [NODE_WHERE] = {"where", NULL, 3, ON_INTEGERS},
    [NODE_ROW_SUM] = {"row_sum", NULL, 1, ON_INTEGERS | ON_COMPLEX | IS_NO_PLAIN_WORD},
    [NODE_ROW_MAX] = {"row_max", NULL, 1, ON_INTEGERS | IS_NO_PLAIN_WORD},
    [NODE_ROW_MIN] = {"row_min", NULL, 1, ON_INTEGERS | IS_NO_PLAIN_WORD},
    [NODE_REDUCE] = {"reduce", NULL, 1, ON_INTEGERS | ON_COMPLEX | IS_NO_PLAIN_WORD},
};

bool is_row_word(NodeOp op) {
    return op == NODE_ROW_SUM || op == NODE_ROW_MAX || op == NODE_ROW_MIN;
}

bool expression_has(const Expression *expression, NodeOp op) {
    for (int i = 0; i < expression->node_count; i++)
        if (expression->nodes[i].op == op)
            return true;
    return false;
}

Expression expression_slice(const Node *nodes, int count, const int *results, int result_count,
                            int *kept) {
    for (int i = 0; i < result_count; i++)
        kept[results[i]] = 1;
    size_t needed = 0;
    for (int i = count - 1; i >= 0; i--) {
        if (!kept[i])
            continue;
        needed++;
        for (int k = 0; nodes[i].op != NODE_REDUCE && k < operations[nodes[i].op].arity; k++)
            kept[nodes[i].args[k]] = 1;
    }

    Node *copies = arena_alloc(needed * sizeof(Node));
    for (int i = 0, copied = 0; i < count; i++) {
        if (!kept[i])
            continue;
        Node node = nodes[i];
        if (node.op == NODE_REDUCE)
            node = (Node){.op = NODE_PARAM, .index = node.index, .axes = node.axes};
        for (int k = 0; k < operations[node.op].arity; k++)
            node.args[k] = kept[node.args[k]] - 1;
        copies[copied] = node;
        kept[i] = ++copied;
    }
    int *moved = arena_alloc((size_t)result_count * sizeof(int));
    for (int i = 0; i < result_count; i++)
        moved[i] = kept[results[i]] - 1;
    return (Expression){copies, moved, (int)needed, result_count};
}

/* Unlike fmin, this keeps a NaN and orders -0 below +0. */
static double minimum(double a, double b) {
    if (isnan(a) || isnan(b))
        return NAN;
    return a < b || (a == b && signbit(a)) ? a : b;
}

double operation_apply(NodeOp op, const double args[MAX_ARGS]) {
    double a = args[0], b = args[1], c = args[2];
    switch (op) {
    case NODE_ADD:
        return a + b;
    case NODE_SUB:
        return a - b;
    case NODE_MUL:
        return a * b;
    case NODE_DIV:
        return a / b;
    case NODE_NEG:
        return -a;
    case NODE_MIN:
        return minimum(a, b);
    case NODE_MAX:
        return -minimum(-a, -b);
    case NODE_ABS:
        return fabs(a);
    case NODE_SQRT:
        return sqrt(a);
    case NODE_EXP:
        return exp(a);
    case NODE_TANH:
        return tanh(a);
    case NODE_LOG:
        return log(a);
    case NODE_LOG1P:
        return log1p(a);
    case NODE_EXPM1:
        return expm1(a);
    case NODE_ERF:
        return erf(a);
    case NODE_ROUND:
        return nearbyint(a);
    case NODE_FLOOR:
        return floor(a);
    case NODE_CEIL:
        return ceil(a);
    case NODE_STOP_GRADIENT:
    case NODE_ROW_SUM:
    case NODE_ROW_MAX:
    case NODE_ROW_MIN:
        return a;
    case NODE_FMA:
        return fma(a, b, c);
    case NODE_LT:
        return a < b;
    case NODE_LE:
        return a <= b;
    case NODE_GT:
        return a > b;
    case NODE_GE:
        return a >= b;
    case NODE_EQ:
        return a == b;
    case NODE_WHERE:
        return a != 0 ? b : c;
    default:
        return NAN;
    }
}

static double node_value(const Node *node, const Sample *sample, const double *values) {
    switch (node->op) {
    case NODE_INPUT:
        return sample->inputs[node->index];
    case NODE_SCALAR:
        return sample->scalars[node->index];
    case NODE_PARAM:
        return sample->params[node->index];
    case NODE_CONST:
        return node->constant.number;
    case NODE_COLUMN:
        return sample->column;
    case NODE_COLUMN_COUNT:
    case NODE_ROW_LENGTH:
        return sample->column_count;
    case NODE_CAST:
        return dtype_cast(&dtypes[node->index - 1], values[node->args[0]]);
    default:
        break;
    }
    double args[MAX_ARGS] = {0};
    for (int i = 0; i < operations[node->op].arity; i++)
        args[i] = values[node->args[i]];
    return operation_apply(node->op, args);
}

void expression_evaluate(const Expression *expression, const Sample *sample, double *results) {
    double values[MAX_NODES] = {0};
    for (int i = 0; i < expression->node_count; i++)
        values[i] = node_value(&expression->nodes[i], sample, values);
    for (int i = 0; i < expression->result_count; i++)
        results[i] = values[expression->results[i]];
}
