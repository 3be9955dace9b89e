#include "cmocka.h"

#include <setjmp.h>

static jmp_buf test_end;

void standalone_leave(enum standalone_outcome outcome) {
    longjmp(test_end, outcome);
}

static int run_one(const struct CMUnitTest *test) {
    void *state = test->initial_state;
    switch (setjmp(test_end)) {
    case 0:
        test->test_func(&state);
        printf("[       OK ] %s\n", test->name);
        return 0;
    case STANDALONE_SKIPPED:
        printf("[  SKIPPED ] %s\n", test->name);
        return 0;
    default:
        printf("[  FAILED  ] %s\n", test->name);
        return 1;
    }
}

int standalone_run(const char *group, const struct CMUnitTest *tests, size_t count) {
    int failed = 0;
    for (size_t i = 0; i < count; i++)
        failed += run_one(&tests[i]);
    printf("%s: %zu tests run, %d failed\n", group, count, failed);
    return failed;
}
