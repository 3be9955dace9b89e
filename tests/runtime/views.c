/* Making views, and what maps and reductions compute on them. */
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"

#define ASSERT_REFUSED(call, text) ASSERT_FAILS(call, OPF_INVALID_ARGUMENT, text)
#define LIST(...) ((int64_t[]){__VA_ARGS__})
#define SHAPE(...) (int)COUNT(LIST(__VA_ARGS__)), LIST(__VA_ARGS__)
#define OF opforge_view_tensor

static size_t place_of(const opf_tensor *tensor, size_t index) {
    size_t place = tensor->strides ? 0 : index;
    for (int axis = tensor->rank - 1; tensor->strides && axis >= 0; axis--) {
        place += index % (size_t)tensor->shape[axis] * (size_t)tensor->strides[axis];
        index /= (size_t)tensor->shape[axis];
    }
    return place;
}

static float *at(const opf_tensor *tensor, size_t index) {
    return (float *)tensor->data + place_of(tensor, index);
}

static float counting[24];

static const opf_tensor *counted(const opf_tensor *tensor) {
    for (size_t i = 0; i < COUNT(counting); i++)
        counting[i] = (float)i;
    return tensor;
}

static void assert_view(opforge_view *view, int rank, const int64_t *shape, const int64_t *values) {
    assert_int_equal(OF(view)->rank, rank);
    assert_memory_equal(OF(view)->shape, shape, (size_t)rank * sizeof *shape);
    for (size_t i = 0; i < opf_tensor_elements(OF(view)); i++)
        assert_int_equal((int64_t)*at(OF(view), i), values[i]);
}

static void views_pick_the_right_elements(void **state) {
    (void)state;
    opforge_view v;
    ASSERT_OK(opforge_narrow(counted(TENSOR(counting, OPF_F32, 2, 12)), -1, 4, 4, &v, &error));
    assert_view(&v, SHAPE(2, 4), LIST(4, 5, 6, 7, 16, 17, 18, 19));
    ASSERT_OK(opforge_reshape(OF(&v), SHAPE(2, 1, 2, 2), &v, &error));
    ASSERT_OK(opforge_swap_axes(OF(&v), 0, -2, &v, &error));
    assert_view(&v, SHAPE(2, 1, 2, 2), LIST(4, 5, 16, 17, 6, 7, 18, 19));
    ASSERT_OK(opforge_narrow(OF(&v), 2, 1, 1, &v, &error));
    ASSERT_OK(opforge_expand(OF(&v), SHAPE(1, 2, 2, 1, 2), &v, &error));
    assert_view(&v, SHAPE(1, 2, 2, 1, 2), LIST(16, 17, 16, 17, 18, 19, 18, 19));
    ASSERT_OK(opforge_narrow(OF(&v), 2, 1, 1, &v, &error));
    assert_null(OF(&v)->strides);
    ASSERT_OK(opforge_narrow(OF(&v), 1, 2, 0, &v, &error));
    ASSERT_OK(opforge_reshape(OF(&v), SHAPE(7, 0), &v, &error));

    ASSERT_OK(opforge_expand(&(opf_tensor){counting + 9, OPF_F32, 0, NULL, NULL, CPU}, SHAPE(2, 2),
                             &v, &error));
    ASSERT_OK(opforge_reshape(OF(&v), SHAPE(4), &v, &error));
    assert_view(&v, SHAPE(4), LIST(9, 9, 9, 9));
}

static void a_view_may_be_copied(void **state) {
    (void)state;
    opforge_view first;
    ASSERT_OK(opforge_narrow(counted(TENSOR(counting, OPF_F32, 3, 8)), 1, 7, 1, &first, &error));
    opforge_view copy = first;
    memset(&first, 0x55, sizeof first);
    assert_view(&copy, SHAPE(3, 1), LIST(7, 15, 23));
}

static void random_shape_of_24(int64_t shape[4], uint64_t *random) {
    static const int64_t factors[] = {2, 2, 2, 3};
    memcpy(shape, LIST(1, 1, 1, 1), 4 * sizeof *shape);
    for (size_t i = 0; i < COUNT(factors); i++)
        shape[random_next(random) % 4] *= factors[i];
}

