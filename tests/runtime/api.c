/* What callers see of the checks, the op table and the eager API. */
#include "core/op.h"
#include "core/view.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "test_ops/ops.h"

#define ASSERT_REFUSED(call, text) ASSERT_FAILS(call, OPF_INVALID_ARGUMENT, text)

static float memory[256];

static opf_status relu(const opf_tensor *from, const opf_tensor *to, opf_error *error) {
    return opf_relu(NULL, from, NULL, to, error);
}

static void a_refusal_names_place_value_and_rule_and_writes_nothing(void **state) {
    (void)state;
    float value[2 * 3 * 4] = {0}, bias[4] = {1, 1, 1, 1}, output[2 * 3 * 4] = {7};
    opf_bias_add_attrs attrs = OPF_BIAS_ADD_ATTRS_INIT;
    attrs.data_format = OPF_BIAS_ADD_DATA_FORMAT_NCHW;
    const opf_tensor *x = TENSOR(value, OPF_F32, 2, 3, 4), *b = TENSOR(bias, OPF_F32, 4);
    const opf_tensor *y = TENSOR(output, OPF_F32, 2, 3, 4);
    ASSERT_REFUSED(
        opf_bias_add(NULL, x, b, &attrs, y, &error),
        "BiasAdd: bias has 4 elements, but value [2,3,4] has 3 channels (axis 1 in NCHW)");
    assert_int_equal(opf_bias_add(NULL, x, b, &attrs, y, NULL), OPF_INVALID_ARGUMENT);
    ASSERT_REFUSED(opf_bias_add(NULL, x, b, NULL, TENSOR(output, OPF_F32, 6, 4), &error),
                   "output is f32 [6,4], but the result is f32 [2,3,4]");
    ASSERT_REFUSED(opf_bias_add(NULL, x, b, NULL, TENSOR(output, OPF_I32, 2, 3, 4), &error),
                   "output is i32 [2,3,4], but the result is f32");
    ASSERT_REFUSED(opf_add_v2(NULL, x, b, NULL, y, &error),
                   "AddV2: y is [4], but must have the shape of x, [2,3,4]");
    attrs.data_format = (opf_bias_add_data_format)3;
    ASSERT_REFUSED(opf_bias_add(NULL, x, b, &attrs, y, &error),
                   "data_format is 3, but must be one of NHWC, NCHW");
    assert_true(output[0] == 7 && output[1] == 0);
}

static void malformed_tensors_are_refused(void **state) {
    (void)state;
    const opf_tensor *good = TENSOR(memory, OPF_F32, 4);
    ASSERT_REFUSED(relu(NULL, good, &error), "Relu: features is NULL");
    ASSERT_REFUSED(relu(good, NULL, &error), "Relu: activations is NULL");
    ASSERT_REFUSED(relu(TENSOR(NULL, OPF_F32, 4), good, &error), "its data is NULL");
    ASSERT_REFUSED(relu(TENSOR(memory, (opf_dtype)99, 4), good, &error), "has dtype 99");
    ASSERT_REFUSED(relu(TENSOR(memory, OPF_F32, -4), good, &error), "negative size -4 on axis 0");
    ASSERT_REFUSED(relu(TENSOR(memory, OPF_F32, 1LL << 40, 0, 1LL << 40), good, &error),
                   "too large");
    ASSERT_REFUSED(relu(TENSOR((char *)memory + 65, OPF_F32, 4), good, &error),
                   "aligned to 4 bytes");
    opf_tensor odd = *good;
    odd.rank = 33;
    ASSERT_REFUSED(relu(&odd, good, &error), "rank 33, but ranks run from 0 to 32");
    odd = opf_tensor_wrap(memory, OPF_F32, 1, NULL);
    ASSERT_REFUSED(relu(&odd, good, &error), "its shape is NULL");
    odd = *good;
    odd.device = (opf_device){OPF_CUDA, 1};
    ASSERT_REFUSED(relu(good, &odd, &error), "activations is on cuda:1, but features is on cpu");
    odd.device = (opf_device){OPF_CPU, 1};
    ASSERT_FAILS(relu(&odd, &odd, &error), OPF_UNAVAILABLE, "there is no device cpu:1");
    ASSERT_OK(relu(TENSOR(NULL, OPF_F32, 3, 0), TENSOR(NULL, OPF_F32, 3, 0), &error));
}

