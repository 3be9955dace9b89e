/* A tensor's memory as kernels see it, and the checks that lead there. */
#ifndef OPF_CORE_VIEW_H
#define OPF_CORE_VIEW_H

#include "core/error.h"
#include "opforge/tensor.h"

#include <stdbool.h>

OPF_BEGIN_C

/* Dense runs of elements, a fixed distance apart. A dense tensor is one run. */
typedef struct opf_view {
    char *data;
    size_t element_size;
    size_t elements;
    size_t run;    /* elements per run */
    size_t stride; /* elements from the start of one run to the next */
} opf_view;

static inline bool opf_view_is_dense(const opf_view *view) {
    return view->run == view->elements;
}

/* The address of an element, counted in row-major order. */
static inline char *opf_view_at(const opf_view *view, size_t index) {
    if (index >= view->run)
        index = index / view->run * view->stride + index % view->run;
    return view->data + index * view->element_size;
}

/* "[8,32,?]", or "[*]" for an unknown rank. */
OPF_API opf_phrase opf_shape_phrase(int rank, const int64_t *shape);

static inline opf_phrase opf_shape_of(const opf_tensor *tensor) {
    return opf_shape_phrase(tensor->rank, tensor->shape);
}

static inline bool opf_shape_is(const opf_tensor *tensor, int rank, const int64_t *shape) {
    bool same = tensor->rank == rank;
    for (int axis = 0; same && axis < rank; axis++)
        same = tensor->shape[axis] == shape[axis];
    return same;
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

/* Checks the same, and the data pointer and strides too. */
OPF_API opf_status opf_view_of(const char *owner, const char *name, const opf_tensor *tensor,
                               opf_view *view, opf_error *error);

/* Whether element i of one lies exactly on element i of the other, for every i. */
OPF_API bool opf_views_coincide(const opf_view *a, const opf_view *b);

/* Whether they share a byte. The two halves of each row of one tensor do not. */
OPF_API bool opf_views_overlap(const opf_view *a, const opf_view *b);

OPF_END_C

#endif
