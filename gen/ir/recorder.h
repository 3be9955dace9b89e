/* The nodes that one traced call makes, with equal ones shared. */
#ifndef GEN_IR_RECORDER_H
#define GEN_IR_RECORDER_H

#include "ir/expression.h"
#include "lua/diagnostics.h"
#include "spec/dtypes.h"

/* More than MAX_NODES, since a function may compute values that it then drops. */
enum { RECORDER_ROOM = 4 * MAX_NODES, RECORDER_BUCKETS = 256 };

typedef struct {
    const Source *spec;
    const Dtype *compute;
    uint64_t serial; /* tells this trace's values from those of earlier ones */
    int count;
    int buckets[RECORDER_BUCKETS];
    Node nodes[RECORDER_ROOM];
    Place places[RECORDER_ROOM]; /* of comparisons */
    int chain[RECORDER_ROOM];    /* the next node in the same bucket, plus 1 */
    int kept[RECORDER_ROOM];     /* 0 if no result needs the node; see expression_slice */
} Recorder;

void recorder_reset(Recorder *recorder, const Source *spec, const Dtype *compute);

/* The index of an equal node, or -1. */
int recorder_find(const Recorder *recorder, Node node);

/* The index of the node or of an equal one; -1 if the recorder is full. */
int recorder_add(Recorder *recorder, Node node);

/* What it computes, which stop_gradient does not change. */
Expression without_stops(Expression written);

#endif
