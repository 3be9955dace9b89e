/* Generated from the specs by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_LIBRARY_OPFORGE_H
#define OPF_LIBRARY_OPFORGE_H

#include "opforge/op_table.h"

#include "opforge/ops/add_v2.h"
#include "opforge/ops/assert.h"
#include "opforge/ops/bias_add.h"
#include "opforge/ops/bias_add_gelu.h"
#include "opforge/ops/bias_add_grad.h"
#include "opforge/ops/bias_add_relu.h"
#include "opforge/ops/collective_permute.h"
#include "opforge/ops/collective_reduce.h"
#include "opforge/ops/collective_reduce_bias_add.h"
#include "opforge/ops/const.h"
#include "opforge/ops/gelu.h"
#include "opforge/ops/mul.h"
#include "opforge/ops/nccl_all_reduce.h"
#include "opforge/ops/placeholder.h"
#include "opforge/ops/random_uniform.h"
#include "opforge/ops/relu.h"
#include "opforge/ops/transpose.h"

OPF_BEGIN_C

/* These ops, for opf_library_register. Typed functions work without that. */
OPF_API extern const opf_library opf_library_opforge;

/* Their CUDA kernels, which must be registered before a call on a GPU. The plug-in does so for the
 * built-in ops. */
OPF_API extern const opf_library opf_library_opforge_cuda;

OPF_END_C

#endif
