/* A context as the plug-in sees it: a stream, and scratch memory that is used in stream order. */
#ifndef OPF_CUDA_QUEUE_H
#define OPF_CUDA_QUEUE_H

#include "cuda/gpus.h"

typedef struct opf_cuda_queue {
    opf_cuda_target target;
    int gpu;
    const char *who; /* starts messages */
    struct opf_cuda_state *state;
} opf_cuda_queue;

/* What a context keeps in its device_state. */
opf_status opf_cuda_open(opf_context *context, opf_error *error);
void opf_cuda_close(opf_context *context);

/* Makes gpu current. A context that is NULL, or for another device, means its default stream. */
opf_status opf_cuda_enter(const opf_context *context, int gpu, const char *who,
                          opf_cuda_queue *queue, opf_error *error);

static inline opf_status opf_cuda_enter_call(const opf_call *call, opf_cuda_queue *queue,
                                             opf_error *error) {
    return opf_cuda_enter(call->context, call->device.index, call->op->name, queue, error);
}

/* Returns from the calling function, with error filled in, if a CUDA call on the queue fails. */
#define OPF_CUDA_TRY(queue, call) OPF_TRY(opf_cuda_check(call, (queue)->who, error))

opf_status opf_cuda_is_capturing(const opf_cuda_queue *queue, bool *is_capturing, opf_error *error);

/* Lends scratch, aligned for packs, to the work that is queued until it is returned. Other threads
 * wait meanwhile. Nothing is to be returned after a failure. */
opf_status opf_cuda_take_scratch(const opf_cuda_queue *queue, size_t bytes, void **scratch,
                                 opf_error *error);
void opf_cuda_return_scratch(const opf_cuda_queue *queue);

/* The same queue with other scratch, which may be held while the first is taken or ordered. */
opf_cuda_queue opf_cuda_with_outer_scratch(const opf_cuda_queue *queue);

/* Makes what later queues from now on wait for what earlier has queued. It may change the current
 * device. */
opf_status opf_cuda_order(const opf_cuda_queue *earlier, const opf_cuda_queue *later,
                          opf_error *error);

#endif
