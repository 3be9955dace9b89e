/* The few parts of cmocka that the suites use, for builds that cannot link the real one: programs
 * that are static, or for another architecture, and run under an emulator. */
#ifndef TESTS_STANDALONE_CMOCKA_H
#define TESTS_STANDALONE_CMOCKA_H

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

struct CMUnitTest {
    const char *name;
    void (*test_func)(void **state);
    int (*setup_func)(void **state), (*teardown_func)(void **state);
    void *initial_state;
};

enum standalone_outcome { STANDALONE_FAILED = 1, STANDALONE_SKIPPED = 2 };

_Noreturn void standalone_leave(enum standalone_outcome outcome);
int standalone_run(const char *group, const struct CMUnitTest *tests, size_t count);

#define cmocka_unit_test(function) \
    { #function, function, NULL, NULL, NULL }
#define _cmocka_run_group_tests(group, tests, count, setup, teardown) \
    standalone_run(group, tests, count)

#define print_message printf
#define skip() standalone_leave(STANDALONE_SKIPPED)
#define fail_msg(...)                                                      \
    (printf("%s:%d: ", __FILE__, __LINE__), printf(__VA_ARGS__), puts(""), \
     standalone_leave(STANDALONE_FAILED))
#define assert_true(condition) ((condition) ? (void)0 : fail_msg("%s", #condition))
#define assert_false(condition) assert_true(!(condition))
#define assert_null(pointer) assert_true((pointer) == NULL)
#define assert_non_null(pointer) assert_true((pointer) != NULL)
#define assert_int_equal(a, b) assert_true((uintmax_t)(a) == (uintmax_t)(b))
#define assert_string_equal(a, b) assert_true(strcmp(a, b) == 0)
#define assert_memory_equal(a, b, size) assert_true(memcmp(a, b, size) == 0)

#endif
