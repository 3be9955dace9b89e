/* The public functions that make views. */
#include "core/view.h"
#include "opforge/views.h"

#include <inttypes.h>

/* Checks from, and copies it with its strides written out. Those that have no say become 0. */
static opf_status begin_view(const char *owner, const opf_tensor *from, const opforge_view *view,
                             opforge_view *made, opf_error *error) {
    opf_view checked;
    if (!view)
        return OPF_REFUSE(error, "%s: view is NULL", owner);
    OPF_TRY(opf_view_of_any_operand(owner, "from", from, &checked, error));
    *made = (opforge_view){.described = *from};
    int64_t dense = 1;
    for (int axis = from->rank - 1; axis >= 0; dense *= from->shape[axis--]) {
        made->shape[axis] = from->shape[axis];
        if (checked.elements && from->shape[axis] > 1)
            made->strides[axis] = from->strides ? from->strides[axis] : dense;
    }
    return OPF_OK;
}

/* A dense view gets no strides, which lets typed functions take their short way. */
static opf_status finish_view(const opforge_view *made, opforge_view *view) {
    *view = *made;
    bool is_dense = true;
    int64_t elements = 1;
    for (int axis = view->described.rank - 1; axis >= 0; elements *= view->shape[axis--])
        is_dense &= view->shape[axis] == 1 || view->strides[axis] == elements;
    view->described.shape = view->shape;
    view->described.strides = is_dense || elements == 0 ? NULL : view->strides;
    return OPF_OK;
}

static opf_status find_axis(const char *owner, const opf_tensor *from, int *axis,
                            opf_error *error) {
    if (*axis < -from->rank || *axis >= from->rank)
        return OPF_REFUSE(error, "%s: from %s has no axis %d, since its rank is %d", owner,
                          opf_shape_of(from).text, *axis, from->rank);
    *axis += *axis < 0 ? from->rank : 0;
    return OPF_OK;
}

/* Starts a view of the same data with a new shape, and all strides 0. */
static opf_status begin_shape(const char *owner, const opf_tensor *from, int rank,
                              const int64_t *shape, opforge_view *made, opf_error *error) {
    *made = (opforge_view){.described = {from->data, from->dtype, rank, shape, NULL, from->device}};
    size_t elements = 0;
    OPF_TRY(opf_check_description(owner, "the view", &made->described, &elements, error));
    for (int axis = 0; axis < rank; axis++)
        made->shape[axis] = shape[axis];
    return OPF_OK;
}

opf_status opforge_narrow(const opf_tensor *from, int axis, int64_t start, int64_t length,
                          opforge_view *view, opf_error *error) {
    opforge_view made;
    OPF_TRY(begin_view(__func__, from, view, &made, error));
    OPF_TRY(find_axis(__func__, from, &axis, error));
    if (start < 0 || length < 0 || length > made.shape[axis] - start)
        return OPF_REFUSE(error,
                          "%s: start is %" PRId64 " and length %" PRId64 ", but they must stay "
                          "within axis %d of from %s",
                          __func__, start, length, axis, opf_shape_of(from).text);
    if (length && made.strides[axis])
        made.described.data =
            (char *)from->data + (size_t)(start * made.strides[axis]) * opf_dtype_size(from->dtype);
    made.shape[axis] = length;
    return finish_view(&made, view);
}

/* From the last axis on, each new one is cut from a stretch of evenly spaced elements, which grows
 * by the next old axis when it must. */
static bool find_strides(const opforge_view *old, opforge_view *made) {
    int next = old->described.rank - 1;
    size_t count = 1, step = 0;
    for (int axis = made->described.rank - 1; axis >= 0; axis--) {
        const size_t size = (size_t)made->shape[axis];
        for (; count % size != 0; count *= (size_t)old->shape[next--]) {
            if (count == 1)
                step = (size_t)old->strides[next];
            else if (old->shape[next] > 1 && (size_t)old->strides[next] != count * step)
                return false;
        }
        made->strides[axis] = size > 1 ? (int64_t)step : 0;
        step *= size;
        count /= size;
    }
    return true;
}

opf_status opforge_reshape(const opf_tensor *from, int rank, const int64_t *shape,
                           opforge_view *view, opf_error *error) {
    opforge_view old, made;
    OPF_TRY(begin_view(__func__, from, view, &old, error));
    OPF_TRY(begin_shape(__func__, from, rank, shape, &made, error));
    const size_t elements = opf_tensor_elements(from);
    if (opf_tensor_elements(&made.described) != elements)
        return OPF_REFUSE(error, "%s: from %s has %zu elements, but the shape %s has %zu", __func__,
                          opf_shape_of(from).text, elements, opf_shape_phrase(rank, shape).text,
                          opf_tensor_elements(&made.described));
    if (elements && !find_strides(&old, &made))
        return OPF_REFUSE(error,
                          "%s: from %s has strides [%s], but the shape %s joins axes, whose "
                          "elements must then be evenly spaced",
                          __func__, opf_shape_of(from).text, opf_strides_phrase(from).text,
                          opf_shape_phrase(rank, shape).text);
    return finish_view(&made, view);
}

opf_status opforge_expand(const opf_tensor *from, int rank, const int64_t *shape,
                          opforge_view *view, opf_error *error) {
    opforge_view old, made;
    OPF_TRY(begin_view(__func__, from, view, &old, error));
    OPF_TRY(begin_shape(__func__, from, rank, shape, &made, error));
    const int added = rank - from->rank;
    bool fits = added >= 0;
    for (int axis = 0; fits && axis < from->rank; axis++) {
        fits = old.shape[axis] == 1 || old.shape[axis] == shape[added + axis];
        made.strides[added + axis] = old.strides[axis];
    }
    if (!fits)
        return OPF_REFUSE(error,
                          "%s: from %s cannot become %s: only axes of size 1 may grow, and new "
                          "ones come first",
                          __func__, opf_shape_of(from).text, opf_shape_phrase(rank, shape).text);
    return finish_view(&made, view);
}

static void swap(int64_t *a, int64_t *b) {
    const int64_t first = *a;
    *a = *b;
    *b = first;
}

opf_status opforge_swap_axes(const opf_tensor *from, int axis, int other, opforge_view *view,
                             opf_error *error) {
    opforge_view made;
    OPF_TRY(begin_view(__func__, from, view, &made, error));
    OPF_TRY(find_axis(__func__, from, &axis, error));
    OPF_TRY(find_axis(__func__, from, &other, error));
    swap(&made.shape[axis], &made.shape[other]);
    swap(&made.strides[axis], &made.strides[other]);
    return finish_view(&made, view);
}
