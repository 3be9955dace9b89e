/* A typed function's short way must take only what the full checks take, and compute the same. */
#include "core/call.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"

extern const opf_op opf_bias_add_op, opf_bias_add_grad_op;

enum { OPERANDS = 3, ROOM = 2048, TRIALS = 40000 };

typedef struct operands {
    _Alignas(16) unsigned char memory[OPERANDS * ROOM];
    int64_t shapes[OPERANDS][OPF_MAX_RANK + 1];
    opf_tensor tensors[OPERANDS];
    const opf_tensor *given[OPERANDS];
} operands;

static void spoil(operands *all, uint64_t *random) {
    static const int64_t ones[OPF_MAX_RANK + 1] = {1, 1, 1, 1}, sizes[] = {-1, 0, 1, 5, INT64_MAX};
    static const int ranks[] = {-1, 0, 1, 2, OPF_MAX_RANK + 1};
    const size_t which = random_next(random) % OPERANDS, pick = random_next(random) % 1000;
    opf_tensor *tensor = &all->tensors[which];
    const uint64_t fault = random_next(random) % 10;
    if (fault == 0)
        all->given[which] = NULL;
    else if (fault == 1)
        tensor->data = NULL;
    else if (fault == 2)
        tensor->shape = NULL;
    else if (fault == 3)
        tensor->strides = ones;
    else if (fault == 4)
        tensor->rank = ranks[pick % COUNT(ranks)];
    else if (fault == 5)
        all->shapes[which][pick % 3] = sizes[pick % COUNT(sizes)];
    else if (fault == 6)
        tensor->dtype = (opf_dtype)(pick % 18);
    else if (fault == 7)
        tensor->device.index = 1;
    else /* on another operand, or near it */
        tensor->data = all->memory + pick % OPERANDS * ROOM + (fault == 8 ? 0 : pick % 130);
}

/* Operand 1 is the bias, or the gradient's output. */
static void prepare(operands *all, bool channels_first, uint64_t random) {
    const opf_dtype dtypes[] = {OPF_F32, OPF_BF16, OPF_U8, OPF_C64};
    const opf_dtype dtype = dtypes[random_next(&random) % COUNT(dtypes)];
    const int rank = 2 + (int)(random_next(&random) % 2);
    memset(all->shapes, 0, sizeof all->shapes);
    for (int axis = 0; axis < rank; axis++)
        all->shapes[0][axis] = all->shapes[2][axis] = 1 + (int64_t)(random_next(&random) % 4);
    all->shapes[1][0] = all->shapes[0][channels_first ? 1 : rank - 1];
    for (size_t i = 0; i < sizeof all->memory; i++)
        all->memory[i] = (unsigned char)(i % 61);
    for (size_t i = 0; i < OPERANDS; i++) {
        all->tensors[i] =
            opf_tensor_wrap(all->memory + i * ROOM, dtype, i == 1 ? 1 : rank, all->shapes[i]);
        all->given[i] = &all->tensors[i];
    }
    for (uint64_t faults = random_next(&random) % 3; faults > 0; faults--)
        spoil(all, &random);
}

static opf_error outcome_of(operands *all, int trial, uint64_t seed, bool is_typed) {
    const bool channels_first = trial % 2;
    prepare(all, channels_first, seed);
    const opf_tensor *const *given = all->given;
    opf_bias_add_attrs add = OPF_BIAS_ADD_ATTRS_INIT;
    opf_bias_add_grad_attrs grad = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
    add.data_format += channels_first;
    grad.data_format += channels_first;
    opf_error error = {OPF_OK, ""};
    if (trial % 4 < 2 && is_typed)
        opf_bias_add(NULL, given[0], given[1], &add, given[2], &error);
    else if (trial % 4 < 2)
        opf_call_typed(&opf_bias_add_op, NULL, given, &add, given + 2, &error);
    else if (is_typed)
        opf_bias_add_grad(NULL, given[0], &grad, given[1], &error);
    else
        opf_call_typed(&opf_bias_add_grad_op, NULL, given, &grad, given + 1, &error);
    return error;
}

static void the_short_way_agrees_with_the_full_checks(void **state) {
    (void)state;
    static operands all, checked;
    uint64_t random = 5;
    int accepted = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        const uint64_t seed = random_next(&random);
        const opf_error wanted = outcome_of(&all, trial, seed, false);
        checked = all;
        const opf_error got = outcome_of(&all, trial, seed, true);
        if (strcmp(got.message, wanted.message) != 0 ||
            memcmp(all.memory, checked.memory, sizeof all.memory) != 0)
            FAIL("trial %d: got '%s', wanted '%s'", trial, got.message, wanted.message);
        accepted += got.status == OPF_OK;
    }
    assert_true(accepted > TRIALS / 4 && accepted < TRIALS * 3 / 4);
}

int suite_typed(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_short_way_agrees_with_the_full_checks),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
