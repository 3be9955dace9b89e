/* The hand-written ops. Transpose and RandomUniform run on the device in OPF_TEST_DEVICE. */
#include "graph/suites.h"
#include "support/numbers.h"

#include <math.h>

/* Generated from specs/cells.lua. */
opf_status opf_write(opf_context *context, const opf_tensor *x, const opf_tensor *extra,
                     const void *attrs, opf_error *error);

static opf_tensor *new_on(opf_device device, opf_dtype dtype, int rank, const int64_t *shape) {
    opf_tensor *tensor = NULL;
    ASSERT_OK(opf_tensor_new(device, dtype, rank, shape, &tensor, &error));
    return tensor;
}

static opf_tensor *moved(opf_tensor *tensor, opf_device device) {
    opf_tensor *copy = new_on(device, tensor->dtype, tensor->rank, tensor->shape);
    ASSERT_OK(opf_tensor_copy(NULL, tensor, copy, &error));
    opf_tensor_free(tensor);
    return copy;
}

static void check_transpose(opf_dtype dtype, int rank, const int64_t *shape, int64_t *perm,
                            uint64_t *random) {
    int64_t turned[6], strides[6], stride = 1;
    for (int axis = rank - 1; axis >= 0; stride *= shape[axis--]) {
        strides[axis] = stride;
        turned[axis] = shape[perm[axis]];
    }
    opf_tensor *x = new_on(CPU, dtype, rank, shape),
               *y = new_on(tested_device(), dtype, rank, turned);
    const size_t size = opf_dtype_size(dtype), count = opf_tensor_elements(x);
    for (size_t i = 0; i < count * size; i++)
        ((uint8_t *)x->data)[i] = (uint8_t)random_next(random);
    x = moved(x, tested_device());
    ASSERT_OK(opf_transpose(NULL, x, TENSOR(perm, OPF_I64, rank), NULL, y, &error));
    x = moved(x, CPU);
    y = moved(y, CPU);
    for (size_t i = 0; i < count; i++) {
        size_t from = 0, rest = i;
        for (int axis = rank - 1; axis >= 0; rest /= (size_t)turned[axis--])
            from += rest % (size_t)turned[axis] * (size_t)strides[perm[axis]];
        if (memcmp((char *)y->data + i * size, (char *)x->data + from * size, size) != 0)
            FAIL("%s of rank %d: element %zu of %zu is wrong", opf_dtype_name(dtype), rank, i,
                 count);
    }
    opf_tensor_free(x);
    opf_tensor_free(y);
}

static void transpose_moves_each_element_to_its_place(void **state) {
    (void)state;
    static const int64_t sizes[] = {1, 1, 2, 3, 4, 7, 8, 15, 16, 17, 33, 65, 130, 300};
    const bool on_cpu = tested_device().type == OPF_CPU;
    uint64_t random = 4;
    for (int trial = 0; trial < (on_cpu ? 600 : 60); trial++) {
        int64_t shape[6], perm[6] = {0}, room = trial % 20 || !on_cpu ? 6000 : 400000;
        const int rank = trial % 7;
        for (int axis = 0; axis < rank; axis++) {
            do
                shape[axis] = sizes[random_next(&random) % COUNT(sizes)];
            while (shape[axis] > room);
            room /= shape[axis];
            const size_t other = random_next(&random) % (size_t)(axis + 1);
            perm[axis] = perm[other];
            perm[other] = axis;
        }
        check_transpose((opf_dtype)(1 + trial % OPF_BOOL), rank, shape, perm, &random);
    }
    for (opf_dtype dtype = OPF_F16; dtype <= OPF_F8E5M2; dtype++)
        check_transpose(dtype, 3, (int64_t[]){2, 37, 70}, (int64_t[]){0, 2, 1}, &random);
    check_transpose(OPF_F32, 2, (int64_t[]){0, 3}, (int64_t[]){1, 0}, &random);
}

