/* A test for each row of each op's dispatch table, so that a new op is checked without a new test.
 */
#include "core/op.h"
#include "cpu/parallel.h"
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "runtime/trial.h"
#include "support/check.h"

#include <fnmatch.h>

/* Lengths on both sides of every vector width. */
static const size_t lengths[] = {0,  1,  2,  3,  4,  5,  7,  8,  9,   15,  16,  17,
                                 31, 32, 33, 49, 63, 64, 65, 70, 127, 128, 129, 259};

/* [outer, channels, plane] that reach the runtime's other paths: tiles of both kinds, a tile in
 * several windows, converted channels, long rows, and each kind of pass of a reduction. */
static const size_t blocks[][3] = {
    {211, 3, 1}, {41, 10, 7}, {9, 1, 70},  {3, 1100, 4}, {2, 2, 1100}, {1, 3, 2200},
    {301, 2, 2}, {0, 5, 3},   {17, 5, 49}, {7, 40, 1},   {1, 1100, 1},
};

/* [outer, length, plane] for a kernel on rows: both sides of the ends of a leaf's lanes and of a
 * leaf, each shape of tree up to 9 leaves, more kept values than the stack takes, and both sides of
 * a batch of rows. */
static const size_t row_blocks[][3] = {
    {2, 191, 1},  {1, 192, 2},  {2, 511, 1},  {1, 512, 2},  {2, 513, 1},  {1, 577, 1},
    {1, 1023, 1}, {1, 1024, 1}, {1, 1025, 1}, {1, 2047, 1}, {1, 2049, 1}, {1, 3072, 1},
    {1, 3583, 1}, {1, 4100, 1}, {1, 8209, 1}, {31, 3, 1},   {4, 17, 8},   {11, 1, 3},
    {1, 70, 33},  {6, 9, 11},   {4, 33, 3},   {35, 0, 2},   {0, 5, 3},    {9, 1, 40},
};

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
        t.as_views = way == PLACEMENT_COUNT + 1 && t.variant->over != OVER_RANKS;
        /* Then the channels are the row, which must be dense. */
        t.as_views &= !(runs_in_passes(t.variant) && t.channels_first && t.plane == 1);
        t.in_place = way == PLACEMENT_COUNT || (t.as_views && t.seed % 3 == 0);
        t.ranks = t.variant->over == OVER_RANKS ? 1 + (int)(t.seed / 256 % 5) : 1;
        run_trial(&t);
    }
}

/* A longer row than the compute type can count is refused. */
static bool can_count_columns(const trace *variant, size_t length) {
    const number counted = number_convert((number){.integer = length}, OPF_I64, variant->compute);
    return counted.integer == length || counted.real == (double)length ||
           !(has_node(&variant->stored, NODE_COLUMN) ||
             has_node(&variant->stored, NODE_COLUMN_COUNT));
}

static void run_blocks(trial t, const size_t (*shapes)[3], size_t count, uint64_t *random) {
    const bool turns = t.channels_first && shapes == row_blocks; /* there a row is a plane */
    for (size_t i = 0; i < count; i++) {
        t.outer = shapes[i][0];
        t.channels = shapes[i][1 + turns];
        t.plane = shapes[i][2 - turns];
        if (can_count_columns(t.variant, t.channels))
            run_shape(t, random);
    }
}

/* One row that is just long enough for threads to share, and whose last stretch is short. */
static void run_shared_row(const opf_op *op, const trace *variant, uint64_t *random) {
    size_t column_bytes = opf_dtype_size(variant->inputs[op->primary]);
    for (size_t i = 0; i < op->input_count; i++)
        if (i != op->primary && !op->inputs[i].per_row && !op->inputs[i].single)
            column_bytes += opf_dtype_size(variant->inputs[i]);
    for (size_t i = 0; i < op->output_count; i++)
        if (!op->outputs[i].per_row)
            column_bytes += opf_dtype_size(variant->outputs[i]);
    trial t = {.variant = variant, .outer = 1, .plane = 1, .is_divided = true, .ranks = 1};
    t.seed = random_next(random);
    t.channels = (2 * OPF_BYTES_PER_THREAD / column_bytes / 4096 + 1) * 4096 + t.seed / 16 % 24;
    t.in_place = t.seed / 8 % 2;
    if (random_next(random) % (sampling_interval() > 1 ? 2 * sampling_interval() : 1) == 0 &&
        can_count_columns(variant, t.channels))
        run_trial(&t);
}

