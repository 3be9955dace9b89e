#include "gradient/adjoint.h"

#include <math.h>

/* Each term may cost a sum along the row, so longer lists are added up. */
enum { MOST_TERMS = 4 };

static Adjoint just(Term term) {
    Adjoint adjoint = {0};
    PUSH(adjoint, term);
    return adjoint;
}

static Term term_of(const Algebra *algebra, int node, Guards guards) {
    const bool varies = algebra->varies[node];
    return (Term){1, varies ? NO_NODE : node, varies ? node : NO_NODE, guards};
}

Adjoint adjoint_of(const Algebra *algebra, int node) {
    return is_number(algebra, node, 0) ? (Adjoint){0} : just(term_of(algebra, node, (Guards){0}));
}

/* ---- Guards */

static bool has_guard(Guards guards, int condition, bool holds) {
    for (size_t i = 0; i < guards.count; i++)
        if (guards.items[i].condition == condition && guards.items[i].holds == holds)
            return true;
    return false;
}

/* Those of `guards` that are, or are not, among `others`. */
static Guards guards_among(Guards guards, Guards others, bool are_among) {
    Guards chosen = {0};
    for (size_t i = 0; i < guards.count; i++)
        if (has_guard(others, guards.items[i].condition, guards.items[i].holds) == are_among)
            PUSH(chosen, guards.items[i]);
    return chosen;
}

static bool same_guards(Guards a, Guards b) {
    return a.count == b.count && guards_among(a, b, false).count == 0;
}

static Guards with_guard(Guards guards, Guard guard) {
    Guards copy = guards_among(guards, (Guards){0}, false);
    if (!has_guard(copy, guard.condition, guard.holds))
        PUSH(copy, guard);
    return copy;
}

static Guards guards_that_vary(const Algebra *algebra, Guards guards, bool vary) {
    Guards chosen = {0};
    for (size_t i = 0; i < guards.count; i++)
        if (algebra->varies[guards.items[i].condition] == vary)
            PUSH(chosen, guards.items[i]);
    return chosen;
}

/* A masked value is 0 where no branch was taken. This keeps it so, whatever it is multiplied by. */
static Guards unless_zero(Algebra *algebra, Guards guards, int value) {
    const int is_zero = MAKE(algebra, EQ, value, make_number(algebra, 0));
    return with_guard(guards, (Guard){is_zero, false, value});
}

static int masked_by_each(Algebra *algebra, int value, Guards guards) {
    const int zero = make_number(algebra, 0);
    for (size_t i = guards.count; i-- > 0;) {
        const Guard guard = guards.items[i];
        value = MAKE(algebra, WHERE, guard.condition, guard.holds ? value : zero,
                     guard.holds ? zero : value);
    }
    return value;
}

/* Guards that are constant in the row are joined there, so that an element has one to ask. */
static int masked(Algebra *algebra, int value, Guards guards) {
    const Guards steady = guards_that_vary(algebra, guards, false);
    if (steady.count < 2 || !algebra->varies[value])
        return masked_by_each(algebra, value, guards);
    const int zero = make_number(algebra, 0);
    const int flag = masked_by_each(algebra, make_number(algebra, 1), steady);
    const int inner = masked_by_each(algebra, value, guards_that_vary(algebra, guards, true));
    return MAKE(algebra, WHERE, MAKE(algebra, GT, flag, zero), inner, zero);
}

Adjoint adjoint_if(Adjoint adjoint, int condition, bool holds) {
    Adjoint taken = {0};
    for (size_t i = 0; i < adjoint.count; i++) {
        Term term = adjoint.items[i];
        term.guards = with_guard(term.guards, (Guard){condition, holds, NO_NODE});
        if (!has_guard(term.guards, condition, !holds))
            PUSH(taken, term);
    }
    return taken;
}

/* ---- Multiplying out */

static int product(Algebra *algebra, int a, int b) {
    return a == NO_NODE ? b : b == NO_NODE ? a : MAKE(algebra, MUL, a, b);
}

static int sum(Algebra *algebra, int total, int addend, bool subtracts) {
    addend = subtracts ? MAKE(algebra, NEG, addend) : addend;
    return total == NO_NODE ? addend : MAKE(algebra, ADD, total, addend);
}

/* All of the term but its part, and the sign of its coefficient. */
static int size_of(Algebra *algebra, Term term) {
    return product(algebra, make_number(algebra, fabs(term.coefficient)), term.scale);
}

/* Ignores the guards. Parts with the same factor are added before they are multiplied. */
static int plain_sum(Algebra *algebra, Adjoint terms) {
    bool *is_done = arena_alloc(terms.count);
    int total = NO_NODE;
    for (size_t i = 0; i < terms.count; i++) {
        const Term first = terms.items[i];
        if (is_done[i])
            continue;
        const int size = size_of(algebra, first);
        int parts = first.part;
        for (size_t k = i + 1; parts != NO_NODE && k < terms.count; k++) {
            const Term other = terms.items[k];
            if (is_done[k] || other.part == NO_NODE || size_of(algebra, other) != size)
                continue;
            parts = sum(algebra, parts, other.part, other.coefficient * first.coefficient < 0);
            is_done[k] = true;
        }
        total = sum(algebra, total, product(algebra, parts, size), first.coefficient < 0);
    }
    return total;
}

