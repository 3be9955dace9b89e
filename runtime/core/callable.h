/* What the eager API calls in place of an op. The graph layer supplies it when a function is first
 * registered, so that a program which registers none does not link that layer. */
#ifndef OPF_CORE_CALLABLE_H
#define OPF_CORE_CALLABLE_H

#include "opforge/context.h"

typedef struct opf_callable opf_callable;

/* Each is as the opf_eager function of that name, but open leaves *callable NULL and succeeds if
 * there is no such function. */
typedef struct opf_callable_ops {
    opf_status (*open)(opf_context *context, const char *name, opf_callable **callable,
                       opf_error *error);
    opf_status (*add_input)(opf_callable *callable, const opf_tensor *input, opf_error *error);
    opf_status (*execute)(opf_callable *callable, opf_tensor **results, size_t *count,
                          opf_error *error);
    opf_status (*execute_into)(opf_callable *callable, const opf_tensor *const *outputs,
                               size_t count, opf_error *error);
    void (*close)(opf_callable *callable);
} opf_callable_ops;

void opf_eager_use_functions(const opf_callable_ops *ops);

#endif
