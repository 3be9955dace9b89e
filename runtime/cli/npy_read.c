#include "cli/npy.h"
#include "cli/npy_format.h"
#include "core/view.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_HEADER_BYTES = 1 << 20 };

typedef struct header {
    char descr[32];
    bool has_descr, has_order, has_shape;
    bool is_fortran;
    int rank; /* counts on past OPF_MAX_RANK */
    int64_t shape[OPF_MAX_RANK];
} header;

/* ---- The header: a Python dict literal. Each function consumes its token if it is there. */

static bool take(const char **text, const char *token) {
    *text += strspn(*text, " \t\r\n");
    if (strncmp(*text, token, strlen(token)) != 0)
        return false;
    *text += strlen(token);
    return true;
}

static bool take_string(const char **text, char *string, size_t size) {
    const char *quote = take(text, "'") ? "'" : take(text, "\"") ? "\"" : NULL;
    const size_t length = quote ? strcspn(*text, quote) : size;
    if (length >= size)
        return false;
    memcpy(string, *text, length);
    string[length] = '\0';
    *text += length;
    return take(text, quote);
}

static bool take_shape(const char **text, header *found) {
    if (!take(text, "("))
        return false;
    for (found->rank = 0; !take(text, ")"); found->rank++) {
        if (**text < '0' || **text > '9')
            return false;
        char *end = NULL;
        errno = 0;
        found->shape[found->rank % OPF_MAX_RANK] = strtoll(*text, &end, 10);
        *text = end;
        take(text, "L"); /* Python 2's long */
        if (errno || (!take(text, ",") && **text != ')'))
            return false;
    }
    return true;
}

static bool take_entry(const char **text, header *found) {
    char key[16];
    if (!take_string(text, key, sizeof key) || !take(text, ":"))
        return false;
    if (strcmp(key, "descr") == 0)
        return found->has_descr = take_string(text, found->descr, sizeof found->descr);
    if (strcmp(key, "shape") == 0)
        return found->has_shape = take_shape(text, found);
    if (strcmp(key, "fortran_order") != 0)
        return false;
    found->is_fortran = take(text, "True");
    return found->has_order = found->is_fortran || take(text, "False");
}

static opf_status parse_header(const char *start, size_t length, const char *name, header *found,
                               opf_error *error) {
    const char *text = start;
    bool valid = take(&text, "{");
    while (valid && !take(&text, "}"))
        valid = take_entry(&text, found) && (take(&text, ",") || *text == '}');
    if (!valid && !found->has_descr && *text == '[')
        return OPF_REFUSE(error, "%s: it holds a structured array, which is no tensor", name);
    if (!valid || text + strspn(text, " \t\r\n") != start + length)
        return OPF_REFUSE(error, "%s: the .npy header is damaged at its byte %td", name,
                          text - start);
    if (!found->has_descr || !found->has_order || !found->has_shape)
        return OPF_REFUSE(error, "%s: the .npy header must give descr, fortran_order and shape",
                          name);
    return OPF_OK;
}

static opf_status read_bytes(FILE *file, const char *name, void *to, size_t bytes, const char *what,
                             opf_error *error) {
    const size_t got = fread(to, 1, bytes, file);
    if (got == bytes)
        return OPF_OK;
    if (ferror(file))
        return OPF_REFUSE(error, "%s: cannot read it: %s", name, strerror(errno));
    return OPF_REFUSE(error, "%s: it is truncated: %s needs %zu bytes, but has %zu", name, what,
                      bytes, got);
}

static opf_status read_header(FILE *file, const char *name, header *found, opf_error *error) {
    unsigned char start[NPY_MAGIC_BYTES + 2], digits[4] = {0};
    OPF_TRY(read_bytes(file, name, start, sizeof start, "the .npy signature", error));
    if (memcmp(start, NPY_MAGIC, NPY_MAGIC_BYTES) != 0)
        return OPF_REFUSE(error, "%s: it is not a .npy file%s", name,
                          memcmp(start, "PK", 2) ? "" : ", but an .npz archive; use numpy.save");
    const int major = start[NPY_MAGIC_BYTES], minor = start[NPY_MAGIC_BYTES + 1];
    if (major < 1 || major > 3 || minor != 0)
        return OPF_REFUSE(error, "%s: its .npy format is %d.%d, but must be 1.0, 2.0 or 3.0", name,
                          major, minor);

    OPF_TRY(read_bytes(file, name, digits, major == 1 ? 2 : 4, "the header's length", error));
    size_t length = 0;
    for (size_t i = sizeof digits; i-- > 0;)
        length = length << 8 | digits[i];
    if (length > MAX_HEADER_BYTES)
        return OPF_REFUSE(error, "%s: its header has %zu bytes, but the limit is %d", name, length,
                          MAX_HEADER_BYTES);
    char *text = calloc(length + 1, 1);
    if (!text)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: out of memory", name);
    opf_status status = read_bytes(file, name, text, length, "the header", error);
    if (status == OPF_OK)
        status = parse_header(text, length, name, found, error);
    free(text);
    return status;
}

npy_guests npy_guest(opf_dtype dtype) {
    return dtype == OPF_BF16     ? NPY_BF16
           : dtype == OPF_F8E4M3 ? NPY_F8E4M3
           : dtype == OPF_F8E5M2 ? NPY_F8E5M2
                                 : 0;
}

/* ml_dtypes saves raw bytes, but for float8_e5m2, which it calls f1. */
static bool can_hold(const char *code, opf_dtype guest) {
    return strcmp(code, npy_type_codes[guest]) == 0 ||
           (code[0] == 'V' && strcmp(code + 1, npy_type_codes[guest] + 1) == 0) ||
           (guest == OPF_F8E5M2 && strcmp(code, "f1") == 0);
}

