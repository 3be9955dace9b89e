/* The kernels of a backward op. If it sums over rows, or must first repeat a reduce, it has none of
 * its own and runs in passes. Each is an op on rows, with the operands that runtime/core/passes.h
 * describes. */
#ifndef GEN_GRADIENT_KERNELS_H
#define GEN_GRADIENT_KERNELS_H

#include "spec/model.h"

/* For an op that has its operands, and variants that are the forward's but for the kernel. Returns
 * the limit that one would pass, or else NULL. */
const char *derive_kernels(Op *op);

#endif
