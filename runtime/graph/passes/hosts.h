/* What the passes on clusters share. */
#ifndef OPF_GRAPH_PASSES_HOSTS_H
#define OPF_GRAPH_PASSES_HOSTS_H

#include "graph/passes.h"

/* An empty launch on the cluster's host, in no block. In assign_devices.c. */
opf_node *opf_ir_new_host_launch(opf_graph *graph, const opf_node *cluster);

/* The region's result for a value of its body, which it is made to return if it does not yet.
 * The value's scratch remembers it. */
opf_value *opf_ir_export(opf_graph *graph, opf_value *value);

/* Drops the node's control edges from other blocks, and says whether there were any. */
bool opf_ir_drop_outer_edges(opf_node *node);

/* Whether the node is a cluster that no parallel_execute holds yet. */
bool opf_ir_is_whole_cluster(const opf_node *node);

#endif
