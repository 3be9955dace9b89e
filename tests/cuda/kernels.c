/* Shapes that reach each path of the kernels, and faults that other projects' users have met. */
#include "cuda/fixtures.h"
#include "cuda/suites.h"

/* [outer, channels, plane]. They reach each way of finding a pack's channels, and of a reduction
 * each kind of pass, in packs and not, with rows left over, and with and without later passes. */
static const int64_t paths[][3] = {
    {1024, 50, 1}, {9001, 3, 1}, {70, 1100, 1}, {1, 2051, 1},   {3, 5, 1},   {33, 10, 49},
    {5, 7, 131},   {70, 2, 131}, {3, 9, 1024},  {1, 1, 140000}, {2, 700, 3}, {263, 1024, 1},
};

static opf_status grad(const opf_tensor *terms, const opf_tensor *sums, opf_error *error) {
    opf_bias_add_grad_attrs nchw = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
    nchw.data_format = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NCHW;
    return opf_bias_add_grad(NULL, terms, &nchw, sums, error);
}

static opf_status add(const opf_tensor *value, const opf_tensor *bias, opf_error *error) {
    opf_bias_add_attrs nchw = OPF_BIAS_ADD_ATTRS_INIT;
    nchw.data_format = OPF_BIAS_ADD_DATA_FORMAT_NCHW;
    return opf_bias_add(NULL, value, bias, &nchw, value, error);
}

static void check_shape(opf_dtype dtype, const int64_t shape[3]) {
    opf_tensor *value = seeded(1, dtype, 3, shape), *bias = seeded(2, dtype, 1, shape + 1);
    opf_tensor *gpu_value = copy_of(NULL, value, GPU(0)), *gpu_bias = copy_of(NULL, bias, GPU(0));
    ASSERT_OK(add(value, bias, &error));
    ASSERT_OK(add(gpu_value, gpu_bias, &error));
    assert_holds(NULL, gpu_value, value);
    ASSERT_OK(grad(value, bias, &error));
    ASSERT_OK(grad(gpu_value, gpu_bias, &error));
    assert_holds(NULL, gpu_bias, bias);
    FREE_TENSORS(value, bias, gpu_value, gpu_bias);
}

static void every_path_gives_what_the_cpu_gives(void **state) {
    (void)state;
    const opf_dtype dtypes[] = {OPF_F32, OPF_BF16, OPF_F64, OPF_I8, OPF_C128};
    for (size_t i = 0; i < COUNT(paths) * COUNT(dtypes); i += sampling_interval())
        check_shape(dtypes[i % COUNT(dtypes)], paths[i / COUNT(dtypes)]);
}

/* ggml-org/llama.cpp#16742: an axis passes the 65,535 that a grid's y and z allow. */
static void no_axis_is_limited_by_the_grid(void **state) {
    (void)state;
    check_shape(OPF_F32, (int64_t[]){70000, 2, 3});
    check_shape(OPF_F32, (int64_t[]){1, 70000, 3});
}

/* tensorflow/tensorflow#22398: a different sum on every run. Emulated GPUs differ in their grids.
 */
static void sums_depend_on_neither_run_nor_gpu_nor_alignment(void **state) {
    (void)state;
    const int runs = is_on_emulator() ? 1 : 100;
    for (size_t i = 0; i < COUNT(paths); i++) {
        opf_tensor *terms = seeded(i, OPF_F32, 3, paths[i]);
        opf_tensor *wanted = seeded(0, OPF_F32, 1, paths[i] + 1);
        const int64_t count = (int64_t)opf_tensor_elements(terms);
        ASSERT_OK(grad(terms, wanted, &error));
        for (int run = 1; run <= runs; run++) {
            const opf_device gpu = GPU(run % gpu_count());
            opf_tensor *room = NULL, *sums = NULL, placed = *terms;
            ASSERT_OK(opf_tensor_new(gpu, OPF_F32, 1, paths[i] + 1, &sums, &error));
            ASSERT_OK(opf_tensor_new(gpu, OPF_F32, SHAPE(count + run % 4), &room, &error));
            placed.device = gpu;
            placed.data = (float *)room->data + run % 4;
            ASSERT_OK(opf_tensor_copy(NULL, terms, &placed, &error));
            ASSERT_OK(grad(&placed, sums, &error));
            assert_holds(NULL, sums, wanted);
            FREE_TENSORS(room, sums);
        }
        FREE_TENSORS(terms, wanted);
    }
}

