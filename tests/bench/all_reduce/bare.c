#include "bare.h"

#include "opforge/nn/ops.h"

#include <sched.h>
#include <string.h>

enum { FLAG_LIMIT_BYTES = 4096, REST_OF_LINE = 56 };

static void exchange_flags(bare_rank *self) {
    const long side = self->round++ & 1;
    atomic_store_explicit(&self->flags[self->rank].sides[side].round, self->round,
                          memory_order_release);
    for (int rank = 0, spins = 0; rank < self->size; rank++)
        while (rank != self->rank &&
               atomic_load(&self->flags[rank].sides[side].round) < self->round)
            if (self->size > 2 || ++spins > 100000)
                sched_yield();
}

static size_t element_size(const message *m) {
    return m->is_bf16 ? 2 : 4;
}

void limit(void *self, const message *m) {
    const size_t bytes = m->count * element_size(m);
    if (bytes > FLAG_LIMIT_BYTES)
        memcpy(m->kind == BROADCAST ? m->residual : m->output, m->input, bytes);
    else
        exchange_flags(self);
}

/* Takes one round, and returns where the bytes of the rank `from` lie. Sends nothing for NULL. */
static char *trade(bare_rank *self, const char *own, size_t length, int from) {
    const long side = self->round & 1;
    const size_t start = length > REST_OF_LINE ? REST_OF_LINE : 0;
    if (own)
        memcpy(self->flags[self->rank].sides[side].bytes + start, own, length);
    exchange_flags(self);
    return self->flags[from].sides[side].bytes + start;
}

void hand_over(void *argument, const message *m) {
    bare_rank *self = argument;
    const size_t share = m->kind == GATHER || m->kind == SCATTER ? (size_t)self->size : 1;
    const size_t bytes = m->count * element_size(m) / share;
    const int from = m->kind == BROADCAST ? m->root : (self->rank + 1) % self->size;
    for (size_t at = 0; at < bytes; at += SLOT_BYTES) {
        const size_t length = bytes - at < SLOT_BYTES ? bytes - at : SLOT_BYTES;
        const char *own = (const char *)m->input + at;
        char *output = (char *)m->output + at;
        if (m->kind == GATHER)
            memcpy(output + bytes, own, length);
        const char *arrived =
            trade(self, m->kind != BROADCAST || self->rank == from ? own : NULL, length, from);
        if (self->rank != from)
            memcpy(output, arrived, length);
    }
}

void hand_over_and_norm(void *argument, const message *m) {
    bare_rank *self = argument;
    const opf_dtype dtype = m->is_bf16 ? OPF_BF16 : OPF_F32;
    const size_t bytes = m->count * element_size(m);
    for (size_t at = 0; at < bytes; at += SLOT_BYTES) {
        const size_t length = bytes - at < SLOT_BYTES ? bytes - at : SLOT_BYTES;
        const int64_t shape[] = {(int64_t)(length / element_size(m) / CHANNELS), CHANNELS};
        char *own = (char *)m->input + at;
        const opf_tensor x = opf_tensor_wrap(
            trade(self, own, length, (self->rank + 1) % self->size), dtype, 2, shape);
        const opf_tensor residual = opf_tensor_wrap((char *)m->residual + at, dtype, 2, shape);
        const opf_tensor weight = opf_tensor_wrap(m->bias, dtype, 1, shape + 1);
        const opf_tensor sum = opf_tensor_wrap((char *)m->output + at, dtype, 2, shape);
        const opf_tensor y = opf_tensor_wrap(own, dtype, 2, shape);
        must(opfnn_add_rms_norm(self->calls.context, &x, &residual, &weight, NULL, &sum, &y,
                                &self->calls.error),
             &self->calls);
    }
}
