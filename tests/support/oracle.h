/* The cases of tests/oracle/cases.tsv: TensorFlow's results, and exact ones. */
#ifndef TESTS_SUPPORT_ORACLE_H
#define TESTS_SUPPORT_ORACLE_H

#include "opforge.h"

enum { ORACLE_MAX_FILES = 8 };

typedef struct oracle_case {
    char line[1024]; /* which the fields point into */
    const char *name, *op;
    bool as_bf16;
    int ranks;
    size_t attr_count, input_count;
    const char *attr_names[ORACLE_MAX_FILES], *attr_values[ORACLE_MAX_FILES];
    const char *inputs[ORACLE_MAX_FILES]; /* rank after rank */
    const char *expected;                 /* NULL if the call must be refused */
    const char *compare;                  /* "exact", "atol=X", or the reason for a refusal */
    bool is_tensorflows;                  /* rather than the exact reference's */
} oracle_case;

/* Reads the table, relative to the top of the checkout. NULL if it cannot; else free the result. */
oracle_case *oracle_read(size_t *count);

/* Makes one rank's call on a context, which may be NULL, and brings the result to the CPU. */
opf_status oracle_execute(const oracle_case *test, int rank, opf_context *context,
                          opf_device device, opf_tensor **result, opf_error *error);

/* Fails with OPF_INTERNAL, saying where, unless result is what the case expects. */
opf_status oracle_compare(const oracle_case *test, const opf_tensor *result, opf_error *error);

#endif
