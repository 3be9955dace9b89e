/* Both questions come down to one: can bounded multiples of some steps add up to a distance? */
#include "core/overlap.h"

#include "core/dtype.h"

/* Any multiple of step, from 0 up to span. */
typedef struct term {
    size_t step, span;
} term;

/* No tensor spans 2^63 bytes, so the spans of two add up without overflow. */
typedef struct sum {
    int count;
    term terms[2 * (OPF_MAX_RANK + 1)]; /* by rising step */
} sum;

static void add_term(sum *s, size_t step, size_t span) {
    if (span == 0)
        return;
    int place = s->count++;
    for (; place > 0 && s->terms[place - 1].step > step; place--)
        s->terms[place] = s->terms[place - 1];
    s->terms[place] = (term){step, span};
}

/* Adds a term for each axis, in units of which an element has size. Returns their whole span. */
static size_t add_axes(sum *s, const opf_tensor *tensor, size_t size) {
    size_t dense_step = size, span = 0;
    for (int axis = tensor->rank - 1; axis >= 0; axis--) {
        const size_t count = (size_t)tensor->shape[axis];
        const size_t step = tensor->strides ? (size_t)tensor->strides[axis] * size : dense_step;
        add_term(s, step, (count - 1) * step);
        span += (count - 1) * step;
        dense_step *= count;
    }
    return span;
}

/* A term only lengthens a finer one that fills its gaps, as the axes of a dense block do. */
static void join_terms(sum *s) {
    int kept = 0;
    for (int i = 0; i < s->count; i++) {
        const term next = s->terms[i];
        term *finer = s->terms;
        while (finer < s->terms + kept &&
               (next.step - finer->step > finer->span || next.step % finer->step != 0))
            finer++;
        if (finer < s->terms + kept)
            finer->span += next.span;
        else
            s->terms[kept++] = next;
    }
    s->count = kept;
}

static size_t common_divisor(size_t a, size_t b) {
    while (b) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

/* The coarser terms move by multiples of their common divisor, and the finer must do the rest. */
static bool is_out_of_step(const term *terms, int count, size_t span, size_t distance,
                           long *steps_left) {
    size_t divisor = 0;
    for (int i = count - 1; i >= 0 && divisor != 1; i--, --*steps_left) {
        divisor = common_divisor(terms[i].step, divisor);
        span -= terms[i].span;
        if (distance % divisor > span)
            return true;
    }
    return false;
}

/* Tries each multiple of the coarsest term that leaves the others a distance within their span. */
static opf_overlap_answer search(const term *terms, int count, size_t span, size_t distance,
                                 long *steps_left) {
    if (distance > span || is_out_of_step(terms, count, span, distance, steps_left))
        return OPF_OVERLAP_NONE;
    if (count <= 1)
        return OPF_OVERLAP_FOUND;
    const term coarsest = terms[count - 1];
    const size_t finer_span = span - coarsest.span;
    size_t left = distance > coarsest.span ? distance - coarsest.span : distance % coarsest.step;
    for (; left <= finer_span; left += coarsest.step) {
        if (*steps_left <= 0)
            return OPF_OVERLAP_UNSETTLED;
        const opf_overlap_answer answer = search(terms, count - 1, finer_span, left, steps_left);
        if (answer != OPF_OVERLAP_NONE)
            return answer;
        if (distance - left < coarsest.step)
            break;
    }
    return OPF_OVERLAP_NONE;
}

/* Returns the distance from the tensor's first byte to its last. */
static size_t add_bytes(sum *s, const opf_tensor *tensor) {
    const size_t size = opf_dtypes[tensor->dtype].size;
    add_term(s, 1, size - 1);
    return size - 1 + add_axes(s, tensor, size);
}

/* Steps forward from the first byte of a must meet steps back from the last byte of b. */
opf_overlap_answer opf_overlap_between(const opf_tensor *a, const opf_tensor *b) {
    sum s;
    s.count = 0;
    const size_t span_of_b = add_bytes(&s, b), span = span_of_b + add_bytes(&s, a);
    const size_t distance = (uintptr_t)b->data + span_of_b - (uintptr_t)a->data;
    if (distance > span)
        return OPF_OVERLAP_NONE;
    join_terms(&s);
    long steps_left = OPF_MOST_OVERLAP_STEPS;
    return search(s.terms, s.count, span, distance, &steps_left);
}

/* Of the axes on which two such elements differ, take the coarsest. One step or more along it must
 * be undone by the finer ones, which may go either way. */
opf_overlap_answer opf_overlap_within(const opf_tensor *tensor) {
    for (int axis = 0; tensor->strides && axis < tensor->rank; axis++)
        if (tensor->shape[axis] > 1 && tensor->strides[axis] == 0)
            return OPF_OVERLAP_FOUND;
    sum axes, s;
    axes.count = 0;
    add_axes(&axes, tensor, 1);
    long steps_left = OPF_MOST_OVERLAP_STEPS;
    size_t finer_span = 0;
    for (int i = 0; i < axes.count; finer_span += axes.terms[i++].span) {
        const term coarsest = axes.terms[i];
        if (coarsest.step > finer_span)
            continue;
        s.count = 0;
        for (int finer = 0; finer < i; finer++)
            add_term(&s, axes.terms[finer].step, 2 * axes.terms[finer].span);
        add_term(&s, coarsest.step, coarsest.span - coarsest.step);
        join_terms(&s);
        const opf_overlap_answer answer =
            search(s.terms, s.count, 2 * finer_span + coarsest.span - coarsest.step,
                   finer_span - coarsest.step, &steps_left);
        if (answer != OPF_OVERLAP_NONE)
            return answer;
    }
    return OPF_OVERLAP_NONE;
}
