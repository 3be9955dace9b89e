/* Which strides and which shared memory the checks accept. */
#include "core/overlap.h"
#include "core/view.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"

#define ASSERT_REFUSED(call, text) ASSERT_FAILS(call, OPF_INVALID_ARGUMENT, text)
#define LIST(...) ((int64_t[]){__VA_ARGS__})
#define STRIDED(data, shape, strides) \
    (&(opf_tensor){data, OPF_F32, (int)COUNT(shape), shape, strides, {OPF_CPU, 0}})

enum { ROOM = 2048, MOST_AXES = 4 };

static float memory[1 << 12];

typedef struct layout {
    opf_tensor tensor;
    int64_t shape[MOST_AXES], strides[MOST_AXES];
} layout;

static void pick_layout(layout *made, char *bytes, uint64_t *random) {
    static const opf_dtype dtypes[] = {OPF_U8, OPF_U8, OPF_F16, OPF_F32};
    const opf_dtype dtype = dtypes[random_next(random) % COUNT(dtypes)];
    const int rank = 1 + (int)(random_next(random) % MOST_AXES);
    const uint64_t grain = 1 + random_next(random) % 3;
    for (int axis = 0; axis < rank; axis++) {
        made->shape[axis] = 1 + (int64_t)(random_next(random) % 4);
        made->strides[axis] = (int64_t)(random_next(random) % (40 / grain) * grain);
    }
    const bool is_dense = random_next(random) % 8 == 0;
    made->tensor = opf_tensor_wrap(bytes + random_next(random) % 24 * opf_dtype_size(dtype), dtype,
                                   rank, made->shape);
    made->tensor.strides = is_dense ? NULL : made->strides;
}

/* Sets a bit in each of its bytes. Returns whether one had it already. */
static bool mark_bytes(const opf_tensor *tensor, char bit) {
    const size_t size = opf_dtype_size(tensor->dtype);
    bool repeats = false;
    for (size_t i = 0; i < opf_tensor_elements(tensor); i++) {
        size_t at = tensor->strides ? 0 : i, rest = i;
        for (int axis = tensor->rank - 1; tensor->strides && axis >= 0; axis--) {
            at += rest % (size_t)tensor->shape[axis] * (size_t)tensor->strides[axis];
            rest /= (size_t)tensor->shape[axis];
        }
        for (char *byte = (char *)tensor->data + at * size, *end = byte + size; byte < end;
             byte++) {
            repeats |= *byte & bit;
            *byte = (char)(*byte | bit);
        }
    }
    return repeats;
}

static opf_overlap_answer answer_of(bool overlaps) {
    return overlaps ? OPF_OVERLAP_FOUND : OPF_OVERLAP_NONE;
}

static void overlap_agrees_with_marking_every_byte(void **state) {
    (void)state;
    enum { TRIALS = 100000 };
    uint64_t random = 11;
    int interleaved = 0, sharing = 0, repeating = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        _Alignas(4) char bytes[ROOM] = {0};
        layout a, b;
        pick_layout(&a, bytes, &random);
        pick_layout(&b, bytes, &random);
        const bool repeats = mark_bytes(&a.tensor, 1);
        mark_bytes(&b.tensor, 2);
        const bool shares = memchr(bytes, 3, ROOM);
        if (opf_overlap_within(&a.tensor) != answer_of(repeats) ||
            opf_overlap_between(&a.tensor, &b.tensor) != answer_of(shares))
            FAIL("trial %d: a repeats: %d, and shares with b: %d", trial, repeats, shares);
        const char *b_start = b.tensor.data;
        interleaved += !shares && (char *)a.tensor.data < b_start &&
                       memchr(b_start, 1, (size_t)(bytes + ROOM - b_start));
        sharing += shares;
        repeating += repeats;
    }
    assert_true(interleaved > TRIALS / 20 && sharing > TRIALS / 4 && repeating > TRIALS / 20);
}

/* No data is touched, so these may be far larger than memory. */
static opf_overlap_answer at_distance(const opf_tensor *a, const opf_tensor *b, int64_t elements) {
    opf_tensor moved = *b;
    /* NOLINTNEXTLINE(performance-no-int-to-ptr) */
    moved.data = (void *)((uintptr_t)a->data + (uintptr_t)elements * sizeof(float));
    return opf_overlap_between(a, &moved);
}

static void layouts_of_real_models_are_settled_at_any_size(void **state) {
    (void)state;
    enum { TOKENS = 1 << 24, PACKED = (32 + 8 + 8) * 128 };
    const opf_tensor *q_half = STRIDED(memory, LIST(TOKENS, 32, 64), LIST(PACKED, 128, 1));
    const opf_tensor *k = STRIDED(memory, LIST(8, TOKENS, 128), LIST(128, PACKED, 1));
    assert_int_equal(at_distance(q_half, q_half, 64), OPF_OVERLAP_NONE);
    assert_int_equal(at_distance(q_half, q_half, 63), OPF_OVERLAP_FOUND);
    assert_int_equal(at_distance(q_half, k, 32L * 128), OPF_OVERLAP_NONE);
    assert_int_equal(at_distance(q_half, k, 40L * 128 + 1), OPF_OVERLAP_FOUND);
    assert_int_equal(opf_overlap_within(k), OPF_OVERLAP_NONE);

    /* Every fourth and every sixth slot of a cache of [heads, slots, 128]. */
    const opf_tensor *fourth = STRIDED(memory, LIST(8, TOKENS, 128), LIST(1536L * TOKENS, 512, 1));
    const opf_tensor *sixth = STRIDED(memory, LIST(8, TOKENS, 128), LIST(1536L * TOKENS, 768, 1));
    assert_int_equal(at_distance(fourth, sixth, 128), OPF_OVERLAP_NONE);
    assert_int_equal(at_distance(fourth, sixth, 256), OPF_OVERLAP_FOUND);
}

