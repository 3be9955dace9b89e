/* A row's bits depend on that row alone. */
#include "core/hash.h"
#include "opforge/nn/ops.h"
#include "runtime/nn_call.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "test_ops/ops.h"

#include <stdio.h>

static nn_call *run_on(opf_context *context, nn_call wanted) {
    nn_call *call = nn_call_new(wanted);
    ASSERT_OK(nn_call_run(call, context, &error));
    return call;
}

static void assert_gives_rows_of(const nn_call *whole, opf_context *context, nn_call wanted) {
    nn_call *part = run_on(context, wanted);
    assert_same_rows(part, whole);
    nn_call_free(part);
}

static void for_each_op_on_rows(void (*check)(nn_call wanted)) {
    for (size_t i = 0; i < opfnn_library.op_count; i++) {
        const opf_op *op = opfnn_library.ops[i];
        if (!opf_traits_of(op).is_on_rows)
            continue;
        check((nn_call){op->name, .type = OPF_F32});
        check((nn_call){op->name, .type = OPF_BF16});
    }
}

static void check_batches(nn_call wanted) {
    const size_t lengths[] = {3, 20, 128, 1100};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        nn_call other = wanted;
        other.rows = lengths[i] < 1000 ? 70 : 9;
        other.columns = lengths[i];
        nn_call *whole = run_on(NULL, other);
        other.is_unaligned = true;
        other.gap = 3;
        assert_gives_rows_of(whole, NULL, other);
        other.first_row = 5;
        other.rows -= 5;
        other.is_unaligned = false;
        other.gap = 64;
        assert_gives_rows_of(whole, NULL, other);
        other.rows = 1;
        other.gap = 0;
        for (other.first_row = 0; other.first_row < whole->rows; other.first_row += 4)
            assert_gives_rows_of(whole, NULL, other);
        nn_call_free(whole);
    }
}

static void batches_strides_and_alignment_change_no_row(void **state) {
    (void)state;
    for_each_op_on_rows(check_batches);
}

/* Runs the odd tasks first, and notes the most that it was given at once. */
static void run_out_of_order(void *user, size_t count, opf_task *task, void *argument) {
    size_t *most_tasks = user;
    *most_tasks = count > *most_tasks ? count : *most_tasks;
    for (size_t first = 2; first-- > 0;)
        for (size_t i = first; i < count; i += 2)
            task(argument, i);
}

static void assert_same_on(opf_context *context, const nn_call *alone, const nn_call *again) {
    for (size_t i = 0; i < again->op->output_count; i++)
        memset(again->outputs[i].buffer.data, CANARY, again->outputs[i].buffer.bytes);
    ASSERT_OK(nn_call_run(again, context, &error));
    assert_same_rows(again, alone);
}

/* With more tasks than rows, a row has been shared. */
static void check_threads(nn_call wanted, size_t rows, size_t columns, size_t least_tasks) {
    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    ASSERT_OK(opf_context_set_threads(context, 1, &error));
    wanted.rows = rows;
    wanted.columns = columns;
    nn_call *alone = run_on(context, wanted), *again = nn_call_new(wanted);
    for (int threads = 2; threads <= 8; threads += 3) {
        size_t most_tasks = 0;
        ASSERT_OK(opf_context_set_threads(context, threads, &error));
        ASSERT_OK(opf_context_set_parallel_for(context, run_out_of_order, &most_tasks, &error));
        assert_same_on(context, alone, again);
        assert_true(most_tasks >= least_tasks);
    }
    ASSERT_OK(opf_context_set_threads(context, 3, &error));
    ASSERT_OK(opf_context_set_parallel_for(context, NULL, NULL, &error));
    assert_same_on(context, alone, again);
    nn_call_free(alone);
    nn_call_free(again);
    opf_context_free(context);
}

