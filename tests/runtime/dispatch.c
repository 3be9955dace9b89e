/* A test for each row of each op's dispatch table, so that a new op is checked without a new test.
 */
#include "core/op.h"
#include "runtime/suites.h"
#include "runtime/trial.h"
#include "support/check.h"

/* Lengths on both sides of every vector width. */
static const size_t lengths[] = {0,  1,  2,  3,  4,  5,  7,  8,  9,   15,  16,  17,
                                 31, 32, 33, 49, 63, 64, 65, 70, 127, 128, 129, 259};

/* [outer, channels, plane] that reach the runtime's other paths: tiles of both kinds, a tile in
 * several windows, converted channels, long rows, and each kind of pass of a reduction. */
static const size_t blocks[][3] = {
    {211, 3, 1}, {41, 10, 7}, {9, 1, 70},  {3, 1100, 4}, {2, 2, 1100}, {1, 3, 2200},
    {301, 2, 2}, {0, 5, 3},   {17, 5, 49}, {7, 40, 1},   {1, 1100, 1},
};

static bool can_be_channels_first(const opf_op *op, const trace *variant) {
    const char *selected = variant->selected[op->layout.attr];
    return op->layout.channels_first && (!selected || strcmp(selected, "NCHW") == 0);
}

static bool can_be_channels_last(const opf_op *op, const trace *variant) {
    const char *selected = variant->selected[op->layout.attr];
    return !op->layout.channels_first || (op->attrs[op->layout.attr].choice_count > 1 &&
                                          !(selected && strcmp(selected, "NHWC") != 0));
}

/* Runs a shape with its buffers placed in each way, and then in place and as views. */
static void run_shape(trial t, uint64_t *random) {
    const bool is_small = t.outer * t.channels * t.plane < 600;
    for (int way = 0; way < PLACEMENT_COUNT + 2; way++) {
        const uint64_t choice = random_next(random);
        if (choice % (sampling_interval() * (is_small ? 1 : 2)) != 0 &&
            (way > 0 || sampling_interval() > 1))
            continue;
        t.seed = random_next(random);
        t.where = way < PLACEMENT_COUNT ? (placement)way : BEFORE_GUARD_PAGE;
        t.as_views = way == PLACEMENT_COUNT + 1 && t.variant->over == OVER_NOTHING;
        t.in_place = way == PLACEMENT_COUNT || (t.as_views && t.seed % 3 == 0);
        t.ranks = t.variant->over == OVER_RANKS ? 1 + (int)(t.seed / 256 % 5) : 1;
        run_trial(&t);
    }
}

static void variant_matches_interpreter(void **state) {
    const trace *variant = *state;
    const opf_op *op = NULL;
    ASSERT_OK(opf_op_find(variant->op, &op, &error));
    uint64_t random = (uint64_t)(variant - traces);
    for (int first = 0; first <= 1; first++) {
        if (!(first ? can_be_channels_first : can_be_channels_last)(op, variant))
            continue;
        trial t = {.variant = variant, .channels_first = first};
        for (size_t i = 0; i < COUNT(lengths); i++) {
            t.outer = 1 + i % 2;
            t.channels = first ? 2 : lengths[i];
            t.plane = first ? lengths[i] : 1;
            run_shape(t, &random);
        }
        for (size_t i = 0; i < COUNT(blocks); i++) {
            t.outer = blocks[i][0];
            t.channels = blocks[i][1];
            t.plane = blocks[i][2];
            run_shape(t, &random);
        }
    }
}

static void every_row_of_every_table_has_a_trace(void **state) {
    (void)state;
    for (size_t index = 0; opf_op_at(index); index++) {
        const opf_op *op = opf_op_at(index);
        size_t rows = op->cpu && op->pattern != OPF_NATIVE, traced = 0;
        for (size_t attr = 0; attr < op->attr_count; attr++)
            rows *= op->selectors >> attr & 1 ? op->attrs[attr].choice_count : 1;
        for (const trace *variant = traces; variant->op; variant++)
            traced += strcmp(variant->op, op->name) == 0;
        assert_int_equal(traced, rows);
    }
}

int suite_dispatch(void) {
    size_t count = 0;
    while (traces[count].op)
        count++;
    struct CMUnitTest *tests = must_calloc(count + 1, sizeof *tests);
    for (size_t i = 0; i < count; i++)
        tests[i] = (struct CMUnitTest){traces[i].label, variant_matches_interpreter, NULL, NULL,
                                       (void *)&traces[i]};
    tests[count] = (struct CMUnitTest)cmocka_unit_test(every_row_of_every_table_has_a_trace);
    const int failed = RUN_TESTS(tests, count + 1);
    free(tests);
    return failed;
}
