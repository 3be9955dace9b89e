/* What the collectives of a sharded model give, and the order of pairs. */
#include "collectives/scenario.h"
#include "core/wait.h"
#include "opforge/nn/ops.h"
#include "support/numbers.h"

#include <unistd.h>

/* Around the ends of short mail, of mail and of a chunk, apart and in place, and in every sequence,
 * since they pass through the same buffers. */
static void every_kind_at_every_size(player *self) {
    const int64_t lengths[] = {0,    8,    9,    16,   18,    72,    1536,
                               1544, 3072, 3080, 5003, 65536, 65544, 270001};
    uint64_t shared = (uint64_t)self->size;
    for (size_t i = 0; i < 2 * COUNT(lengths); i++) {
        const size_t first = random_next(&shared) % CALL_KINDS, step = 1 + random_next(&shared) % 6;
        for (size_t kind = 0; kind < CALL_KINDS; kind++)
            CHECK_OK(self, call_kinds[(first + kind * step) % CALL_KINDS].call(self, lengths[i / 2],
                                                                               (int)i, 120));
    }
}

static void every_kind_again_and_again(player *self) {
    const int64_t lengths[] = {8, 1000, 70000};
    for (size_t i = 0; i < 2 * COUNT(lengths); i++)
        for (size_t kind = 0; kind < CALL_KINDS; kind++)
            CHECK_OK(self, call_alike(self, &call_kinds[kind], 5, lengths[i / 2], (int)i, 120));
}

/* Past the cache, where threads work in each other's buffers; then one rank uses threads too. */
static void every_kind_past_the_cache(player *self) {
    for (int number = 14; number < 16; number++) {
        for (size_t kind = 0; kind < CALL_KINDS; kind++)
            CHECK_OK(self, call_kinds[kind].call(self, (2 << 20) + 24, number, 120));
        CHECK_OK(self, opf_context_set_threads(self->context, 1 + 2 * self->rank, &self->error));
    }
}

static void gather_and_broadcast_take_every_type(player *self) {
    enum { ROWS = 3, COLUMNS = 5, MOST_BYTES = ROWS * COLUMNS * 16 };
    for (opf_dtype dtype = OPF_F16; dtype <= OPF_F8E5M2; dtype++) {
        _Alignas(16) char own[MOST_BYTES], all[MOST_PLAYERS * MOST_BYTES];
        const size_t bytes = opf_dtype_size(dtype) * ROWS * COLUMNS;
        for (size_t i = 0; i < bytes; i++)
            own[i] = (char)(i + bytes * (size_t)self->rank);
        const opf_tensor *input = TENSOR(own, dtype, ROWS, COLUMNS);
        opfnn_collective_gather_attrs gather = OPFNN_COLLECTIVE_GATHER_ATTRS_INIT;
        opfnn_collective_broadcast_attrs broadcast = OPFNN_COLLECTIVE_BROADCAST_ATTRS_INIT;
        gather.group_size = broadcast.group_size = self->size;
        broadcast.root = 1;
        CHECK_OK(self, opfnn_collective_gather(
                           self->context, input, &gather,
                           TENSOR(all, dtype, (int64_t)self->size * ROWS, COLUMNS), &self->error));
        for (size_t i = 0; i < bytes * (size_t)self->size; i++)
            CHECK(self, all[i] == (char)i);
        CHECK_OK(self,
                 opfnn_collective_broadcast(self->context, input, &broadcast, input, &self->error));
        CHECK(self, memcmp(own, all + bytes, bytes) == 0);
    }
}

