/* Products of matrices, which go by tiles and groups, against sums in the order of a row. */
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/guarded.h"
#include "test_ops/ops.h"

enum { LONGEST = 3200 };

static float sum_in_order(const float *terms, size_t count) {
    if (count > 512) {
        size_t left = 512;
        while (2 * left < count)
            left *= 2;
        return sum_in_order(terms, left) + sum_in_order(terms + left, count - left);
    }
    float lanes[64] = {0};
    for (size_t i = 0; i < count; i++)
        lanes[i % 64] += terms[i];
    for (size_t half = 32; half > 0; half /= 2)
        for (size_t i = 0; i < half; i++)
            lanes[i] += lanes[i + half];
    return lanes[0];
}

typedef struct problem {
    int64_t batch, vectors, rows, columns;
    bool rows_first; /* the axis of the rows comes before that of the vectors */
    int threads;
} problem;

typedef struct operand {
    opf_tensor tensor;
    int64_t shape[4], strides[4];
    int64_t batch_step, vector_step, row_step;
    guarded buffer;
} operand;

enum { BY_VECTOR = 1, BY_ROW = 2, BY_COLUMN = 4 };

/* Rows have a gap between them, and the last ends at a guard page. */
static void make(operand *o, const problem *p, opf_dtype dtype, int varies, uint32_t seed) {
    const int64_t columns = varies & BY_COLUMN ? p->columns : 1, pitch = columns + 3;
    const int64_t rows = varies & BY_ROW ? p->rows : 1;
    const int64_t vectors = varies & BY_VECTOR ? p->vectors : 1;
    *o =
        (operand){.shape = {p->batch, 0, 0, columns}, .strides = {vectors * rows * pitch, 0, 0, 1}};
    o->batch_step = o->strides[0];
    o->shape[1 + p->rows_first] = p->vectors;
    o->shape[2 - p->rows_first] = p->rows;
    o->strides[1 + p->rows_first] = o->vector_step = varies & BY_VECTOR ? rows * pitch : 0;
    o->strides[2 - p->rows_first] = o->row_step = varies & BY_ROW ? pitch : 0;
    const size_t count = (size_t)(p->batch * o->batch_step - 3), size = opf_dtype_size(dtype);
    o->buffer = guarded_new(count * size, size, BEFORE_GUARD_PAGE);
    o->tensor =
        (opf_tensor){o->buffer.data, dtype, varies & BY_COLUMN ? 4 : 3, o->shape, o->strides, CPU};
    for (size_t i = 0; seed && i < count; i++) {
        seed = seed * 1664525 + 1013904223;
        const uint32_t bits = 0x3C000000 | (seed & 0x83FFFFFF); /* from 2^-7 to 2, of either sign */
        memcpy(o->buffer.data + i * size, (const char *)&bits + sizeof bits - size, size);
    }
}

/* The offset is {batch, vector, row}. */
static float get(const operand *o, const int64_t *at, int64_t column) {
    const int64_t i = at[0] * o->batch_step + at[1] * o->vector_step + at[2] * o->row_step + column;
    const size_t size = opf_dtype_size(o->tensor.dtype);
    float value = 0;
    memcpy((char *)&value + sizeof value - size, o->buffer.data + (size_t)i * size, size);
    return value;
}

static void expect(const problem *p, const operand *output, const int64_t *at, float wanted) {
    const float got = get(output, at, 0);
    if (got != wanted)
        FAIL("%d x %d vectors x %d rows x %d columns: at %d, %d, %d is %a, and not %a",
             (int)p->batch, (int)p->vectors, (int)p->rows, (int)p->columns, (int)at[0], (int)at[1],
             (int)at[2], got, wanted);
}

