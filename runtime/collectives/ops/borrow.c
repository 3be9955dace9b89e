/* A reduce-scatter runs the very kernels of CollectiveReduce, so the two cannot differ in a bit. */
#include "collectives/ops/plans.h"

#include <string.h>

/* For each attribute of the borrower, four bits: the number of the lender's of that name. */
static _Atomic uint64_t places;
static _Atomic(const opf_op *) lender, borrower; /* whom those are for */

static opf_status find_place(const opf_op *op, const opf_attr_info *attr, uint64_t *place,
                             opf_error *error) {
    for (*place = 0; *place < op->attr_count; ++*place)
        if (strcmp(op->attrs[*place].name, attr->name) == 0 && op->attrs[*place].kind == attr->kind)
            return OPF_OK;
    return OPF_FAIL(error, OPF_FAILED_PRECONDITION, "%s has no attribute %s to merge with",
                    op->name, attr->name);
}

static opf_status match_attrs(const opf_op *op, opf_op_finder *find, opf_error *error) {
    _Static_assert(OPF_MAX_ATTRS <= 16, "a place has four bits");
    const opf_op *found = NULL;
    uint64_t all = 0, place = 0;
    OPF_TRY(find(OPF_LENDER_NAME, &found, error));
    for (size_t i = 0; i < op->attr_count; i++) {
        OPF_TRY(find_place(found, &op->attrs[i], &place, error));
        all |= place << 4 * i;
    }
    places = all;
    lender = found;
    borrower = op;
    return OPF_OK;
}

opf_status opf_borrow_merge(const opf_call *call, opf_op_finder *find, opf_call *merging,
                            opf_error *error) {
    if (borrower != call->op)
        OPF_TRY(match_attrs(call->op, find, error));
    opf_call_init(merging, lender, call->context, call->inputs, NULL);
    const uint64_t all = places;
    for (size_t i = 0; i < call->op->attr_count; i++)
        merging->attrs[all >> 4 * i & 15] = call->attrs[i];
    opf_result_shape result;
    return opf_call_verify(merging, &result, error);
}