static void a_share_has_the_bits_of_the_whole(player *self) {
    const opf_dtype types[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I32, OPF_I64};
    uint64_t shared = (uint64_t)self->size, own = 100 + (uint64_t)self->rank;
    for (int call = 0; call < 48; call++) {
        const opf_dtype dtype = types[call % COUNT(types)];
        const int64_t rows = 1 + (int64_t)(random_next(&shared) % 3), all_rows = rows * self->size;
        const int64_t columns = (int64_t)(random_next(&shared) % (2U << random_next(&shared) % 13));
        const size_t each = (size_t)(rows * columns), length = each * (size_t)self->size;
        const size_t size = opf_dtype_size(dtype);
        char *whole = must_calloc(length, size), *share = must_calloc(each, size);
        (call % 5 ? fill_with_fractions : fill_with_specials)(dtype, whole, length, &own);
        opf_collective_reduce_attrs attrs = sum_attrs(self);
        opfnn_collective_reduce_scatter_attrs scatter = OPFNN_COLLECTIVE_REDUCE_SCATTER_ATTRS_INIT;
        scatter.group_size = self->size;
        const int merge = call / 6 % 4, final = call / 24, order = (int)(random_next(&shared) % 2);
        attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MIN + merge;
        attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID + final;
        attrs.order = OPF_COLLECTIVE_REDUCE_ORDER_RANKS + order;
        scatter.merge_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_MERGE_OP_MIN + merge;
        scatter.final_op = OPFNN_COLLECTIVE_REDUCE_SCATTER_FINAL_OP_ID + final;
        scatter.order = OPFNN_COLLECTIVE_REDUCE_SCATTER_ORDER_RANKS + order;
        const opf_tensor *input = TENSOR(whole, dtype, all_rows, columns);
        CHECK_OK(self, opfnn_collective_reduce_scatter(self->context, input, &scatter,
                                                       TENSOR(share, dtype, rows, columns),
                                                       &self->error));
        CHECK_OK(self, opf_collective_reduce(self->context, input, &attrs, input, &self->error));
        for (size_t i = 0; i < each; i++)
            CHECK(self, same_element(dtype, share, whole + (size_t)self->rank * each * size, i));
        free(whole);
        free(share);
    }
}

/* ---- Pairs */

/* Sums of these depend on their order. */
static float part_at(int part, int64_t index) {
    const uint32_t bits = (uint32_t)(index * 8 + part) * 2654435761U;
    return (float)(int32_t)bits / (float)(1U << (bits >> 8 & 15));
}

/* Level by level, as the manual defines it. */
static float sum_in_pairs(int first, int count, int64_t index) {
    float sums[MOST_PLAYERS] = {0};
    for (int i = 0; i < count; i++)
        sums[i] = part_at(first + i, index);
    for (; count > 1; count = (count + 1) / 2)
        for (int i = 0; i < count; i += 2)
            sums[i / 2] = i + 1 < count ? sums[i] + sums[i + 1] : sums[i];
    return sums[0];
}

/* Each rank sums its own parts in pairs too. Returns whether rank order would have differed. */
static bool check_sum_of_parts(player *self, int parts, int64_t length) {
    const int each = parts / self->size;
    float *data = must_calloc((size_t)length, sizeof *data);
    for (int64_t i = 0; i < length; i++)
        data[i] = sum_in_pairs(self->rank * each, each, i);
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.order = OPF_COLLECTIVE_REDUCE_ORDER_PAIRS;
    CHECK_OK(self, reduce(self, &attrs, OPF_F32, length, data));
    bool order_shows = false;
    for (int64_t i = 0; i < length; i++) {
        CHECK(self, data[i] == sum_in_pairs(0, parts, i));
        float in_rank_order = sum_in_pairs(0, each, i);
        for (int rank = 1; rank < self->size; rank++)
            in_rank_order += sum_in_pairs(rank * each, each, i);
        order_shows |= data[i] != in_rank_order;
    }
    free(data);
    return order_shows;
}

/* On 1, 2, 4 and 8 ranks that is a sum of 8 parts, which must not depend on the ranks. */
static void pairs_give_one_sum_of_eight_parts(player *self) {
    const int parts = 8 % self->size == 0 ? 8 : self->size;
    check_sum_of_parts(self, parts, 3);
    CHECK(self, check_sum_of_parts(self, parts, 201) == (self->size > 3));
    CHECK(self, check_sum_of_parts(self, parts, 20011) == (self->size > 3));
}

/* 256 + 1 is no bf16, and so a partial sum that was rounded would lose both ones. */
static void pairs_are_rounded_once(player *self) {
    uint16_t held = self->rank % 2 ? 0x3F80 /* 1 */ : self->rank ? 0xC380 : 0x4380 /* 256 */;
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.order = OPF_COLLECTIVE_REDUCE_ORDER_PAIRS;
    CHECK_OK(self, reduce(self, &attrs, OPF_BF16, 1, &held));
    CHECK(self, held == 0x4000 /* 2 */);
}

/* A program that was written before the order, and never used the initialiser. */
static void an_order_left_at_zero_is_rank_order(player *self) {
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    float held = (float[]){1e8F, 1, -1e8F, 1}[self->rank];
    memset(&attrs.order, 0, sizeof attrs.order);
    attrs.struct_size =
        self->rank % 2 ? sizeof attrs : offsetof(opf_collective_reduce_attrs, order);
    CHECK_OK(self, reduce(self, &attrs, OPF_F32, 1, &held));
    CHECK(self, held == 1);
}

/* ---- The fused norm */

