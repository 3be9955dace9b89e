/* Builds the graph of a derivative. Each node is simplified as it is made, and made only once. */
#ifndef GEN_GRADIENT_ALGEBRA_H
#define GEN_GRADIENT_ALGEBRA_H

#include "ir/recorder.h"

enum { NO_NODE = -1 };

typedef struct {
    Recorder made;
    bool varies[RECORDER_ROOM]; /* along the row */
    int depth[RECORDER_ROOM];   /* how many loops along the row must end before it is known */
    bool is_full;               /* and so its nodes mean nothing */
} Algebra;

/* There is one, which this empties. */
Algebra *algebra_begin(void);

static inline const Node *node_at(const Algebra *algebra, int node) {
    return &algebra->made.nodes[node];
}

/* These return a node with that value, which may be an earlier one. */
int make_input(Algebra *algebra, int index, bool is_condition, bool varies);
int make_number(Algebra *algebra, double number);
int make_node(Algebra *algebra, Node node);

#define MAKE(algebra, word, ...) \
    make_node(algebra, (Node){.op = NODE_##word, .args = {__VA_ARGS__}})

bool is_number(const Algebra *algebra, int node, double number);

/* What those nodes need. */
Expression algebra_slice(Algebra *algebra, const int *results, int count);

#endif