/* Enough rows for threads to share, so that their groups make subtrees of every kind. */
static void run_shared_columns(trial t, uint64_t *random) {
    const size_t size = opf_dtype_size(t.variant->inputs[t.variant->primary]);
    t.seed = random_next(random);
    t.outer = 70 + t.seed / 16 % 50;
    t.channels = t.channels_first ? 3 : 3 * OPF_BYTES_PER_THREAD / 2 / size / t.outer;
    t.plane = t.channels_first ? OPF_BYTES_PER_THREAD / 2 / size / t.outer : 1;
    t.is_divided = true;
    t.in_place = t.seed / 8 % 2;
    t.ranks = 1;
    if (random_next(random) % (sampling_interval() > 1 ? 2 * sampling_interval() : 1) == 0)
        run_trial(&t);
}

static void variant_matches_interpreter(void **state) {
    const trace *variant = *state;
    const opf_op *op = NULL;
    ASSERT_OK(opf_op_find(variant->op, &op, &error));
    uint64_t random = (uint64_t)(variant - traces);
    for (int first = 0; first <= 1; first++) {
        if (!(first ? can_be_channels_first : can_be_channels_last)(op, variant))
            continue;
        const trial t = {.variant = variant, .channels_first = first};
        for (size_t i = 0; i < COUNT(lengths); i++) {
            const size_t outer = 1 + i % 2, plane = is_on_rows(variant) ? 1 + i % 3 : 1;
            const size_t shape[][3] = {{outer, first ? 2 : lengths[i], first ? lengths[i] : plane}};
            run_blocks(t, shape, 1, &random);
        }
        if (is_on_rows(variant)) {
            run_blocks(t, row_blocks, COUNT(row_blocks), &random);
            if (runs_in_passes(variant))
                run_shared_columns(t, &random);
            else
                run_shared_row(op, variant, &random);
        } else {
            run_blocks(t, blocks, COUNT(blocks), &random);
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

/* Bochs 2.7 gets ties to f16 and conversions to u64 wrong, and after a cast anything may follow. */
static bool emulator_miscomputes(const trace *variant) {
    const char *emulator = getenv("OPF_TEST_EMULATOR");
    const stage *code = &variant->stored;
    for (int i = 0; emulator && strcmp(emulator, "bochs") == 0 && i < code->node_count; i++)
        if (code->nodes[i].dtype == OPF_F16 || code->nodes[i].dtype == OPF_U64)
            return true;
    return false;
}

int suite_dispatch(void) {
    if (opf_library_register(&opfnn_library, NULL) != OPF_OK)
        return 1;
    size_t count = 0;
    while (traces[count].op)
        count++;
    struct CMUnitTest *tests = must_calloc(count + 1, sizeof *tests);
    const char *pattern = getenv("OPF_TEST_VARIANTS");
    count = 0;
    for (const trace *variant = traces; variant->op; variant++)
        if ((!pattern || fnmatch(pattern, variant->label, 0) == 0) &&
            !emulator_miscomputes(variant))
            tests[count++] = (struct CMUnitTest){variant->label, variant_matches_interpreter, NULL,
                                                 NULL, (void *)variant};
    tests[count] = (struct CMUnitTest)cmocka_unit_test(every_row_of_every_table_has_a_trace);
    const int failed = RUN_TESTS(tests, count + 1);
    free(tests);
    return failed;
}