/* Each rank has a residual of its own. */
static void check_fused_norm(player *self, opf_dtype dtype, const int64_t *shape, int order) {
    const size_t count = (size_t)(shape[0] * shape[1]), bytes = count * opf_dtype_size(dtype);
    char *memory = must_calloc(6 * bytes + (size_t)shape[1] * 8, 1);
    opf_tensor all[6];
    for (size_t i = 0; i < COUNT(all); i++)
        all[i] = opf_tensor_wrap(memory + i * bytes, dtype, 2, shape);
    const opf_tensor *weight = TENSOR(memory + 6 * bytes, dtype, shape[1]);
    uint64_t own = (uint64_t)self->rank + count;
    fill_with_fractions(dtype, memory, 2 * count, &own);
    fill_with_fractions(dtype, weight->data, (size_t)shape[1], &own);
    opfnn_collective_reduce_add_rms_norm_attrs fused =
        OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ATTRS_INIT;
    opfnn_add_rms_norm_attrs norm = OPFNN_ADD_RMS_NORM_ATTRS_INIT;
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    fused.group_size = self->size;
    fused.epsilon = norm.epsilon = 0.25;
    fused.order = OPFNN_COLLECTIVE_REDUCE_ADD_RMS_NORM_ORDER_RANKS + order;
    attrs.order = OPF_COLLECTIVE_REDUCE_ORDER_RANKS + order;
    CHECK_OK(self, opfnn_collective_reduce_add_rms_norm(self->context, &all[0], &all[1], weight,
                                                        &fused, &all[2], &all[3], &self->error));
    CHECK_OK(self, opf_collective_reduce(self->context, &all[0], &attrs, &all[0], &self->error));
    CHECK_OK(self, opfnn_add_rms_norm(NULL, &all[0], &all[1], weight, &norm, &all[4], &all[5],
                                      &self->error));
    CHECK(self, memcmp(all[2].data, all[4].data, 2 * bytes) == 0);
    free(memory);
}

/* As mail, with fewer rows than ranks, in whole rows over several chunks, and longer than a piece.
 */
static void the_fused_norm_has_the_bits_of_two_calls(player *self) {
    const int64_t shapes[][2] = {{0, 5},   {3, 0},    {2, 3},     {1, 4096},
                                 {900, 3}, {9, 1031}, {150, 577}, {2, 33001}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        for (opf_dtype dtype = OPF_F16; dtype <= OPF_F64; dtype++)
            if (shapes[i][0] * shapes[i][1] < 10000 || (i + dtype + (size_t)self->size) % 2)
                check_fused_norm(self, dtype, shapes[i], (int)(i + dtype / 2) % 2);
}

/* The ranks have different numbers of them. */
static void the_fused_norm_on_several_threads(player *self) {
    CHECK_OK(self, opf_context_set_threads(self->context, 1 + self->rank % 3, &self->error));
    check_fused_norm(self, OPF_F32, (int64_t[]){131, 1000}, 0);
}

/* ---- Barriers */

static opf_status barrier_op(player *self) {
    opfnn_collective_barrier_attrs attrs = OPFNN_COLLECTIVE_BARRIER_ATTRS_INIT;
    attrs.group_size = self->size;
    return opfnn_collective_barrier(self->context, &attrs, &self->error);
}

/* All the ranks of these tests have one clock. */
static void nobody_leaves_a_barrier_before_the_last_has_come(player *self) {
    for (int late = 0; late < 2 * self->size; late++) {
        if (self->rank == late / 2)
            usleep(3000);
        double came = opf_now();
        CHECK_OK(self,
                 late % 2 ? barrier_op(self) : opf_group_barrier(self->group, 0, &self->error));
        const double left = opf_now();
        opf_collective_reduce_attrs attrs = sum_attrs(self);
        attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX;
        CHECK_OK(self, reduce(self, &attrs, OPF_F64, 1, &came));
        CHECK(self, left >= came);
    }
}

const scenario sharded[] = {
    SCENARIO(every_kind_at_every_size, 0),
    SCENARIO(every_kind_again_and_again, 3),
    SCENARIO(every_kind_past_the_cache, 2),
    SCENARIO(the_fused_norm_on_several_threads, 0),
    SCENARIO(gather_and_broadcast_take_every_type, 3),
    SCENARIO(a_share_has_the_bits_of_the_whole, 0),
    SCENARIO(pairs_give_one_sum_of_eight_parts, 0),
    SCENARIO(pairs_are_rounded_once, 4),
    SCENARIO(an_order_left_at_zero_is_rank_order, 4),
    SCENARIO(the_fused_norm_has_the_bits_of_two_calls, 0),
    SCENARIO(nobody_leaves_a_barrier_before_the_last_has_come, 3),
    {NULL, NULL, 0},
};
