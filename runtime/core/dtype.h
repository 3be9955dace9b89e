/* The table of element types. */
#ifndef OPF_CORE_DTYPE_H
#define OPF_CORE_DTYPE_H

#include "opforge/tensor.h"

#include <stdbool.h>

OPF_BEGIN_C

typedef struct opf_dtype_info {
    const char *name;
    uint8_t size, alignment;
} opf_dtype_info;

#define OPF_DTYPE_END (OPF_F8E5M2 + 1)

OPF_API extern const opf_dtype_info opf_dtypes[OPF_DTYPE_END];

static inline bool opf_dtype_exists(int64_t number) {
    return number > OPF_NO_DTYPE && number < OPF_DTYPE_END;
}

OPF_END_C

#endif
