#include "cuda/nccl/api.h"

#include <dlfcn.h>
#include <pthread.h>

opf_nccl_api opf_nccl_calls;
static opf_error load_failure;

#define ENTRY(name) {"nccl" #name, (void **)&opf_nccl_calls.name},

static opf_status try_to_load(opf_error *error) {
    static const struct {
        const char *name;
        void **address;
    } entries[] = {OPF_NCCL_FUNCTIONS(ENTRY)};
    void *library = dlopen("libnccl.so.2", RTLD_NOW | RTLD_LOCAL);
    for (size_t i = 0; i < OPF_COUNT(entries); i++) {
        *entries[i].address = library ? dlsym(library, entries[i].name) : NULL;
        if (!*entries[i].address)
            return OPF_FAIL(error, OPF_UNAVAILABLE, "NCCL 2.17 or later cannot be loaded: %s",
                            dlerror());
    }
    int version = 0;
    opf_nccl_calls.GetVersion(&version);
    if (version < OPF_NCCL_LEAST_VERSION)
        return OPF_FAIL(error, OPF_UNAVAILABLE, "NCCL is version %d.%d, but must be 2.17 or later",
                        version / 10000, version / 100 % 100);
    return OPF_OK;
}

static void load(void) {
    try_to_load(&load_failure);
}

opf_status opf_nccl_load(opf_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    if (load_failure.status != OPF_OK && error)
        *error = load_failure;
    return load_failure.status;
}

opf_status opf_nccl_check(int result, const char *who, opf_error *error) {
    if (!opf_nccl_is_failure(result))
        return OPF_OK;
    const opf_status status = result == OPF_NCCL_REMOTE_ERROR ? OPF_CANCELLED : OPF_INTERNAL;
    return OPF_FAIL(error, status, "%s: NCCL error %d: %s", who, result,
                    opf_nccl_calls.GetErrorString(result));
}