static opf_tensor *uniform(opf_dtype dtype, int64_t count, int64_t seed, int64_t seed2,
                           int64_t block) {
    opf_random_uniform_attrs attrs = OPF_RANDOM_UNIFORM_ATTRS_INIT;
    attrs.seed = seed;
    attrs.seed2 = seed2;
    attrs.first_block = block;
    opf_tensor *output = new_on(tested_device(), dtype, 1, &count);
    ASSERT_OK(opf_random_uniform(NULL, TENSOR(&count, OPF_I64, 1), &attrs, output, &error));
    return moved(output, CPU);
}

/* The words are Random123's known answers, and those that OpenVINO publishes for TensorFlow. */
static void random_uniform_has_the_known_answers(void **state) {
    (void)state;
    static const struct {
        uint64_t seed, seed2;
        uint32_t words[4];
    } answers[] = {
        {0, 0, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
        {150, 10, {0xe059be6b, 0x7aa7173a, 0x96f83b54, 0xd5790989}},
    };
    static const int digits[] = {[OPF_F16] = 10, [OPF_BF16] = 7, [OPF_F32] = 23, [OPF_F64] = 52};
    for (size_t k = 0; k < COUNT(answers); k++) {
        for (opf_dtype dtype = OPF_F16; dtype <= OPF_F64; dtype++) {
            const uint32_t *words = answers[k].words;
            opf_tensor *got =
                uniform(dtype, 4, (int64_t)answers[k].seed, (int64_t)answers[k].seed2, 0);
            for (size_t i = 0; i < (dtype == OPF_F64 ? 2U : 4U); i++) {
                const uint64_t bits =
                    dtype == OPF_F64 ? (uint64_t)words[2 * i] << 32 | words[2 * i + 1] : words[i];
                const uint64_t low = bits & (((uint64_t)1 << digits[dtype]) - 1);
                assert_true(element_get(dtype, got->data, i).real ==
                            ldexp((double)low, -digits[dtype]));
            }
            opf_tensor_free(got);
        }
    }
    opf_tensor *singles = uniform(OPF_F32, 5, 150, 10, 0),
               *doubles = uniform(OPF_F64, 2, 80, 100, 0);
    assert_true(((float *)singles->data)[4] == 0.11694777F);
    assert_true(fabs(2 + 8 * ((double *)doubles->data)[1] - 4.23122376) < 1e-8);
    opf_tensor_free(singles);
    opf_tensor_free(doubles);
}

static void random_uniform_is_one_stream_however_it_is_cut(void **state) {
    (void)state;
    enum { BLOCKS = 5000 };
    opf_tensor *singles = uniform(OPF_F32, 4 * BLOCKS + 3, -7, -9, 0);
    opf_tensor *halves = uniform(OPF_F16, 4 * BLOCKS + 3, -7, -9, 0);
    opf_tensor *tail = uniform(OPF_F32, 3, -7, -9, BLOCKS);
    assert_memory_equal((float *)singles->data + 4 * BLOCKS, tail->data, 3 * sizeof(float));
    for (size_t i = 0; i < 4 * BLOCKS + 3; i++) /* both take a word's low bits */
        assert_true(element_get(OPF_F16, halves->data, i).real ==
                    fmod(ldexp(((float *)singles->data)[i], 23 - 10), 1));
    opf_tensor_free(singles);
    opf_tensor_free(halves);
    opf_tensor_free(tail);
}

static void an_eager_random_uniform_moves_on(void **state) {
    (void)state;
    opf_eager *eager = NULL;
    float got = 0;
    int32_t one = 1;
    ASSERT_OK(opf_eager_new(NULL, "RandomUniform", &eager, &error));
    ASSERT_OK(opf_eager_add_input(eager, TENSOR(&one, OPF_I32, 1), &error));
    ASSERT_OK(opf_eager_set_int(eager, "seed", 1234, &error));
    ASSERT_OK(opf_eager_set_int(eager, "seed2", 1, &error));
    for (int call = 0; call < 2; call++) {
        ASSERT_OK(opf_eager_execute_into(eager, &(const opf_tensor *){TENSOR(&got, OPF_F32, 1)}, 1,
                                         &error));
        assert_true(fabs(got - (call ? 0.7539084 : 0.1689806)) < 1e-7);
    }
    opf_eager_free(eager);
}

static void assert_shows_its_data(void **state) {
    (void)state;
    bool holds = false;
    const opf_tensor condition = opf_tensor_wrap(&holds, OPF_BOOL, 0, NULL);
    const opf_tensor *data[8] = {TENSOR(((float[]){0.1F, 2, 3, 4}), OPF_F32, 4),
                                 TENSOR(((int8_t[]){-5, 6}), OPF_I8, 2), &condition};
    ASSERT_FAILS(opf_assert(NULL, &condition, data, 3, NULL, &error), OPF_INVALID_ARGUMENT,
                 "assertion failed: [0.1 2 3...] [-5 6] [false]");
    uint8_t codes[] = {0x7E, 0xBC};
    const opf_tensor *fp8[] = {TENSOR(codes, OPF_F8E4M3, 2), TENSOR(codes, OPF_F8E5M2, 2)};
    ASSERT_FAILS(opf_assert(NULL, &condition, fp8, 2, NULL, &error), OPF_INVALID_ARGUMENT,
                 "assertion failed: [448 -1.5] [nan -1]");
    holds = true;
    ASSERT_OK(opf_assert(NULL, &condition, NULL, 0, NULL, &error));
    ASSERT_FAILS(opf_assert(NULL, &condition, data, 4, NULL, &error), OPF_INVALID_ARGUMENT,
                 "data is NULL");
    ASSERT_FAILS(opf_assert(NULL, &condition, data, 8, NULL, &error), OPF_INVALID_ARGUMENT,
                 "it has 1 to 8 inputs (condition, data), but was given 9");
    ASSERT_FAILS(opf_assert(NULL, TENSOR(&holds, OPF_BOOL, 1), NULL, 0, NULL, &error),
                 OPF_INVALID_ARGUMENT, "must have rank 0");
}

static void optional_and_host_inputs_are_checked(void **state) {
    (void)state;
    float x[4] = {0};
    ASSERT_OK(opf_write(NULL, NULL, NULL, NULL, &error));
    ASSERT_OK(opf_write(NULL, TENSOR(x, OPF_F32, 4), NULL, NULL, &error));
    ASSERT_FAILS(opf_write(NULL, NULL, TENSOR(x, OPF_F32, 4), NULL, &error), OPF_INVALID_ARGUMENT,
                 "x is NULL");
    ASSERT_FAILS(opf_write(NULL, TENSOR(x, OPF_F32, 4), TENSOR(x, OPF_F32, 2, 2), NULL, &error),
                 OPF_INVALID_ARGUMENT, "extra [2,2] has rank 2");
    take_cell_digest();
    opf_tensor *square = TENSOR(x, OPF_F32, 2, 2), *perm = TENSOR(((int32_t[]){1, 0}), OPF_I32, 2);
    ASSERT_FAILS(opf_transpose(NULL, square, perm, NULL, square, &error), OPF_INVALID_ARGUMENT,
                 "y overlaps x, but must lie apart");
    perm->device.type = OPF_CUDA;
    ASSERT_FAILS(opf_transpose(NULL, square, perm, NULL, square, &error), OPF_INVALID_ARGUMENT,
                 "perm is on cuda:0, but must be in CPU memory");
    ASSERT_FAILS(
        opf_placeholder(NULL,
                        &(opf_placeholder_attrs){sizeof(opf_placeholder_attrs), {square->shape, 2}},
                        square, &error),
        OPF_INVALID_ARGUMENT, "was not fed");
}

int suite_ops(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(transpose_moves_each_element_to_its_place),
        cmocka_unit_test(random_uniform_has_the_known_answers),
        cmocka_unit_test(random_uniform_is_one_stream_however_it_is_cut),
        cmocka_unit_test(an_eager_random_uniform_moves_on),
        cmocka_unit_test(assert_shows_its_data),
        cmocka_unit_test(optional_and_host_inputs_are_checked),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
