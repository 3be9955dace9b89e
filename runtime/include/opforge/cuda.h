/* Streams, workspace and NCCL groups, for contexts on a CUDA device. No CUDA header is needed.
 *
 * A call on a CUDA device returns once its work is queued: keep its buffers until opf_sync, which
 * also reports what went wrong on the device. No call changes the thread's current device. */
#ifndef OPF_CUDA_H
#define OPF_CUDA_H

#include "opforge/group.h"

OPF_BEGIN_C

/* Queues the context's later calls on a cudaStream_t of its device, which it only borrows.
 * NULL, the default, is the device's legacy default stream. */
OPF_API opf_status opf_context_set_stream(opf_context *context, void *stream, opf_error *error);

/* Gives the context at least that much device memory for scratch. A call that needs more allocates
 * it, or, while its stream is captured, fails and says how much. None of it is freed before the
 * context is, so captured graphs stay valid until then. */
OPF_API opf_status opf_context_reserve_workspace(opf_context *context, size_t bytes,
                                                 opf_error *error);

OPF_END_C

#endif
