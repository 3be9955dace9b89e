/* What opf_library_load looks for in a user's op library. The build sets OPF_LIBRARY to its name.
 */
#include "opforge/op_table.h"

#define PASTE(name, suffix) opf_library_##name##suffix
#define SYMBOL(name, suffix) PASTE(name, suffix)

extern const opf_library SYMBOL(OPF_LIBRARY, );
/* Its address is NULL if the CUDA kernels were left out. */
extern const opf_library SYMBOL(OPF_LIBRARY, _cuda) __attribute__((weak));

OPF_API const opf_library *const opf_loadable_libraries[] = {&SYMBOL(OPF_LIBRARY, ),
                                                             &SYMBOL(OPF_LIBRARY, _cuda), NULL};