/* If any strides serve, then those to each axis's second element do. */
static void reshaping_succeeds_just_when_strides_exist(void **state) {
    (void)state;
    static const int64_t steps[] = {0, 1, 2, 3, 4, 6, 8, 12};
    uint64_t random = 2;
    int accepted = 0;
    for (int trial = 0; trial < 20000; trial++) {
        int64_t shape[4], strides[4], new_shape[4], new_strides[4], inner = 1;
        random_shape_of_24(shape, &random);
        random_shape_of_24(new_shape, &random);
        for (int axis = 0; axis < 4; axis++)
            strides[axis] = steps[random_next(&random) % COUNT(steps)];
        const opf_tensor from = {counting, OPF_F32, 4, shape, strides, CPU};
        const opf_tensor wanted = {counting, OPF_F32, 4, new_shape, new_strides, CPU};
        for (int axis = 3; axis >= 0; inner *= new_shape[axis--])
            new_strides[axis] = (int64_t)place_of(&from, (size_t)inner);
        opforge_view v;
        const bool is_made = opforge_reshape(&from, 4, new_shape, &v, NULL) == OPF_OK;
        bool exists = true;
        for (size_t i = 0; i < 24; i++) {
            exists &= place_of(&wanted, i) == place_of(&from, i);
            assert_true(!is_made || place_of(OF(&v), i) == place_of(&from, i));
        }
        assert_int_equal(is_made, exists);
        accepted += is_made;
    }
    assert_true(accepted > 2000 && accepted < 18000);
}

static void a_view_that_cannot_be_made_is_refused(void **state) {
    (void)state;
    const opf_tensor *x = counted(TENSOR(counting, OPF_F32, 2, 12));
    opforge_view v;
    ASSERT_OK(opforge_narrow(x, 1, 0, 2, &v, &error));
    ASSERT_REFUSED(opforge_narrow(x, 1, 9, 4, &v, &error),
                   "opforge_narrow: start is 9 and length 4, but they must stay within axis 1 of "
                   "from [2,12]");
    ASSERT_REFUSED(opforge_narrow(x, 1, -1, 1, &v, &error), "start is -1");
    ASSERT_REFUSED(opforge_narrow(x, 1, INT64_MAX, INT64_MAX, &v, &error), "must stay within");
    ASSERT_REFUSED(opforge_narrow(x, -3, 0, 1, &v, &error), "from [2,12] has no axis -3");
    ASSERT_REFUSED(opforge_narrow(NULL, 0, 0, 1, &v, &error), "from is NULL");
    ASSERT_REFUSED(opforge_narrow(x, 0, 0, 1, NULL, &error), "view is NULL");
    ASSERT_REFUSED(opforge_swap_axes(x, 0, 2, &v, &error), "has no axis 2");
    ASSERT_REFUSED(opforge_reshape(x, SHAPE(5, 5), &v, &error),
                   "from [2,12] has 24 elements, but the shape [5,5] has 25");
    ASSERT_REFUSED(opforge_reshape(x, SHAPE(-1, 12), &v, &error), "negative size -1 on axis 0");
    ASSERT_REFUSED(opforge_reshape(x, 33, x->shape, &v, &error), "the view has rank 33");
    ASSERT_REFUSED(opforge_reshape(OF(&v), SHAPE(4), &v, &error),
                   "has strides [12,1], but the shape [4] joins axes");
    ASSERT_REFUSED(opforge_expand(x, SHAPE(4, 12), &v, &error), "[2,12] cannot become [4,12]");
    ASSERT_REFUSED(opforge_expand(x, SHAPE(12), &v, &error), "cannot become [12]");
    ASSERT_REFUSED(opforge_expand(x, SHAPE(1LL << 62, 2, 12), &v, &error), "too large");
    assert_view(&v, SHAPE(2, 2), LIST(0, 1, 12, 13));
}

/* ---- Kernels on views */

typedef struct padded {
    float *data;
    size_t count;
    opforge_view view;
} padded;

/* A view of that shape, with a gap after each axis, and with its first two swapped in memory. */
static padded new_padded(int rank, const int64_t *shape, int64_t gap, uint64_t seed) {
    int64_t whole[4];
    for (int axis = 0; axis < rank; axis++)
        whole[axis] = shape[axis < 2 ? 1 - axis : axis] + (axis + 1 == rank ? gap : gap > 0);
    opf_tensor all = opf_tensor_wrap(NULL, OPF_F32, rank, whole);
    padded made = {.count = opf_tensor_elements(&all)};
    all.data = made.data = must_calloc(made.count, sizeof(float));
    fill_with_fractions(OPF_F32, made.data, made.count, &seed);
    ASSERT_OK(opforge_swap_axes(&all, 0, 1, &made.view, &error));
    for (int axis = 0; axis < rank; axis++)
        ASSERT_OK(opforge_narrow(OF(&made.view), axis, 0, shape[axis], &made.view, &error));
    return made;
}