static int sole_factor(Term term) {
    return term.scale == NO_NODE ? term.part : term.part == NO_NODE ? term.scale : NO_NODE;
}

/* Of those guards, the ones that the sum of the terms needs. */
static Guards needed_guards(Adjoint terms, Guards guards) {
    const int factor = terms.count == 1 ? sole_factor(terms.items[0]) : NO_NODE;
    Guards needed = {0};
    for (size_t i = 0; i < guards.count; i++)
        if (factor == NO_NODE || guards.items[i].witness != factor)
            PUSH(needed, guards.items[i]);
    return needed;
}

/* Terms with the same guards, and those of the guards that not all terms have. */
typedef struct {
    Adjoint terms;
    Guards guards;
} Branch;

typedef LIST(Branch) Branches;

static Branches branches_of(Adjoint adjoint, Guards common) {
    Branches branches = {0};
    for (size_t i = 0; i < adjoint.count; i++) {
        const Guards own = guards_among(adjoint.items[i].guards, common, false);
        size_t k = 0;
        while (k < branches.count && !same_guards(branches.items[k].guards, own))
            k++;
        if (k == branches.count)
            PUSH(branches, (Branch){.guards = own});
        PUSH(branches.items[k].terms, adjoint.items[i]);
    }
    return branches;
}

static bool are_alternatives(Branches branches) {
    if (branches.count != 2)
        return false;
    const Guards a = branches.items[0].guards, b = branches.items[1].guards;
    return a.count == 1 && b.count == 1 && a.items[0].condition == b.items[0].condition;
}

/* One term for an adjoint that has some. */
static Term joined(Algebra *algebra, Adjoint adjoint) {
    if (adjoint.count == 1)
        return adjoint.items[0];
    Guards common = adjoint.items[0].guards;
    for (size_t i = 1; i < adjoint.count; i++)
        common = guards_among(common, adjoint.items[i].guards, true);
    const Branches branches = branches_of(adjoint, common);
    if (are_alternatives(branches)) {
        const Guard guard = branches.items[0].guards.items[0];
        const int taken = plain_sum(algebra, branches.items[!guard.holds].terms);
        const int other = plain_sum(algebra, branches.items[guard.holds].terms);
        return term_of(algebra, MAKE(algebra, WHERE, guard.condition, taken, other), common);
    }
    int total = NO_NODE;
    bool may_take_none = true;
    for (const Branch *branch = branches.items; branch < branches.items + branches.count;
         branch++) {
        const int value = plain_sum(algebra, branch->terms);
        total = sum(algebra, total,
                    masked(algebra, value, needed_guards(branch->terms, branch->guards)), false);
        may_take_none &= branch->guards.count > 0;
    }
    return term_of(algebra, total, may_take_none ? unless_zero(algebra, common, total) : common);
}

int adjoint_value(Algebra *algebra, Adjoint adjoint) {
    if (adjoint.count == 0)
        return make_number(algebra, 0);
    const Adjoint one = just(joined(algebra, adjoint));
    return masked(algebra, plain_sum(algebra, one), needed_guards(one, one.items[0].guards));
}

/* ---- Arithmetic */

/* For terms with the same part and guards. */
static Term like_terms_added(Algebra *algebra, Term a, Term b) {
    if (a.scale == b.scale) {
        a.coefficient += b.coefficient;
        return a;
    }
    const int first = sum(algebra, NO_NODE, size_of(algebra, a), a.coefficient < 0);
    return (Term){1, sum(algebra, first, size_of(algebra, b), b.coefficient < 0), a.part, a.guards};
}

Adjoint adjoint_plus(Algebra *algebra, Adjoint a, Adjoint b) {
    Adjoint all = {0}, kept = {0};
    for (size_t i = 0; i < a.count + b.count; i++) {
        const Term term = i < a.count ? a.items[i] : b.items[i - a.count];
        size_t k = 0;
        while (k < all.count &&
               (all.items[k].part != term.part || !same_guards(all.items[k].guards, term.guards)))
            k++;
        if (k < all.count)
            all.items[k] = like_terms_added(algebra, all.items[k], term);
        else
            PUSH(all, term);
    }
    for (size_t i = 0; i < all.count; i++)
        if (all.items[i].coefficient != 0)
            PUSH(kept, all.items[i]);
    return kept.count > MOST_TERMS ? just(joined(algebra, kept)) : kept;
}

/* Constants are folded in doubles, so only while an f32 is sure to hold the result. */
static bool is_moderate(double number) {
    return fabs(number) >= 0x1p-60 && fabs(number) <= 0x1p60;
}

