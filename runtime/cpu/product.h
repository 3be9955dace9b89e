/* A call of a kernel on rows that is a product of matrices: along one outer axis only the matrix
 * changes, and along another, if there is one, only the vector. None of this changes a result. */
#ifndef OPF_CPU_PRODUCT_H
#define OPF_CPU_PRODUCT_H

#include "core/walk.h"

/* Returns false, having done nothing, for any other call. */
bool opf_run_product(const opf_call *call, const opf_walk *walk, int level);

#endif
