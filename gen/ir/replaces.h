/* `replaces`: the chain of ops that a fused op stands for. The fuse pass compares their graphs,
 * since only then are the ops of every library known. */
#ifndef GEN_IR_REPLACES_H
#define GEN_IR_REPLACES_H

#include "spec/model.h"

/* A traced op's own list; and, once all ops are known, whether they can form such a chain. */
void check_replaces(Op *op);
void check_chains(Ops ops);

#endif
