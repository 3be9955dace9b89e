#include "core/walk.h"

/* An operand's step along an axis of the primary. */
static size_t step_of(const opf_call *call, const opf_operand_info *info, const opf_tensor *tensor,
                      const opf_view *view, int axis) {
    if (info->per_channel)
        return view->elements && axis == opf_call_channel_axis(call);
    const int own = axis - (opf_primary_of(call)->rank - info->per_row - tensor->rank);
    if (own < 0 || view->elements == 0 || tensor->shape[own] == 1)
        return 0;
    if (tensor->strides)
        return (size_t)tensor->strides[own];
    size_t step = 1;
    for (int inner = own + 1; inner < tensor->rank; inner++)
        step *= (size_t)tensor->shape[inner];
    return step;
}

static bool all_step_by(const opf_call *call, int axis, size_t step) {
    const opf_op *op = call->op;
    for (size_t i = 0; i < op->input_count; i++)
        if (opf_is_per_element(&op->inputs[i]) &&
            step_of(call, &op->inputs[i], call->inputs[i], &call->input_views[i], axis) != step)
            return false;
    for (size_t i = 0; i < op->output_count; i++)
        if (opf_is_per_element(&op->outputs[i]) &&
            step_of(call, &op->outputs[i], call->outputs[i], &call->output_views[i], axis) != step)
            return false;
    return true;
}

int opf_least_outer_rank(const opf_call *call) {
    const opf_tensor *primary = opf_primary_of(call);
    int rank = primary->rank;
    size_t columns = 1;
    while (rank > 0 && (primary->shape[rank - 1] == 1 || all_step_by(call, rank - 1, columns)))
        columns *= (size_t)primary->shape[--rank];
    return rank;
}

/* Whether one step on the next axis is the same as going all along the last one. */
static bool continues_last_axis(const opf_walk *walk, const opf_distances *next) {
    const opf_distances *last = &walk->steps[walk->axes - 1];
    const size_t size = walk->sizes[walk->axes - 1];
    bool continues = true;
    for (size_t i = 0; i < walk->op->input_count; i++)
        continues &= next->input[i] == last->input[i] * size;
    for (size_t i = 0; i < walk->op->output_count; i++)
        continues &= next->output[i] == last->output[i] * size;
    return continues;
}

void opf_walk_init(opf_walk *walk, const opf_call *call, int outer_rank) {
    const opf_op *op = walk->op = call->op;
    const opf_tensor *primary = opf_primary_of(call);
    walk->rows = walk->columns = 1;
    walk->axes = 0;
    for (int axis = outer_rank; axis < primary->rank; axis++)
        walk->columns *= (size_t)primary->shape[axis];
    for (int axis = outer_rank - 1; axis >= 0; axis--) {
        const size_t size = (size_t)primary->shape[axis];
        if (size == 1)
            continue;
        opf_distances *next = &walk->steps[walk->axes];
        for (size_t i = 0; i < op->input_count; i++)
            next->input[i] =
                step_of(call, &op->inputs[i], call->inputs[i], &call->input_views[i], axis);
        for (size_t i = 0; i < op->output_count; i++)
            next->output[i] =
                step_of(call, &op->outputs[i], call->outputs[i], &call->output_views[i], axis);
        if (walk->axes > 0 && continues_last_axis(walk, next))
            walk->sizes[walk->axes - 1] *= size;
        else
            walk->sizes[walk->axes++] = size;
        walk->rows *= size;
    }
    if (walk->axes == 0) {
        walk->steps[0] = (opf_distances){{0}, {0}};
        walk->sizes[walk->axes++] = 1;
    }
}

size_t opf_walk_locate(const opf_walk *walk, size_t row, opf_distances *start) {
    size_t left = 0;
    for (int axis = 0; axis < walk->axes; axis++) {
        const size_t size = walk->sizes[axis];
        const size_t outer = row < size || !size ? 0 : row / size, index = row - outer * size;
        const opf_distances *step = &walk->steps[axis];
        for (size_t i = 0; i < walk->op->input_count; i++)
            start->input[i] = (axis ? start->input[i] : 0) + index * step->input[i];
        for (size_t i = 0; i < walk->op->output_count; i++)
            start->output[i] = (axis ? start->output[i] : 0) + index * step->output[i];
        left = axis ? left : size - index;
        row = outer;
    }
    return left;
}
