/* The C adaptor's refusals, offsets and ownership. */
#include "core/dlpack_abi.h"
#include "opforge.h"

#include <assert.h>
#include <string.h>

static void count(void *releases) {
    ++*(int *)releases;
}

int main(void) {
    uint16_t data[8];
    int releases = 0;
    opf_tensor tensor = opf_tensor_wrap(data, OPF_BF16, 2, (const int64_t[]){2, 3}), back;
    tensor.device = (opf_device){OPF_CUDA, 1};
    opf_dl_managed *managed = NULL;
    opf_error error;
    assert(opf_tensor_to_dlpack(&tensor, count, &releases, &managed, &error) == OPF_OK);
    assert(managed->tensor.type.code == 4 && managed->tensor.device_type == 2);

    managed->tensor.byte_offset = 4;
    managed->flags = OPF_DL_READ_ONLY;
    assert(opf_tensor_from_dlpack(managed, false, &back, &error) == OPF_OK);
    assert(back.data == data + 2 && back.dtype == OPF_BF16 && back.strides[0] == 3);
    assert(back.device.type == OPF_CUDA && back.device.index == 1);
    assert(opf_tensor_from_dlpack(managed, true, &back, &error) &&
           strstr(error.message, "read-only"));
    managed->tensor.type.lanes = 4;
    assert(opf_tensor_from_dlpack(managed, false, &back, &error) &&
           strstr(error.message, "4 lanes"));
    managed->tensor.device_type = 8;
    assert(opf_tensor_from_dlpack(managed, false, &back, &error) &&
           strstr(error.message, "type 8"));
    managed->major = 2;
    assert(opf_tensor_from_dlpack(managed, false, &back, &error) && strstr(error.message, "2.0"));

    managed->deleter(managed);
    return releases != 1;
}
