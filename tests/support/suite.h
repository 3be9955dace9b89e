/* Running the suites that a test program's arguments name. */
#ifndef TESTS_SUPPORT_SUITE_H
#define TESTS_SUPPORT_SUITE_H

#include <stdio.h>
#include <string.h>

typedef struct suite {
    const char *name;
    int (*run)(void); /* returns how many of its tests failed */
} suite;

/* Returns the exit status, which is 2 if no suite or an unknown one is named. */
static inline int run_suites(const suite *suites, size_t count, int argc, char **argv) {
    int failed = 0;
    for (int i = 1; i < argc; i++) {
        size_t found = 0;
        while (found < count && strcmp(suites[found].name, argv[i]) != 0)
            found++;
        if (found == count) {
            printf("no suite is called %s\n", argv[i]);
            return 2;
        }
        failed += suites[found].run();
    }
    return argc < 2 ? 2 : failed != 0;
}

#endif
