/* What it takes to bring the output folder up to date, touching no file of anybody else's. */
#ifndef GEN_EMIT_CHANGES_H
#define GEN_EMIT_CHANGES_H

#include "emit/manifest.h"

/* Lists what a run may write, from before its first change until after its last. */
#define JOURNAL_NAME OWN_PREFIX ".journal"
#define TEMPORARY_PATTERN OWN_PREFIX "-*.tmp"

typedef struct {
    const char *path;
    const Text *content;
    bool exists;
    const char *temporary;
} Change;

typedef struct {
    LIST(Change) changes;
    Strings retired;   /* listed, but no longer generated; inside the folder */
    Strings orphans;   /* those of them that are to be deleted */
    Strings leftovers; /* the temporaries of runs that were cut short */
    bool has_journal;
    Manifest journal;
} Plan;

/* Reports the files that stand in the way. The caller has locked the folder. */
Plan make_plan(const char *folder, Outputs outputs);

/* The same for a run that only looks: it waits for one that is writing. */
Plan look_at_folder(const char *folder, Outputs outputs);

bool is_up_to_date(const Plan *plan);

/* Names each difference, and returns whether there is none. */
bool check_outputs(const char *folder, Outputs outputs);

#endif
