/* What the parts of the verifier share. Its entry points are in ir.h. */
#ifndef OPF_GRAPH_IR_VERIFY_H
#define OPF_GRAPH_IR_VERIFY_H

#include "graph/ir.h"

/* What a message calls the node. */
const char *opf_ir_title(const opf_node *node);

/* Gives a call's or a region's results the types of what the block returns. */
void opf_ir_infer_results(const opf_graph *graph, const opf_node *node, const opf_ir_block *block);

/* Gives a replicate's parameters their types. */
void opf_ir_infer_replicated(opf_graph *graph, const opf_node *node);

/* Pairs each send of a parallel_execute with its recv. */
void opf_ir_verify_channels(opf_graph *graph, const opf_ir_block *branches);

#endif