static Term applied(Algebra *algebra, Term term, NodeOp op, int by) {
    const Node *node = node_at(algebra, by);
    if (node->op == NODE_NEG) {
        term.coefficient = -term.coefficient;
        return applied(algebra, term, op, node->args[0]);
    }
    const double folded =
        operation_apply(op, (double[]){term.coefficient, node->constant.number, 0});
    if (node->op == NODE_CONST && (is_moderate(folded) || node->constant.number == 0) &&
        isfinite(folded)) {
        term.coefficient = folded;
        return term;
    }
    int *factor = algebra->varies[by] ? &term.part : &term.scale;
    /* One division is enough for a scale over something that varies. */
    if (op == NODE_DIV && *factor == NO_NODE && term.scale != NO_NODE) {
        term.part = term.scale;
        term.scale = NO_NODE;
    }
    const int before = *factor == NO_NODE ? make_number(algebra, 1) : *factor;
    *factor = make_node(algebra, (Node){.op = op, .args = {before, by}});
    return term;
}

static bool has_parts(Adjoint adjoint) {
    for (size_t i = 0; i < adjoint.count; i++)
        if (adjoint.items[i].part != NO_NODE)
            return true;
    return false;
}

/* The terms stay apart if that costs the elements nothing. */
static Adjoint each_applied(Algebra *algebra, Adjoint adjoint, NodeOp op, int by) {
    const bool is_constant = node_at(algebra, by)->op == NODE_CONST;
    if (adjoint.count > 1 && !is_constant && (algebra->varies[by] || !has_parts(adjoint)))
        adjoint = just(joined(algebra, adjoint));
    Adjoint result = {0};
    for (size_t i = 0; i < adjoint.count; i++) {
        const Term term = applied(algebra, adjoint.items[i], op, by);
        if (term.coefficient != 0)
            PUSH(result, term);
    }
    return result;
}

Adjoint adjoint_times(Algebra *algebra, Adjoint adjoint, int factor) {
    return each_applied(algebra, adjoint, NODE_MUL, factor);
}

Adjoint adjoint_over(Algebra *algebra, Adjoint adjoint, int divisor) {
    return each_applied(algebra, adjoint, NODE_DIV, divisor);
}

Adjoint adjoint_scaled(Algebra *algebra, Adjoint adjoint, double factor) {
    return adjoint_times(algebra, adjoint, make_number(algebra, factor));
}

Adjoint adjoint_times_vanishing(Algebra *algebra, Adjoint adjoint, int slope) {
    const int is_flat = MAKE(algebra, EQ, slope, make_number(algebra, 0));
    const Adjoint result = adjoint_times(algebra, adjoint, slope);
    for (Term *term = result.items; term && term < result.items + result.count; term++)
        term->guards = with_guard(term->guards, (Guard){is_flat, false, sole_factor(*term)});
    return result;
}

/* ---- Sums along the row */

/* a - row_mean(a), whose sum is 0. */
static bool is_centred(Algebra *algebra, int value) {
    const Node node = *node_at(algebra, value);
    return node.op == NODE_SUB &&
           node.args[1] == MAKE(algebra, DIV, MAKE(algebra, ROW_SUM, node.args[0]),
                                MAKE(algebra, ROW_LENGTH, 0));
}

static Adjoint term_summed(Algebra *algebra, Term term) {
    const Guards varying = guards_that_vary(algebra, term.guards, true);
    const int part = term.part;
    term.part = NO_NODE;
    term.guards = guards_that_vary(algebra, term.guards, false);
    if (varying.count == 0 && part == NO_NODE)
        return adjoint_times(algebra, just(term), MAKE(algebra, ROW_LENGTH, 0));
    if (varying.count == 0 && is_centred(algebra, part))
        return (Adjoint){0};
    const Adjoint inner = just((Term){1, NO_NODE, part, varying});
    const int total = MAKE(algebra, ROW_SUM, adjoint_value(algebra, inner));
    if (varying.count > 0)
        term.guards = unless_zero(algebra, term.guards, total);
    return adjoint_times(algebra, just(term), total);
}

/* Whether a sum of all the terms would have to wait for a loop that sums of their parts do not. */
static bool scales_come_late(const Algebra *algebra, Adjoint adjoint) {
    int scales = 0, parts = 0;
    for (size_t i = 0; i < adjoint.count; i++) {
        const Term term = adjoint.items[i];
        if (term.scale != NO_NODE && algebra->depth[term.scale] > scales)
            scales = algebra->depth[term.scale];
        if (term.part != NO_NODE && algebra->depth[term.part] > parts)
            parts = algebra->depth[term.part];
    }
    return scales > parts;
}

Adjoint adjoint_summed_along_row(Algebra *algebra, Adjoint adjoint) {
    if (adjoint.count > 1 && !scales_come_late(algebra, adjoint))
        adjoint = just(joined(algebra, adjoint));
    Adjoint total = {0};
    for (size_t i = 0; i < adjoint.count; i++)
        total = adjoint_plus(algebra, total, term_summed(algebra, adjoint.items[i]));
    return total;
}
