/* A tensor's memory as kernels see it, and the checks that lead there. */
#ifndef OPF_CORE_VIEW_H
#define OPF_CORE_VIEW_H

#include "core/dtype.h"
#include "core/error.h"
#include "core/inline.h"

#include <stdbool.h>

OPF_BEGIN_C

/* Dense runs of elements, a fixed distance apart. A dense tensor is one run. An operand's view
 * counts its own elements, which for a broadcast or single one are fewer than the call's. */
typedef struct opf_view {
    char *data;
    size_t element_size;
    size_t elements;
    size_t run;    /* elements per run */
    size_t stride; /* elements from the start of one run to the next, or OPF_MANY_STRIDES */
} opf_view;

/* The runs are not evenly spaced. Only the tensor says where they are: see core/walk.h. */
#define OPF_MANY_STRIDES SIZE_MAX

static inline bool opf_view_has_many_strides(const opf_view *view) {
    return view->stride == OPF_MANY_STRIDES;
}

static inline bool opf_view_is_dense(const opf_view *view) {
    return view->run == view->elements;
}

/* The address of an element, counted in row-major order. Not for a view with many strides. */
static inline char *opf_view_at(const opf_view *view, size_t index) {
    if (view->run && index >= view->run)
        index = index / view->run * view->stride + index % view->run;
    return view->data + index * view->element_size;
}

/* "[8,32,?]", or "[*]" for an unknown rank. */
OPF_API opf_phrase opf_shape_phrase(int rank, const int64_t *shape);

static inline opf_phrase opf_shape_of(const opf_tensor *tensor) {
    return opf_shape_phrase(tensor->rank, tensor->shape);
}

/* "96,32,1" */
OPF_API opf_phrase opf_strides_phrase(const opf_tensor *tensor);

static inline bool opf_shape_is(const opf_tensor *tensor, int rank, const int64_t *shape) {
    if (tensor->rank != rank)
        return false;
    for (int axis = 0; axis < rank; axis++)
        if (tensor->shape[axis] != shape[axis])
            return false;
    return true;
}

static inline bool opf_shape_is_known(int rank, const int64_t *shape) {
    bool known = rank >= 0;
    for (int axis = 0; known && axis < rank; axis++)
        known = shape[axis] >= 0;
    return known;
}

/* Checks type, rank and sizes. Messages start with "owner: name". */
OPF_API opf_status opf_check_description(const char *owner, const char *name,
                                         const opf_tensor *tensor, size_t *elements,
                                         opf_error *error);

/* opf_view_of, for a tensor that has strides, is empty or is to be refused. */
OPF_API opf_status opf_view_of_any(const char *owner, const char *name, const opf_tensor *tensor,
                                   opf_view *view, opf_error *error);

/* The same for opf_view_of_operand. Op libraries of the first release call the one above. */
OPF_API opf_status opf_view_of_any_operand(const char *owner, const char *name,
                                           const opf_tensor *tensor, opf_view *view,
                                           opf_error *error);

/* "owner: name [3,4] has strides [1,3], but rule" */
OPF_REFUSAL opf_refuse_strides(const char *owner, const char *name, const opf_tensor *tensor,
                               const char *rule, opf_error *error);

static inline bool opf_has_aligned_data(const opf_tensor *tensor) {
    return tensor->data && opf_dtype_exists(tensor->dtype) &&
           !((uintptr_t)tensor->data & (opf_dtypes[tensor->dtype].alignment - 1U));
}

/* Whether it has a type, aligned data, a shape and no strides. The sizes are not looked at. */
static inline bool opf_is_plainly_described(const opf_tensor *tensor) {
    return !tensor->strides && tensor->shape && opf_has_aligned_data(tensor);
}

/* The element count of a tensor that is well described, dense and not empty. Otherwise 0. */
static inline size_t opf_plain_elements(const opf_tensor *tensor) {
    enum { LARGEST_ELEMENT = 16 };
    if (!tensor || !opf_is_plainly_described(tensor) || (unsigned)tensor->rank > OPF_MAX_RANK)
        return 0;
    int64_t elements = 1;
    for (int axis = 0; axis < tensor->rank; axis++)
        if (tensor->shape[axis] < 0 ||
            __builtin_mul_overflow(elements, tensor->shape[axis], &elements))
            return 0;
    return elements <= PTRDIFF_MAX / LARGEST_ELEMENT ? (size_t)elements : 0;
}

static inline OPF_ALWAYS_INLINED void opf_view_densely(const opf_tensor *tensor, size_t elements,
                                                       opf_view *view) {
    view->data = (char *)tensor->data;
    view->element_size = opf_dtypes[tensor->dtype].size;
    view->elements = view->run = view->stride = elements;
}

/* Checks the description, and the data pointer and strides too. It refuses many strides. */
static inline OPF_ALWAYS_INLINED opf_status opf_view_of(const char *owner, const char *name,
                                                        const opf_tensor *tensor, opf_view *view,
                                                        opf_error *error) {
    const size_t elements = opf_plain_elements(tensor);
    if (!elements)
        return opf_view_of_any(owner, name, tensor, view, error);
    opf_view_densely(tensor, elements, view);
    return OPF_OK;
}

/* The same, but it takes any strides that are not negative. */
static inline OPF_ALWAYS_INLINED opf_status opf_view_of_operand(const char *owner, const char *name,
                                                                const opf_tensor *tensor,
                                                                opf_view *view, opf_error *error) {
    const size_t elements = opf_plain_elements(tensor);
    if (!elements)
        return opf_view_of_any_operand(owner, name, tensor, view, error);
    opf_view_densely(tensor, elements, view);
    return OPF_OK;
}

/* Whether element i of one lies exactly on element i of the other, for every i. If they have many
 * strides, those are still to be compared. */
static inline bool opf_views_coincide(const opf_view *a, const opf_view *b) {
    return a->data == b->data && a->element_size == b->element_size && a->elements == b->elements &&
           a->run == b->run && a->stride == b->stride;
}

static inline bool opf_bytes_overlap(const void *a, size_t a_bytes, const void *b, size_t b_bytes) {
    return ((uintptr_t)b - (uintptr_t)a < a_bytes || (uintptr_t)a - (uintptr_t)b < b_bytes) &&
           a_bytes && b_bytes;
}

OPF_API bool opf_strided_views_overlap(const opf_view *a, const opf_view *b);

/* Whether they share a byte. The two halves of each row of one tensor do not. For views with many
 * strides, see core/overlap.h. */
static inline bool opf_views_overlap(const opf_view *a, const opf_view *b) {
    if (!opf_view_is_dense(a) || !opf_view_is_dense(b))
        return a->elements && b->elements && opf_strided_views_overlap(a, b);
    return opf_bytes_overlap(a->data, a->elements * a->element_size, b->data,
                             b->elements * b->element_size);
}

OPF_END_C

#endif
