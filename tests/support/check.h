/* What every C suite needs: cmocka, and checks on the library's statuses. */
#ifndef TESTS_SUPPORT_CHECK_H
#define TESTS_SUPPORT_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "opforge.h"

#include <stdlib.h>
#include <string.h>

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* The exit status of a program that could not run its tests. */
#define EXIT_SKIPPED 77

#define RUN_TESTS(tests, count) _cmocka_run_group_tests(__func__, tests, count, NULL, NULL)

/* cmocka does not declare that failing never returns, so analysers need the abort. */
#define FAIL(...)              \
    do {                       \
        fail_msg(__VA_ARGS__); \
        abort();               \
    } while (0)

/* In both, call is an expression that passes &error. */
#define ASSERT_OK(call)                \
    do {                               \
        opf_error error;               \
        if ((call) != OPF_OK)          \
            FAIL("%s", error.message); \
    } while (0)

#define ASSERT_FAILS(call, wanted, text)          \
    do {                                          \
        opf_error error = {OPF_OK, "(no error)"}; \
        const opf_status got_status = (call);     \
        ASSERT_ERROR(&error, wanted, text);       \
        assert_int_equal(got_status, wanted);     \
    } while (0)

#define ASSERT_ERROR(error, wanted, text)                                                \
    do {                                                                                 \
        if ((error)->status != (wanted) || !strstr((error)->message, text))              \
            FAIL("wanted %s with \"%s\", but got %s: %s", opf_status_name(wanted), text, \
                 opf_status_name((error)->status), (error)->message);                    \
    } while (0)

#define CPU ((opf_device){OPF_CPU, 0})

/* Where the oracle and dispatch suites run: OPF_TEST_DEVICE, or else the CPU. */
static inline opf_device tested_device(void) {
    const char *name = getenv("OPF_TEST_DEVICE");
    opf_device device = CPU;
    if (name && opf_device_parse(name, &device, NULL) != OPF_OK)
        abort();
    return device;
}

/* A dense CPU tensor over data, valid to the end of the enclosing block. */
#define TENSOR(data, dtype, ...)                           \
    (&(opf_tensor){data,                                   \
                   dtype,                                  \
                   (int)COUNT(((int64_t[]){__VA_ARGS__})), \
                   (int64_t[]){__VA_ARGS__},               \
                   NULL,                                   \
                   {OPF_CPU, 0}})

/* Under an emulator or a sanitizer, seeded tests run one in this many of their cases. */
static inline size_t sampling_interval(void) {
    const char *interval = getenv("OPF_TEST_ONE_IN");
    return interval ? strtoul(interval, NULL, 10) : 1;
}

/* OPF_TEST_LONG asks for the full soak and fault trials. */
static inline bool is_long_run(void) {
    return getenv("OPF_TEST_LONG") != NULL;
}

static inline void *must_calloc(size_t count, size_t size) {
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        abort();
    return memory;
}

#endif
