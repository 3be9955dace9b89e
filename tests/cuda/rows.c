/* Each way that rows are shared among threads and held, and views, against the CPU's bits. */
#include "core/view.h"
#include "cuda/fixtures.h"
#include "cuda/suites.h"
#include "opforge/nn/ops.h"

enum { ON_CPU, ON_GPU };

/* The same view of the same bytes, on both devices. */
typedef struct twins {
    opf_tensor *room[2], view[2];
    int64_t shape[3], strides[3];
} twins;

static twins made[32];
static size_t made_count;

/* A size of 0 ends the shape. The view starts offset elements into its room. */
static twins *view_of(opf_dtype dtype, const int64_t shape[3], const int64_t strides[3],
                      int64_t offset) {
    twins *own = &made[made_count++];
    int rank = 0;
    int64_t span = offset + 1;
    memcpy(own->shape, shape, sizeof own->shape);
    memcpy(own->strides, strides, sizeof own->strides);
    for (; rank < 3 && shape[rank]; rank++)
        span += (shape[rank] - 1) * strides[rank];
    own->room[ON_CPU] = seeded(made_count, dtype, 1, &span);
    own->room[ON_GPU] = copy_of(NULL, own->room[ON_CPU], GPU(0));
    for (int side = ON_CPU; side <= ON_GPU; side++) {
        opf_tensor *view = &own->view[side];
        *view =
            opf_tensor_wrap((char *)own->room[side]->data + (size_t)offset * opf_dtype_size(dtype),
                            dtype, rank, own->shape);
        view->strides = own->strides;
        view->device = own->room[side]->device;
    }
    return own;
}

static twins *matrix(opf_dtype dtype, int64_t rows, int64_t columns) {
    return view_of(dtype, (int64_t[3]){rows, columns}, (int64_t[3]){columns, 1}, 0);
}

static twins *vector(opf_dtype dtype, int64_t length) {
    return view_of(dtype, (int64_t[3]){length}, (int64_t[3]){1}, 0);
}

static void free_all(void) {
    for (; made_count > 0; made_count--)
        free_tensors(made[made_count - 1].room, 2);
}

#define LIST(...) ((twins *[]){__VA_ARGS__, NULL})

static void run_on(int side, const char *op, twins **inputs, twins **outputs) {
    opf_eager *eager = NULL;
    const opf_tensor *results[4];
    size_t count = 0;
    ASSERT_OK(opf_eager_new(NULL, op, &eager, &error));
    for (; *inputs; inputs++)
        ASSERT_OK(opf_eager_add_input(eager, &(*inputs)->view[side], &error));
    for (; outputs[count]; count++)
        results[count] = &outputs[count]->view[side];
    ASSERT_OK(opf_eager_execute_into(eager, results, count, &error));
    opf_eager_free(eager);
}

/* The gaps of a view are compared too. */
static void compare(const char *op, twins **inputs, twins **outputs) {
    run_on(ON_CPU, op, inputs, outputs);
    run_on(ON_GPU, op, inputs, outputs);
    opf_error why;
    for (; *outputs; outputs++)
        if (!holds(NULL, (*outputs)->room[ON_GPU], (*outputs)->room[ON_CPU], &why))
            FAIL("%s on %s: %s", op, opf_shape_of(&inputs[0]->view[ON_CPU]).text, why.message);
}

static int64_t limit_of(enum cudaDeviceAttr attribute) {
    int value = 0;
    ASSERT_CUDA(cudaDeviceGetAttribute(&value, attribute, 0));
    return value;
}

/* Enough that no row is cut into stretches. */
static int64_t many_rows(void) {
    return 4 * limit_of(cudaDevAttrMultiProcessorCount) + 1;
}

static int64_t shared_bytes(void) {
    return limit_of(cudaDevAttrMaxSharedMemoryPerBlockOptin);
}

/* Three loops, with inputs for each column. Then two inputs and outputs, in place. */
static void check_norms(opf_dtype dtype, int64_t rows, int64_t columns) {
    twins *x = matrix(dtype, rows, columns), *y = matrix(dtype, rows, columns);
    twins *weight = vector(dtype, columns);
    compare("LayerNorm", LIST(x, weight, vector(dtype, columns)), LIST(y));
    compare("AddRMSNorm", LIST(x, y, weight), LIST(y, x));
    free_all();
}

static void check_lengths(const int64_t *lengths, size_t count) {
    const opf_dtype dtypes[] = {OPF_BF16, OPF_F32, OPF_F64};
    for (size_t i = 0; i < count * COUNT(dtypes); i++)
        check_norms(dtypes[i % COUNT(dtypes)], many_rows(), lengths[i / COUNT(dtypes)]);
}

