/* Views of a tensor: the same memory under another shape and strides. Nothing is copied or
 * allocated. The names start with opforge_, since any that starts with opf_ may be one of your ops.
 */
#ifndef OPFORGE_VIEWS_H
#define OPFORGE_VIEWS_H

#include "opforge/tensor.h"

OPF_BEGIN_C

/* Holds its own shape and strides, so it may be copied, returned and kept after its source is gone.
 * Only the data must last. The fields are private. */
typedef struct opforge_view {
    opf_tensor described;
    int64_t shape[OPF_MAX_RANK], strides[OPF_MAX_RANK];
} opforge_view;

/* The view as a tensor, which lasts as long as this copy of the view. */
static inline const opf_tensor *opforge_view_tensor(opforge_view *view) {
    if (view->described.shape != view->shape) {
        view->described.shape = view->shape;
        view->described.strides = view->described.strides ? view->strides : NULL;
    }
    return &view->described;
}

/* In all of these, from may be the view's own tensor, and a refusal leaves the view as it was.
 * A negative axis counts from the end. */

/* Keeps length places of an axis, from start on. */
OPF_API opf_status opforge_narrow(const opf_tensor *from, int axis, int64_t start, int64_t length,
                                  opforge_view *view, opf_error *error);

/* The same elements in the same order. It may split any axis, and add or drop axes of size 1, but
 * joins only axes whose elements are evenly spaced. */
OPF_API opf_status opforge_reshape(const opf_tensor *from, int rank, const int64_t *shape,
                                   opforge_view *view, opf_error *error);

/* Repeats along axes of size 1, and along new leading ones, as NumPy's broadcast_to does. */
OPF_API opf_status opforge_expand(const opf_tensor *from, int rank, const int64_t *shape,
                                  opforge_view *view, opf_error *error);

OPF_API opf_status opforge_swap_axes(const opf_tensor *from, int axis, int other,
                                     opforge_view *view, opf_error *error);

OPF_END_C

#endif
