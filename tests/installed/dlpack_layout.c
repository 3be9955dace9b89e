/* Compares our declarations with those of DLPack's own header. */
#define DLManagedTensorVersioned Theirs /* ours has the same tag */
#include <dlpack/dlpack.h>
#undef DLManagedTensorVersioned

#include "core/dlpack_abi.h"
#include "opforge.h"

#include <assert.h>

#define SAME_FIELD(ours, field, theirs, their_field)                              \
    static_assert(offsetof(ours, field) == offsetof(theirs, their_field) &&       \
                      sizeof((ours){0}.field) == sizeof((theirs){0}.their_field), \
                  #field)
#define SAME(ours, theirs) static_assert((long)(ours) == (long)(theirs), #ours)

SAME(OPF_DL_MAJOR, DLPACK_MAJOR_VERSION);
SAME(OPF_DL_CPU, kDLCPU);
SAME(OPF_DL_CUDA, kDLCUDA);
SAME(OPF_DL_CUDA_HOST, kDLCUDAHost);
SAME(OPF_DL_CUDA_MANAGED, kDLCUDAManaged);
SAME(OPF_DL_READ_ONLY, DLPACK_FLAG_BITMASK_READ_ONLY);
SAME(OPF_DL_COPIED, DLPACK_FLAG_BITMASK_IS_COPIED);

SAME(sizeof(opf_dl_managed), sizeof(Theirs));
SAME_FIELD(opf_dl_managed, major, Theirs, version.major);
SAME_FIELD(opf_dl_managed, minor, Theirs, version.minor);
SAME_FIELD(opf_dl_managed, manager, Theirs, manager_ctx);
SAME_FIELD(opf_dl_managed, deleter, Theirs, deleter);
SAME_FIELD(opf_dl_managed, flags, Theirs, flags);
SAME_FIELD(opf_dl_managed, tensor, Theirs, dl_tensor);

SAME_FIELD(opf_dl_tensor, data, DLTensor, data);
SAME_FIELD(opf_dl_tensor, device_type, DLTensor, device.device_type);
SAME_FIELD(opf_dl_tensor, device_id, DLTensor, device.device_id);
SAME_FIELD(opf_dl_tensor, rank, DLTensor, ndim);
SAME_FIELD(opf_dl_tensor, type.code, DLTensor, dtype.code);
SAME_FIELD(opf_dl_tensor, type.bits, DLTensor, dtype.bits);
SAME_FIELD(opf_dl_tensor, type.lanes, DLTensor, dtype.lanes);
SAME_FIELD(opf_dl_tensor, shape, DLTensor, shape);
SAME_FIELD(opf_dl_tensor, strides, DLTensor, strides);
SAME_FIELD(opf_dl_tensor, byte_offset, DLTensor, byte_offset);

SAME_FIELD(opf_dl_exchange, major, DLPackExchangeAPI, header.version.major);
SAME_FIELD(opf_dl_exchange, minor, DLPackExchangeAPI, header.version.minor);
SAME(offsetof(opf_dl_exchange, older), offsetof(DLPackExchangeAPI, header.prev_api));
SAME_FIELD(opf_dl_exchange, export_managed, DLPackExchangeAPI,
           managed_tensor_from_py_object_no_sync);
SAME_FIELD(opf_dl_exchange, import_managed, DLPackExchangeAPI, managed_tensor_to_py_object_no_sync);
SAME_FIELD(opf_dl_exchange, describe, DLPackExchangeAPI, dltensor_from_py_object_no_sync);
SAME_FIELD(opf_dl_exchange, current_stream, DLPackExchangeAPI, current_work_stream);

int main(void) {
    static const int codes[] = {
        [OPF_F16] = kDLFloat,
        [OPF_BF16] = kDLBfloat,
        [OPF_F32] = kDLFloat,
        [OPF_F64] = kDLFloat,
        [OPF_I8] = kDLInt,
        [OPF_I16] = kDLInt,
        [OPF_I32] = kDLInt,
        [OPF_I64] = kDLInt,
        [OPF_U8] = kDLUInt,
        [OPF_U16] = kDLUInt,
        [OPF_U32] = kDLUInt,
        [OPF_U64] = kDLUInt,
        [OPF_C64] = kDLComplex,
        [OPF_C128] = kDLComplex,
        [OPF_BOOL] = kDLBool,
        [OPF_F8E4M3] = kDLFloat8_e4m3fn,
        [OPF_F8E5M2] = kDLFloat8_e5m2,
    };
    double data[2];
    for (opf_dtype dtype = OPF_NO_DTYPE + 1; dtype < sizeof codes / sizeof *codes; dtype++) {
        const opf_tensor tensor = opf_tensor_wrap(data, dtype, 0, NULL);
        opf_dl_managed *managed = NULL;
        assert(opf_tensor_to_dlpack(&tensor, NULL, NULL, &managed, NULL) == OPF_OK);
        const opf_dl_type type = managed->tensor.type;
        assert(type.code == codes[dtype] && type.bits == 8 * opf_dtype_size(dtype));
        managed->deleter(managed);
    }
}
