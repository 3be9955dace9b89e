/* Runs the spec files and checks the ops that they declare. */
#ifndef GEN_LOADER_H
#define GEN_LOADER_H

#include "model.h"

/* The ops in those folders and files, sorted by name. They are complete only if no error was
 * reported. */
Ops load_specs(Strings paths);

#endif
