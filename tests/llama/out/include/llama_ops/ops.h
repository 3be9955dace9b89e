/* Generated from the specs by templates/api.h.in. Edit those, then run `ninja`. */
#ifndef OPF_LIBRARY_LLAMA_OPS_H
#define OPF_LIBRARY_LLAMA_OPS_H

#include "opforge/op_table.h"

#include "llama_ops/ops/gated_dot.h"

OPF_BEGIN_C

/* These ops, for opf_library_register. Typed functions work without that. */
OPF_API extern const opf_library opf_library_llama_ops;

/* Their CUDA kernels, which must be registered before a call on a GPU. The plug-in does so for the
 * built-in ops. */
OPF_API extern const opf_library opf_library_llama_ops_cuda;

OPF_END_C

#endif
