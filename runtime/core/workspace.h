/* Scratch memory on the host. A context keeps what its calls have needed, one buffer for each call
 * that ran at the same time, so that a steady-state call allocates nothing. */
#ifndef OPF_CORE_WORKSPACE_H
#define OPF_CORE_WORKSPACE_H

#include "opforge/context.h"

typedef struct opf_workspace opf_workspace;

opf_workspace *opf_workspace_new(void);
void opf_workspace_free(opf_workspace *workspace);

/* Lends at least that many bytes, aligned to a cache line; NULL if out of memory. */
void *opf_workspace_take(opf_context *context, size_t bytes);
void opf_workspace_return(opf_context *context, void *data);

/* The error for a NULL from opf_workspace_take. */
opf_status opf_lack_workspace(const char *caller, size_t bytes, opf_error *error);

#endif
