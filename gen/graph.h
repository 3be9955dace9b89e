/* The nodes that one traced call makes, with equal ones shared. */
#ifndef GEN_GRAPH_H
#define GEN_GRAPH_H

#include "diagnostics.h"
#include "dtypes.h"
#include "expression.h"

/* More than MAX_NODES, since a function may compute values that it then drops. */
enum { GRAPH_ROOM = 4 * MAX_NODES, GRAPH_BUCKETS = 256 };

typedef struct {
    Node node;
    Place place;   /* of a comparison */
    int chain;     /* the next entry in its bucket, plus 1 */
    int new_index; /* in the extracted expression, plus 1; 0 if no result needs it */
} GraphEntry;

typedef struct {
    const Source *spec;
    const Dtype *compute;
    uint64_t serial; /* tells this trace's values from those of earlier ones */
    int count;
    int buckets[GRAPH_BUCKETS];
    GraphEntry entries[GRAPH_ROOM];
} Graph;

void graph_reset(Graph *graph, const Source *spec, const Dtype *compute);

/* The index of the node or of an equal one; -1 if the graph is full. */
int graph_add(Graph *graph, Node node);

/* Copies what the results need. Returns false if that is more than MAX_NODES. */
bool graph_extract(Graph *graph, const int *results, int result_count, Expression *expression);

#endif
