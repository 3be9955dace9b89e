/* Kernels on rows, on tensors too large for 32-bit indices. They take little memory, since all but
 * their ends are the same pages of zeros, mapped over and over. */
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "test_ops/ops.h"

#include <math.h>
#include <sys/mman.h>
#include <unistd.h>

enum { PIECE = 1 << 20 };

/* The last piece, which may be partial, is the tensor's own. */
static void *map_zeros(size_t bytes) {
    char *all = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    const int zeros = memfd_create("zeros", MFD_CLOEXEC);
    bool is_mapped = all != MAP_FAILED && zeros >= 0 && ftruncate(zeros, PIECE) == 0;
    for (size_t at = 0; is_mapped && at + PIECE < bytes; at += PIECE)
        is_mapped = mmap(all + at, PIECE, PROT_READ | PROT_WRITE,
                         MAP_SHARED | MAP_FIXED | MAP_POPULATE, zeros, 0) != MAP_FAILED;
    close(zeros);
    if (!is_mapped)
        skip();
    return all;
}

/* The case for Liger-Kernel#1483. */
static void rms_norm_reaches_a_row_past_two_billion_elements(void **state) {
    (void)state;
    enum { ROWS = (1 << 24) + 1, COLUMNS = 128 };
    const size_t count = (size_t)ROWS * COLUMNS;
    uint16_t *x = map_zeros(count * sizeof *x), *last = x + count - COLUMNS;
    uint16_t weight[COLUMNS], wanted[COLUMNS] = {0};
    for (size_t i = 0; i < COLUMNS; i++)
        element_set(OPF_BF16, weight, i, (number){.real = 1});
    element_set(OPF_BF16, last, 0, (number){.real = 3});
    element_set(OPF_BF16, last, 1, (number){.real = 4});
    element_set(OPF_BF16, wanted, 0, (number){.real = 6.788208});
    element_set(OPF_BF16, wanted, 1, (number){.real = 9.050944});
    const opf_tensor *tensor = TENSOR(x, OPF_BF16, ROWS, COLUMNS);
    ASSERT_OK(
        opfnn_rms_norm(NULL, tensor, TENSOR(weight, OPF_BF16, COLUMNS), NULL, tensor, &error));
    assert_memory_equal(last, wanted, sizeof wanted);
    assert_true(x[0] == 0 && x[1] == 0);
    munmap(x, count * sizeof *x);
}

static void rows_and_columns_go_past_four_billion_elements(void **state) {
    (void)state;
    enum { ROWS = (1 << 20) + 1, COLUMNS = 4096 };
    const int64_t count = (int64_t)ROWS * COLUMNS;
    int8_t *x = map_zeros((size_t)count);
    x[count - COLUMNS] = 3;
    x[count - 1] = 40;

    static float b[COLUMNS] = {2, [COLUMNS - 1] = 0.5F};
    float *y = must_calloc(ROWS, sizeof *y);
    ASSERT_OK(opfnn_dot(NULL, TENSOR(x, OPF_I8, ROWS, COLUMNS), TENSOR(b, OPF_F32, COLUMNS), NULL,
                        TENSOR(y, OPF_F32, ROWS), &error));
    assert_true(y[0] == 0 && y[ROWS - 2] == 0 && y[ROWS - 1] == 26);
    free(y);

    int8_t total = 0, most = 0;
    const opf_tensor *one_row = TENSOR(x, OPF_I8, 1, count);
    ASSERT_OK(opf_row_range(NULL, one_row, NULL, one_row, TENSOR(&total, OPF_I8, 1),
                            TENSOR(&most, OPF_I8, 1), &error));
    assert_true(total == 43 && most == 40 && x[0] == 0 && x[count - 1] == 40);
    munmap(x, (size_t)count);
}

/* f32 holds every whole number up to 2^24. A mean needs only a rounded length. */
static void columns_are_exact_or_the_row_is_refused(void **state) {
    (void)state;
    enum { LONGEST = 1 << 24 };
    float *x = must_calloc(LONGEST + 1, sizeof *x), *weight = must_calloc(LONGEST + 1, sizeof *x);
    int64_t index = -7;
    x[LONGEST - 1] = 3;
    ASSERT_FAILS(opfnn_arg_max(NULL, TENSOR(x, OPF_F32, 1, LONGEST + 1), NULL,
                               TENSOR(&index, OPF_I64, 1), &error),
                 OPF_INVALID_ARGUMENT,
                 "ArgMax: the rows of x have 16777217 elements, but the kernel counts columns in "
                 "f32, which is exact only up to 16777216");
    assert_int_equal(index, -7);
    ASSERT_OK(opfnn_arg_max(NULL, TENSOR(x, OPF_F32, 1, LONGEST), NULL, TENSOR(&index, OPF_I64, 1),
                            &error));
    assert_int_equal(index, LONGEST - 1);

    opfnn_rms_norm_attrs attrs = OPFNN_RMS_NORM_ATTRS_INIT;
    attrs.epsilon = 0;
    weight[LONGEST - 1] = 1;
    const opf_tensor *row = TENSOR(x, OPF_F32, LONGEST + 1);
    ASSERT_OK(opfnn_rms_norm(NULL, row, TENSOR(weight, OPF_F32, LONGEST + 1), &attrs, row, &error));
    assert_true(fabs(x[LONGEST - 1] / sqrt(LONGEST + 1) - 1) < 3e-7);
    free(x);
    free(weight);
}

/* No machine has room for what Softmax would keep of this row, which is then never touched. */
static void a_lack_of_workspace_is_an_error(void **state) {
    (void)state;
    float x = 5;
    const opf_tensor *row = TENSOR(&x, OPF_F32, INT64_C(1) << 56);
    ASSERT_FAILS(opfnn_softmax(NULL, row, NULL, row, &error), OPF_RESOURCE_EXHAUSTED,
                 "Softmax: cannot allocate");
    assert_true(x == 5);
}

int suite_huge_rows(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rms_norm_reaches_a_row_past_two_billion_elements),
        cmocka_unit_test(rows_and_columns_go_past_four_billion_elements),
        cmocka_unit_test(columns_are_exact_or_the_row_is_refused),
        cmocka_unit_test(a_lack_of_workspace_is_an_error),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
