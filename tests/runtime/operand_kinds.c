/* Broadcast, per-row and rank-0 operands in typed and eager calls. */
#include "core/call.h"
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "support/ranks.h"
#include "test_ops/ops.h"

#define ASSERT_REFUSED(call, text) ASSERT_FAILS(call, OPF_INVALID_ARGUMENT, text)
#define LIST(...) ((int64_t[]){__VA_ARGS__})
#define ALL(...) (const opf_tensor *[]){__VA_ARGS__}, COUNT(((const opf_tensor *[]){__VA_ARGS__}))
#define SINGLE(data, dtype) (&(opf_tensor){data, dtype, 0, NULL, NULL, {OPF_CPU, 0}})
#define STRIDED(data, dtype, shape, strides) \
    (&(opf_tensor){data, dtype, (int)COUNT(shape), shape, strides, {OPF_CPU, 0}})

static opf_status by_name(const char *op, const opf_tensor *const *inputs, size_t input_count,
                          const opf_tensor *const *outputs, size_t output_count, opf_error *error) {
    opf_eager *eager = NULL;
    opf_status status = opf_eager_new(NULL, op, &eager, error);
    for (size_t i = 0; status == OPF_OK && i < input_count; i++)
        status = opf_eager_add_input(eager, inputs[i], error);
    if (status == OPF_OK)
        status = opf_eager_execute_into(eager, outputs, output_count, error);
    opf_eager_free(eager);
    return status;
}

/* Token t turns by t quarters. It is large enough for threads, which start in mid-token. */
static void rope_turns_the_queries_of_a_packed_qkv_in_place(void **state) {
    (void)state;
    enum { TOKENS = 301, HEADS = 9, HALF = 32, PACKED = (HEADS + 3 + 3) * 2 * HALF };
    static float qkv[TOKENS][PACKED], cosine[TOKENS][HALF], sine[TOKENS][HALF];
    for (int token = 0; token < TOKENS; token++) {
        for (int i = 0; i < PACKED; i++)
            qkv[token][i] = (float)(1000 * token + i);
        for (int i = 0; i < HALF; i++) {
            cosine[token][i] = (float)LIST(1, 0, -1, 0)[token % 4];
            sine[token][i] = (float)LIST(0, 1, 0, -1)[token % 4];
        }
    }
    int64_t shape[] = {TOKENS, HEADS, HALF}, strides[] = {PACKED, 2L * HALF, 1};
    const opf_tensor *left = STRIDED(qkv[0], OPF_F32, shape, strides);
    const opf_tensor *right = STRIDED(qkv[0] + HALF, OPF_F32, shape, strides);
    ASSERT_OK(by_name("Rope",
                      ALL(left, right, TENSOR(cosine, OPF_F32, TOKENS, 1, HALF),
                          TENSOR(sine, OPF_F32, TOKENS, 1, HALF)),
                      ALL(left, right), &error));
    for (int token = 0; token < TOKENS; token++) {
        for (int i = 0; i < PACKED; i++) {
            const int own = 1000 * token + i, other = i & HALF ? own - HALF : -(own + HALF);
            const int turned[] = {own, other, -own, -other};
            assert_int_equal((int)qkv[token][i], i < HEADS * 2 * HALF ? turned[token % 4] : own);
        }
    }
}

static void a_map_reads_an_input_of_every_role(void **state) {
    (void)state;
    int16_t x[] = {1, 2, 3, 4, 5, 6, 7, 8}, spread[] = {1, 10, 2, 20}, one = 5;
    int16_t bias[] = {100, 200}, y[8];
    const opf_tensor *whole = TENSOR(x, OPF_I16, 2, 2, 2), *out = TENSOR(y, OPF_I16, 2, 2, 2);
    opf_repeats_in_map_attrs attrs = OPF_REPEATS_IN_MAP_ATTRS_INIT;
    ASSERT_OK(opf_repeats_in_map(NULL, whole, TENSOR(spread, OPF_I16, 2, 1, 2),
                                 SINGLE(&one, OPF_I16), TENSOR(bias, OPF_I16, 2), &attrs, out,
                                 &error));
    assert_memory_equal(y, ((int16_t[]){96, 215, 98, 235, 105, 315, 109, 355}), sizeof y);
    attrs.data_format = OPF_REPEATS_IN_MAP_DATA_FORMAT_NCHW;
    ASSERT_OK(opf_repeats_in_map(NULL, whole, TENSOR(spread, OPF_I16, 2), SINGLE(&one, OPF_I16),
                                 TENSOR(bias, OPF_I16, 2), &attrs, out, &error));
    assert_memory_equal(y, ((int16_t[]){96, 115, 198, 235, 100, 155, 202, 275}), sizeof y);

    ASSERT_REFUSED(opf_repeats_in_map(NULL, whole, TENSOR(y, OPF_I16, 2), SINGLE(&one, OPF_I16),
                                      TENSOR(bias, OPF_I16, 2), NULL, out, &error),
                   "y overlaps spread, but must lie apart from it");
    ASSERT_REFUSED(opf_repeats_in_map(NULL, whole, whole, SINGLE(y, OPF_I16),
                                      TENSOR(bias, OPF_I16, 2), NULL, out, &error),
                   "y overlaps single, but must lie apart from it");
}

