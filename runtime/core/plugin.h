/* Loading the optional parts of the library. */
#ifndef OPF_CORE_PLUGIN_H
#define OPF_CORE_PLUGIN_H

#include "core/error.h"

/* Finds a symbol in a plug-in, which then stays loaded. The file is looked for beside libopforge,
 * and then wherever the dynamic linker looks. title names it in messages: "CUDA". */
opf_status opf_plugin_load(const char *title, const char *file, const char *symbol,
                           const void **address, opf_error *error);

#endif