/* Teams of every size, and then rows of a warp, of two, and of a number that is no power of two. */
static void rows_in_packs_stay_in_registers(void **state) {
    (void)state;
    const int64_t lengths[] = {4, 32, 36, 100, 252, 260, 516, 1028, 2560};
    check_lengths(lengths, COUNT(lengths));
    check_norms(OPF_F16, 20 * many_rows(), 8);
}

static void other_rows_are_read_singly(void **state) {
    (void)state;
    const int64_t lengths[] = {1, 7, 31, 33, 197, 513, 1031};
    check_lengths(lengths, COUNT(lengths));
    check_norms(OPF_F16, 100 * many_rows(), 3);

    /* One operand at a time is out of step with packs: by its start, or by its stride. */
    const int64_t shape[3] = {5, 72}, dense[3] = {72, 1}, odd[3] = {73, 1};
    for (int out = 0; out < 5; out++) {
        twins *x = view_of(OPF_F32, shape, out == 0 ? odd : dense, out == 1);
        twins *y = view_of(OPF_F32, shape, out == 2 ? odd : dense, out == 3);
        compare("RMSNorm", LIST(x, view_of(OPF_F32, (int64_t[3]){72}, (int64_t[3]){1}, out == 4)),
                LIST(y));
        free_all();
    }
}

/* A block of more than the usual threads, and then a row that no block has the registers for. */
static void long_rows_in_packs_have_large_blocks(void **state) {
    (void)state;
    const int64_t lengths[] = {9 * 1024 + 4, 33 * 1024};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        twins *x = matrix(OPF_BF16, many_rows() / 4, lengths[i]);
        compare("RMSNorm", LIST(x, vector(OPF_BF16, lengths[i])), LIST(x));
        free_all();
    }
}

/* Shared memory holds LayerNorm's rows, and one of AddRMSNorm's two. */
static void long_rows_take_several_rounds(void **state) {
    (void)state;
    check_norms(OPF_F64, many_rows(), shared_bytes() / 8 * 2 / 3 + 1);
    const int64_t columns = 86 * 512 + 1; /* the last warp has a tree of seven rounds */
    twins *a = view_of(OPF_F64, (int64_t[3]){many_rows(), columns}, (int64_t[3]){3, 1}, 0);
    compare("LogSoftmax", LIST(a), LIST(matrix(OPF_F64, many_rows(), columns)));
    a->shape[1] = 21 * 512 + 1;
    compare("ArgMax", LIST(a), LIST(vector(OPF_I64, many_rows())));

    /* With one loop, and rows to spare, a warp takes several rounds in packs too. */
    const int64_t rows = 20 * many_rows();
    twins *weights = view_of(OPF_BF16, (int64_t[3]){rows, 6660}, (int64_t[3]){4, 1}, 0);
    compare("Dot", LIST(weights, vector(OPF_F32, 6660)), LIST(vector(OPF_F32, rows)));
    free_all();
}

static void few_long_rows_are_cut_into_stretches(void **state) {
    (void)state;
    check_norms(OPF_F64, 1, 5 * 4096 + 3);
    twins *logits = matrix(OPF_BF16, 2, 50257), *labels = vector(OPF_I64, 2);
    ((int64_t *)labels->room[ON_CPU]->data)[0] = 50256;
    ((int64_t *)labels->room[ON_CPU]->data)[1] = 17;
    ASSERT_OK(opf_tensor_copy(NULL, labels->room[ON_CPU], labels->room[ON_GPU], &error));
    compare("CrossEntropy", LIST(logits, labels), LIST(vector(OPF_F32, 2)));
    twins *x = matrix(OPF_F32, 1, 3 * 8192 + 1);
    compare("QuantizeRows", LIST(x), LIST(matrix(OPF_I8, 1, 3 * 8192 + 1), vector(OPF_F32, 1)));

    /* On the emulator the warps of the second have two rounds each, and its last only one. */
    const int64_t lengths[] = {3 * 8192 + 4, 33 * 8192 + 5};
    for (size_t i = 0; i < COUNT(lengths); i++) {
        twins *a = matrix(OPF_F32, 1, lengths[i]), *b = vector(OPF_F32, lengths[i]);
        const size_t before = emulator_count("emulator_kernels");
        compare("Dot", LIST(a, b), LIST(vector(OPF_F32, 1)));
        assert_true(!is_on_emulator() || emulator_count("emulator_kernels") - before == 2);
    }
    free_all();
}

static void check_sums(opf_dtype dtype, int64_t rows, int64_t columns) {
    twins *x = matrix(dtype, rows, columns), *upstream = matrix(dtype, rows, columns);
    twins *weight = vector(dtype, columns), *bias = vector(dtype, columns);
    compare("BiasAddReluBackward", LIST(x, bias, upstream),
            LIST(matrix(dtype, rows, columns), bias));
    compare("LayerNormBackward", LIST(x, weight, bias, upstream), LIST(upstream, weight, bias));
    free_all();
}

