#include "support/interpreter.h"

/* exp and its kin have no one right answer, so the runtime's scalar forms say which bits every
 * other form must give. tests/runtime/functions.c holds those against the C library. */
#define OPF_FOR_SCALAR
#include "cpu/vec.h"

#include <stdlib.h>

static number condition(bool holds) {
    return (number){.integer = holds};
}

/* For f32, an exact result in double followed by one rounding is right for all but fma. */
static double rounded(opf_dtype compute, double value) {
    return compute == OPF_F32 || compute == OPF_C64 ? nearest_f32(value) : value;
}

static double lesser(double a, double b) {
    if (isnan(a) || isnan(b))
        return NAN;
    return a == b ? (signbit(a) ? a : b) : fmin(a, b);
}

static number apply_float(node_op op, opf_dtype compute, double a, double b, double c) {
    switch (op) {
    // clang-format off
    case NODE_ADD: return (number){.real = a + b};
    case NODE_SUB: return (number){.real = a - b};
    case NODE_MUL: return (number){.real = a * b};
    case NODE_DIV: return (number){.real = a / b};
    case NODE_NEG: return (number){.real = -a};
    case NODE_MIN: return (number){.real = lesser(a, b)};
    case NODE_MAX: return (number){.real = -lesser(-a, -b)};
    case NODE_ABS: return (number){.real = fabs(a)};
    case NODE_SQRT: return (number){.real = sqrt(a)};
    case NODE_EXP: return (number){.real = compute == OPF_F32 ? vf32_exp((float)a) : vf64_exp(a)};
    case NODE_TANH: return (number){.real = compute == OPF_F32 ? vf32_tanh((float)a) : vf64_tanh(a)};
    case NODE_EXPM1: return (number){.real = compute == OPF_F32 ? vf32_expm1((float)a) : vf64_expm1(a)};
    case NODE_ERF: return (number){.real = compute == OPF_F32 ? vf32_erf((float)a) : vf64_erf(a)};
    case NODE_LOG: return (number){.real = compute == OPF_F32 ? vf32_log((float)a) : vf64_log(a)};
    case NODE_LOG1P: return (number){.real = compute == OPF_F32 ? vf32_log1p((float)a) : vf64_log1p(a)};
    case NODE_ROUND: return (number){.real = nearbyint(a)};
    case NODE_FLOOR: return (number){.real = floor(a)};
    case NODE_CEIL: return (number){.real = ceil(a)};
    case NODE_LT: return condition(a < b);
    case NODE_LE: return condition(a <= b);
    case NODE_GT: return condition(a > b);
    case NODE_GE: return condition(a >= b);
    case NODE_EQ: return condition(a == b);
    // clang-format on
    case NODE_FMA:
        return (number){.real =
                            compute == OPF_F32 ? fmaf((float)a, (float)b, (float)c) : fma(a, b, c)};
    default:
        abort();
    }
}

static number apply_complex(node_op op, opf_dtype compute, number a, number b) {
    switch (op) {
    case NODE_ADD:
        return (number){a.real + b.real, a.imaginary + b.imaginary, 0};
    case NODE_SUB:
        return (number){a.real - b.real, a.imaginary - b.imaginary, 0};
    case NODE_NEG:
        return (number){-a.real, -a.imaginary, 0};
    case NODE_MUL:
        return (number){
            rounded(compute, a.real * b.real) - rounded(compute, a.imaginary * b.imaginary),
            rounded(compute, a.real * b.imaginary) + rounded(compute, a.imaginary * b.real), 0};
    default:
        abort();
    }
}

/* 128 bits hold every value of every integer type, so nothing here overflows before it is wrapped.
 */
