#include "cli/npy.h"
#include "cli/npy_format.h"
#include "core/error.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>
#include <sys/stat.h>
#include <unistd.h>

static bool write_array(FILE *file, const opf_tensor *tensor) {
    enum { PREFIX_BYTES = NPY_MAGIC_BYTES + 4, DATA_ALIGNMENT = 64 };
    const size_t size = opf_dtype_size(tensor->dtype);
    char text[128 + OPF_MAX_RANK * 22];
    int length = sprintf(text, "{'descr': '%c%s', 'fortran_order': False, 'shape': (",
                         size == 1 ? '|' : NPY_NATIVE_ORDER, npy_type_codes[tensor->dtype]);
    for (int axis = 0; axis < tensor->rank; axis++)
        length += sprintf(text + length, "%s%" PRId64, axis ? ", " : "", tensor->shape[axis]);
    length += sprintf(text + length, "%s), }", tensor->rank == 1 ? "," : "");
    const int padded =
        (PREFIX_BYTES + length + DATA_ALIGNMENT) / DATA_ALIGNMENT * DATA_ALIGNMENT - PREFIX_BYTES;
    const size_t elements = opf_tensor_elements(tensor);
    return fprintf(file, NPY_MAGIC "%c%c%c%c%-*s\n", 1, 0, padded & 0xFF, padded >> 8, padded - 1,
                   text) > 0 &&
           fwrite(tensor->data, size, elements, file) == elements;
}

/* A file that is written beside its target, and takes its place only when all are complete. */
typedef struct pending {
    char *target, *temporary;
} pending;

/* A file that does not exist yet, by its folder's real path, so that two spellings compare equal.
 */
static char *new_target(const char *path) {
    const char *slash = strrchr(path, '/'), *name = slash ? slash + 1 : path;
    char *folder = slash ? strndup(path, (size_t)(name - path)) : strdup(".");
    char *real = folder ? realpath(folder, NULL) : NULL, *target = NULL;
    if (real && asprintf(&target, "%s/%s", real[1] ? real : "", name) < 0)
        target = NULL;
    free(real);
    free(folder);
    return target;
}

/* Its length is fixed, as the target's name may be the longest there is. It is random, as ranks on
 * several hosts may share the folder. */
static char *temporary_beside(const char *target) {
    const int folder_length = (int)(strrchr(target, '/') - target);
    uint64_t nonce = 0;
    char *path = NULL;
    if (getrandom(&nonce, sizeof nonce, 0) < 0 ||
        asprintf(&path, "%.*s/opforge-%016" PRIx64 ".tmp", folder_length, target, nonce) < 0)
        return NULL;
    return path;
}

static FILE *open_pending(const char *path, pending *file) {
    struct stat about;
    const bool exists = stat(path, &about) == 0;
    if (!exists && errno == ENAMETOOLONG) /* renaming would find that out too late */
        return NULL;
    if (exists && !S_ISREG(about.st_mode)) /* a pipe or a device cannot be replaced */
        return fopen(path, "wb");
    file->target = exists ? realpath(path, NULL) : new_target(path); /* keeps a symbolic link */
    if (!file->target || (exists && access(path, W_OK) != 0))
        return NULL;
    char *temporary = temporary_beside(file->target);
    FILE *stream = temporary ? fopen(temporary, "wbx") : NULL;
    if (!stream) {
        free(temporary);
        return NULL;
    }
    file->temporary = temporary;
    if (exists)
        fchmod(fileno(stream), about.st_mode & 0777);
    return stream;
}

static opf_status cannot_write(const char *path, opf_error *error) {
    return OPF_REFUSE(error, "%s: cannot write it: %s", path, strerror(errno));
}

static opf_status write_pending(size_t count, const char *const *paths,
                                const opf_tensor *const *tensors, pending *files,
                                opf_error *error) {
    for (size_t i = 0; i < count; i++) {
        for (size_t earlier = 0; earlier < i; earlier++)
            if (strcmp(paths[earlier], paths[i]) == 0)
                return OPF_REFUSE(error, "%s: it is named for two results", paths[i]);
        FILE *stream = open_pending(paths[i], &files[i]);
        if (!stream)
            return cannot_write(paths[i], error);
        const bool written = write_array(stream, tensors[i]);
        if (fclose(stream) != 0 || !written)
            return cannot_write(paths[i], error);
        for (size_t earlier = 0; earlier < i && files[i].target; earlier++)
            if (files[earlier].target && strcmp(files[earlier].target, files[i].target) == 0)
                return OPF_REFUSE(error, "%s: it is named for two results, also as %s", paths[i],
                                  paths[earlier]);
    }
    return OPF_OK;
}

static opf_status put_in_place(size_t count, const char *const *paths, const pending *files,
                               opf_error *error) {
    for (size_t i = 0; i < count; i++)
        if (files[i].temporary && rename(files[i].temporary, files[i].target) != 0)
            return cannot_write(paths[i], error);
    return OPF_OK;
}

opf_status npy_write_all(size_t count, const char *const *paths, const opf_tensor *const *tensors,
                         opf_error *error) {
    return npy_write_all_if(NULL, NULL, count, paths, tensors, error);
}

opf_status npy_write_all_if(npy_confirm *confirm, void *argument, size_t count,
                            const char *const *paths, const opf_tensor *const *tensors,
                            opf_error *error) {
    pending *files = calloc(count + 1, sizeof *files);
    if (!files)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "out of memory");
    opf_status status = write_pending(count, paths, tensors, files, error);
    if (status == OPF_OK && confirm)
        status = confirm(argument, error);
    if (status == OPF_OK)
        status = put_in_place(count, paths, files, error);
    for (size_t i = 0; i < count; i++) {
        if (status != OPF_OK && files[i].temporary)
            unlink(files[i].temporary);
        free(files[i].target);
        free(files[i].temporary);
    }
    free(files);
    return status;
}
