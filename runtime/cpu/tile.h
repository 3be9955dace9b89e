/* Writing a per-channel input out element by element, so that 3 channels or a 2x2 plane can be
 * processed in whole vectors. */
#ifndef OPF_CPU_TILE_H
#define OPF_CPU_TILE_H

#include "core/view.h"

/* How far past its end a tile may be written. */
#define OPF_TILE_SLACK 16

/* tile[i] = values[(first + i) / plane % channels], for i below count. */
void opf_fill_tile(char *tile, size_t count, const opf_view *values, size_t plane, size_t first);

#endif
