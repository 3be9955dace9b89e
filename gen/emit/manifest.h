/* Which files in the output folder are the generator's. */
#ifndef GEN_EMIT_MANIFEST_H
#define GEN_EMIT_MANIFEST_H

#include "emit/output.h"

typedef struct {
    Strings paths;    /* sorted */
    bool has_banners; /* every file has one, so a file without is somebody's own */
} Manifest;

Manifest manifest_of(Outputs outputs);
Manifest join_manifests(Manifest a, Manifest b);
Text manifest_text(Manifest manifest);

/* Lists nothing if the file is missing, or is no manifest. */
Manifest read_manifest(const char *path);

/* Adds the list of the outputs to them, as the last. It is how the next run finds orphans. */
void add_manifest(Outputs *outputs);

/* Whether the manifest lists the file, and nobody has taken it over since. */
bool is_still_generated(Manifest manifest, const char *path, const Text *content);

/* Whether a file that no manifest lists is, by its first line, an earlier form of `output`. */
bool is_earlier_form(const Text *content, const Output *output);

/* The --library of the run that last wrote to the folder; NULL if that does not show. */
const char *library_of_folder(const char *folder);

#endif
