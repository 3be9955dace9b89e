/* One call of each kind, on values that depend on the call's number. Each checks its result if the
 * call succeeds, and frees its buffers at once, so that a sanitizer would catch a late peer. */
#include "collectives/scenario.h"
#include "opforge/nn/ops.h"

#define GROUP_ATTRS(op, OP)             \
    op##_attrs attrs = OP##_ATTRS_INIT; \
    attrs.group_size = self->size;      \
    attrs.timeout_seconds = timeout

static uint32_t word_at(int rank, int64_t index, int number) {
    return ((uint32_t)index + (uint32_t)number) * (uint32_t)(rank + 1);
}

static void fill_words(uint32_t *words, int64_t length, int rank, int number) {
    for (int64_t i = 0; i < length; i++)
        words[i] = word_at(rank, i, number);
}

static bool are_words(const uint32_t *words, int64_t length, int rank, int number) {
    uint32_t wrong = 0;
    for (int64_t i = 0; i < length; i++)
        wrong |= words[i] ^ word_at(rank, i, number);
    return !wrong;
}

/* The rank whose words equal the sum of all the ranks'. */
static int rank_of_sum(const player *self) {
    return self->size * (self->size + 1) / 2 - 1;
}

static bool is_in_place(int number) {
    return number % 2;
}

opf_status checked_sum(player *self, int64_t length, int number, double timeout) {
    uint32_t *data = must_calloc((size_t)length, sizeof *data);
    fill_words(data, length, self->rank, number);
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.timeout_seconds = timeout;
    const opf_status status = reduce(self, &attrs, OPF_I32, length, data);
    CHECK(self, status != OPF_OK || are_words(data, length, rank_of_sum(self), number));
    free(data);
    return status;
}

static opf_status checked_gather(player *self, int64_t length, int number, double timeout) {
    const int64_t each = length / self->size, all = each * self->size;
    uint32_t *whole = must_calloc((size_t)(all + each), sizeof *whole);
    uint32_t *own = whole + (is_in_place(number) ? self->rank * each : all);
    fill_words(own, each, self->rank, number);
    GROUP_ATTRS(opfnn_collective_gather, OPFNN_COLLECTIVE_GATHER);
    const opf_status status =
        opfnn_collective_gather(self->context, TENSOR(own, OPF_U32, each), &attrs,
                                TENSOR(whole, OPF_U32, all), &self->error);
    for (int rank = 0; status == OPF_OK && rank < self->size; rank++)
        CHECK(self, are_words(whole + rank * each, each, rank, number));
    free(whole);
    return status;
}

static opf_status checked_scatter(player *self, int64_t length, int number, double timeout) {
    const int64_t each = length / self->size, all = each * self->size;
    uint32_t *whole = must_calloc((size_t)(all + each), sizeof *whole);
    uint32_t *own = whole + (is_in_place(number) ? self->rank * each : all);
    fill_words(whole, all, self->rank, number);
    GROUP_ATTRS(opfnn_collective_reduce_scatter, OPFNN_COLLECTIVE_REDUCE_SCATTER);
    attrs.merge_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_ADD;
    attrs.final_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_ID;
    const opf_status status =
        opfnn_collective_reduce_scatter(self->context, TENSOR(whole, OPF_I32, all), &attrs,
                                        TENSOR(own, OPF_I32, each), &self->error);
    CHECK(self, status != OPF_OK ||
                    are_words(own, each, rank_of_sum(self), number + (int)(self->rank * each)));
    CHECK(self, is_in_place(number) || are_words(whole, all, self->rank, number));
    free(whole);
    return status;
}

static opf_status checked_broadcast(player *self, int64_t length, int number, double timeout) {
    uint32_t *input = must_calloc((size_t)length, 2 * sizeof *input);
    uint32_t *output = input + (is_in_place(number) ? 0 : length);
    fill_words(input, length, self->rank, number);
    GROUP_ATTRS(opfnn_collective_broadcast, OPFNN_COLLECTIVE_BROADCAST);
    attrs.root = number / 2 % self->size;
    const opf_status status =
        opfnn_collective_broadcast(self->context, TENSOR(input, OPF_U32, length), &attrs,
                                   TENSOR(output, OPF_U32, length), &self->error);
    CHECK(self, status != OPF_OK || are_words(output, length, (int)attrs.root, number));
    free(input);
    return status;
}

