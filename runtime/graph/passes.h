/* The passes. To add one, write a file in passes/, declare it here, and give it a row in passes.c.
 * A pass gets a verified graph and its argument, or NULL. It need not keep types, counts or effects
 * up to date, since the graph is verified again after it. */
#ifndef OPF_GRAPH_PASSES_H
#define OPF_GRAPH_PASSES_H

#include "graph/ir.h"

typedef void opf_graph_pass(opf_graph *graph, const char *argument);

opf_graph_pass opf_pass_assign_devices, opf_pass_assign_layout, opf_pass_effects, opf_pass_fuse,
    opf_pass_lift_host, opf_pass_move_transposes, opf_pass_optimize, opf_pass_prune,
    opf_pass_split_host;

/* Both take "NAME" or "NAME=ARGUMENT". The second needs one that the first accepts. */
OPF_API opf_status opf_pass_check(const char *pass, opf_error *error);
void opf_pass_run(opf_graph *graph, const char *pass);

#endif
