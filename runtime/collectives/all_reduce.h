/* Where generated all_reduce ops enter the runtime. */
#ifndef OPF_COLLECTIVES_ALL_REDUCE_H
#define OPF_COLLECTIVES_ALL_REDUCE_H

#include "collectives/digest.h"

OPF_API opf_status opf_cpu_all_reduce(const opf_call *call, opf_error *error);

/* Fails the call's group, if it has one. */
OPF_API void opf_collective_refused(const opf_call *call, const opf_error *why);

#endif
