#include "calls.h"

#include "opforge/nn/ops.h"

#include <stdio.h>
#include <stdlib.h>

void must(opf_status status, const caller *self) {
    if (status != OPF_OK) {
        fprintf(stderr, "%s\n", self->error.message);
        exit(1);
    }
}

#define TENSOR(m, field, ...)                                                  \
    (&(opf_tensor){.data = (m)->field,                                         \
                   .dtype = (m)->is_bf16 ? OPF_BF16 : OPF_F32,                 \
                   .rank = sizeof((int64_t[]){__VA_ARGS__}) / sizeof(int64_t), \
                   .shape = (int64_t[]){__VA_ARGS__}})
#define ROWS(m, field) TENSOR(m, field, (int64_t)(m)->count / CHANNELS, CHANNELS)

static void sum(void *argument, const message *m) {
    caller *self = argument;
    opf_collective_reduce_attrs attrs = OPF_COLLECTIVE_REDUCE_ATTRS_INIT;
    attrs.group_size = self->size;
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
    attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
    must(opf_collective_reduce(self->context, TENSOR(m, input, (int64_t)m->count), &attrs,
                               TENSOR(m, output, (int64_t)m->count), &self->error),
         self);
}

static void gather(caller *self, const message *m) {
    opfnn_collective_gather_attrs attrs = OPFNN_COLLECTIVE_GATHER_ATTRS_INIT;
    attrs.group_size = self->size;
    must(opfnn_collective_gather(self->context, TENSOR(m, input, (int64_t)m->count / self->size),
                                 &attrs, TENSOR(m, output, (int64_t)m->count), &self->error),
         self);
}

static void scatter(caller *self, const message *m) {
    opfnn_collective_reduce_scatter_attrs attrs = OPFNN_COLLECTIVE_REDUCE_SCATTER_ATTRS_INIT;
    attrs.group_size = self->size;
    attrs.merge_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_ADD;
    attrs.final_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_ID;
    must(opfnn_collective_reduce_scatter(self->context, TENSOR(m, input, (int64_t)m->count), &attrs,
                                         TENSOR(m, output, (int64_t)m->count / self->size),
                                         &self->error),
         self);
}

static void broadcast(caller *self, const message *m) {
    opfnn_collective_broadcast_attrs attrs = OPFNN_COLLECTIVE_BROADCAST_ATTRS_INIT;
    attrs.group_size = self->size;
    attrs.root = m->root;
    const opf_tensor *held = TENSOR(m, input, (int64_t)m->count);
    must(opfnn_collective_broadcast(self->context, held, &attrs, held, &self->error), self);
}

void any_kind(void *self, const message *m) {
    if (m->kind == SUM)
        sum(self, m);
    else
        (m->kind == GATHER ? gather : m->kind == SCATTER ? scatter : broadcast)(self, m);
}

/* As a model would: the sum is in place, and the normed rows go there too. */
void two_calls(void *argument, const message *m) {
    caller *self = argument;
    const opf_tensor *input = ROWS(m, input);
    sum(self, &(message){SUM, m->is_bf16, m->count, .input = m->input, .output = m->input});
    must(opfnn_add_rms_norm(self->context, input, ROWS(m, residual), TENSOR(m, bias, CHANNELS),
                            NULL, ROWS(m, output), input, &self->error),
         self);
}

void fused_norm(void *argument, const message *m) {
    caller *self = argument;
    const opf_tensor *input = ROWS(m, input);
    opfnn_collective_reduce_add_rms_norm_attrs attrs =
        OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ATTRS_INIT;
    attrs.group_size = self->size;
    must(opfnn_collective_reduce_add_rms_norm(self->context, input, ROWS(m, residual),
                                              TENSOR(m, bias, CHANNELS), &attrs, ROWS(m, output),
                                              input, &self->error),
         self);
}

void three_calls(void *argument, const message *m) {
    caller *self = argument;
    const opf_tensor *output = ROWS(m, output);
    sum(self, m);
    must(opf_bias_add(self->context, output, TENSOR(m, bias, CHANNELS), NULL, output, &self->error),
         self);
    must(opf_add_v2(self->context, output, ROWS(m, residual), NULL, output, &self->error), self);
}

void fused_bias(void *argument, const message *m) {
    caller *self = argument;
    opf_collective_reduce_bias_add_attrs attrs = OPF_COLLECTIVE_REDUCE_BIAS_ADD_ATTRS_INIT;
    attrs.group_size = self->size;
    must(opf_collective_reduce_bias_add(self->context, ROWS(m, input), TENSOR(m, bias, CHANNELS),
                                        ROWS(m, residual), &attrs, ROWS(m, output), &self->error),
         self);
}

void join(caller *self) {
    self->size = opf_group_size(self->group);
    must(opf_group_join(self->group, 60, &self->error), self);
    must(opf_context_new((opf_device){OPF_CPU, 0}, &self->context, &self->error), self);
    must(opf_context_set_threads(self->context, 1, &self->error), self);
    must(opf_context_set_group(self->context, 0, self->group, &self->error), self);
}

void leave(caller *self) {
    opf_context_free(self->context);
    opf_group_free(self->group);
}
