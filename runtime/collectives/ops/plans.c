/* The plan of each collective. */
#include "collectives/ops/plans.h"

#include <inttypes.h>
#include <string.h>

opf_status opf_plan_all_reduce(opf_collective *plan, const opf_group *group, opf_error *error) {
    (void)group, (void)error;
    plan->merging = plan->call;
    if (opf_finishes_on_rows(plan))
        plan->output = NULL;
    return OPF_OK;
}

/* The call's checks have let it be any one of the shares. */
static opf_status check_share(const opf_collective *plan, const opf_group *group, bool of_input,
                              opf_error *error) {
    const char *whole = of_input ? plan->input : plan->output;
    const char *share = of_input ? plan->output : plan->input;
    const size_t offset = (uintptr_t)share - (uintptr_t)whole;
    if (offset >= (size_t)group->size * plan->bytes || offset == (size_t)group->rank * plan->bytes)
        return OPF_OK;
    const char *names[] = {plan->op->inputs[0].name, plan->op->outputs[0].name};
    return OPF_REFUSE(error, "%s: %s lies on share %zu of %s, but rank %d may use only share %d",
                      plan->op->name, names[of_input], offset / plan->bytes, names[!of_input],
                      group->rank, group->rank);
}

opf_status opf_plan_gather(opf_collective *plan, const opf_group *group, opf_error *error) {
    plan->output_pitch = plan->bytes;
    return check_share(plan, group, false, error);
}

opf_status opf_plan_scatter(opf_collective *plan, const opf_group *group, opf_error *error) {
    const opf_view *output = &plan->call->output_views[0];
    plan->input_pitch = plan->bytes = output->elements * output->element_size;
    return check_share(plan, group, true, error);
}

opf_status opf_plan_broadcast(opf_collective *plan, const opf_group *group, opf_error *error) {
    enum { ROOT = 4 }; /* the attribute */
    const int64_t root = plan->call->attrs[ROOT].integer;
    if (root >= group->size)
        return OPF_REFUSE(error, "%s: %s is %" PRId64 ", but the ranks run from 0 to %d",
                          plan->op->name, plan->op->attrs[ROOT].name, root, group->size - 1);
    plan->route = (opf_route){(int)root, root == group->rank ? OPF_ALL_RANKS : OPF_NO_RANK};
    return OPF_OK;
}

/* ---- Permuting */

enum { PAIRS = 1 }; /* the input */

static opf_status check_column(const opf_call *call, size_t column, int ranks, opf_error *error) {
    const char *op = call->op->name, *name = call->op->inputs[PAIRS].name;
    const char *role = column ? "target" : "source";
    const int32_t *pairs = call->inputs[PAIRS]->data;
    bool is_named[OPF_MAX_GROUP_SIZE];
    memset(is_named, 0, (size_t)ranks);
    for (size_t row = 0; row < (size_t)call->inputs[PAIRS]->shape[0]; row++) {
        const int32_t rank = pairs[2 * row + column];
        if (rank < 0 || rank >= ranks)
            return OPF_REFUSE(
                error, "%s: row %zu of %s has the %s %" PRId32 ", but the ranks run from 0 to %d",
                op, row, name, role, rank, ranks - 1);
        if (is_named[rank])
            return OPF_REFUSE(error, "%s: %s has the %s %" PRId32 " twice, but may have each once",
                              op, name, role, rank);
        is_named[rank] = true;
    }
    return OPF_OK;
}

static opf_status check_pairs(const opf_call *call, int ranks, opf_error *error) {
    const opf_tensor *table = call->inputs[PAIRS];
    if (table->shape[1] != 2)
        return OPF_REFUSE(error, "%s: %s is %s, but must have 2 columns: source and target",
                          call->op->name, call->op->inputs[PAIRS].name, opf_shape_of(table).text);
    OPF_TRY(check_column(call, 0, ranks, error));
    return check_column(call, 1, ranks, error);
}

static opf_route route_of(const opf_call *call, int rank) {
    const int32_t *pairs = call->inputs[PAIRS]->data;
    opf_route route = {OPF_NO_RANK, OPF_NO_RANK};
    for (size_t row = 0; row < (size_t)call->inputs[PAIRS]->shape[0]; row++) {
        if (pairs[2 * row] == rank)
            route.target = pairs[2 * row + 1];
        if (pairs[2 * row + 1] == rank)
            route.source = pairs[2 * row];
    }
    return route;
}

opf_status opf_plan_permute(opf_collective *plan, const opf_group *group, opf_error *error) {
    OPF_TRY(check_pairs(plan->call, group->size, error));
    plan->route = route_of(plan->call, group->rank);
    plan->is_pairwise = true;
    return OPF_OK;
}
