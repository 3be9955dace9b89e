/* Each suite returns how many of its tests failed. */
#ifndef TESTS_RUNTIME_SUITES_H
#define TESTS_RUNTIME_SUITES_H

int suite_api(void);
int suite_casts(void);
int suite_collectives(void);
int suite_thread_buffers(void);
int suite_stack(void);
int suite_differences(void);
int suite_dispatch(void);
int suite_functions(void);
int suite_fuse(void);
int suite_gradients(void);
int suite_huge_rows(void);
int suite_kernels(void);
int suite_large(void);
int suite_nn_references(void);
int suite_nn_rules(void);
int suite_oracle(void);
int suite_products(void);
int suite_rows(void);
int suite_rows_on_threads(void);
int suite_threads(void);
int suite_training(void);
int suite_tuning(void);
int suite_typed(void);
int suite_overlap(void);
int suite_views(void);
int suite_operand_kinds(void);
int suite_row_graphs(void);

#endif