static opf_status find_dtype(const char *name, const char *descr, npy_guests guests,
                             opf_dtype *found, opf_error *error) {
    const char *code = descr + (*descr && strchr("<>|=", *descr));
    *found = OPF_NO_DTYPE;
    for (opf_dtype dtype = 1; dtype < OPF_DTYPE_END; dtype++) {
        if (!(guests & npy_guest(dtype)) || !can_hold(code, dtype))
            continue;
        if (*found)
            return OPF_REFUSE(error,
                              "%s: by --dtype it could hold %s or %s; name only one, or set the "
                              "input's type with --attr",
                              name, opf_dtype_name(*found), opf_dtype_name(dtype));
        *found = dtype;
    }
    for (opf_dtype dtype = 1; dtype < OPF_DTYPE_END && !*found; dtype++)
        if (!npy_guest(dtype) && strcmp(code, npy_type_codes[dtype]) == 0)
            *found = dtype;
    if (!*found)
        return OPF_REFUSE(error,
                          "%s: its type is '%s', but must be bool, an integer, f2, f4, f8, "
                          "c8 or c16, or with --dtype bf16, f8e4m3 or f8e5m2",
                          name, descr);
    return OPF_OK;
}

/* ---- The data */

static void swap_bytes(unsigned char *data, size_t bytes, size_t word) {
    for (size_t start = 0; start < bytes; start += word) {
        for (size_t low = start, high = start + word - 1; low < high; low++, high--) {
            const unsigned char byte = data[low];
            data[low] = data[high];
            data[high] = byte;
        }
    }
}

/* In the file the first axis varies fastest, so each element is put in its place as it comes. */
static opf_status read_fortran(FILE *file, const char *name, const opf_tensor *tensor,
                               opf_error *error) {
    const size_t size = opf_dtype_size(tensor->dtype);
    size_t steps[OPF_MAX_RANK], place = 0, step = size;
    int64_t index[OPF_MAX_RANK] = {0};
    for (int axis = tensor->rank; axis-- > 0; step *= (size_t)tensor->shape[axis])
        steps[axis] = step;

    char chunk[1 << 16];
    for (size_t left = step, bytes = 0; left > 0; left -= bytes) {
        bytes = left < sizeof chunk ? left : sizeof chunk;
        OPF_TRY(read_bytes(file, name, chunk, bytes, "a part of the data", error));
        for (size_t at = 0; at < bytes; at += size) {
            memcpy((char *)tensor->data + place, chunk + at, size);
            for (int axis = 0; axis < tensor->rank; axis++) {
                place += steps[axis];
                if (++index[axis] < tensor->shape[axis])
                    break;
                place -= steps[axis] * (size_t)index[axis];
                index[axis] = 0;
            }
        }
    }
    return OPF_OK;
}

static opf_status read_data(FILE *file, const char *name, const header *found, size_t bytes,
                            const opf_tensor *tensor, opf_error *error) {
    OPF_TRY(found->is_fortran ? read_fortran(file, name, tensor, error)
                              : read_bytes(file, name, tensor->data, bytes, "the data", error));
    if (fgetc(file) != EOF)
        return OPF_REFUSE(error, "%s: more follows the %zu bytes of data that its header announces",
                          name, bytes);
    if (strchr("<>", found->descr[0]) && found->descr[0] != NPY_NATIVE_ORDER)
        swap_bytes(tensor->data, bytes, opf_dtypes[tensor->dtype].alignment);
    return OPF_OK;
}

/* So that a damaged shape is refused before its memory is asked for. A pipe has no size. */
static opf_status check_size(FILE *file, const char *name, size_t bytes, opf_error *error) {
    struct stat about;
    const off_t position = ftello(file);
    if (position < 0 || fstat(fileno(file), &about) != 0 || !S_ISREG(about.st_mode) ||
        about.st_size - position >= (off_t)bytes)
        return OPF_OK;
    return OPF_REFUSE(error, "%s: it is truncated: the data needs %zu bytes, but has %lld", name,
                      bytes, (long long)(about.st_size - position));
}

opf_status npy_read_stream(FILE *file, const char *name, npy_guests guests, opf_tensor **tensor,
                           opf_error *error) {
    *tensor = NULL;
    header found = {.rank = 0};
    OPF_TRY(read_header(file, name, &found, error));
    opf_dtype dtype = OPF_NO_DTYPE;
    OPF_TRY(find_dtype(name, found.descr, guests, &dtype, error));
    const opf_tensor described = opf_tensor_wrap(NULL, dtype, found.rank, found.shape);
    size_t elements = 0;
    OPF_TRY(opf_check_description(name, "the array", &described, &elements, error));
    const size_t bytes = elements * opf_dtype_size(dtype);
    OPF_TRY(check_size(file, name, bytes, error));

    opf_error why;
    if (opf_tensor_new(described.device, dtype, found.rank, found.shape, tensor, &why) != OPF_OK)
        return OPF_FAIL(error, why.status, "%s: %s", name, why.message);
    const opf_status status = read_data(file, name, &found, bytes, *tensor, error);
    if (status != OPF_OK) {
        opf_tensor_free(*tensor);
        *tensor = NULL;
    }
    return status;
}

opf_status npy_read(const char *path, npy_guests guests, opf_tensor **tensor, opf_error *error) {
    *tensor = NULL;
    FILE *file = fopen(path, "rb");
    if (!file)
        return OPF_FAIL(error, OPF_NOT_FOUND, "%s: cannot open it: %s", path, strerror(errno));
    const opf_status status = npy_read_stream(file, path, guests, tensor, error);
    fclose(file);
    return status;
}
