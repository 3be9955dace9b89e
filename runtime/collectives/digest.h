/* A hash of the facts in a call's signature. Ranks compare these, and fetch signatures only to
 * explain. Like the checks, it is compiled into each op. */
#ifndef OPF_COLLECTIVES_DIGEST_H
#define OPF_COLLECTIVES_DIGEST_H

#include "core/call.h"
#include "core/hash.h"

/* Defines the function called name, for the op's constant description. */
#define OPF_DEFINE_DIGEST(name, op)              \
    extern const opf_op op;                      \
    static uint64_t name(const opf_call *call) { \
        return opf_digest_of(&(op), call);       \
    }

/* The bits of an attribute's value, or 0 if ranks may differ in it. */
OPF_PER_OP int64_t opf_attr_shared_bits(const opf_op *op, const opf_call *call, size_t attr) {
    const opf_attr_kind kind = op->attrs[attr].kind;
    const opf_collective_info *roles = op->collective;
    const char *text = call->attrs[attr].string;
    if (kind == OPF_ATTR_STRING && (int)attr != roles->hint)
        return (int64_t)opf_hash_bytes(0, text, strlen(text));
    if (kind == OPF_ATTR_STRING || kind == OPF_ATTR_INTS || (int)attr == roles->timeout ||
        (int)attr == roles->key)
        return 0;
    return call->attrs[attr].integer;
}

OPF_PER_OP uint64_t opf_hash_host_inputs(const opf_op *op, const opf_call *call) {
    uint64_t hash = 0;
    for (size_t i = 0; !opf_traits_of(op).is_generated && i < call->input_count; i++) {
        const opf_view *view = &call->input_views[i];
        if (opf_input_info(op, i)->on_host)
            hash = opf_hash_bytes(hash, view->data, view->elements * view->element_size);
    }
    return hash;
}

/* The control bits for rounding and flushing. They are 0 by default, on every architecture. */
OPF_PER_OP int64_t opf_call_float_mode(const opf_op *op, const opf_call *call) {
    const bool merges = opf_traits_of(op).reduces_ranks || op->collective->order_plus_1;
    if (call->device.type != OPF_CPU || !merges)
        return 0;
#if defined(__x86_64__)
    return __builtin_ia32_stmxcsr() & 0xE040;
#elif defined(__aarch64__)
    int64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control & 0x1C00000;
#else
    return 0;
#endif
}

/* Each fact is hashed with its own seed and then added, so that none waits for the one before. */
OPF_PER_OP uint64_t opf_digest_term(uint64_t place, int64_t fact) {
    return opf_hash_word(opf_hash_word((place + 1) * 0xD1B54A32D192ED03U, (uint64_t)fact), 0);
}

/* The input whose shape the ranks compare. A barrier has none. */
OPF_PER_OP const opf_tensor *opf_agreed_input(const opf_op *op, const opf_call *call) {
    static const opf_tensor nothing;
    return op->input_count ? call->inputs[op->primary] : &nothing;
}

OPF_PER_OP uint64_t opf_digest_of(const opf_op *op, const opf_call *call) {
    const opf_tensor *input = opf_agreed_input(op, call);
    uint64_t digest = opf_hash_bytes(0, op->name, strlen(op->name));
    OPF_FOR_ALL(attr, op->attr_count)
        digest += opf_digest_term(attr, opf_attr_shared_bits(op, call, attr));
    digest += opf_digest_term(OPF_MAX_ATTRS, opf_call_float_mode(op, call) << 16 |
                                                 (int64_t)call->device.type << 8 | input->rank);
    for (int axis = 0; axis < input->rank; axis++)
        digest += opf_digest_term(OPF_MAX_ATTRS + 1 + (uint64_t)axis, input->shape[axis]);
    return digest + opf_hash_host_inputs(op, call);
}

#endif