static void check(problem p, opf_dtype dtype) {
    enum { MATRIX, F32_VECTOR, VECTOR, LEVEL, DOT, FIRST, SECOND, OPERANDS };
    operand o[OPERANDS];
    make(&o[MATRIX], &p, dtype, BY_ROW | BY_COLUMN, 1);
    make(&o[F32_VECTOR], &p, OPF_F32, BY_VECTOR | BY_COLUMN, 2);
    make(&o[VECTOR], &p, OPF_BF16, BY_VECTOR | BY_COLUMN, 3);
    make(&o[LEVEL], &p, OPF_BF16, BY_VECTOR | BY_ROW, 4);
    for (int i = DOT; i < OPERANDS; i++)
        make(&o[i], &p, OPF_F32, BY_VECTOR | BY_ROW, 0);
    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    ASSERT_OK(opf_context_set_threads(context, p.threads, &error));
    ASSERT_OK(
        opfnn_dot(context, &o[MATRIX].tensor, &o[F32_VECTOR].tensor, NULL, &o[DOT].tensor, &error));
    /* The weight is the first vector, and the scale the first level. */
    const opf_tensor scale = opf_tensor_wrap(o[LEVEL].buffer.data, OPF_BF16, 0, NULL);
    if (dtype == OPF_BF16)
        ASSERT_OK(opf_two_products(context, &o[MATRIX].tensor, &o[VECTOR].tensor,
                                   TENSOR(o[VECTOR].buffer.data, OPF_BF16, p.columns),
                                   &o[LEVEL].tensor, &scale, NULL, &o[FIRST].tensor,
                                   &o[SECOND].tensor, &error));

    static float terms[3][LONGEST];
    const int64_t origin[3] = {0};
    for (int64_t sum = 0; sum < p.batch * p.vectors * p.rows; sum++) {
        const int64_t at[] = {sum / p.rows / p.vectors, sum / p.rows % p.vectors, sum % p.rows};
        const float level = get(&o[LEVEL], at, 0), factor = get(&o[LEVEL], origin, 0);
        for (int64_t i = 0; i < p.columns; i++) {
            const float element = get(&o[MATRIX], at, i);
            terms[0][i] = element * get(&o[F32_VECTOR], at, i);
            terms[1][i] = (element - level) * get(&o[VECTOR], at, i);
            terms[2][i] = element * get(&o[VECTOR], origin, i) * factor + 0.5F;
        }
        expect(&p, &o[DOT], at, sum_in_order(terms[0], (size_t)p.columns));
        if (dtype == OPF_BF16) {
            expect(&p, &o[FIRST], at, sum_in_order(terms[1], (size_t)p.columns));
            expect(&p, &o[SECOND], at, sum_in_order(terms[2], (size_t)p.columns) - level);
        }
    }
    for (int i = 0; i < OPERANDS; i++) {
        assert_true(guarded_is_intact(&o[i].buffer));
        guarded_free(&o[i].buffer);
    }
    opf_context_free(context);
}

static void every_length_of_row(void **state) {
    (void)state;
    const int64_t lengths[] = {1, 8, 15, 16, 33, 64, 100, 512, 513, 576, 1100, 1536, 2561, LONGEST};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        check((problem){1, 5, 6, lengths[i], false, 1}, OPF_BF16);
        check((problem){1, 5, 6, lengths[i], true, 1}, OPF_F32);
    }
}

static void partial_tiles_and_groups(void **state) {
    (void)state;
    const int64_t rows[] = {1, 3, 4, 7, 32, 33, 37, 70}, vectors[] = {1, 2, 4, 7, 9};
    for (size_t i = 0; i<COUNT(rows) * COUNT(vectors); i += sampling_interval()> 1 ? 3 : 1) {
        const size_t row = i / COUNT(vectors), vector = i % COUNT(vectors);
        check((problem){1 + (int64_t)i % 3, vectors[vector], rows[row], 72, i % 2, 1}, OPF_BF16);
    }
}

static void a_sum_of_negative_zeros_is_positive(void **state) {
    (void)state;
    enum { ROWS = 4, VECTORS = 5, COLUMNS = 576 };
    static float matrix[ROWS][COLUMNS], vectors[VECTORS * COLUMNS], sums[VECTORS * ROWS];
    for (size_t i = 0; i < COUNT(vectors); i++)
        vectors[i] = -1;
    opf_tensor repeated = *TENSOR(matrix, OPF_F32, VECTORS, ROWS, COLUMNS);
    repeated.strides = (int64_t[]){0, COLUMNS, 1};
    memset(sums, CANARY, sizeof sums);
    ASSERT_OK(opfnn_dot(NULL, &repeated, TENSOR(vectors, OPF_F32, VECTORS, 1, COLUMNS), NULL,
                        TENSOR(sums, OPF_F32, VECTORS, ROWS), &error));
    assert_memory_equal(sums, matrix, sizeof sums);
}

/* A thread's part starts in the middle of a tile's vectors, and of a matrix's tiles. */
static void threads_share_the_tiles(void **state) {
    (void)state;
    check((problem){1, 1, 331, 1100, false, 3}, OPF_BF16);
    check((problem){2, 11, 45, 576, false, 5}, OPF_BF16);
}

int suite_products(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_length_of_row),
        cmocka_unit_test(partial_tiles_and_groups),
        cmocka_unit_test(a_sum_of_negative_zeros_is_positive),
        cmocka_unit_test(threads_share_the_tiles),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
