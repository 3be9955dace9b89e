#include "emit/manifest.h"

#include "support/files.h"

#include <fnmatch.h>

#define HEADING "# " GENERATED_MARK "by opforge-gen: the files that it owns in this folder."
#define HEADING_WITH_BANNERS HEADING " Each names its template."
#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

static const char *first_line(const Text *content) {
    const char *text = text_string(content);
    text += starts_with(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    return copy_string(text, strcspn(text, "\r\n"));
}

static bool has_banner(const Text *content) {
    return fnmatch("*" GENERATED_MARK "from * by templates/*.in*", first_line(content), 0) == 0;
}

Manifest manifest_of(Outputs outputs) {
    Manifest manifest = {.has_banners = true};
    for (size_t i = 0; i < outputs.count; i++) {
        const Output *output = &outputs.items[i];
        if (equal(output->path, MANIFEST_NAME))
            continue;
        PUSH(manifest.paths, output->path);
        manifest.has_banners &= has_banner(&output->content);
    }
    strings_sort_unique(&manifest.paths);
    return manifest;
}

Manifest join_manifests(Manifest a, Manifest b) {
    Manifest both = {.has_banners = a.has_banners && b.has_banners};
    for (size_t i = 0; i < a.paths.count; i++)
        PUSH(both.paths, a.paths.items[i]);
    for (size_t i = 0; i < b.paths.count; i++)
        PUSH(both.paths, b.paths.items[i]);
    strings_sort_unique(&both.paths);
    return both;
}

Text manifest_text(Manifest manifest) {
    Text text = {0};
    text_add(&text, manifest.has_banners ? HEADING_WITH_BANNERS "\n" : HEADING "\n");
    for (size_t i = 0; i < manifest.paths.count; i++)
        text_add(&text, format("%s\n", manifest.paths.items[i]));
    return text;
}

Manifest read_manifest(const char *path) {
    Manifest manifest = {.has_banners = true};
    Text content = {0};
    if (!read_file(path, MAX_OUTPUT_BYTES, &content) || !starts_with(first_line(&content), HEADING))
        return manifest;
    manifest.has_banners = starts_with(first_line(&content), HEADING_WITH_BANNERS);
    const char *line = text_string(&content);
    for (line += strcspn(line, "\r\n"); *line; line += strcspn(line, "\r\n")) {
        line += strspn(line, "\r\n");
        const char *listed = copy_string(line, strcspn(line, "\r\n"));
        if (path_stays_inside(listed))
            PUSH(manifest.paths, listed);
    }
    strings_sort_unique(&manifest.paths);
    return manifest;
}

void add_manifest(Outputs *outputs) {
    const Output manifest = {MANIFEST_NAME, manifest_text(manifest_of(*outputs))};
    PUSH(*outputs, manifest);
}

bool is_still_generated(Manifest manifest, const char *path, const Text *content) {
    return sorted_strings_have(manifest.paths, path) &&
           (manifest.has_banners ? has_banner(content) : is_marked(content));
}

bool is_earlier_form(const Text *content, const Output *output) {
    if (equal(output->path, MANIFEST_NAME))
        return starts_with(first_line(content), HEADING);
    return has_banner(content) || equal(first_line(content), first_line(&output->content));
}

const char *library_of_folder(const char *folder) {
    const Strings paths = read_manifest(path_join(folder, MANIFEST_NAME)).paths;
    for (size_t i = 0; i < paths.count; i++)
        if (fnmatch("include/*/ops.h", paths.items[i], FNM_PATHNAME) == 0)
            return path_last_component(path_folder(paths.items[i]));
    return NULL;
}
