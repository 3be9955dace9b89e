/* A device is a table of operations. */
#ifndef OPF_CORE_DEVICE_H
#define OPF_CORE_DEVICE_H

#include "core/error.h"
#include "opforge/context.h"

#include <stdbool.h>

OPF_BEGIN_C

struct opf_call;

typedef struct opf_device_ops {
    opf_status (*count)(int *count, opf_error *error);
    opf_status (*describe)(int index, char *text, size_t size, opf_error *error);
    opf_status (*allocate)(int index, size_t bytes, void **data, opf_error *error);
    void (*release)(int index, void *data);
    /* At least one of the two tensors is on this device. */
    opf_status (*copy)(opf_context *context, const opf_tensor *from, const opf_tensor *to,
                       size_t bytes, opf_error *error);
    opf_status (*sync)(opf_context *context, opf_error *error);
    /* Runs or queues a call that has passed every check. */
    opf_status (*launch)(const struct opf_call *call, opf_error *error);
    /* Make and free a context's device_state. A device that keeps none leaves both NULL. */
    opf_status (*open)(opf_context *context, opf_error *error);
    void (*close)(opf_context *context);
} opf_device_ops;

/* The one device that is always linked in. */
extern const opf_device_ops opf_cpu_device;

/* Loads the plug-in, the first time. */
opf_status opf_cuda_device(const opf_device_ops **ops, opf_error *error);

/* Fails if the device is absent. */
OPF_API opf_status opf_device_find(opf_device device, const opf_device_ops **ops, opf_error *error);

/* "cpu" or "cuda:1". */
OPF_API opf_phrase opf_device_phrase(opf_device device);

static inline bool opf_same_device(opf_device a, opf_device b) {
    return a.type == b.type && a.index == b.index;
}

OPF_END_C

#endif
