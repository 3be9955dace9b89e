#include "support/files.h"

#include <ctype.h>
#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static size_t length_without_end_slashes(const char *path) {
    size_t length = strlen(path);
    while (length > 0 && path[length - 1] == '/')
        length--;
    return length;
}

static size_t last_component_start(const char *path) {
    size_t start = length_without_end_slashes(path);
    while (start > 0 && path[start - 1] != '/')
        start--;
    return start;
}

const char *path_join(const char *folder, const char *name) {
    return format("%.*s/%s", (int)length_without_end_slashes(folder), folder, name);
}

const char *path_folder(const char *path) {
    size_t start = last_component_start(path);
    if (start <= 1)
        return path[0] == '/' ? "/" : ".";
    return copy_string(path, start - 1);
}

const char *path_last_component(const char *path) {
    size_t start = last_component_start(path);
    return copy_string(path + start, length_without_end_slashes(path) - start);
}

bool path_stays_inside(const char *path) {
    for (const char *c = path; *c; c++)
        if (*c == '\\' || iscntrl((unsigned char)*c))
            return false;
    for (;;) {
        size_t length = strcspn(path, "/");
        if (length <= 2 && strspn(path, ".") == length)
            return false;
        if (path[length] == '\0')
            return true;
        path += length + 1;
    }
}

const char *path_between(const char *from, const char *to) {
    Text way = {0};
    to = path_join(to, "");
    for (; !starts_with(to, path_join(from, "")); from = path_folder(from))
        text_add(&way, "../");
    return format("%s%s.", text_string(&way), to + strlen(path_join(from, "")));
}

bool is_folder(const char *path) {
    struct stat status;
    return stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

bool read_file(const char *path, size_t limit, Text *content) {
    struct stat status;
    if (stat(path, &status) != 0)
        return false;
    if (!S_ISREG(status.st_mode)) { /* opening a pipe would block */
        errno = S_ISDIR(status.st_mode) ? EISDIR : EINVAL;
        return false;
    }
    size_t size = (size_t)status.st_size;
    if (size > limit) {
        errno = EFBIG;
        return false;
    }
    FILE *file = fopen(path, "rb");
    if (!file)
        return false;
    *content = (Text){.bytes = arena_alloc(size + 1), .room = size + 1};
    content->length = fread(content->bytes, 1, size, file);
    bool read = !ferror(file);
    return fclose(file) == 0 && read;
}

bool write_file(const char *path, const Text *content) {
    FILE *file = fopen(path, "wb");
    if (!file)
        return false;
    bool written = fwrite(text_string(content), 1, content->length, file) == content->length;
    return fclose(file) == 0 && written;
}

bool list_folder(const char *folder, const char *pattern, Strings *names) {
    DIR *listing = opendir(folder);
    if (!listing)
        return false;
    for (const struct dirent *entry; (entry = readdir(listing));) {
        const char *name = entry->d_name;
        if (fnmatch(pattern, name, FNM_PERIOD) == 0 && !is_folder(path_join(folder, name)))
            PUSH(*names, copy_string(name, strlen(name)));
    }
    closedir(listing);
    strings_sort_unique(names);
    return true;
}

bool make_folders(const char *folder, Strings *made) {
    if (is_folder(folder))
        return true;
    const char *parent = path_folder(folder);
    if (!equal(parent, folder) && !make_folders(parent, made))
        return false;
    if (mkdir(folder, 0777) != 0)
        return errno == EEXIST && is_folder(folder);
    PUSH(*made, folder);
    return true;
}