static uint64_t apply_integer(node_op op, opf_dtype compute, uint64_t a, uint64_t b, uint64_t c) {
    const __int128 x = is_signed(compute) ? (__int128)(int64_t)a : (__int128)a;
    const __int128 y = is_signed(compute) ? (__int128)(int64_t)b : (__int128)b;
    switch (op) {
    // clang-format off
    case NODE_ADD: return a + b;
    case NODE_SUB: return a - b;
    case NODE_MUL: return a * b;
    case NODE_DIV: return y == 0 ? 0 : (uint64_t)(x / y);
    case NODE_NEG: return -a;
    case NODE_MIN: return x < y ? a : b;
    case NODE_MAX: return x > y ? a : b;
    case NODE_ABS: return x < 0 ? -a : a;
    case NODE_FMA: return a * b + c;
    case NODE_ROUND: case NODE_FLOOR: case NODE_CEIL: return a;
    case NODE_LT: return x < y;
    case NODE_LE: return x <= y;
    case NODE_GT: return x > y;
    case NODE_GE: return x >= y;
    case NODE_EQ: return x == y;
    default: abort();
        // clang-format on
    }
}

static number constant(const node *source, opf_dtype compute) {
    if (is_float(compute) || is_complex(compute))
        return (number){.real = rounded(compute, source->real)};
    const uint64_t sign = is_signed(compute) ? 1ULL << (8 * opf_dtype_size(compute) - 1) : 0;
    const uint64_t bits =
        isinf(source->real) ? sign - (source->real > 0) : (uint64_t)source->integer;
    return number_convert((number){.integer = bits}, compute, compute);
}

static number evaluate(const node *current, opf_dtype compute, const bindings *values,
                       const number *earlier) {
    const int *args = current->args;
    switch (current->op) {
    case NODE_INPUT:
        return values->inputs[args[0]];
    case NODE_SCALAR:
        return values->scalars[args[0]];
    case NODE_PARAM:
        return values->params[args[0]];
    case NODE_CONST:
        return constant(current, compute);
    case NODE_CAST:
        return number_cast(earlier[args[0]], compute, current->dtype);
    case NODE_WHERE:
        return earlier[earlier[args[0]].integer ? args[1] : args[2]];
    default:
        break;
    }
    const number a = earlier[args[0]], b = earlier[args[1]], c = earlier[args[2]];
    if (!is_float(compute) && !is_complex(compute)) {
        const uint64_t exact = apply_integer(current->op, compute, a.integer, b.integer, c.integer);
        return number_convert((number){.integer = exact}, compute, compute);
    }
    const number exact = is_complex(compute)
                             ? apply_complex(current->op, compute, a, b)
                             : apply_float(current->op, compute, a.real, b.real, c.real);
    return (number){rounded(compute, exact.real), rounded(compute, exact.imaginary), exact.integer};
}

void interpret(const stage *code, opf_dtype compute, const bindings *values, number *results) {
    static number computed[MAX_NODES];
    for (int i = 0; i < code->node_count; i++)
        computed[i] = evaluate(&code->nodes[i], compute, values, computed);
    for (int i = 0; i < code->result_count; i++)
        results[i] = computed[code->results[i]];
}

bool has_node(const stage *code, node_op op) {
    for (int i = 0; i < code->node_count; i++)
        if (code->nodes[i].op == op)
            return true;
    return false;
}

/* ---- Rows */

enum { LEAF = 512, LANES = 64 };

static const bindings unbound;

static number apply_to_pair(node_op op, opf_dtype compute, number a, number b) {
    return evaluate(&(node){.op = op, .args = {0, 1}}, compute, &unbound, (number[]){a, b});
}

static number sum_of_leaf(opf_dtype compute, row_values terms, size_t begin, size_t end) {
    number lanes[LANES] = {0};
    for (size_t i = begin; i < end; i++)
        lanes[i % LANES] = apply_to_pair(NODE_ADD, compute, lanes[i % LANES], value_at(terms, i));
    for (size_t half = LANES / 2; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] = apply_to_pair(NODE_ADD, compute, lanes[i], lanes[i + half]);
    return lanes[0];
}

