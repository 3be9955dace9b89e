#include "cuda/queue.h"

#include <pthread.h>
#include <stdlib.h>

enum { LEAST_SCRATCH = 1 << 16, MAX_GROWTHS = 64 };

typedef struct opf_cuda_state {
    pthread_mutex_t lock;
    cudaEvent_t marker; /* for ordering two streams */

    /* The last is in use. Captured graphs may hold the others, and each is twice the one before. */
    void *scratch[MAX_GROWTHS];
    size_t growths, capacity;
    cudaEvent_t scratch_is_free; /* NULL until scratch has been used */
    bool is_captured;            /* its present use */
} opf_cuda_state;

/* A context has two, of which the second is for opf_cuda_with_outer_scratch. */
typedef opf_cuda_state state_pair[2];

static state_pair of_no_context[OPF_CUDA_MAX_GPUS];

static void start_pair(opf_cuda_state *pair) {
    pthread_mutex_init(&pair[0].lock, NULL);
    pthread_mutex_init(&pair[1].lock, NULL);
}

static void start_default_states(void) {
    for (size_t gpu = 0; gpu < OPF_COUNT(of_no_context); gpu++)
        start_pair(of_no_context[gpu]);
}

opf_status opf_cuda_open(opf_context *context, opf_error *error) {
    opf_cuda_state *pair = calloc(1, sizeof(state_pair));
    if (!pair)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_context_new: out of memory");
    start_pair(pair);
    context->device_state = pair;
    return OPF_OK;
}

static void end_state(opf_cuda_state *state, int gpu) {
    if ((state->growths || state->marker) && cudaSetDevice(gpu) == cudaSuccess) {
        for (size_t i = 0; i < state->growths; i++)
            cudaFree(state->scratch[i]); /* which waits for the work that uses it */
        if (state->marker)
            cudaEventDestroy(state->marker);
        if (state->scratch_is_free)
            cudaEventDestroy(state->scratch_is_free);
    }
    pthread_mutex_destroy(&state->lock);
}

void opf_cuda_close(opf_context *context) {
    opf_cuda_state *pair = context->device_state;
    opf_cuda_current saved = opf_cuda_save();
    end_state(&pair[0], context->device.index);
    end_state(&pair[1], context->device.index);
    opf_cuda_restore(saved);
    free(pair);
}

opf_cuda_queue opf_cuda_with_outer_scratch(const opf_cuda_queue *queue) {
    opf_cuda_queue outer = *queue;
    outer.state++;
    return outer;
}

opf_status opf_cuda_enter(const opf_context *context, int gpu, const char *who,
                          opf_cuda_queue *queue, opf_error *error) {
    *queue = (opf_cuda_queue){
        {NULL, (size_t)opf_cuda_limits_of(gpu)->blocks}, gpu, who, of_no_context[gpu]};
    if (context && opf_same_device(context->device, (opf_device){OPF_CUDA, gpu})) {
        queue->target.stream = context->stream;
        queue->state = context->device_state;
    } else {
        static pthread_once_t once = PTHREAD_ONCE_INIT;
        pthread_once(&once, start_default_states);
    }
    return opf_cuda_check(cudaSetDevice(gpu), who, error);
}

opf_status opf_cuda_is_capturing(const opf_cuda_queue *queue, bool *is_capturing,
                                 opf_error *error) {
    enum cudaStreamCaptureStatus capture = cudaStreamCaptureStatusNone;
    OPF_CUDA_TRY(queue, cudaStreamIsCapturing(queue->target.stream, &capture));
    *is_capturing = capture != cudaStreamCaptureStatusNone;
    return OPF_OK;
}

static opf_status record(const opf_cuda_queue *queue, cudaEvent_t *event, opf_error *error) {
    if (!*event)
        OPF_CUDA_TRY(queue, cudaEventCreateWithFlags(event, cudaEventDisableTiming));
    return opf_cuda_check(cudaEventRecord(*event, queue->target.stream), queue->who, error);
}

/* A capture may be going on. The memory outlives the graph, which need not repeat its allocation.
 */
static opf_status grow(const opf_cuda_queue *queue, size_t bytes, opf_error *error) {
    opf_cuda_state *state = queue->state;
    const size_t least = state->capacity ? 2 * state->capacity : LEAST_SCRATCH;
    const size_t capacity = bytes > least ? bytes : least;
    const enum cudaStreamCaptureMode mode = opf_cuda_ignore_captures();
    const cudaError_t result = cudaMalloc(&state->scratch[state->growths], capacity);
    opf_cuda_heed_captures(mode);
    if (result == cudaErrorMemoryAllocation)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED,
                        "%s: cannot allocate %zu bytes of workspace on cuda:%d", queue->who,
                        capacity, queue->gpu);
    OPF_CUDA_TRY(queue, result);
    state->growths++;
    state->capacity = capacity;
    return OPF_OK;
}

/* The context may have had another stream at the last use, so an event orders the two. A graph
 * runs when its owner launches it, and can be ordered only by them. */
static opf_status prepare_scratch(const opf_cuda_queue *queue, size_t bytes, opf_error *error) {
    opf_cuda_state *state = queue->state;
    OPF_TRY(opf_cuda_is_capturing(queue, &state->is_captured, error));
    if (bytes > state->capacity)
        return grow(queue, bytes, error);
    if (state->scratch_is_free && !state->is_captured)
        OPF_CUDA_TRY(queue, cudaStreamWaitEvent(queue->target.stream, state->scratch_is_free, 0));
    return OPF_OK;
}

opf_status opf_cuda_take_scratch(const opf_cuda_queue *queue, size_t bytes, void **scratch,
                                 opf_error *error) {
    opf_cuda_state *state = queue->state;
    pthread_mutex_lock(&state->lock);
    const opf_status status = prepare_scratch(queue, bytes, error);
    *scratch = state->growths ? state->scratch[state->growths - 1] : NULL;
    if (status != OPF_OK)
        pthread_mutex_unlock(&state->lock);
    return status;
}

void opf_cuda_return_scratch(const opf_cuda_queue *queue) {
    opf_cuda_state *state = queue->state;
    if (state->growths && !state->is_captured)
        record(queue, &state->scratch_is_free, NULL); /* a stream that fails here fails its wait */
    pthread_mutex_unlock(&state->lock);
}

static opf_status record_and_wait(const opf_cuda_queue *earlier, const opf_cuda_queue *later,
                                  opf_error *error) {
    OPF_CUDA_TRY(earlier, cudaSetDevice(earlier->gpu));
    OPF_TRY(record(earlier, &earlier->state->marker, error));
    OPF_CUDA_TRY(later, cudaSetDevice(later->gpu));
    OPF_CUDA_TRY(later, cudaStreamWaitEvent(later->target.stream, earlier->state->marker, 0));
    return OPF_OK;
}

opf_status opf_cuda_order(const opf_cuda_queue *earlier, const opf_cuda_queue *later,
                          opf_error *error) {
    if (earlier->gpu == later->gpu && earlier->target.stream == later->target.stream)
        return OPF_OK;
    pthread_mutex_lock(&earlier->state->lock);
    const opf_status status = record_and_wait(earlier, later, error);
    pthread_mutex_unlock(&earlier->state->lock);
    return status;
}
