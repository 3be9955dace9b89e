#include "collectives/signature.h"

#include "collectives/digest.h"
#include "core/attr.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static opf_phrase float_mode_phrase(int64_t mode) {
    opf_phrase phrase = {""};
    if (mode)
        opf_phrase_add(&phrase, "the control bits 0x%" PRIx64, (uint64_t)mode);
    else
        opf_phrase_add(&phrase, "the default");
    return phrase;
}

void opf_signature_of(const opf_collective *plan, opf_signature *signature) {
    const opf_call *call = plan->call;
    *signature = (opf_signature){.rank = 1, .shape = {(int64_t)plan->bytes}};
    snprintf(signature->op, sizeof signature->op, "%s", plan->op->name);
    if (!call)
        return;
    signature->float_mode = opf_call_float_mode(call->op, call);
    signature->device_type = call->device.type;
    signature->host_inputs = opf_hash_host_inputs(call->op, call);
    const opf_tensor *input = opf_agreed_input(call->op, call);
    signature->rank = input->rank;
    signature->shape[0] = 0;
    for (int axis = 0; axis < input->rank; axis++)
        signature->shape[axis] = input->shape[axis];
    for (size_t attr = 0; attr < call->op->attr_count; attr++)
        signature->attrs[attr] = opf_attr_shared_bits(call->op, call, attr);
}

static opf_status differ(const opf_op *op, const char *what, int rank, const char *of_rank,
                         const char *of_first, opf_error *error) {
    return OPF_REFUSE(error, "%s: the ranks differ in %s: rank %d has %s, but rank 0 has %s",
                      op->name, what, rank, of_rank, of_first);
}

opf_status opf_signature_mismatch(const opf_op *op, const opf_signature *of_first, int rank,
                                  const opf_signature *of_rank, opf_error *error) {
    if (strcmp(of_rank->op, of_first->op) != 0)
        return differ(op, "op", rank, of_rank->op, of_first->op, error);
    if (of_rank->rank != of_first->rank ||
        memcmp(of_rank->shape, of_first->shape, sizeof of_rank->shape) != 0)
        return differ(op, "shape", rank, opf_shape_phrase((int)of_rank->rank, of_rank->shape).text,
                      opf_shape_phrase((int)of_first->rank, of_first->shape).text, error);
    /* A third rank may be in yet another op, and know nothing of these attributes. */
    for (size_t i = 0; strcmp(op->name, of_first->op) == 0 && i < op->attr_count; i++) {
        const opf_attr_info *attr = &op->attrs[i];
        if (of_rank->attrs[i] == of_first->attrs[i])
            continue;
        if (attr->kind == OPF_ATTR_STRING)
            return OPF_REFUSE(error, "%s: rank %d and rank 0 differ in %s", op->name, rank,
                              attr->name);
        opf_phrase what = {""};
        opf_phrase_add(&what, "%s%s", attr->kind == OPF_ATTR_TYPE ? "type " : "", attr->name);
        return differ(op, what.text, rank,
                      opf_attr_phrase(attr, (opf_attr_value){.integer = of_rank->attrs[i]}).text,
                      opf_attr_phrase(attr, (opf_attr_value){.integer = of_first->attrs[i]}).text,
                      error);
    }
    for (size_t i = 0; of_rank->host_inputs != of_first->host_inputs && i < op->input_count; i++)
        if (op->inputs[i].on_host)
            return OPF_REFUSE(error,
                              "%s: the ranks differ in %s: rank %d has other values than rank 0",
                              op->name, op->inputs[i].name, rank);
    if (of_rank->device_type != of_first->device_type)
        return differ(op, "device", rank, of_rank->device_type == OPF_CPU ? "cpu" : "cuda",
                      of_first->device_type == OPF_CPU ? "cpu" : "cuda", error);
    if (of_rank->float_mode != of_first->float_mode)
        return differ(op, "floating-point rounding or flushing", rank,
                      float_mode_phrase(of_rank->float_mode).text,
                      float_mode_phrase(of_first->float_mode).text, error);
    return OPF_REFUSE(error, "%s: rank %d and rank 0 differ in their calls of %s", op->name, rank,
                      of_first->op);
}
