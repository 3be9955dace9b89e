#include "lua/source.h"

#include "support/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

enum { MAX_SOURCE_BYTES = 1 << 20 };

static LIST(Source *) sources;

static const char *encoding_problem(const Text *content) {
    const char *bytes = text_string(content);
    if (starts_with(bytes, "\x1bLua"))
        return "it is Lua bytecode; only source text is accepted";
    if (starts_with(bytes, "\xFF\xFE") || starts_with(bytes, "\xFE\xFF") ||
        (content->length >= 4 && ((!bytes[0] && !bytes[2]) != (!bytes[1] && !bytes[3]))))
        return "it is UTF-16; save it as UTF-8";
    if (strlen(bytes) != content->length)
        return "it holds a NUL byte, so it is not text";
    return NULL;
}

/* So that a checkout made on Windows generates the same bytes. */
static const char *normalise(char *text) {
    const char *from = starts_with(text, "\xEF\xBB\xBF") ? text + 3 : text;
    char *to = text;
    for (; *from; from++) {
        if (*from != '\r')
            *to++ = *from;
        else if (from[1] != '\n')
            *to++ = '\n';
    }
    *to = '\0';
    return text;
}

const Source *source_read(const char *path, const char *label, bool is_template,
                          const char **problem) {
    struct stat status;
    if (stat(path, &status) != 0) {
        *problem = strerror(errno);
        return NULL;
    }
    for (size_t i = 0; i < sources.count; i++)
        if (sources.items[i]->device == status.st_dev && sources.items[i]->inode == status.st_ino)
            return sources.items[i];

    Text content = {0};
    if (!read_file(path, MAX_SOURCE_BYTES, &content)) {
        *problem = errno == EFBIG ? "it is larger than the limit of 1 MiB" : strerror(errno);
        return NULL;
    }
    *problem = encoding_problem(&content);
    if (*problem)
        return NULL;

    Source *source = arena_alloc(sizeof(Source));
    *source = (Source){.id = (int)sources.count,
                       .path = path,
                       .label = label,
                       .text = normalise(content.bytes),
                       .is_template = is_template,
                       .device = status.st_dev,
                       .inode = status.st_ino,
                       .modified = status.st_mtim};
    if (!source->is_template)
        source->tokens = lex(source->text);
    source->wide_numerals = find_wide_numerals(source->tokens);
    PUSH(sources, source);
    return source;
}

static bool is_required(const Source *user, const Source *module) {
    for (size_t i = 0; i < user->required.count; i++)
        if (user->required.items[i] == module)
            return true;
    return false;
}

void source_note_required(const Source *user, const Source *module) {
    if (is_required(user, module))
        return;
    PUSH(sources.items[user->id]->required, module);
    for (size_t i = 0; i < module->required.count; i++)
        source_note_required(user, module->required.items[i]);
}

const Source *changed_source(void) {
    for (size_t i = 0; i < sources.count; i++) {
        const Source *source = sources.items[i];
        struct stat status;
        if (stat(source->path, &status) != 0 || status.st_mtim.tv_sec != source->modified.tv_sec ||
            status.st_mtim.tv_nsec != source->modified.tv_nsec)
            return source;
    }
    return NULL;
}

const Source *source_by_id(int id) {
    return id >= 0 && (size_t)id < sources.count ? sources.items[id] : NULL;
}