/* Groups that share a block, and so many that their sums take two launches. Then rows of several
 * warps; sums that shared memory has no room for; and stretches. */
static void sums_over_rows_have_the_cpus_order(void **state) {
    (void)state;
    check_sums(OPF_BF16, 203, 36);
    check_sums(OPF_F16, 2101, 5);
    check_sums(OPF_F32, 14, 2560);
    check_sums(OPF_F64, 7, 1031);
    check_sums(OPF_F64, 6, shared_bytes() / 16 + 2);
    check_sums(OPF_F32, 5, 5 * 4096 + 3);
    if (!is_on_emulator())
        check_sums(OPF_BF16, 9001, 4096);
}

/* The emulator wipes out each word of 16 bytes that is copied to shared memory. */
static void a_row_that_fits_is_read_once_in_words(void **state) {
    (void)state;
    if (!is_on_emulator())
        skip();
    const int64_t shapes[][2] = {{many_rows(), 515}, {many_rows(), 4099}, {2, 50257}};
    for (size_t i = 0; i < COUNT(shapes); i++) {
        const int64_t rows = shapes[i][0], columns = shapes[i][1];
        twins *x = matrix(OPF_BF16, rows, columns);
        ASSERT_CUDA(cudaStreamSynchronize(NULL));
        setenv("OPF_EMULATED_COPIES", "erase", 1);
        compare("Softmax", LIST(x), LIST(matrix(OPF_BF16, rows, columns)));
        unsetenv("OPF_EMULATED_COPIES");
        opf_tensor *left = copy_of(NULL, x->room[ON_GPU], CPU);
        for (int64_t at = 0; at < rows * columns; at++) {
            const int64_t word = at / 8 * 8;
            const bool is_in_one_row = word / columns == (word + 7) / columns;
            assert_int_equal(((uint16_t *)left->data)[at] == 0xFFFF, is_in_one_row);
        }
        opf_tensor_free(left);
        free_all();
    }
}

/* The heads of a packed QKV, whose axes cannot be joined; in packs, and one element off them. */
static void views_take_one_launch(void **state) {
    (void)state;
    const int64_t heads[] = {5, 3, 16}, in_qkv[] = {9 * 32, 32, 1}, swapped[] = {16, 5 * 16, 1};
    for (int64_t offset = 0; offset <= 1; offset++) {
        twins *left = view_of(OPF_BF16, heads, in_qkv, offset);
        twins *right = view_of(OPF_BF16, heads, in_qkv, 16 + offset);
        twins *cosine = view_of(OPF_F32, (int64_t[]){5, 1, 16}, (int64_t[]){16, 16, 1}, 0);
        twins *sine = vector(OPF_F32, 16), *y = view_of(OPF_BF16, heads, swapped, 0);
        twins *sums = view_of(OPF_F32, (int64_t[3]){5, 3}, (int64_t[3]){2, 11}, 0);
        const size_t before = emulator_count("emulator_kernels");
        compare("Rope", LIST(left, right, cosine, sine), LIST(left, y));
        compare("Softmax", LIST(y), LIST(right));
        compare("Dot", LIST(right, cosine), LIST(sums));
        compare("SumSquares", LIST(left), LIST(vector(OPF_F32, 0)));
        assert_true(!is_on_emulator() || emulator_count("emulator_kernels") - before == 4);
        free_all();
    }
}

/* With every other axis of 2 repeated, no two of them can be joined. */
static void gaps_along_too_many_axes_are_refused(void **state) {
    (void)state;
    const int64_t shape[] = {2, 2, 2, 2, 2, 2, 2, 2, 2, 2},
                  strides[] = {0, 1, 0, 1, 0, 1, 0, 1, 0, 1};
    twins *x = vector(OPF_F32, 8), *y = vector(OPF_F32, 1024);
    for (int rank = 9; rank <= 10; rank++) {
        for (int side = ON_CPU; side <= ON_GPU; side++) {
            x->view[side].rank = y->view[side].rank = rank;
            x->view[side].shape = y->view[side].shape = shape;
            x->view[side].strides = strides + 10 - rank;
            y->view[side].strides = NULL;
        }
        if (rank == 9) {
            compare("Relu", LIST(x), LIST(y));
            compare("Softmax", LIST(x), LIST(y));
        }
    }
    opf_error error;
    assert_int_equal(opf_relu(NULL, &x->view[ON_GPU], NULL, &y->view[ON_GPU], &error),
                     OPF_UNIMPLEMENTED);
    assert_non_null(strstr(error.message, "along 9 axes, but on a GPU the limit is 8"));
    assert_int_equal(opfnn_softmax(NULL, &x->view[ON_GPU], NULL, &y->view[ON_GPU], &error),
                     OPF_UNIMPLEMENTED);
    assert_holds(NULL, y->room[ON_GPU], y->room[ON_CPU]);
    free_all();
}