static void strides_that_no_kernel_takes_are_refused(void **state) {
    (void)state;
    opf_tensor x = *TENSOR(memory, OPF_F32, 3, 4), y = *TENSOR(memory + 128, OPF_F32, 3, 4);
    x.strides = (int64_t[]){1, 3};
    ASSERT_REFUSED(relu(&x, &y, &error), "features [3,4] has strides [1,3]");
    x.strides = (int64_t[]){-4, 1};
    ASSERT_REFUSED(relu(&x, &y, &error), "has strides [-4,1]");
    x.strides = (int64_t[]){8, 1};
    opf_tensor sums = *TENSOR(memory + 128, OPF_F32, 4);
    sums.strides = (int64_t[]){2};
    ASSERT_REFUSED(opf_bias_add_grad(NULL, &x, NULL, &sums, &error),
                   "output [4] has strides [2], but must be dense");
    y.strides = (int64_t[]){2, 1};
    ASSERT_REFUSED(relu(&x, &y, &error), "activations overlaps itself");
}

static void an_input_may_repeat_its_rows(void **state) {
    (void)state;
    int32_t row[] = {-1, 2}, got[6];
    opf_tensor repeated = *TENSOR(row, OPF_I32, 3, 2);
    repeated.strides = (int64_t[]){0, 1};
    ASSERT_OK(relu(&repeated, TENSOR(got, OPF_I32, 3, 2), &error));
    assert_memory_equal(got, ((int32_t[]){0, 2, 0, 2, 0, 2}), sizeof got);
}

static void overlap_other_than_in_place_is_refused(void **state) {
    (void)state;
    const opf_tensor *rows = TENSOR(memory, OPF_F32, 1, 4), *same = TENSOR(memory, OPF_F32, 4);
    const opf_tensor *apart = TENSOR(memory + 8, OPF_F32, 1, 4);
    ASSERT_REFUSED(
        relu(rows, TENSOR(memory + 3, OPF_F32, 1, 4), &error),
        "activations overlaps features, but must be exactly the same memory or lie apart");
    ASSERT_OK(relu(rows, TENSOR(memory + 4, OPF_F32, 1, 4), &error));
    ASSERT_REFUSED(opf_bias_add(NULL, apart, same, NULL, rows, &error), "output overlaps bias");
    ASSERT_REFUSED(opf_bias_add_grad(NULL, rows, NULL, same, &error), "overlaps out_backprop");
    ASSERT_REFUSED(opf_rotate_halves(NULL, rows, rows, same, same, NULL, apart, apart, &error),
                   "new_right overlaps new_left, but outputs must lie apart");
}

static opf_view random_view(char *bytes, unsigned char mark, uint64_t *random) {
    const size_t runs = 1 + random_next(random) % 4, run = 1 + random_next(random) % 4;
    const opf_view view = {bytes + random_next(random) % 24, 1 + random_next(random) % 2,
                           runs * run, run, runs == 1 ? run : random_next(random) % 10};
    for (size_t i = 0; i < view.elements; i++)
        for (size_t byte = 0; byte < view.element_size; byte++)
            ((unsigned char *)
                 view.data)[(i / run * view.stride + i % run) * view.element_size + byte] |= mark;
    return view;
}

static void overlap_is_found_exactly(void **state) {
    (void)state;
    uint64_t random = 5;
    for (int test = 0; test < 50000; test++) {
        char bytes[128] = {0};
        const opf_view a = random_view(bytes, 1, &random), b = random_view(bytes, 2, &random);
        assert_int_equal(opf_views_overlap(&a, &b), memchr(bytes, 3, sizeof bytes) != NULL);
    }
}

