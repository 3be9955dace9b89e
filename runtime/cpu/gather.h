/* Dense copies of strided and broadcast inputs, for a kernel that can read no others. */
#ifndef OPF_CPU_GATHER_H
#define OPF_CPU_GATHER_H

#include "core/call.h"

/* The room that the copies take, in whole cache lines. At most PTRDIFF_MAX, which none can have. */
size_t opf_gathered_bytes(const opf_call *call);

/* Fills room, and makes dense a copy of the call whose views are of the copies. */
void opf_gather_inputs(const opf_call *call, char *room, opf_call *dense);

#endif
