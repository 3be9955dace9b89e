/* What a trial's inputs hold. A NaN or an infinity hides every other term of a reduction, so the
 * inputs of one have few. */
#include "runtime/trial_state.h"

#include "support/check.h"

static bool is_inexact(opf_dtype dtype) {
    return is_float(dtype) || is_complex(dtype);
}

/* Powers of -1 or i, but for so few that no product rounds, overflows or is lost in a zero. */
static void fill_with_factors(opf_dtype dtype, const operand *o, uint64_t *random) {
    static const number units[] = {{1, 0, 0}, {-1, 0, 0}, {0, 1, 0}, {0, -1, 0}};
    const size_t choices = is_complex(dtype) ? 4 : 2;
    for (size_t i = 0; i < o->count; i++)
        element_set(dtype, o->values, i, units[random_next(random) % choices]);
    for (int i = 0; i < 3 && o->count && !o->repeats; i++)
        element_set(dtype, o->values, random_next(random) % o->count, (number){3, -2, 0});
}

/* The order of a reduce is its own, so the terms are ones for which it hardly matters. */
static void fill_with_terms(trial_state *s, opf_dtype dtype, const operand *o) {
    const double odd[] = {INFINITY, -INFINITY, NAN, -0.0};
    /* A merge that picks by comparing keeps or drops the last two according to the order. */
    const size_t kinds = has_node(&s->t->variant->merge, NODE_WHERE) ? 2 : COUNT(odd);
    const bool is_product = has_node(&s->t->variant->merge, NODE_MUL);
    const bool has_other_results = s->t->variant->over == OVER_CHANNEL && s->t->channels > 1;
    if (is_product)
        fill_with_factors(dtype, o, &s->random);
    else
        fill_with_small_integers(dtype, o->values, o->count, 3, &s->random);
    /* In a complex product, the order decides the signs of zeros and where an infinity is NaN. */
    if (is_product && is_complex(dtype))
        s->order_shows = true;
    else if (o->count && ((has_other_results && o->count == elements_of(s->t)) ||
                          random_next(&s->random) % 8 == 0))
        element_set(dtype, o->values, random_next(&s->random) % o->count,
                    (number){.real = odd[random_next(&s->random) % kinds]});
}

/* Sizes from 4 down, so far apart that even a sum of bf16 values rounds. */
static double scattered(uint64_t bits) {
    return (double)(int64_t)bits * 0x1p-61 / (double)(1 << (bits % 2 ? bits / 2 % 16 : 0));
}

static void fill_row(opf_dtype dtype, char *row, size_t length, uint64_t *random) {
    enum { SPECIALS, ONE_SPECIAL, TIES, NEGATIVE, POSITIVE, KINDS = 12 };
    const uint64_t kind = random_next(random) % KINDS;
    if (kind == SPECIALS || dtype == OPF_BOOL) {
        fill_with_specials(dtype, row, length, random);
        return;
    }
    if (kind == TIES) {
        fill_with_small_integers(dtype, row, length, 3, random);
        return;
    }
    for (size_t i = 0; i < length; i++) {
        const uint64_t bits = random_next(random), small = 1 + bits % 100;
        number value = {scattered(bits), scattered(bits * 0x9E3779B97F4A7C15U), bits};
        if (kind == NEGATIVE)
            value = (number){-1 - fabs(value.real), value.imaginary, -small};
        if (kind == POSITIVE)
            value = (number){1 + fabs(value.real), value.imaginary, small};
        element_set(dtype, row, i, value);
    }
    if (kind == ONE_SPECIAL && length > 0)
        fill_with_specials(dtype, row + random_next(random) % length * opf_dtype_size(dtype), 1,
                           random);
}

/* Most are columns, from one before the row to two past it, as a label or a length would be. */
static void fill_with_columns(trial_state *s, opf_dtype dtype, const operand *o) {
    fill_with_specials(dtype, o->values, o->count, &s->random);
    for (size_t i = 0; i < o->count; i++)
        if (random_next(&s->random) % 8)
            element_set(dtype, o->values, i,
                        (number){.integer = random_next(&s->random) % (s->t->channels + 3) - 1});
}

static void fill_moderately(trial_state *s, opf_dtype dtype, const operand *o) {
    for (size_t i = 0; i < o->count; i++) {
        const uint64_t bits = random_next(&s->random);
        const double real = (double)(int64_t)bits * 0x1p-63;
        const uint64_t column = bits / 16 % (s->sizes[s->axes - 1] + !s->sizes[s->axes - 1]);
        element_set(dtype, o->values, i,
                    (number){s->t->data == POSITIVE_DATA ? fabs(real) : real, 0,
                             dtype == OPF_BOOL ? bits / 16 % 2 : column});
    }
}

void fill_input(trial_state *s, const operand *o) {
    const opf_dtype dtype = o->tensor.dtype;
    const reduced over = s->t->variant->over;
    const bool is_reduce = over == OVER_CHANNEL || over == OVER_ALL;
    /* A sum over rows meets every special value of its column, and so most trials have none. */
    if (s->t->data != HARD_DATA || (runs_in_passes(s->t->variant) && s->t->seed / 64 % 4)) {
        fill_moderately(s, dtype, o);
    } else if (is_reduce && o->role != PER_CHANNEL && is_inexact(dtype)) {
        fill_with_terms(s, dtype, o);
    } else if (o->role == PER_ROW && !is_inexact(dtype) && dtype != OPF_BOOL) {
        fill_with_columns(s, dtype, o);
    } else if (over == OVER_ROWS || o->role == SINGLE) {
        const size_t length = o->role == PER_ROW || o->role == SINGLE ? 1
                              : o->role == PER_CHANNEL                ? s->t->channels
                                                                      : s->sizes[s->axes - 1];
        for (size_t i = 0; i < o->count; i += length)
            fill_row(dtype, o->values + i * opf_dtype_size(dtype), length, &s->random);
    } else {
        fill_with_specials(dtype, o->values, o->count, &s->random);
    }
}
