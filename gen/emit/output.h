/* Generated files, as they are held in memory until all templates have run. */
#ifndef GEN_EMIT_OUTPUT_H
#define GEN_EMIT_OUTPUT_H

#include "support/text.h"

#include <string.h>

#define MANIFEST_NAME "manifest.txt"
#define OWN_PREFIX ".opforge-gen" /* of the files that exist only while the generator writes */
#define GENERATED_MARK "Generated "

enum { MAX_OUTPUT_BYTES = 256 << 20 };

typedef struct {
    const char *path; /* inside the output folder */
    Text content;
} Output;

typedef LIST(Output) Outputs;

/* Every output says in its first line that it is generated. */
static inline bool is_marked(const Text *content) {
    const char *text = text_string(content), *mark = strstr(text, GENERATED_MARK);
    return mark && (size_t)(mark - text) < strcspn(text, "\n");
}

#endif
