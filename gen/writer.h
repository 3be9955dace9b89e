/* Brings the output folder up to date, touching no file that the generator did not write. */
#ifndef GEN_WRITER_H
#define GEN_WRITER_H

#include "output.h"

/* Adds the list of the outputs to them. It is how the next run finds orphans. */
void add_manifest(Outputs *outputs);

/* Both return false if the folder does not end up matching `outputs`, having said why. */
bool write_outputs(const char *folder, Outputs outputs);
bool check_outputs(const char *folder, Outputs outputs);

#endif
