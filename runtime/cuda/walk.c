/* The axes of core/walk.h, as sums that a thread can work out for itself. */
#include "core/walk.h"
#include "cuda/patterns.h"

#include <string.h>

static const opf_operand_info *operand_at(const opf_op *op, size_t number) {
    if (number < OPF_CUDA_MAX_OPERANDS)
        return number < op->input_count ? &op->inputs[number] : NULL;
    number -= OPF_CUDA_MAX_OPERANDS;
    return number < op->output_count ? &op->outputs[number] : NULL;
}

static size_t step_of(const opf_distances *steps, size_t number) {
    return number < OPF_CUDA_MAX_OPERANDS ? steps->input[number]
                                          : steps->output[number - OPF_CUDA_MAX_OPERANDS];
}

/* Returns how many terms it takes, of which those past the limit are left out. */
static int add_gaps(opf_cuda_walk *walk, const opf_walk *axes, bool of_every_operand) {
    size_t run = 1;
    int terms = 0;
    for (int axis = 0; axis < axes->axes; run *= axes->sizes[axis++]) {
        size_t gaps[OPF_COUNT(walk->gaps)] = {0};
        bool has_gaps = false;
        for (size_t i = 0; i < OPF_COUNT(gaps); i++) {
            const opf_operand_info *operand = operand_at(axes->op, i);
            if (!operand || !(of_every_operand || opf_is_per_element(operand)))
                continue;
            const size_t reached =
                axis ? step_of(&axes->steps[axis - 1], i) * axes->sizes[axis - 1] : 1;
            gaps[i] = step_of(&axes->steps[axis], i) - reached;
            has_gaps |= gaps[i] != 0;
        }
        if (!has_gaps || ++terms > OPF_CUDA_MAX_GAPS)
            continue;
        for (size_t i = 0; i < OPF_COUNT(gaps); i++)
            walk->gaps[i][walk->count] = gaps[i];
        walk->runs[walk->count++] = opf_cuda_divisor_of(run);
    }
    return terms;
}

int opf_cuda_walk_elements(opf_cuda_walk *walk, const opf_call *call) {
    memset(walk, 0, sizeof *walk);
    if (!opf_needs_walk(call))
        return 0;
    opf_walk axes;
    opf_walk_init(&axes, call, opf_primary_of(call)->rank);
    return add_gaps(walk, &axes, false);
}

int opf_cuda_walk_rows(opf_cuda_walk *walk, opf_walk *axes, const opf_call *call) {
    memset(walk, 0, sizeof *walk);
    opf_walk_init(axes, call, opf_primary_of(call)->rank - 1);
    return axes->rows ? add_gaps(walk, axes, true) : 0;
}

static opf_status check_gap_count(const opf_call *call, opf_error *error) {
    if (opf_primary_of(call)->rank <= OPF_CUDA_MAX_GAPS)
        return OPF_OK;
    opf_cuda_walk walk;
    opf_walk axes;
    const bool on_rows = opf_traits_of(call->op).is_on_rows ||
                         (call->op->collective && call->op->collective->finishes_on_rows);
    const int terms =
        on_rows ? opf_cuda_walk_rows(&walk, &axes, call) : opf_cuda_walk_elements(&walk, call);
    if (terms <= OPF_CUDA_MAX_GAPS)
        return OPF_OK;
    return OPF_FAIL(
        error, OPF_UNIMPLEMENTED,
        "%s: its operands have gaps, or repeat, along %d axes, but on a GPU the limit is "
        "%d",
        call->op->name, terms, OPF_CUDA_MAX_GAPS);
}

/* An op that was built against opforge 0.1 refuses other views itself, unless only its CUDA kernels
 * are that old. */
static opf_status check_one_gap_each(const opf_call *call, opf_error *error) {
    const opf_op *op = call->op;
    bool has_one = opf_traits_of(op).is_element_wise;
    for (size_t i = 0; i < op->input_count; i++)
        has_one &= !opf_view_has_many_strides(&call->input_views[i]) && !op->inputs[i].broadcast;
    for (size_t i = 0; i < op->output_count; i++)
        has_one &= !opf_view_has_many_strides(&call->output_views[i]);
    if (has_one || !opf_needs_walk(call))
        return OPF_OK;
    return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                    "%s: its CUDA kernels were built against opforge 0.1, and cannot follow these "
                    "strides: build them again",
                    op->name);
}

opf_status opf_cuda_check_strides(const opf_call *call, const opf_cuda_kernels *kernels,
                                  opf_error *error) {
    return kernels->walks ? check_gap_count(call, error) : check_one_gap_each(call, error);
}

bool opf_cuda_walk_keeps_packs(const opf_cuda_walk *walk, size_t lanes) {
    bool keeps = true;
    for (int term = 0; term < walk->count; term++) {
        keeps &= walk->runs[term].value % lanes == 0;
        for (size_t i = 0; i < OPF_COUNT(walk->gaps); i++)
            keeps &= walk->gaps[i][term] % lanes == 0;
    }
    return keeps;
}
