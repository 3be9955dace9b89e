/* A verified graph as text. */
#ifndef OPF_GRAPH_TEXT_PRINT_H
#define OPF_GRAPH_TEXT_PRINT_H

#include "graph/ir.h"

typedef void opf_ir_printer(opf_text_buffer *text, const opf_graph *graph);

opf_ir_printer opf_ir_print, opf_ir_print_dot;

/* By index, a name for each value, and for each node that has a label or needs one. */
const char **opf_ir_choose_names(opf_arena *arena, const opf_function *function);

/* A statement without its control edges and its body. */
void opf_ir_print_head(opf_text_buffer *text, const char *const *names, const opf_node *node);
void opf_ir_print_type(opf_text_buffer *text, const opf_tensor *type);

#endif
