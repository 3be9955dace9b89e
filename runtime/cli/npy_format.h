/* What reading and writing .npy files share. */
#ifndef OPF_CLI_NPY_FORMAT_H
#define OPF_CLI_NPY_FORMAT_H

#include "core/dtype.h"

#define NPY_MAGIC "\x93NUMPY"
#define NPY_MAGIC_BYTES 6

#define NPY_NATIVE_ORDER (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__ ? '<' : '>')

static const char *const npy_type_codes[OPF_DTYPE_END] = {
    [OPF_F16] = "f2",    [OPF_BF16] = "u2",  [OPF_F32] = "f4",  [OPF_F64] = "f8",
    [OPF_I8] = "i1",     [OPF_I16] = "i2",   [OPF_I32] = "i4",  [OPF_I64] = "i8",
    [OPF_U8] = "u1",     [OPF_U16] = "u2",   [OPF_U32] = "u4",  [OPF_U64] = "u8",
    [OPF_C64] = "c8",    [OPF_C128] = "c16", [OPF_BOOL] = "b1", [OPF_F8E4M3] = "u1",
    [OPF_F8E5M2] = "u1",
};

#endif