static void a_reduce_to_rank_0_merges_every_element(void **state) {
    (void)state;
    double x[] = {1, 2, 3, 4, 5, 6}, spread[] = {1, 10, 100}, value = 2;
    const opf_tensor *single = SINGLE(&value, OPF_F64), *row = TENSOR(spread, OPF_F64, 3);
    ASSERT_OK(
        opf_repeats_in_total(NULL, TENSOR(x, OPF_F64, 2, 3), row, single, NULL, single, &error));
    assert_true(value == 321 + 654 - 6 * 2 + 2);
    value = 7;
    ASSERT_OK(
        opf_repeats_in_total(NULL, TENSOR(NULL, OPF_F64, 0, 3), row, single, NULL, single, &error));
    assert_true(value == 7);
    ASSERT_OK(opf_repeats_in_total(NULL, SINGLE(x + 2, OPF_F64), SINGLE(spread + 1, OPF_F64),
                                   single, NULL, single, &error));
    assert_true(value == 30);

    float pair[] = {1, 2}, total = 0;
    ASSERT_OK(by_name("SumSquares", ALL(STRIDED(pair, OPF_F32, LIST(300001, 2), LIST(0, 1))),
                      ALL(SINGLE(&total, OPF_F32)), &error));
    assert_true(total == 1500005);
}

enum { RANKS = 3, PLANES = 3, COLUMNS = 37 };

typedef struct merging {
    int64_t rows;
    float *data[RANKS];
} merging;

static void merge_in_place(team *all, int rank, void *argument) {
    const merging *job = argument;
    float spread[PLANES * COLUMNS], half = 0.5F;
    for (size_t i = 0; i < COUNT(spread); i++)
        spread[i] = (float)i;
    opf_repeats_in_all_reduce_attrs attrs = OPF_REPEATS_IN_ALL_REDUCE_ATTRS_INIT;
    attrs.group_size = RANKS;
    const opf_tensor *own = TENSOR(job->data[rank], OPF_F32, PLANES, job->rows, COLUMNS);
    opf_repeats_in_all_reduce(all->contexts[rank], own, TENSOR(spread, OPF_F32, PLANES, 1, COLUMNS),
                              SINGLE(&half, OPF_F32), &attrs, own, &all->errors[rank]);
}

static void an_all_reduce_finishes_with_inputs_that_repeat(void **state) {
    (void)state;
    team *all = team_new(RANKS);
    for (int64_t rows = 2; rows < 5000; rows *= 45) {
        merging job = {.rows = rows};
        const int64_t elements = PLANES * rows * COLUMNS;
        for (int rank = 0; rank < RANKS; rank++) {
            job.data[rank] = must_calloc((size_t)elements, sizeof(float));
            for (int64_t i = 0; i < elements; i++)
                job.data[rank][i] = (float)((rank + 1) * i);
        }
        team_run(all, merge_in_place, &job);
        assert_team_succeeded(all);
        for (int rank = 0; rank < RANKS; rank++) {
            for (int64_t i = 0; i < elements; i++)
                assert_int_equal((int64_t)job.data[rank][i],
                                 3 * i + i / (rows * COLUMNS) * COLUMNS + i % COLUMNS);
            free(job.data[rank]);
        }
    }
    team_free(all);
}

static void a_row_is_dense_but_a_per_row_operand_need_not_be(void **state) {
    (void)state;
    float a[] = {1, 2, 3, 4, 5, 6, 7, 8}, b[] = {1, 10}, y[9] = {0};
    const opf_tensor *vector = TENSOR(b, OPF_F32, 2);
    ASSERT_OK(by_name("Dot", ALL(TENSOR(a, OPF_F32, 2, 2, 2), vector),
                      ALL(STRIDED(y, OPF_F32, LIST(2, 2), LIST(2, 6))), &error));
    assert_memory_equal(y, ((float[]){21, 0, 65, 0, 0, 0, 43, 0, 87}), sizeof y);
    ASSERT_REFUSED(by_name("Dot", ALL(STRIDED(a, OPF_F32, LIST(2, 2), LIST(4, 2)), vector),
                           ALL(TENSOR(y, OPF_F32, 2)), &error),
                   "Dot: a [2,2] has strides [4,2], but its last axis, the row, must be dense");
    ASSERT_REFUSED(by_name("Dot", ALL(TENSOR(a, OPF_F32, 2, 1), TENSOR(b, OPF_F32, 1)),
                           ALL(TENSOR(a, OPF_F32, 2)), &error),
                   "y overlaps a, but must lie apart from it");
}

