/* The shape rules that generated verifiers are made of. input is an index into the call's inputs.
 * An unknown size or rank passes every rule. */
#ifndef OPF_CORE_VERIFY_H
#define OPF_CORE_VERIFY_H

#include "core/call.h"

OPF_BEGIN_C

OPF_API opf_status opf_require_rank(const opf_call *call, size_t input, int rank, opf_error *error);
OPF_API opf_status opf_require_min_rank(const opf_call *call, size_t input, int rank,
                                        opf_error *error);

/* The input must have the primary input's shape. */
OPF_API opf_status opf_require_same_shape(const opf_call *call, size_t input, opf_error *error);

/* The input must have one element for each of the primary input's channels. */
OPF_API opf_status opf_require_per_channel(const opf_call *call, size_t input, opf_error *error);

OPF_API void opf_infer_same_shape(const opf_call *call, opf_shape *result);
OPF_API void opf_infer_per_channel(const opf_call *call, opf_shape *result);

OPF_END_C

#endif
