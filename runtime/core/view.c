#include "core/view.h"

#include <inttypes.h>

opf_phrase opf_shape_phrase(int rank, const int64_t *shape) {
    opf_phrase phrase = {"["};
    for (int axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            opf_phrase_add(&phrase, "%s?", axis ? "," : "");
        else
            opf_phrase_add(&phrase, "%s%" PRId64, axis ? "," : "", shape[axis]);
    }
    opf_phrase_add(&phrase, "%s]", rank < 0 ? "*" : "");
    return phrase;
}

opf_status opf_check_description(const char *owner, const char *name, const opf_tensor *tensor,
                                 size_t *elements, opf_error *error) {
    if (!tensor)
        return OPF_REFUSE(error, "%s: %s is NULL", owner, name);
    if (!opf_dtype_exists(tensor->dtype))
        return OPF_REFUSE(error, "%s: %s has dtype %d, which is no opf_dtype", owner, name,
                          (int)tensor->dtype);
    if (tensor->rank < 0 || tensor->rank > OPF_MAX_RANK)
        return OPF_REFUSE(error, "%s: %s has rank %d, but ranks run from 0 to %d", owner, name,
                          tensor->rank, OPF_MAX_RANK);
    if (tensor->rank > 0 && !tensor->shape)
        return OPF_REFUSE(error, "%s: %s has rank %d, but its shape is NULL", owner, name,
                          tensor->rank);

    /* Zeros are left out of bytes, so that the product of any of the axes is safe to take. */
    ptrdiff_t bytes = opf_dtypes[tensor->dtype].size;
    size_t product = 1;
    for (int axis = 0; axis < tensor->rank; axis++) {
        const int64_t size = tensor->shape[axis];
        if (size < 0)
            return OPF_REFUSE(error, "%s: %s has the negative size %" PRId64 " on axis %d", owner,
                              name, size, axis);
        if (size > 0 && __builtin_mul_overflow(bytes, size, &bytes))
            return OPF_REFUSE(error, "%s: %s is too large: its sizes up to axis %d pass 2^63 bytes",
                              owner, name, axis);
        product *= (size_t)size;
    }
    *elements = product;
    return OPF_OK;
}

/* Axes of size 1 are never stepped along, so their strides mean nothing. */
static bool find_runs(const opf_tensor *tensor, opf_view *view) {
    int axis = tensor->rank - 1;
    int64_t run = 1;
    for (; axis >= 0 && (tensor->shape[axis] == 1 || tensor->strides[axis] == run); axis--)
        run *= tensor->shape[axis];
    if (axis < 0)
        return true;

    view->run = (size_t)run;
    const int64_t stride = tensor->strides[axis];
    int64_t expected = stride;
    for (; axis >= 0; axis--) {
        if (tensor->shape[axis] == 1)
            continue;
        if (tensor->strides[axis] != expected ||
            __builtin_mul_overflow(expected, tensor->shape[axis], &expected))
            return false;
    }
    view->stride = (size_t)stride;
    return stride >= 0 && expected <= PTRDIFF_MAX / (ptrdiff_t)view->element_size;
}

opf_phrase opf_strides_phrase(const opf_tensor *tensor) {
    opf_phrase phrase = {""};
    for (int axis = 0; axis < tensor->rank; axis++) {
        int64_t dense = 1;
        for (int inner = axis + 1; inner < tensor->rank; inner++)
            dense *= tensor->shape[inner];
        opf_phrase_add(&phrase, "%s%" PRId64, axis ? "," : "",
                       tensor->strides ? tensor->strides[axis] : dense);
    }
    return phrase;
}

opf_status opf_refuse_strides(const char *owner, const char *name, const opf_tensor *tensor,
                              const char *rule, opf_error *error) {
    return OPF_REFUSE(error, "%s: %s %s has strides [%s], but %s", owner, name,
                      opf_shape_of(tensor).text, opf_strides_phrase(tensor).text, rule);
}

static opf_status view_without_strides(const char *owner, const char *name,
                                       const opf_tensor *tensor, opf_view *view, opf_error *error) {
    size_t elements = 0;
    OPF_TRY(opf_check_description(owner, name, tensor, &elements, error));
    const opf_dtype_info *type = &opf_dtypes[tensor->dtype];
    *view = (opf_view){tensor->data, type->size, elements, elements, elements};
    if (elements == 0)
        return OPF_OK;
    if (!tensor->data)
        return OPF_REFUSE(error, "%s: %s has %zu elements, but its data is NULL", owner, name,
                          elements);
    if ((uintptr_t)tensor->data & (type->alignment - 1U))
        return OPF_REFUSE(error, "%s: %s is at %p, but %s data must be aligned to %d bytes", owner,
                          name, tensor->data, type->name, type->alignment);
    return OPF_OK;
}

opf_status opf_view_of_any(const char *owner, const char *name, const opf_tensor *tensor,
                           opf_view *view, opf_error *error) {
    OPF_TRY(view_without_strides(owner, name, tensor, view, error));
    if (!view->elements || !tensor->strides || find_runs(tensor, view))
        return OPF_OK;
    return opf_refuse_strides(owner, name, tensor,
                              "must be dense or have one outer stride that is not negative", error);
}

opf_status opf_view_of_any_operand(const char *owner, const char *name, const opf_tensor *tensor,
                                   opf_view *view, opf_error *error) {
    OPF_TRY(view_without_strides(owner, name, tensor, view, error));
    if (!view->elements || !tensor->strides || find_runs(tensor, view))
        return OPF_OK;
    view->stride = OPF_MANY_STRIDES;
    ptrdiff_t bytes = (ptrdiff_t)view->element_size;
    for (int axis = 0; axis < tensor->rank; axis++) {
        const int64_t steps = tensor->shape[axis] - 1;
        ptrdiff_t span = 0;
        if (steps > 0 && tensor->strides[axis] < 0)
            return opf_refuse_strides(owner, name, tensor, "none may be negative", error);
        if (__builtin_mul_overflow(steps * (ptrdiff_t)view->element_size, tensor->strides[axis],
                                   &span) ||
            __builtin_add_overflow(bytes, span, &bytes))
            return opf_refuse_strides(owner, name, tensor, "must span less than 2^63 bytes", error);
    }
    return OPF_OK;
}

/* A view in bytes. */
typedef struct comb {
    uintptr_t start, end;
    size_t tooth, pitch;
} comb;

static comb comb_of(const opf_view *view) {
    const uintptr_t start = (uintptr_t)view->data;
    const size_t tooth = view->run * view->element_size;
    if (opf_view_is_dense(view))
        return (comb){start, start + tooth, tooth, tooth};
    const size_t pitch = view->stride * view->element_size;
    const size_t extent = (view->elements / view->run - 1) * pitch + tooth;
    if (pitch <= tooth) /* the runs leave no gaps */
        return (comb){start, start + extent, extent, extent};
    return (comb){start, start + extent, tooth, pitch};
}

bool opf_strided_views_overlap(const opf_view *a, const opf_view *b) {
    comb low = comb_of(a), high = comb_of(b);
    while (low.start < high.end && high.start < low.end) {
        if (high.start < low.start) {
            const comb other = low;
            low = high;
            high = other;
        }
        const size_t offset = (high.start - low.start) % low.pitch;
        if (offset < low.tooth)
            return true;
        low.start = high.start - offset + low.pitch; /* the first tooth past high.start */
        if (low.start >= low.end)
            return false;
        if (low.pitch == high.pitch) /* every later pair of teeth lies the same way */
            return offset + high.tooth > low.pitch;
    }
    return false;
}