static void a_type_that_only_an_output_has_is_set_or_seen(void **state) {
    (void)state;
    float x[] = {0.5F, 1.5F, -300};
    int8_t y[3];
    ASSERT_OK(by_name("Cast", ALL(TENSOR(x, OPF_F32, 3)), ALL(TENSOR(y, OPF_I8, 3)), &error));
    assert_memory_equal(y, ((int8_t[]){0, 2, -128}), sizeof y);

    opf_eager *eager = NULL;
    opf_tensor *result = NULL;
    ASSERT_OK(opf_eager_new(NULL, "Cast", &eager, &error));
    ASSERT_OK(opf_eager_add_input(eager, TENSOR(x, OPF_F32, 3), &error));
    ASSERT_REFUSED(opf_eager_execute(eager, &result, &(size_t){1}, &error), "DstT must be set");
    ASSERT_OK(opf_eager_set_type(eager, "DstT", OPF_I32, &error));
    ASSERT_REFUSED(opf_eager_execute_into(eager, ALL(TENSOR(y, OPF_I8, 3)), &error),
                   "y is i8 [3], but the result is i32 [3]");
    ASSERT_OK(opf_eager_execute(eager, &result, &(size_t){1}, &error));
    assert_memory_equal(result->data, ((int32_t[]){0, 2, -300}), 3 * sizeof(int32_t));
    opf_tensor_free(result);
    opf_eager_free(eager);
}

/* ---- The short way of a typed function */

enum { OPERANDS = 5, ROOM = 32 };

typedef struct operands {
    uint16_t memory[OPERANDS][ROOM];
    int64_t shapes[OPERANDS][3];
    opf_tensor tensors[OPERANDS];
} operands;

extern const opf_op opf_scale_rows_op, opf_repeats_in_map_op;

static opf_error outcome_of(operands *all, bool on_rows, uint64_t random, bool is_typed) {
    static const int ranks[2][OPERANDS] = {{2, 2, 0, 1, 2}, {2, 1, 1, 2, 1}};
    for (size_t i = 0; i < OPERANDS; i++) {
        fill_with_small_integers(OPF_BF16, all->memory[i], ROOM, 9, &random);
        all->shapes[i][0] = all->shapes[i][1] = all->shapes[i][2] = 2;
        all->tensors[i] =
            opf_tensor_wrap(all->memory[i], OPF_BF16, ranks[on_rows][i], all->shapes[i]);
    }
    for (uint64_t changes = random_next(&random) % 4; changes > 0; changes--) {
        const size_t which = random_next(&random) % OPERANDS, pick = random_next(&random) % 1000;
        const uint64_t change = random_next(&random) % 4;
        if (change == 0)
            all->tensors[which].rank = (int)(pick % 5) - 1;
        else if (change == 1)
            all->shapes[which][pick % 3] = (int64_t)(pick % 5) - 1;
        else
            all->tensors[which].data = all->memory[pick % OPERANDS] + (change == 2 ? 0 : pick % 4);
    }
    const opf_tensor *t = all->tensors, *given[] = {t, t + 1, t + 2, t + 3, t + 4};
    opf_error error = {OPF_OK, ""};
    if (!is_typed)
        opf_call_typed(on_rows ? &opf_scale_rows_op : &opf_repeats_in_map_op, NULL, given, NULL,
                       given + (on_rows ? 3 : 4), &error);
    else if (on_rows)
        opf_scale_rows(NULL, t, t + 1, t + 2, NULL, t + 3, t + 4, &error);
    else
        opf_repeats_in_map(NULL, t, t + 1, t + 2, t + 3, NULL, t + 4, &error);
    return error;
}

static void the_short_way_agrees_with_the_full_checks(void **state) {
    (void)state;
    enum { TRIALS = 20000 };
    static operands all, checked;
    uint64_t random = 6;
    int accepted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const uint64_t seed = random_next(&random);
        const opf_error wanted = outcome_of(&checked, trial % 2, seed, false);
        const opf_error got = outcome_of(&all, trial % 2, seed, true);
        if (strcmp(got.message, wanted.message) != 0 ||
            memcmp(all.memory, checked.memory, sizeof all.memory) != 0)
            FAIL("trial %d: got '%s', wanted '%s'", trial, got.message, wanted.message);
        accepted += got.status == OPF_OK;
    }
    assert_true(accepted > TRIALS / 4 && accepted < TRIALS * 3 / 4);
}

int suite_operand_kinds(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rope_turns_the_queries_of_a_packed_qkv_in_place),
        cmocka_unit_test(a_map_reads_an_input_of_every_role),
        cmocka_unit_test(a_reduce_to_rank_0_merges_every_element),
        cmocka_unit_test(an_all_reduce_finishes_with_inputs_that_repeat),
        cmocka_unit_test(a_row_is_dense_but_a_per_row_operand_need_not_be),
        cmocka_unit_test(a_type_that_only_an_output_has_is_set_or_seen),
        cmocka_unit_test(the_short_way_agrees_with_the_full_checks),
    };
    return opf_library_register(&opfnn_library, NULL) != OPF_OK || RUN_TESTS(tests, COUNT(tests));
}
