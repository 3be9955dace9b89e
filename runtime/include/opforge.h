/* The whole public API of opforge, for C11 and C++11. */
#ifndef OPF_OPFORGE_H
#define OPF_OPFORGE_H

#include "opforge/context.h"
#include "opforge/cuda.h"
#include "opforge/device.h"
#include "opforge/dlpack.h"
#include "opforge/eager.h"
#include "opforge/graph.h"
#include "opforge/group.h"
#include "opforge/op_table.h"
#include "opforge/ops.h"
#include "opforge/status.h"
#include "opforge/tensor.h"
#include "opforge/views.h"

#endif
