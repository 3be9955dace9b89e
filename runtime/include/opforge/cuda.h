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
 * it, even while its stream is captured. None of it is freed before the context is, so captured
 * graphs stay valid until then. */
OPF_API opf_status opf_context_reserve_workspace(opf_context *context, size_t bytes,
                                                 opf_error *error);

/* An ncclUniqueId. One rank makes it, and sends it to the others by any means. */
typedef struct opf_nccl_id {
    char bytes[128];
} opf_nccl_id;

/* This and the next two load libnccl.so.2, which must be 2.17 or later. */
OPF_API opf_status opf_nccl_id_new(opf_nccl_id *id, opf_error *error);

/* Makes one GPU's membership of a group over NCCL; opf_group_join comes next. The first call of
 * each shape waits until the ranks are seen to agree. Later ones only queue work, and their errors
 * and timeouts come from the next opf_sync or opf_tensor_copy. A failed group cannot be reset.
 * Freeing a group cancels its queued work. So that a failure can name its rank, each keeps a thread
 * and a TCP connection to rank 0, unless the variable OPF_NCCL_WATCH is 0. */
OPF_API opf_status opf_group_new_nccl(opf_device device, const opf_nccl_id *id, int rank, int size,
                                      opf_group **group, opf_error *error);

/* The same on the caller's ncclComm_t, already joined. It is never aborted or destroyed, so after a
 * timeout the caller must abort it. */
OPF_API opf_status opf_group_from_nccl(void *communicator, opf_group **group, opf_error *error);

OPF_END_C

#endif