/* The leaves are merged level by level in adjacent pairs, and an odd one is carried up. */
static number sum_of_row(opf_dtype compute, row_values terms, size_t length) {
    size_t count = (length + LEAF - 1) / LEAF;
    number *sums = calloc(count + 1, sizeof *sums);
    if (!sums)
        abort();
    for (size_t i = 0; i < count; i++)
        sums[i] = sum_of_leaf(compute, terms, i * LEAF, i + 1 < count ? (i + 1) * LEAF : length);
    for (; count > 1; count = (count + 1) / 2)
        for (size_t i = 0; i < count; i += 2)
            sums[i / 2] =
                i + 1 < count ? apply_to_pair(NODE_ADD, compute, sums[i], sums[i + 1]) : sums[i];
    const number sum = sums[0];
    free(sums);
    return sum;
}

static number extreme_of_row(node_op pick, opf_dtype compute, row_values terms, size_t length) {
    number best = constant(&(node){.real = pick == NODE_MAX ? -INFINITY : INFINITY}, compute);
    for (size_t i = 0; i < length; i++)
        best = apply_to_pair(pick, compute, best, value_at(terms, i));
    return best;
}

static number counted(size_t count, opf_dtype compute) {
    return number_convert((number){.integer = count}, OPF_I64, compute);
}

/* Each node has its own room, which is kept for the next row. */
static number *room_of(int index, size_t length) {
    static number *rooms[MAX_NODES];
    static size_t lengths[MAX_NODES];
    if (lengths[index] < length) {
        free(rooms[index]);
        lengths[index] = length;
        rooms[index] = malloc(length * sizeof(number));
    }
    if (!rooms[index])
        abort();
    return rooms[index];
}

static row_values same_along_row(int index, number value) {
    const row_values made = {room_of(index, 1), false};
    made.items[0] = value;
    return made;
}

static row_values apply_along_row(const node *current, int index, opf_dtype compute,
                                  const row_values *earlier, size_t length) {
    static number arguments[MAX_NODES];
    const int *args = current->args;
    bool varies = false;
    for (int k = 0; k < current->arity; k++)
        varies |= earlier[args[k]].varies;
    const row_values made = {room_of(index, varies ? length + 1 : 1), varies};
    for (size_t column = 0; column < (varies ? length : 1); column++) {
        for (int k = 0; k < current->arity; k++)
            arguments[args[k]] = value_at(earlier[args[k]], column);
        made.items[column] = evaluate(current, compute, &unbound, arguments);
    }
    return made;
}

void interpret_row(const stage *code, opf_dtype compute, const bindings *values,
                   const row_values *inputs, size_t length, row_values *results) {
    static row_values computed[MAX_NODES];
    for (int i = 0; i < code->node_count; i++) {
        const node *current = &code->nodes[i];
        const int first = current->args[0];
        switch (current->op) {
        case NODE_INPUT:
        case NODE_PARAM:
            computed[i] = inputs[first];
            break;
        case NODE_SCALAR:
            computed[i] = same_along_row(i, values->scalars[first]);
            break;
        case NODE_COLUMN:
            computed[i] = (row_values){room_of(i, length + 1), true};
            for (size_t column = 0; column < length; column++)
                computed[i].items[column] = counted(column, compute);
            break;
        case NODE_COLUMN_COUNT:
        case NODE_ROW_LENGTH:
            computed[i] = same_along_row(i, counted(length, compute));
            break;
        case NODE_ROW_SUM:
            computed[i] = same_along_row(i, sum_of_row(compute, computed[first], length));
            break;
        case NODE_ROW_MAX:
            computed[i] =
                same_along_row(i, extreme_of_row(NODE_MAX, compute, computed[first], length));
            break;
        case NODE_ROW_MIN:
            computed[i] =
                same_along_row(i, extreme_of_row(NODE_MIN, compute, computed[first], length));
            break;
        default:
            computed[i] = apply_along_row(current, i, compute, computed, length);
        }
    }
    for (int i = 0; i < code->result_count; i++)
        results[i] = computed[code->results[i]];
}
