/* What a context holds. */
#ifndef OPF_CORE_CONTEXT_H
#define OPF_CORE_CONTEXT_H

#include "core/device.h"
#include "opforge/group.h"

OPF_BEGIN_C

typedef struct opf_keyed_group {
    int64_t key;
    opf_group *group;
} opf_keyed_group;

struct opf_context {
    opf_device device;
    int threads; /* 0 for the default */
    opf_parallel_for *parallel_for;
    void *parallel_for_user;
    opf_keyed_group *groups;
    size_t group_count;
    struct opf_workspace *workspace;
    const opf_device_ops *ops;
    void *stream;
    void *device_state;
};

/* NULL if the context, which may be NULL, has none for the key. */
OPF_API opf_group *opf_context_group(const opf_context *context, int64_t key);

OPF_END_C

#endif
