#include "support/oracle.h"

#include "cli/npy.h"
#include "core/view.h"
#include "support/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define FOLDER "tests/oracle/"

enum { MAX_CASES = 1024 };

static void split_line(oracle_case *test) {
    char *rest = test->line;
    test->name = strsep(&rest, "\t");
    test->op = strsep(&rest, "\t");
    test->as_bf16 = strcmp(strsep(&rest, "\t"), "bf16") == 0;
    for (char *attrs = strsep(&rest, "\t"); attrs && strcmp(attrs, "-") != 0; test->attr_count++) {
        test->attr_names[test->attr_count] = strsep(&attrs, "=");
        test->attr_values[test->attr_count] = strsep(&attrs, ",");
    }
    test->ranks = (int)strtol(strsep(&rest, "\t"), NULL, 10);
    for (char *files = strsep(&rest, "\t"); files;)
        test->inputs[test->input_count++] = strsep(&files, ",");
    const char *expected = strsep(&rest, "\t");
    test->expected = strcmp(expected, "error") == 0 ? NULL : expected;
    test->compare = strsep(&rest, "\t");
    test->is_tensorflows = strcmp(strsep(&rest, "\r\n"), "tensorflow") == 0;
}

oracle_case *oracle_read(size_t *count) {
    FILE *table = fopen(FOLDER "cases.tsv", "r");
    if (!table)
        return NULL;
    oracle_case *cases = calloc(MAX_CASES, sizeof *cases);
    *count = 0;
    if (cases && fgets(cases[0].line, sizeof cases[0].line, table)) /* the heading */
        while (*count < MAX_CASES && fgets(cases[*count].line, sizeof cases[0].line, table))
            split_line(&cases[(*count)++]);
    fclose(table);
    return cases;
}

static opf_status oracle_load(const oracle_case *test, const char *file, opf_tensor **tensor,
                              opf_error *error) {
    char path[256];
    snprintf(path, sizeof path, FOLDER "data/%s", file);
    return npy_read(path, test->as_bf16, tensor, error);
}

static opf_status copy_to(opf_context *context, opf_device device, const opf_tensor *from,
                          opf_tensor **to, opf_error *error) {
    OPF_TRY(opf_tensor_new(device, from->dtype, from->rank, from->shape, to, error));
    return opf_tensor_copy(context, from, *to, error);
}

typedef struct owned {
    opf_eager *eager;
    opf_tensor *loaded[ORACLE_MAX_FILES], *inputs[ORACLE_MAX_FILES], *output;
} owned;

static opf_status execute(const oracle_case *test, int rank, opf_context *context,
                          opf_device device, owned *made, opf_error *error) {
    const opf_op *op = NULL;
    OPF_TRY(opf_op_find(test->op, &op, error));
    OPF_TRY(opf_eager_new(context, test->op, &made->eager, error));
    for (size_t i = 0; i < test->attr_count; i++)
        OPF_TRY(opf_eager_set_attr(made->eager, test->attr_names[i], test->attr_values[i], error));
    const size_t each = test->input_count / (size_t)test->ranks;
    for (size_t i = 0; i < each; i++) {
        OPF_TRY(oracle_load(test, test->inputs[(size_t)rank * each + i], &made->loaded[i], error));
        const opf_device home = opf_op_input(op, i)->on_host ? made->loaded[i]->device : device;
        OPF_TRY(copy_to(context, home, made->loaded[i], &made->inputs[i], error));
        OPF_TRY(opf_eager_add_input(made->eager, made->inputs[i], error));
    }
    return opf_eager_execute(made->eager, &made->output, &(size_t){1}, error);
}

opf_status oracle_execute(const oracle_case *test, int rank, opf_context *context,
                          opf_device device, opf_tensor **result, opf_error *error) {
    owned made = {.eager = NULL};
    *result = NULL;
    opf_status status = execute(test, rank, context, device, &made, error);
    if (status == OPF_OK)
        status = copy_to(context, (opf_device){OPF_CPU, 0}, made.output, result, error);
    for (size_t i = 0; i < ORACLE_MAX_FILES; i++) {
        opf_tensor_free(made.loaded[i]);
        opf_tensor_free(made.inputs[i]);
    }
    opf_tensor_free(made.output);
    opf_eager_free(made.eager);
    return status;
}

static opf_status compare(const oracle_case *test, const opf_tensor *got, const opf_tensor *wanted,
                          opf_error *error) {
    const bool is_exact = strcmp(test->compare, "exact") == 0;
    const double tolerance = is_exact ? 0 : strtod(test->compare + strlen("atol="), NULL);
    if ((is_exact && got->dtype != wanted->dtype) ||
        !opf_shape_is(got, wanted->rank, wanted->shape))
        return OPF_FAIL(error, OPF_INTERNAL, "%s: the result is %s %s", test->name,
                        opf_dtype_name(got->dtype), opf_shape_of(got).text);
    for (size_t i = 0; i < opf_tensor_elements(got); i++) {
        const number a = element_get(got->dtype, got->data, i);
        const number b = element_get(wanted->dtype, wanted->data, i);
        if (is_exact ? !same_element(got->dtype, got->data, wanted->data, i)
                     : !(fabs(a.real - b.real) <= tolerance &&
                         fabs(a.imaginary - b.imaginary) <= tolerance))
            return OPF_FAIL(error, OPF_INTERNAL,
                            "%s: element %zu is %.17g (%lld), not %.17g (%lld)", test->name, i,
                            a.real, (long long)a.integer, b.real, (long long)b.integer);
    }
    return OPF_OK;
}

opf_status oracle_compare(const oracle_case *test, const opf_tensor *result, opf_error *error) {
    opf_tensor *wanted = NULL;
    OPF_TRY(oracle_load(test, test->expected, &wanted, error));
    const opf_status status = compare(test, result, wanted, error);
    opf_tensor_free(wanted);
    return status;
}
