#include "core/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A relative folder is passed over, since the working directory may have changed. */
static const char *path_of(const char *file, char path[PATH_MAX]) {
    static const char in_this_library = 0;
    Dl_info own;
    if (!dladdr(&in_this_library, &own) || !own.dli_fname || own.dli_fname[0] != '/')
        return file;
    const int folder_length = (int)(strrchr(own.dli_fname, '/') - own.dli_fname);
    const int length = snprintf(path, PATH_MAX, "%.*s/%s", folder_length, own.dli_fname, file);
    return length < PATH_MAX && access(path, F_OK) == 0 ? path : file;
}

opf_status opf_plugin_load(const char *title, const char *file, const char *symbol,
                           const void **address, opf_error *error) {
    char path[PATH_MAX];
    void *plugin = dlopen(path_of(file, path), RTLD_NOW | RTLD_LOCAL);
    *address = plugin ? dlsym(plugin, symbol) : NULL;
    if (!*address)
        return OPF_FAIL(
            error, OPF_UNAVAILABLE,
            "the %s plug-in, which is built only where %s is found, cannot be loaded: %s", title,
            title, dlerror());
    return OPF_OK;
}
