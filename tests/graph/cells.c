/* The bodies of the ops in specs/cells.lua. The cells have no lock: only the order of effects keeps
 * threads from racing on them. */
#include "core/call.h"
#include "graph/suites.h"

#include <stdatomic.h>

enum { ATTR_ID };

static uint64_t cell, other_cell;
static _Atomic uint64_t readings; /* a sum, since reads may pass each other */

static uint64_t stir(uint64_t digest, uint64_t word) {
    digest = (digest ^ word) * 0x9E3779B97F4A7C15U + 1;
    return digest ^ digest >> 29;
}

static opf_status write_to(uint64_t *target, const opf_call *call) {
    *target = stir(stir(*target, (uint64_t)call->attrs[ATTR_ID].integer), call->input_count);
    for (size_t i = 0; call->input_count && i < call->input_views[0].elements; i++)
        *target = stir(*target, ((const float *)call->inputs[0]->data)[i] > 0.25F);
    return OPF_OK;
}

opf_status write_cell_cpu(const opf_call *call, opf_error *error) {
    (void)error;
    return write_to(&cell, call);
}

opf_status write_other_cell_cpu(const opf_call *call, opf_error *error) {
    (void)error;
    return write_to(&other_cell, call);
}

opf_status read_cell_cpu(const opf_call *call, opf_error *error) {
    (void)error;
    readings += stir(cell, (uint64_t)call->attrs[ATTR_ID].integer);
    const float *x = call->inputs[0]->data;
    for (size_t i = 0; i < call->input_views[0].elements; i++)
        ((float *)call->outputs[0]->data)[i] = x[i] + (float)(cell % 64) / 64;
    return OPF_OK;
}

uint64_t take_cell_digest(void) {
    const uint64_t digest = stir(stir(cell, other_cell), readings);
    readings = cell = other_cell = 0;
    return digest;
}
