/* Brings the output folder up to date, touching no file that the generator did not write. */
#ifndef GEN_WRITER_H
#define GEN_WRITER_H

#include "output.h"

typedef struct {
    const char *path;
    const Text *content;
    bool exists;
    const char *temporary;
} Change;

typedef struct {
    LIST(Change) changes;
    Strings orphans; /* inside the folder */
} Plan;

/* What it takes to bring the folder up to date. It reports the files that stand in the way. */
Plan make_plan(const char *folder, Outputs outputs);

/* Adds the list of the outputs to them. It is how the next run finds orphans. */
void add_manifest(Outputs *outputs);

/* Both return false if the folder does not end up matching `outputs`, having said why. */
bool write_outputs(const char *folder, Outputs outputs);
bool check_outputs(const char *folder, Outputs outputs);

#endif