static opf_status relu(const opf_tensor *from, const opf_tensor *to, opf_error *error) {
    return opf_relu(NULL, from, NULL, to, error);
}

static void what_cannot_be_settled_is_refused(void **state) {
    (void)state;
    enum { RANK = 31 };
    int64_t shape[RANK], strides[RANK], none[RANK] = {0};
    uint64_t random = 3;
    for (int axis = 0; axis < RANK; axis++) {
        shape[axis] = axis + 1 < RANK ? 2 : 1;
        strides[axis] = (int64_t)(random_next(&random) >> 9);
    }
    ASSERT_REFUSED(relu(STRIDED(memory, shape, none), STRIDED(memory + 1, shape, strides), &error),
                   "1000000 steps did not settle whether it overlaps itself");
}

static void views_that_interleave_do_not_overlap(void **state) {
    (void)state;
    int64_t shape[] = {3, 2, 4}, packed[] = {24, 8, 1}, swapped[] = {8, 24, 1};
    const opf_tensor *left = STRIDED(memory, shape, packed);
    ASSERT_OK(relu(left, STRIDED(memory + 4, shape, packed), &error));
    ASSERT_OK(relu(left, STRIDED(memory + 4, shape, swapped), &error));
    ASSERT_OK(relu(left, STRIDED(memory, shape, LIST(24, 8, 1)), &error));
    ASSERT_REFUSED(relu(left, STRIDED(memory + 5, shape, packed), &error),
                   "activations overlaps features");
    ASSERT_REFUSED(relu(left, STRIDED(memory, shape, swapped), &error),
                   "activations overlaps features, but must be exactly the same memory or lie");
    ASSERT_REFUSED(relu(left, STRIDED(memory + 100, shape, LIST(4, 8, 1)), &error),
                   "activations overlaps itself: it is [3,2,4] with strides [4,8,1]");
    ASSERT_REFUSED(relu(left, STRIDED(memory + 100, shape, LIST(0, 8, 1)), &error),
                   "activations overlaps itself");
    ASSERT_OK(relu(left, STRIDED(memory + 100, shape, LIST(8, 12, 1)), &error));
}

static void only_axes_that_are_stepped_along_have_a_say(void **state) {
    (void)state;
    int64_t shape[] = {3, 1, 2, 1}, empty[] = {3, 0, 2};
    ASSERT_OK(relu(STRIDED(memory, shape, LIST(1, -7, 3, INT64_MAX)),
                   STRIDED(memory, shape, LIST(1, INT64_MIN, 3, 0)), &error));
    ASSERT_OK(relu(STRIDED(memory, empty, LIST(-1, 5, 9)), STRIDED(memory, empty, LIST(0, 0, 0)),
                   &error));
}

static void a_refusal_of_strides_names_the_rule(void **state) {
    (void)state;
    int64_t shape[] = {3, 2, 4};
    const opf_tensor *dense = TENSOR(memory + 1000, OPF_F32, 3, 2, 4);
    ASSERT_OK(relu(STRIDED(memory, shape, LIST(16, 8, 2)), dense, &error));
    ASSERT_REFUSED(relu(STRIDED(memory, shape, LIST(32, 8, 2)), dense, &error),
                   "features [3,2,4] has strides [32,8,2], but its last axis must be dense");
    ASSERT_REFUSED(relu(STRIDED(memory, shape, LIST(32, -8, 1)), dense, &error),
                   "has strides [32,-8,1], but none may be negative");
    ASSERT_REFUSED(relu(STRIDED(memory, shape, LIST(1LL << 60, 8, 1)), dense, &error),
                   "but must span less than 2^63 bytes");
    ASSERT_REFUSED(
        opf_bias_add(NULL, dense, STRIDED(memory, LIST(4), LIST(0)), NULL, dense, &error),
        "bias [4] has strides [0], but must be dense");
    ASSERT_REFUSED(opf_transpose(NULL, STRIDED(memory, shape, LIST(4, 12, 1)),
                                 TENSOR(LIST(0, 1, 2), OPF_I64, 3), NULL, dense, &error),
                   "x [3,2,4] has strides [4,12,1], but must be dense");
}

/* Its checks know one stride, and would misread any more. */
static void an_op_that_the_first_release_built_is_never_shown_many_strides(void **state) {
    (void)state;
    opf_view view;
    ASSERT_REFUSED(
        opf_view_of_any("Old", "x", STRIDED(memory, LIST(3, 2, 4), LIST(4, 12, 1)), &view, &error),
        "Old: x [3,2,4] has strides [4,12,1], but must be dense or have one outer stride");
}

int suite_overlap(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(overlap_agrees_with_marking_every_byte),
        cmocka_unit_test(layouts_of_real_models_are_settled_at_any_size),
        cmocka_unit_test(what_cannot_be_settled_is_refused),
        cmocka_unit_test(views_that_interleave_do_not_overlap),
        cmocka_unit_test(only_axes_that_are_stepped_along_have_a_say),
        cmocka_unit_test(a_refusal_of_strides_names_the_rule),
        cmocka_unit_test(an_op_that_the_first_release_built_is_never_shown_many_strides),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
