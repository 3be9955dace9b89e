/* Generated from the specs by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPFNN_LIBRARY_H
#define OPFNN_LIBRARY_H

#include "opforge/op_table.h"

#include "opforge/nn/ops/adam_w.h"
#include "opforge/nn/ops/add_rms_norm.h"
#include "opforge/nn/ops/add_rms_norm_backward.h"
#include "opforge/nn/ops/arg_max.h"
#include "opforge/nn/ops/bias_add_gelu_backward.h"
#include "opforge/nn/ops/bias_add_relu_backward.h"
#include "opforge/nn/ops/cast.h"
#include "opforge/nn/ops/collective_barrier.h"
#include "opforge/nn/ops/collective_broadcast.h"
#include "opforge/nn/ops/collective_gather.h"
#include "opforge/nn/ops/collective_reduce_add_rms_norm.h"
#include "opforge/nn/ops/collective_reduce_scatter.h"
#include "opforge/nn/ops/cross_entropy.h"
#include "opforge/nn/ops/cross_entropy_backward.h"
#include "opforge/nn/ops/dot.h"
#include "opforge/nn/ops/gelu_backward.h"
#include "opforge/nn/ops/layer_norm.h"
#include "opforge/nn/ops/layer_norm_backward.h"
#include "opforge/nn/ops/log_softmax.h"
#include "opforge/nn/ops/log_softmax_backward.h"
#include "opforge/nn/ops/masked_softmax.h"
#include "opforge/nn/ops/masked_softmax_backward.h"
#include "opforge/nn/ops/mul_backward.h"
#include "opforge/nn/ops/quantize_rows.h"
#include "opforge/nn/ops/rms_norm.h"
#include "opforge/nn/ops/rms_norm_backward.h"
#include "opforge/nn/ops/relu_backward.h"
#include "opforge/nn/ops/rope.h"
#include "opforge/nn/ops/rope_backward.h"
#include "opforge/nn/ops/softmax.h"
#include "opforge/nn/ops/softmax_backward.h"
#include "opforge/nn/ops/sum_squares.h"
#include "opforge/nn/ops/swi_glu.h"
#include "opforge/nn/ops/swi_glu_backward.h"

OPF_BEGIN_C

/* These ops, for opf_library_register. Typed functions work without that. If another library has
 * an op of the same name, the name means that one, whichever was registered first. */
OPF_API extern const opf_library opfnn_library;

/* Their CUDA kernels, which must be registered before a call on a GPU. The plug-in does so for the
 * built-in ops. */
OPF_API extern const opf_library opfnn_library_cuda;

OPF_END_C

#endif
