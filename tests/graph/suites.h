/* The graph layer's suites, and what they share. Each returns how many of its tests failed. */
#ifndef TESTS_GRAPH_SUITES_H
#define TESTS_GRAPH_SUITES_H

#include "support/check.h"

int suite_branches(void);
int suite_examples(void);
int suite_functions(void);
int suite_ops(void);
int suite_properties(void);

/* These fail the test on an error. */
opf_graph *parsed(const char *text);
char *printed(const opf_graph *graph);

/* What the ops of specs/cells.lua have done. It depends on the order of any two that conflict.
 * Taking it starts them afresh. */
uint64_t take_cell_digest(void);

/* A seeded .opg file, to be freed. Its function main takes x and y, f32 of that shape, then b2 and
 * b3, f32 vectors of those lengths, then ok, a bool. */
char *random_graph(uint64_t seed, int *rank, int64_t shape[5]);

#endif
