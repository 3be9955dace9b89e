/* A transpose in its simplest form, for every device. */
#ifndef OPF_CPU_NATIVE_TRANSPOSE_H
#define OPF_CPU_NATIVE_TRANSPOSE_H

#include "core/verify.h"

OPF_BEGIN_C

/* The output's axes, without those of size 1, and with neighbours that stay together merged.
 * There is at least one. Strides count elements. */
typedef struct opf_axis_walk {
    int rank;
    size_t sizes[OPF_MAX_RANK], from_strides[OPF_MAX_RANK], to_strides[OPF_MAX_RANK];
    int along; /* the axis on which the input is dense */
} opf_axis_walk;

/* call is a verified Transpose of at least one element. */
OPF_API void opf_axis_walk_of(const opf_call *call, opf_axis_walk *walk);

OPF_END_C

#endif
