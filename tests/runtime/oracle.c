/* Every case of the oracle, through the eager API. */
#include "support/oracle.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/ranks.h"

/* What our message must say for each of the oracle's reasons. */
static const char *const refusals[][2] = {
    {"value rank below 2", "must have rank 2 or more"},
    {"input rank below 2", "must have rank 2 or more"},
    {"bias rank is not 1", "must have rank 1"},
    {"bias length differs from channel count", "channels (axis"},
    {"operand dtypes differ", "both must have the type T"},
    {"unknown data_format", "must be one of NHWC, NCHW"},
    {"dtype not allowed", "but must be one of f16, bf16"},
    {"member shapes differ", "the ranks differ in shape"},
    {"member dtypes differ", "the ranks differ in type T"},
    {"unknown merge_op", "must be one of Min, Max, Mul, Add"},
    {"unknown final_op", "must be one of Id, Div"},
    {"group_size is not positive", "group_size is 0, but must be at least 1"},
    {"perm repeats an axis", "twice, but must name each once"},
    {"perm length differs from rank", "entries, but x"},
    {"perm entry out of range", "but the axes run from 0 to"},
};

static void run_and_compare(team *all, int rank, void *argument) {
    const oracle_case *test = argument;
    opf_tensor *result = NULL;
    opf_error *error = &all->errors[rank];
    if (oracle_execute(test, rank, all->contexts[rank], tested_device(), &result, error) ==
            OPF_OK &&
        test->expected)
        oracle_compare(test, result, error);
    opf_tensor_free(result);
}

static void case_holds(void **state) {
    const oracle_case *test = *state;
    team *all = team_new_on(tested_device(), test->ranks);
    team_run(all, run_and_compare, *state);
    if (test->expected) {
        assert_team_succeeded(all);
    } else {
        size_t reason = 0;
        while (strcmp(refusals[reason][0], test->compare) != 0)
            assert_true(++reason < COUNT(refusals));
        for (int rank = 0; rank < test->ranks; rank++)
            ASSERT_ERROR(&all->errors[rank], OPF_INVALID_ARGUMENT, refusals[reason][1]);
    }
    team_free(all);
}

int suite_oracle(void) {
    size_t count = 0;
    oracle_case *cases = oracle_read(&count);
    struct CMUnitTest *tests = must_calloc(count, sizeof *tests);
    for (size_t i = 0; i < count; i++)
        tests[i] = (struct CMUnitTest){cases[i].name, case_holds, NULL, NULL, &cases[i]};
    const int failed = count ? RUN_TESTS(tests, count) : 1;
    free(tests);
    free(cases);
    return failed;
}
