#include "core/dtype.h"

#include <string.h>

const opf_dtype_info opf_dtypes[OPF_DTYPE_END] = {
    [OPF_F16] = {"f16", 2, 2},       [OPF_BF16] = {"bf16", 2, 2},     [OPF_F32] = {"f32", 4, 4},
    [OPF_F64] = {"f64", 8, 8},       [OPF_I8] = {"i8", 1, 1},         [OPF_I16] = {"i16", 2, 2},
    [OPF_I32] = {"i32", 4, 4},       [OPF_I64] = {"i64", 8, 8},       [OPF_U8] = {"u8", 1, 1},
    [OPF_U16] = {"u16", 2, 2},       [OPF_U32] = {"u32", 4, 4},       [OPF_U64] = {"u64", 8, 8},
    [OPF_C64] = {"c64", 8, 4},       [OPF_C128] = {"c128", 16, 8},    [OPF_BOOL] = {"bool", 1, 1},
    [OPF_F8E4M3] = {"f8e4m3", 1, 1}, [OPF_F8E5M2] = {"f8e5m2", 1, 1},
};

const char *opf_dtype_name(opf_dtype dtype) {
    return opf_dtype_exists(dtype) ? opf_dtypes[dtype].name : NULL;
}

size_t opf_dtype_size(opf_dtype dtype) {
    return opf_dtype_exists(dtype) ? opf_dtypes[dtype].size : 0;
}

opf_dtype opf_dtype_from_name(const char *name) {
    for (int number = 1; name && number < OPF_DTYPE_END; number++)
        if (strcmp(opf_dtypes[number].name, name) == 0)
            return (opf_dtype)number;
    return OPF_NO_DTYPE;
}