static opf_status checked_shift(player *self, int64_t length, int number, double timeout) {
    uint32_t *input = must_calloc((size_t)length, 2 * sizeof *input);
    uint32_t *output = input + (is_in_place(number) ? 0 : length);
    int32_t pairs[MOST_PLAYERS][2];
    for (int rank = 0; rank < self->size; rank++) {
        pairs[rank][0] = (rank + 1) % self->size;
        pairs[rank][1] = rank;
    }
    fill_words(input, length, self->rank, number);
    GROUP_ATTRS(opf_collective_permute, OPF_COLLECTIVE_PERMUTE);
    const opf_status status = opf_collective_permute(self->context, TENSOR(input, OPF_U32, length),
                                                     TENSOR(pairs, OPF_I32, self->size, 2), &attrs,
                                                     TENSOR(output, OPF_U32, length), &self->error);
    CHECK(self, status != OPF_OK || are_words(output, length, pairs[self->rank][0], number));
    free(input);
    return status;
}

/* Its sums are exact, and AddRMSNorm says what follows from them. */
static opf_status checked_norm(player *self, int64_t length, int number, double timeout) {
    const int64_t rows = 1 + number / 2 % 9, columns = length / rows, count = rows * columns;
    float *input = must_calloc((size_t)(6 * count + columns), sizeof *input);
    float *residual = input + count, *wanted = residual + count, *weight = input + 6 * count;
    float *sum = is_in_place(number) ? residual : input + 4 * count;
    float *y = is_in_place(number) ? input : input + 5 * count;
    for (int64_t i = 0; i < count; i++) {
        const float unit = (float)((i + number) % 251);
        input[i] = unit * (float)(self->rank + 1);
        wanted[i] = unit * (float)(rank_of_sum(self) + 1);
        residual[i] = (float)(i % 7 + self->rank);
    }
    for (int64_t i = 0; i < columns; i++)
        weight[i] = (float)(i % 5);
#define ROWS(data) TENSOR(data, OPF_F32, rows, columns)
    CHECK_OK(self, opfnn_add_rms_norm(NULL, ROWS(wanted), ROWS(residual),
                                      TENSOR(weight, OPF_F32, columns), NULL, ROWS(wanted),
                                      ROWS(wanted + count), &self->error));
    GROUP_ATTRS(opfnn_collective_reduce_add_rms_norm, OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM);
    const opf_status status = opfnn_collective_reduce_add_rms_norm(
        self->context, ROWS(input), ROWS(residual), TENSOR(weight, OPF_F32, columns), &attrs,
        ROWS(sum), ROWS(y), &self->error);
    const size_t bytes = (size_t)count * sizeof *sum;
    CHECK(self, status != OPF_OK || (memcmp((void *)sum, (void *)wanted, bytes) == 0 &&
                                     memcmp((void *)y, (void *)(wanted + count), bytes) == 0));
    free(input);
    return status;
}

static opf_status checked_barrier(player *self, int64_t length, int number, double timeout) {
    (void)length, (void)number;
    return opf_group_barrier(self->group, timeout, &self->error);
}

const call_kind call_kinds[CALL_KINDS] = {
    {"CollectiveReduce", checked_sum},
    {"CollectiveGather", checked_gather},
    {"CollectiveReduceScatter", checked_scatter},
    {"CollectiveBroadcast", checked_broadcast},
    {"CollectivePermute", checked_shift},
    {"CollectiveReduceAddRMSNorm", checked_norm},
    {"opf_group_barrier", checked_barrier},
};

/* Numbers so far apart have the same root and the same buffers, if calloc gives those again. */
opf_status call_alike(player *self, const call_kind *kind, int times, int64_t length, int number,
                      double timeout) {
    opf_status status = OPF_OK;
    for (int time = 0; status == OPF_OK && time < times; time++)
        status = kind->call(self, length, number + 2 * self->size * time, timeout);
    return status;
}
