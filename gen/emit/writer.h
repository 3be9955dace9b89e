/* Brings the output folder up to date. Wherever a run is cut short, the next can finish its work.
 */
#ifndef GEN_EMIT_WRITER_H
#define GEN_EMIT_WRITER_H

#include "emit/output.h"

/* Returns false if the folder does not end up matching `outputs`, having said why. */
bool write_outputs(const char *folder, Outputs outputs);

#endif
