/* Tells the build system when the generator must run again. */
#ifndef GEN_DEPFILE_H
#define GEN_DEPFILE_H

#include "emit/output.h"
#include "options.h"

/* Writes the depfile and then the stamp, if the options ask for them. Each library has its own
 * outputs. */
bool write_depfile_and_stamp(const Options *options, const Outputs *outputs);

/* So that the build runs the generator again if this run is cut short. */
void remove_stamp(const Options *options);

#endif
