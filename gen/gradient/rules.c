#include "gradient/rules.h"

#include <math.h>

#define RULE(name) static Adjoint name(const Step *step, __attribute__((unused)) int argument)
#define OF(word, ...) MAKE(step->algebra, word, __VA_ARGS__)
#define NUMBER(value) make_number(step->algebra, value)
#define TIMES(adjoint, factor) adjoint_times(step->algebra, adjoint, factor)
#define OVER(adjoint, divisor) adjoint_over(step->algebra, adjoint, divisor)
#define SCALED(adjoint, factor) adjoint_scaled(step->algebra, adjoint, factor)

static Adjoint flat(const Step *step, int argument) {
    (void)step, (void)argument;
    return (Adjoint){0};
}

RULE(passed_on) {
    return step->upstream;
}

RULE(of_negation) {
    return SCALED(step->upstream, -1);
}

RULE(of_difference) {
    return SCALED(step->upstream, argument == 0 ? 1 : -1);
}

RULE(of_product) {
    return argument == 2 ? step->upstream : TIMES(step->upstream, step->args[1 - argument]);
}

RULE(of_quotient) {
    if (argument == 0)
        return OVER(step->upstream, step->args[1]);
    const Adjoint falling = SCALED(TIMES(step->upstream, step->result), -1);
    const bool is_reciprocal = is_number(step->algebra, step->args[0], 1);
    return is_reciprocal ? TIMES(falling, step->result) : OVER(falling, step->args[1]);
}

/* A tie goes to the second argument. */
RULE(of_minimum) {
    return adjoint_if(step->upstream, OF(GE, step->args[0], step->args[1]), argument == 1);
}

RULE(of_maximum) {
    return adjoint_if(step->upstream, OF(LE, step->args[0], step->args[1]), argument == 1);
}

RULE(of_abs) {
    const int sign = OF(WHERE, OF(LT, step->args[0], NUMBER(0)), NUMBER(-1), NUMBER(1));
    return adjoint_if(TIMES(step->upstream, sign), OF(EQ, step->args[0], NUMBER(0)), false);
}

RULE(of_sqrt) {
    return SCALED(OVER(step->upstream, step->result), 0.5);
}

/* Also of expm1, whose result plus 1 would lose the digits of a small slope. */
RULE(of_exp) {
    return TIMES(step->upstream, OF(EXP, step->args[0]));
}

RULE(of_log) {
    return OVER(step->upstream, step->args[0]);
}

RULE(of_log1p) {
    return OVER(step->upstream, OF(ADD, NUMBER(1), step->args[0]));
}

RULE(of_tanh) {
    const int slope = OF(FMA, OF(NEG, step->result), step->result, NUMBER(1));
    return adjoint_times_vanishing(step->algebra, step->upstream, slope);
}

RULE(of_erf) {
    const int bell = OF(EXP, OF(NEG, OF(MUL, step->args[0], step->args[0])));
    return SCALED(adjoint_times_vanishing(step->algebra, step->upstream, bell), M_2_SQRTPI);
}

RULE(of_cast) {
    return dtypes[step->node->index - 1].kind == KIND_FLOAT ? step->upstream : (Adjoint){0};
}

RULE(of_where) {
    return argument == 0 ? (Adjoint){0} : adjoint_if(step->upstream, step->args[0], argument == 1);
}

/* Ties share it equally. */
RULE(of_row_extreme) {
    const int is_tied = OF(EQ, step->args[0], step->result);
    const int ties = OF(ROW_SUM, OF(WHERE, is_tied, NUMBER(1), NUMBER(0)));
    return adjoint_if(OVER(step->upstream, ties), is_tied, true);
}

Rule *const rules[NODE_OP_COUNT] = {
    [NODE_ADD] = passed_on,
    [NODE_SUB] = of_difference,
    [NODE_MUL] = of_product,
    [NODE_DIV] = of_quotient,
    [NODE_NEG] = of_negation,
    [NODE_MIN] = of_minimum,
    [NODE_MAX] = of_maximum,
    [NODE_ABS] = of_abs,
    [NODE_SQRT] = of_sqrt,
    [NODE_EXP] = of_exp,
    [NODE_TANH] = of_tanh,
    [NODE_LOG] = of_log,
    [NODE_LOG1P] = of_log1p,
    [NODE_EXPM1] = of_exp,
    [NODE_ERF] = of_erf,
    [NODE_ROUND] = flat,
    [NODE_FLOOR] = flat,
    [NODE_CEIL] = flat,
    [NODE_CAST] = of_cast,
    [NODE_STOP_GRADIENT] = flat,
    [NODE_FMA] = of_product,
    [NODE_LT] = flat,
    [NODE_LE] = flat,
    [NODE_GT] = flat,
    [NODE_GE] = flat,
    [NODE_EQ] = flat,
    [NODE_WHERE] = of_where,
    [NODE_ROW_SUM] = passed_on,
    [NODE_ROW_MAX] = of_row_extreme,
    [NODE_ROW_MIN] = of_row_extreme,
};

int logistic_argument(const Node *nodes, const Node *divisor) {
    for (int k = 0; divisor->op == NODE_ADD && k < 2; k++) {
        const Node *other = &nodes[divisor->args[1 - k]];
        if (nodes[divisor->args[k]].op == NODE_EXP && other->op == NODE_CONST &&
            other->constant.number > 0)
            return k;
    }
    return -1;
}

Adjoint logistic_rule(const Step *step, int power, int argument) {
    const int reciprocal = OF(DIV, NUMBER(1), step->args[1]);
    if (argument == 0)
        return TIMES(step->upstream, reciprocal);
    const int share =
        OF(WHERE, OF(LT, power, NUMBER(INFINITY)), OF(MUL, power, reciprocal), NUMBER(1));
    return SCALED(TIMES(step->upstream, OF(MUL, step->result, share)), -1);
}
