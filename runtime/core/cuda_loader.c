/* The part of CUDA support that is in libopforge: it loads the plug-in and forwards to it. */
#include "core/cuda_plugin.h"
#include "core/kernel_table.h"
#include "core/plugin.h"

#include <pthread.h>

/* The op that needs it links it. Otherwise a static link of one op would take in all the others. */
#pragma weak opf_op_find

static const opf_cuda_entries *plugin;
static opf_device_ops device_ops;
static opf_error load_failure;

static opf_status launch(const opf_call *call, opf_error *error) {
    const struct opf_cuda_op *kernels = opf_kernel_table_find(OPF_CUDA, call->op);
    if (kernels)
        return plugin->launch(call, kernels, error);
    opf_error why;
    opf_error_set(&why, OPF_UNIMPLEMENTED,
                  "%s has no CUDA kernels: its spec leaves cuda out of its devices, or its "
                  "library's opf_library_NAME_cuda is not registered",
                  call->op->name);
    return opf_call_abandon(call, &why, error);
}

static opf_status try_to_load(opf_error *error) {
    const void *found = NULL;
    OPF_TRY(opf_plugin_load("CUDA", "libopforge-cuda.so", "opf_cuda_plugin", &found, error));
    const opf_cuda_entries *entries = found;
    if (entries->abi != OPF_CUDA_PLUGIN_ABI)
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "libopforge-cuda.so has the plug-in interface %d, but opforge %s has %d: "
                        "use the library and the plug-in of one release",
                        entries->abi, OPF_VERSION, OPF_CUDA_PLUGIN_ABI);
    OPF_TRY(opf_kernel_table_add(entries->library, error));
    OPF_TRY(opf_plugin_load("CUDA", "libopforge-cuda.so", "opfnn_library_cuda", &found, error));
    OPF_TRY(opf_kernel_table_add(found, error));
    *entries->find_op = opf_op_find;
    device_ops = entries->device;
    device_ops.launch = launch;
    plugin = entries;
    return OPF_OK;
}

static void load(void) {
    try_to_load(&load_failure);
}

opf_status opf_cuda_device(const opf_device_ops **ops, opf_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (!plugin)
        return OPF_FAIL(error, load_failure.status, "%s", load_failure.message);
    *ops = &device_ops;
    return OPF_OK;
}

/* A context on a CUDA device shows that the plug-in is loaded. */
static opf_status check_on_cuda(const opf_context *context, const char *function,
                                opf_error *error) {
    if (!context || context->device.type != OPF_CUDA)
        return OPF_REFUSE(error, "%s: the context is for cpu, but must be for a CUDA device",
                          function);
    return OPF_OK;
}

opf_status opf_context_set_stream(opf_context *context, void *stream, opf_error *error) {
    OPF_TRY(check_on_cuda(context, __func__, error));
    context->stream = stream;
    return OPF_OK;
}

opf_status opf_context_reserve_workspace(opf_context *context, size_t bytes, opf_error *error) {
    OPF_TRY(check_on_cuda(context, __func__, error));
    return plugin->reserve(context, bytes, error);
}

static opf_status find_gpu(opf_device device, opf_error *error) {
    const opf_device_ops *ops = NULL;
    return opf_device_find(device, &ops, error);
}

opf_status opf_nccl_id_new(opf_nccl_id *id, opf_error *error) {
    if (!id)
        return OPF_REFUSE(error, "opf_nccl_id_new: id is NULL");
    OPF_TRY(find_gpu((opf_device){OPF_CUDA, 0}, error));
    return plugin->new_id(id, error);
}

opf_status opf_group_new_nccl(opf_device device, const opf_nccl_id *id, int rank, int size,
                              opf_group **group, opf_error *error) {
    if (!id || !group)
        return OPF_REFUSE(error, "opf_group_new_nccl: id or group is NULL");
    *group = NULL;
    if (device.type != OPF_CUDA)
        return OPF_REFUSE(error, "opf_group_new_nccl: the device is %s, but must be a CUDA device",
                          opf_device_phrase(device).text);
    OPF_TRY(find_gpu(device, error));
    return plugin->new_group(device.index, id, rank, size, group, error);
}

opf_status opf_group_from_nccl(void *communicator, opf_group **group, opf_error *error) {
    if (!communicator || !group)
        return OPF_REFUSE(error, "opf_group_from_nccl: communicator or group is NULL");
    *group = NULL;
    OPF_TRY(find_gpu((opf_device){OPF_CUDA, 0}, error));
    return plugin->borrow(communicator, group, error);
}