static opf_context *with_three_threads(void) {
    opf_context *context = NULL;
    ASSERT_OK(opf_context_new(CPU, &context, &error));
    ASSERT_OK(opf_context_set_threads(context, 3, &error));
    return context;
}

/* The larger ones are shared among threads, which start in mid-row. */
static const int64_t shapes[][4] = {{2, 3, 2, 5},   {3, 2, 1, 1},    {2, 1, 3, 17},   {5, 7, 9, 1},
                                    {11, 9, 7, 48}, {3, 37, 2, 333}, {2, 3, 1, 40000}};

static void a_bias_meets_its_channel_in_any_view(void **state) {
    (void)state;
    opf_context *context = with_three_threads();
    for (size_t trial = 0; trial < 4 * COUNT(shapes); trial++) {
        const int64_t *shape = shapes[trial / 4];
        const bool channels_first = trial % 2;
        const size_t channels = (size_t)shape[channels_first ? 1 : 3];
        const size_t plane = channels_first ? (size_t)(shape[2] * shape[3]) : 1;
        const int64_t gap = trial & 2 ? 16 : 0;
        padded x = new_padded(4, shape, gap, 1), y = new_padded(4, shape, gap, 2);
        padded wanted = new_padded(4, shape, gap, 2);
        float *bias = must_calloc(channels, sizeof *bias);
        for (size_t i = 0; i < channels; i++)
            bias[i] = (float)(i + 1);
        for (size_t i = 0; i < opf_tensor_elements(OF(&x.view)); i++)
            *at(OF(&wanted.view), i) = *at(OF(&x.view), i) + bias[i / plane % channels];

        opf_bias_add_attrs attrs = OPF_BIAS_ADD_ATTRS_INIT;
        attrs.data_format += channels_first;
        ASSERT_OK(opf_bias_add(context, OF(&x.view), TENSOR(bias, OPF_F32, (int64_t)channels),
                               &attrs, OF(&y.view), &error));
        if (memcmp(y.data, wanted.data, y.count * sizeof(float)) != 0)
            FAIL("trial %zu", trial);
        free(x.data), free(y.data), free(wanted.data), free(bias);
    }
    opf_context_free(context);
}

static void a_reduction_of_a_view_has_the_bits_of_a_dense_one(void **state) {
    (void)state;
    opf_context *context = with_three_threads();
    for (size_t trial = 0; trial < 2 * COUNT(shapes); trial++) {
        const int64_t *shape = shapes[trial / 2], channels = shape[trial % 2 ? 1 : 3];
        padded x = new_padded(4, shape, 3, 1);
        const size_t elements = opf_tensor_elements(OF(&x.view));
        float *dense = must_calloc(elements, sizeof *dense);
        float *sums = must_calloc(2 * (size_t)channels, sizeof *sums);
        for (size_t i = 0; i < elements; i++)
            dense[i] = *at(OF(&x.view), i);
        opf_bias_add_grad_attrs attrs = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
        attrs.data_format += trial % 2;
        const opf_tensor copy = opf_tensor_wrap(dense, OPF_F32, 4, shape);
        ASSERT_OK(opf_bias_add_grad(NULL, &copy, &attrs, TENSOR(sums, OPF_F32, channels), &error));
        ASSERT_OK(opf_bias_add_grad(context, OF(&x.view), &attrs,
                                    TENSOR(sums + channels, OPF_F32, channels), &error));
        assert_memory_equal(sums, sums + channels, (size_t)channels * sizeof *sums);
        free(x.data), free(dense), free(sums);
    }
    opf_context_free(context);
}

int suite_views(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(views_pick_the_right_elements),
        cmocka_unit_test(a_view_may_be_copied),
        cmocka_unit_test(reshaping_succeeds_just_when_strides_exist),
        cmocka_unit_test(a_view_that_cannot_be_made_is_refused),
        cmocka_unit_test(a_bias_meets_its_channel_in_any_view),
        cmocka_unit_test(a_reduction_of_a_view_has_the_bits_of_a_dense_one),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