static void check_ways_of_sharing(nn_call wanted) {
    const bool is_f32 = wanted.type == OPF_F32;
    const opf_op *op = NULL;
    ASSERT_OK(opf_op_find(wanted.name, &op, &error));
    if (opf_pass_count(op) > 0) { /* threads share groups of rows, and never one row */
        check_threads(wanted, is_f32 ? 23 : 131, is_f32 ? 3000 : 700, 2);
        return;
    }
    check_threads(wanted, 1, is_f32 ? 35 * 2048 + 3 : 75001, 2);
    /* Some keep more of the longer rows than the stack has room for. */
    check_threads(wanted, is_f32 ? 7 : 131, is_f32 ? 10000 : 700, 2);
}

static void threads_change_no_row(void **state) {
    (void)state;
    for_each_op_on_rows(check_ways_of_sharing);
    /* Longer stretches than the least, and several rows that are each shared. */
    check_threads((nn_call){"Softmax", .type = OPF_F64}, 2, 150001, 2);
    check_threads((nn_call){"Dot", .type = OPF_F32}, 1, 300001, 2);
}

static void zeros_at_the_end_change_no_sum(void **state) {
    (void)state;
    const size_t lengths[] = {0, 1, 7, 40, 64, 100, 512, 700, 1536, 2561};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        nn_call wanted = {"Dot", OPF_F32, .rows = 4, .columns = lengths[i]};
        nn_call *bare = run_on(NULL, wanted);
        for (size_t zeros = 1; zeros < 5000; zeros = 3 * zeros + 1) {
            wanted.columns = lengths[i] + zeros;
            nn_call *padded = nn_call_new(wanted);
            for (size_t row = 0; row < wanted.rows; row++) /* the products are 0 and -0 */
                memset(nn_address(padded->inputs, row, lengths[i]), 0, zeros * sizeof(float));
            ASSERT_OK(nn_call_run(padded, NULL, &error));
            assert_same_rows(padded, bare);
            nn_call_free(padded);
        }
        nn_call_free(bare);
    }
}

static void a_row_too_long_to_count_is_refused(void **state) {
    (void)state;
    int8_t x[128] = {0}, y[128], start = 0;
    memset(y, 7, sizeof y);
    ASSERT_FAILS(opf_count_in_integers(NULL, TENSOR(x, OPF_I8, 1, 128), TENSOR(&start, OPF_I8, 1),
                                       NULL, TENSOR(y, OPF_I8, 1, 128), &error),
                 OPF_INVALID_ARGUMENT,
                 "the rows of x have 128 elements, but the kernel counts columns in i8, which is "
                 "exact only up to 127");
    for (size_t i = 0; i < sizeof y; i++)
        assert_int_equal(y[i], 7);
}

static uint64_t digest;

/* The outputs' rows start and end on cache lines, so that a tuning can have them streamed. */
static void add_to_digest(nn_call wanted) {
    const size_t shapes[][2] = {{33, 64}, {5, 1600}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        wanted.rows = shapes[i][0];
        wanted.columns = shapes[i][1];
        nn_call *call = run_on(NULL, wanted);
        for (const nn_operand *o = call->outputs; o < call->outputs + call->op->output_count; o++)
            digest = opf_hash_bytes(digest, o->buffer.data, o->buffer.bytes);
        nn_call_free(call);
    }
}

/* test_suites.py compares it among instruction sets and tunings. */
static void print_digest_of_rows(void **state) {
    (void)state;
    for_each_op_on_rows(add_to_digest);
    printf("digest of rows: %016llx\n", (unsigned long long)digest);
}

int suite_rows(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(batches_strides_and_alignment_change_no_row),
        cmocka_unit_test(zeros_at_the_end_change_no_sum),
        cmocka_unit_test(a_row_too_long_to_count_is_refused),
        cmocka_unit_test(print_digest_of_rows),
    };
    return RUN_TESTS(tests, COUNT(tests));
}

/* Apart, because emulators would take too long. */
int suite_rows_on_threads(void) {
    if (opf_library_register(&opfnn_library, NULL) != OPF_OK)
        return 1;
    const struct CMUnitTest tests[] = {cmocka_unit_test(threads_change_no_row)};
    return RUN_TESTS(tests, COUNT(tests));
}
