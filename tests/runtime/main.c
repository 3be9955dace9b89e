/* Usage: runtime-tests SUITE...   from the top of the checkout. OPF_ISA picks the kernels. */
#include "runtime/suites.h"
#include "support/check.h"
#include "support/suite.h"
#include "test_ops/ops.h"

#include <stdio.h>

static const suite suites[] = {
    {"api", suite_api},
    {"casts", suite_casts},
    {"collectives", suite_collectives},
    {"buffers", suite_thread_buffers},
    {"stack", suite_stack},
    {"dispatch", suite_dispatch},
    {"differences", suite_differences},
    {"gradients", suite_gradients},
    {"training", suite_training},
    {"kernels", suite_kernels},
    {"large", suite_large},
    {"huge-rows", suite_huge_rows},
    {"nn-references", suite_nn_references},
    {"nn-rules", suite_nn_rules},
    {"products", suite_products},
    {"rows", suite_rows},
    {"rows-on-threads", suite_rows_on_threads},
    {"oracle", suite_oracle},
    {"threads", suite_threads},
    {"tuning", suite_tuning},
    {"typed", suite_typed},
    {"functions", suite_functions},
    {"fuse", suite_fuse},
    {"overlap", suite_overlap},
    {"views", suite_views},
    {"operand-kinds", suite_operand_kinds},
    {"row-graphs", suite_row_graphs},
};

int main(int argc, char **argv) {
    const char *isa = NULL;
    opf_error error;
    if (opf_cpu_isa(&isa, &error) != OPF_OK) {
        printf("%s\n", error.message);
        return EXIT_SKIPPED;
    }
    printf("isa: %s\n", isa);
    if (opf_library_register(&opf_library_test_ops, &error) != OPF_OK) {
        printf("%s\n", error.message);
        return 1;
    }
    return run_suites(suites, COUNT(suites), argc, argv);
}