/* A c128 fills a pack, but is aligned only as its parts are. */
static void a_bias_may_be_less_aligned_than_the_other_operands(void **state) {
    (void)state;
    double values[2][3][2] = {{{0}}}, bias[3][2] = {{1, 2}, {3, 4}, {5, 6}};
    const int64_t shape[] = {2, 3};
    const opf_tensor on_host = opf_tensor_wrap(values, OPF_C128, 2, shape);
    opf_tensor *x = NULL, *room = NULL, placed = opf_tensor_wrap(bias, OPF_C128, 1, shape + 1);
    const opf_tensor given = placed;
    ASSERT_OK(opf_tensor_new(GPU(0), OPF_C128, 2, shape, &x, &error));
    ASSERT_OK(opf_tensor_new(GPU(0), OPF_C128, SHAPE(4), &room, &error));
    placed.device = GPU(0);
    placed.data = (double *)room->data + 1;
    ASSERT_OK(opf_tensor_copy(NULL, &on_host, x, &error));
    ASSERT_OK(opf_tensor_copy(NULL, &given, &placed, &error));
    ASSERT_OK(opf_bias_add(NULL, x, &placed, NULL, x, &error));
    ASSERT_OK(opf_tensor_copy(NULL, x, &on_host, &error));
    assert_memory_equal(values[1], bias, sizeof bias);
    FREE_TENSORS(x, room);
}

/* Tiles whole and ragged, thin planes, and a last axis that stays, in words of 16 bytes and not. */
static void transposes_move_what_the_cpu_moves(void **state) {
    (void)state;
    const opf_dtype dtypes[] = {OPF_U8, OPF_BF16, OPF_F32, OPF_C64, OPF_C128};
    const int64_t shapes[][3] = {
        {2, 70, 129}, {5, 701, 3}, {37, 41, 16}, {9, 11, 13}, {2, 11003, 3}};
    int32_t orders[][3] = {{0, 2, 1}, {0, 2, 1}, {1, 0, 2}, {1, 0, 2}, {0, 2, 1}};
    for (size_t i = 0; i < COUNT(shapes) * COUNT(dtypes); i++) {
        const int64_t *shape = shapes[i / COUNT(dtypes)];
        int32_t *order = orders[i / COUNT(dtypes)];
        const opf_dtype dtype = dtypes[i % COUNT(dtypes)];
        opf_tensor *x = seeded(i, dtype, 3, shape);
        opf_tensor *y = seeded(99, dtype, SHAPE(shape[order[0]], shape[order[1]], shape[order[2]]));
        opf_tensor *gpu_x = copy_of(NULL, x, GPU(0)), *gpu_y = copy_of(NULL, y, GPU(0));
        ASSERT_OK(opf_transpose(NULL, x, TENSOR(order, OPF_I32, 3), NULL, y, &error));
        ASSERT_OK(opf_transpose(NULL, gpu_x, TENSOR(order, OPF_I32, 3), NULL, gpu_y, &error));
        assert_holds(NULL, gpu_y, y);
        FREE_TENSORS(x, y, gpu_x, gpu_y);
    }
}

/* On a real GPU this is what checks the hardware's conversions. */
static void every_half_converts_as_on_the_cpu(void **state) {
    (void)state;
    for (opf_dtype dtype = OPF_F16; dtype <= OPF_BF16; dtype++) {
        opf_tensor *x = seeded(1, dtype, SHAPE(1 << 16)), *y = seeded(2, dtype, SHAPE(1 << 16));
        for (size_t i = 0; i < 1 << 16; i++)
            ((uint16_t *)x->data)[i] = (uint16_t)i;
        opf_tensor *gpu_x = copy_of(NULL, x, GPU(0)), *gpu_y = copy_of(NULL, y, GPU(0));
        ASSERT_OK(opf_mul(NULL, x, y, NULL, y, &error));
        ASSERT_OK(opf_mul(NULL, gpu_x, gpu_y, NULL, gpu_y, &error));
        assert_holds(NULL, gpu_y, y);
        ASSERT_OK(opf_gelu(NULL, x, NULL, x, &error));
        ASSERT_OK(opf_gelu(NULL, gpu_x, NULL, gpu_x, &error));
        assert_holds(NULL, gpu_x, x);
        FREE_TENSORS(x, y, gpu_x, gpu_y);
    }
}

/* Reductions of many passes, planes of a large tensor, and then more than 2^32 elements. */
static void large_tensors_are_right(void **state) {
    (void)state;
    if (is_on_emulator())
        skip();
    check_shape(OPF_F32, (int64_t[]){262144, 64, 1});
    check_shape(OPF_F64, (int64_t[]){6000001, 3, 1});
    check_shape(OPF_F32, (int64_t[]){96, 64, 3136});
    check_shape(OPF_I8, (int64_t[]){(1L << 31) / 21, 3, 7}); /* the most for 32 bits */
    check_shape(OPF_I8, (int64_t[]){(1L << 32) / 21 + 5, 3, 7});
}

int suite_cuda_kernels(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_gives_what_the_cpu_gives),
        cmocka_unit_test(no_axis_is_limited_by_the_grid),
        cmocka_unit_test(sums_depend_on_neither_run_nor_gpu_nor_alignment),
        cmocka_unit_test(a_bias_may_be_less_aligned_than_the_other_operands),
        cmocka_unit_test(transposes_move_what_the_cpu_moves),
        cmocka_unit_test(every_half_converts_as_on_the_cpu),
    };
    return RUN_TESTS(tests, COUNT(tests));
}

int suite_cuda_large(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_tensors_are_right)};
    return RUN_TESTS(tests, COUNT(tests));
}
