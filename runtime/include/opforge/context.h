/* The context of a call: its device, threads and workspace. NULL is the default CPU context.
 *
 * Any number of threads may run ops with one context at once. Change its settings, and free it,
 * only while no call is using it. */
#ifndef OPF_CONTEXT_H
#define OPF_CONTEXT_H

#include "opforge/tensor.h"

OPF_BEGIN_C

#define OPF_MAX_THREADS 256

typedef struct opf_context opf_context;

/* Fails if the device is absent. */
OPF_API opf_status opf_context_new(opf_device device, opf_context **context, opf_error *error);

/* Frees the context and its workspace, but not its groups. NULL is ignored. */
OPF_API void opf_context_free(opf_context *context);

/* The most threads that one call may use, the caller's included; results do not depend on it.
 * 0, the default, means OPF_NUM_THREADS, or else as many as the process's CPUs, its quota and
 * OMP_NUM_THREADS allow. */
OPF_API opf_status opf_context_set_threads(opf_context *context, int threads, opf_error *error);

typedef void opf_task(void *argument, size_t index);

/* Must call task(argument, i) once for each i below count, on any threads and in any order, and
 * return when all have returned. Tasks never wait for each other. Each needs 64 KiB of stack. */
typedef void opf_parallel_for(void *user, size_t count, opf_task *task, void *argument);

/* Runs large calls on the caller's threads, so that the library starts none. NULL undoes it.
 * The context's thread count still says how finely work is divided. */
OPF_API opf_status opf_context_set_parallel_for(opf_context *context, opf_parallel_for *run,
                                                void *user, opf_error *error);

/* Copies between dense tensors of one type and shape, on any devices, and waits for the copy. */
OPF_API opf_status opf_tensor_copy(opf_context *context, const opf_tensor *from,
                                   const opf_tensor *to, opf_error *error);

/* Waits for the context's queued work. On the CPU a call is complete when it returns. */
OPF_API opf_status opf_sync(opf_context *context, opf_error *error);

OPF_END_C

#endif