static void an_older_callers_attrs_keep_their_meaning(void **state) {
    (void)state;
    float x[] = {-8, 8}, one[] = {1, 1}, zero[] = {0, 0}, y[2];
    opf_scale_shift_leaky_attrs attrs = OPF_SCALE_SHIFT_LEAKY_ATTRS_INIT;
    attrs.alpha = 0.5;
    attrs.clip = OPF_SCALE_SHIFT_LEAKY_CLIP_SIX;
    const size_t sizes[] = {attrs.struct_size, OPF_SIZE_THROUGH(opf_scale_shift_leaky_attrs, alpha),
                            sizeof(size_t), 0, sizeof attrs + 8};
    const float wanted[][2] = {{-4, 6}, {-4, 8}, {-2, 8}};
    for (size_t i = 0; i < COUNT(sizes); i++) {
        attrs.struct_size = sizes[i];
        opf_error error = {OPF_OK, ""};
        opf_scale_shift_leaky(NULL, TENSOR(x, OPF_F32, 1, 2), TENSOR(one, OPF_F32, 2),
                              TENSOR(zero, OPF_F32, 2), TENSOR(zero, OPF_F32, 1, 2), &attrs,
                              TENSOR(y, OPF_F32, 1, 2), &error);
        if (i < COUNT(wanted))
            assert_true(error.status == OPF_OK && y[0] == wanted[i][0] && y[1] == wanted[i][1]);
        else
            ASSERT_ERROR(&error, OPF_INVALID_ARGUMENT, "attrs.struct_size is");
    }
}

static void the_op_table_has_layouts_and_effects(void **state) {
    (void)state;
    const opf_op *op = NULL;
    ASSERT_OK(opf_op_find("BiasAdd", &op, &error));
    const opf_layout_info *layout = opf_op_layout(op);
    assert_int_equal(layout->kind, OPF_LAYOUT_SENSITIVE);
    assert_string_equal(opf_op_attr(op, layout->attr)->name, "data_format");
    assert_int_equal(layout->on_gpu, OPF_BIAS_ADD_DATA_FORMAT_NHWC);
    assert_true(opf_op_input(op, 0)->follows_layout && opf_op_output(op, 0)->follows_layout);
    assert_false(opf_op_input(op, 1)->follows_layout);
    assert_null(opf_op_input(op, 2));
    assert_null(opf_op_effect(op, 0));

    ASSERT_OK(opf_op_find("Relu", &op, &error));
    assert_int_equal(opf_op_layout(op)->kind, OPF_LAYOUT_AGNOSTIC);

    ASSERT_OK(opf_op_find("CollectiveReduce", &op, &error));
    assert_true(opf_op_is_collective(op) && opf_op_effect(op, 0)->writes);
    assert_string_equal(opf_op_effect(op, 0)->resource, "CollectiveReduceOrdering");
    ASSERT_FAILS(opf_op_find("biasadd", &op, &error), OPF_NOT_FOUND, "the ops are AddV2, ");

    ASSERT_OK(opf_op_find("EveryRealWord", &op, &error));
    assert_string_equal(opf_op_summary(op),
                        "Text stays text: */ /* \"quotes\" \\ ?\?/ | <b> `ticks` ünïcödé");
    assert_true(!opf_op_effect(op, 0)->writes && opf_op_effect(op, 1)->per_device);
}

static void a_stale_or_clashing_library_is_refused(void **state) {
    (void)state;
    opf_library copy = opf_library_test_ops;
    ASSERT_OK(opf_library_register(&opf_library_test_ops, &error));
    ASSERT_FAILS(opf_library_register(&copy, &error), OPF_ALREADY_EXISTS,
                 "so does library test_ops");
    copy.abi++;
    ASSERT_FAILS(opf_library_register(&copy, &error), OPF_FAILED_PRECONDITION, "regenerate");
}

