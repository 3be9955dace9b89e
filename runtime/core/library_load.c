#include "core/op.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Another release's library may lack a function here, and then never gets to show its interface. */
static opf_status explain_failed_load(opf_error *error) {
    const char *why = dlerror();
    if (why && strstr(why, "symbol: opf_"))
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "cannot load the op library: %s; if it was built for another release than "
                        "opforge " OPF_VERSION ", regenerate and rebuild it",
                        why);
    return OPF_FAIL(error, OPF_NOT_FOUND, "cannot load the op library: %s", why);
}

opf_status opf_library_load(const char *path, opf_error *error) {
    if (!path)
        return OPF_REFUSE(error, "opf_library_load: path is NULL");
    /* dlopen would look for a bare name everywhere but in the working directory. */
    char file[PATH_MAX];
    if (snprintf(file, sizeof file, "%s%s", strchr(path, '/') ? "" : "./", path) >= PATH_MAX)
        return OPF_REFUSE(error, "the op library's path is longer than %d bytes", PATH_MAX - 1);
    void *handle = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!handle)
        return explain_failed_load(error);
    const opf_library *const *libraries = dlsym(handle, "opf_loadable_libraries");
    if (!libraries) {
        dlclose(handle);
        return OPF_REFUSE(error, "%s is no op library: build one with opforge_add_ops or ops.ninja",
                          path);
    }
    for (; *libraries; libraries++)
        OPF_TRY(opf_library_register(*libraries, error));
    return OPF_OK;
}
