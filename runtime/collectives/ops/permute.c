/* CollectivePermute's body: the pairs become this rank's route, and the transport does the rest. */
#include "collectives/group.h"

#include <inttypes.h>
#include <string.h>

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

opf_status opf_check_pairs(const opf_call *call, opf_error *error) {
    const opf_tensor *table = call->inputs[PAIRS];
    const int64_t size = call->attrs[call->op->collective->size].integer;
    const int ranks = size < OPF_MAX_GROUP_SIZE ? (int)size : OPF_MAX_GROUP_SIZE;
    if (table->shape[1] != 2)
        return OPF_REFUSE(error, "%s: %s is %s, but must have 2 columns: source and target",
                          call->op->name, call->op->inputs[PAIRS].name, opf_shape_of(table).text);
    OPF_TRY(check_column(call, 0, ranks, error));
    return check_column(call, 1, ranks, error);
}

opf_route opf_route_of(const opf_call *call, int rank) {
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

opf_status opf_collective_permute_cpu(const opf_call *call, opf_error *error) {
    opf_group *group = NULL;
    opf_collective collective;
    opf_error why;
    if (opf_collective_prepare(call, &group, &collective, &why) != OPF_OK ||
        opf_check_pairs(call, &why) != OPF_OK)
        return opf_call_abandon(call, &why, error);
    OPF_TRY(opf_group_enter(call->op->name, group, error));
    const opf_status status =
        group->transport->permute(group, &collective, opf_route_of(call, group->rank), error);
    opf_group_leave(group);
    return status;
}