static void eager_infers_types_and_applies_defaults(void **state) {
    (void)state;
    int16_t value[] = {1, 2, 3, 4}, bias[] = {10, 20};
    opf_eager *eager = NULL;
    opf_tensor *result = NULL;
    size_t count = 1;
    ASSERT_OK(opf_eager_new(NULL, "BiasAdd", &eager, &error));
    ASSERT_OK(opf_eager_add_input(eager, TENSOR(value, OPF_I16, 1, 2, 2), &error));
    ASSERT_REFUSED(opf_eager_execute(eager, &result, &count, &error),
                   "it has 2 inputs (value, bias), but was given 1");
    ASSERT_OK(opf_eager_add_input(eager, TENSOR(bias, OPF_I16, 2), &error));
    ASSERT_REFUSED(opf_eager_add_input(eager, TENSOR(bias, OPF_I16, 2), &error), "but was given 3");
    ASSERT_REFUSED(opf_eager_execute(eager, &result, &(size_t){0}, &error), "room for 0");

    const int16_t wanted[][4] = {{11, 22, 13, 24}, {11, 12, 23, 24}};
    for (size_t i = 0; i < COUNT(wanted); i++) {
        ASSERT_OK(opf_eager_execute(eager, &result, &count, &error));
        assert_true(count == 1 && result->dtype == OPF_I16 && result->rank == 3);
        assert_memory_equal(result->data, wanted[i], sizeof wanted[i]);
        opf_tensor_free(result);
        ASSERT_OK(opf_eager_set_attr(eager, "data_format", "NCHW", &error));
    }
    ASSERT_OK(opf_eager_set_type(eager, "T", OPF_F32, &error));
    ASSERT_REFUSED(opf_eager_execute(eager, &result, &count, &error),
                   "value is i16, but its type T was set to f32");
    opf_eager_free(eager);
}

static void eager_checks_attributes_as_they_are_set(void **state) {
    (void)state;
    opf_eager *eager = NULL;
    ASSERT_OK(opf_eager_new(NULL, "CollectiveReduce", &eager, &error));
    ASSERT_FAILS(opf_eager_set_int(eager, "size", 1, &error), OPF_NOT_FOUND,
                 "it has T, group_size");
    ASSERT_REFUSED(opf_eager_set_float(eager, "group_size", 2, &error), "takes an integer");
    const char *const refused[][3] = {
        {"group_size", "2x", "must be an integer"},
        {"group_size", "", "must be an integer"},
        {"group_key", "9223372036854775808", "must be an integer of 64 bits"},
        {"timeout_seconds", "1,5", "must be a number"},
        {"timeout_seconds", "nan", "must be at least 0"},
        {"wait_for", "[1,", "must be a list of integers"},
        {"wait_for", "1 2", "must be a list of integers"},
        {"T", "f33", "T is 'f33', but must be one of f16, "},
    };
    for (size_t i = 0; i < COUNT(refused); i++)
        ASSERT_REFUSED(opf_eager_set_attr(eager, refused[i][0], refused[i][1], &error),
                       refused[i][2]);
    const char *const lists[] = {"", "[]", "0", "1,2,3", " [ -1, 2 ] "};
    for (size_t i = 0; i < COUNT(lists); i++)
        ASSERT_OK(opf_eager_set_attr(eager, "wait_for", lists[i], &error));
    ASSERT_OK(opf_eager_set_ints(eager, "wait_for", (int64_t[]){1, 2}, 2, &error));

    opf_tensor *result = NULL;
    ASSERT_OK(opf_eager_add_input(eager, TENSOR(memory, OPF_F32, 1), &error));
    ASSERT_REFUSED(opf_eager_execute(eager, &result, &(size_t){1}, &error),
                   "group_size must be set");
    opf_eager_free(eager);
}

int suite_api(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_refusal_names_place_value_and_rule_and_writes_nothing),
        cmocka_unit_test(malformed_tensors_are_refused),
        cmocka_unit_test(strides_that_no_kernel_takes_are_refused),
        cmocka_unit_test(an_input_may_repeat_its_rows),
        cmocka_unit_test(overlap_other_than_in_place_is_refused),
        cmocka_unit_test(overlap_is_found_exactly),
        cmocka_unit_test(an_older_callers_attrs_keep_their_meaning),
        cmocka_unit_test(the_op_table_has_layouts_and_effects),
        cmocka_unit_test(a_stale_or_clashing_library_is_refused),
        cmocka_unit_test(eager_infers_types_and_applies_defaults),
        cmocka_unit_test(eager_checks_attributes_as_they_are_set),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
