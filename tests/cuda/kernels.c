/* Shapes that reach each path of the kernels, and faults that other projects' users have met. */
#include "cuda/fixtures.h"
#include "cuda/suites.h"

#include <math.h>

/* [outer, channels, plane]: strips, slabs, planes whole and ragged, and each size of team. */
static const int64_t paths[][3] = {
    {1024, 50, 1}, {9001, 3, 1}, {70, 1100, 1}, {1, 2051, 1},   {3, 5, 1},   {33, 10, 49},
    {5, 7, 131},   {70, 2, 131}, {3, 9, 1024},  {1, 1, 140000}, {2, 700, 3},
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

/* Integer sums are the same in any order, so the CPU's can be compared. */
static void check_shape(opf_dtype dtype, const int64_t shape[3]) {
    opf_tensor *value = seeded(1, dtype, 3, shape), *bias = seeded(2, dtype, 1, shape + 1);
    opf_tensor *gpu_value = copy_of(NULL, value, GPU(0)), *gpu_bias = copy_of(NULL, bias, GPU(0));
    ASSERT_OK(add(value, bias, &error));
    ASSERT_OK(add(gpu_value, gpu_bias, &error));
    assert_holds(NULL, gpu_value, value);
    if (!is_float(dtype)) {
        ASSERT_OK(grad(value, bias, &error));
        ASSERT_OK(grad(gpu_value, gpu_bias, &error));
        assert_holds(NULL, gpu_bias, bias);
    }
    FREE_TENSORS(value, bias, gpu_value, gpu_bias);
}

static void every_path_gives_what_the_cpu_gives(void **state) {
    (void)state;
    for (size_t i = 0; i < COUNT(paths); i++) {
        check_shape(OPF_I32, paths[i]);
        check_shape(i % 2 ? OPF_I8 : OPF_I16, paths[i]);
    }
}

/* ggml-org/llama.cpp#16742: an axis passes the 65,535 that a grid's y and z allow. */
static void no_axis_is_limited_by_the_grid(void **state) {
    (void)state;
    check_shape(OPF_F32, (int64_t[]){70000, 2, 3});
    check_shape(OPF_F32, (int64_t[]){1, 70000, 3});
}

/* tensorflow/tensorflow#22398: a different sum on every run. Emulated GPUs differ in their grids.
 * The test driver compares the digest between thread orders. */
static void sums_depend_on_neither_run_nor_gpu_nor_alignment(void **state) {
    (void)state;
    const int runs = is_on_emulator() ? 2 : 100;
    uint64_t digest = 0;
    for (size_t i = 0; i < COUNT(paths); i++) {
        opf_tensor *terms = seeded(i, OPF_F32, 3, paths[i]), *first = NULL;
        opf_tensor *cpu_sums = seeded(0, OPF_F32, 1, paths[i] + 1);
        const size_t count = opf_tensor_elements(terms), channels = (size_t)paths[i][1];
        ASSERT_OK(grad(terms, cpu_sums, &error));
        for (int run = 0; run < runs; run++) {
            const opf_device gpu = GPU(run % gpu_count());
            opf_tensor *room = NULL, *sums = copy_of(NULL, cpu_sums, gpu), placed = *terms;
            ASSERT_OK(opf_tensor_new(gpu, OPF_F32, SHAPE((int64_t)count + run % 4), &room, &error));
            placed.device = gpu;
            placed.data = (float *)room->data + run % 4;
            ASSERT_OK(opf_tensor_copy(NULL, terms, &placed, &error));
            ASSERT_OK(grad(&placed, sums, &error));
            first = first ? first : copy_of(NULL, sums, CPU);
            assert_holds(NULL, sums, first);
            FREE_TENSORS(room, sums);
        }
        for (size_t c = 0; c < channels; c++) {
            const float got = ((float *)first->data)[c], near = ((float *)cpu_sums->data)[c];
            assert_true(fabsf(got - near) <= 1e-6F * (float)count / (float)channels);
            digest = digest * 1000003 + ((uint32_t *)first->data)[c];
        }
        FREE_TENSORS(terms, cpu_sums, first);
    }
    print_message("digest of sums: %016llx\n", (unsigned long long)digest);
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

/* Enough for a thread to take the most packs, and then more than 2^32 elements. */
static void large_tensors_are_right(void **state) {
    (void)state;
    check_shape(OPF_F32, (int64_t[]){262144, 64, 1});
    check_shape(OPF_I64, (int64_t[]){6000001, 3, 1});
    check_shape(OPF_I64, (int64_t[]){96, 64, 3136});
    if (!is_on_emulator())
        check_shape(OPF_I8, (int64_t[]){(1L << 32) / 21 + 5, 3, 7});
}

int suite_cuda_kernels(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_path_gives_what_the_cpu_gives),
        cmocka_unit_test(no_axis_is_limited_by_the_grid),
        cmocka_unit_test(sums_depend_on_neither_run_nor_gpu_nor_alignment),
        cmocka_unit_test(every_half_converts_as_on_the_cpu),
    };
    return RUN_TESTS(tests, COUNT(tests));
}

int suite_cuda_large(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(large_tensors_are_right)};
    return RUN_TESTS(tests, COUNT(tests));
}