/* Without so much memory: the two rows are two allocations, which the emulator has far apart. */
static void rows_may_lie_more_than_2_to_the_32_elements_apart(void **state) {
    (void)state;
    twins *x = matrix(OPF_F32, 2, 64), *y = matrix(OPF_F32, 2, 64);
    const opf_tensor *rooms[] = {vector(OPF_F32, 64)->room[ON_GPU],
                                 vector(OPF_F32, 1 << 18)->room[ON_GPU]};
    const bool descends = (uintptr_t)rooms[0]->data > (uintptr_t)rooms[1]->data;
    for (size_t i = 0; i < 2; i++) {
        opf_tensor row =
            opf_tensor_wrap((float *)x->room[ON_CPU]->data + 64 * i, OPF_F32, 1, &x->shape[1]);
        opf_tensor placed = row;
        placed.data = rooms[i ^ descends]->data;
        placed.device = GPU(0);
        ASSERT_OK(opf_tensor_copy(NULL, &row, &placed, &error));
    }
    const int64_t apart =
        (int64_t)((uintptr_t)rooms[!descends]->data - (uintptr_t)rooms[descends]->data) / 4;
    assert_true(apart >> 32 || !is_on_emulator());
    const int64_t strides[] = {apart, 1};
    x->view[ON_GPU].data = rooms[descends]->data;
    x->view[ON_GPU].strides = strides;
    for (int side = ON_CPU; side <= ON_GPU; side++) {
        run_on(side, "SwiGLU", LIST(x, y), LIST(x));
        run_on(side, "Softmax", LIST(x), LIST(x));
    }
    compare("SumSquares", LIST(x), LIST(vector(OPF_F32, 0)));
    compare("SwiGLU", LIST(x, y), LIST(y));
    free_all();
}

/* For a plug-in whose BiasAdd has the first release's kernels. */
static void released_kernels_follow_one_gap_and_refuse_two(void **state) {
    (void)state;
    const int64_t shape[] = {3, 5, 8};
    twins *bias = vector(OPF_F32, 8), *y = view_of(OPF_F32, shape, (int64_t[]){44, 8, 1}, 0);
    for (int64_t pitch = 12; pitch <= 13; pitch++)
        compare("BiasAdd", LIST(view_of(OPF_F32, shape, (int64_t[]){5 * pitch, pitch, 1}, 0), bias),
                LIST(y));
    const opf_tensor *x = &view_of(OPF_F32, shape, (int64_t[]){64, 12, 1}, 0)->view[ON_GPU];
    opf_error error;
    assert_int_equal(opf_bias_add(NULL, x, &bias->view[ON_GPU], NULL, &y->view[ON_GPU], &error),
                     OPF_FAILED_PRECONDITION);
    assert_non_null(strstr(error.message, "built against opforge 0.1"));
    free_all();
}

int suite_cuda_released_views(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(released_kernels_follow_one_gap_and_refuse_two)};
    return RUN_TESTS(tests, COUNT(tests));
}

/* Many rows and one, each of more than 2^32 elements. */
static void large_rows_are_right(void **state) {
    (void)state;
    if (is_on_emulator())
        skip();
    twins *x = matrix(OPF_BF16, (1 << 25) + 1, 128);
    compare("RMSNorm", LIST(x, vector(OPF_BF16, 128)), LIST(x));
    x->shape[0] = 1;
    x->shape[1] = x->strides[0] = (1L << 32) + 77;
    compare("Softmax", LIST(x), LIST(x));
    free_all();
}

int suite_cuda_large_rows(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_rows_are_right)};
    return RUN_TESTS(tests, COUNT(tests));
}

int suite_cuda_rows(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_in_packs_stay_in_registers),
        cmocka_unit_test(other_rows_are_read_singly),
        cmocka_unit_test(long_rows_in_packs_have_large_blocks),
        cmocka_unit_test(long_rows_take_several_rounds),
        cmocka_unit_test(few_long_rows_are_cut_into_stretches),
        cmocka_unit_test(sums_over_rows_have_the_cpus_order),
        cmocka_unit_test(a_row_that_fits_is_read_once_in_words),
        cmocka_unit_test(views_take_one_launch),
        cmocka_unit_test(gaps_along_too_many_axes_are_refused),
        cmocka_unit_test(rows_may_lie_more_than_2_to_the_32_elements_apart),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
