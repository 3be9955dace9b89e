/* Cutting a map into blocks for its kernels. all_reduce's merge is run the same way. */
#ifndef OPF_CPU_MAP_H
#define OPF_CPU_MAP_H

#include "core/call.h"
#include "cpu/kernel.h"
#include "cpu/race.h"

/* The stack that all the tiles of a call may take together. */
#define OPF_TILE_BYTES 16384

typedef enum opf_map_mode {
    OPF_NO_CHANNELS, /* a row is any dense stretch */
    OPF_BY_COLUMN,   /* a row is one pixel's channels */
    OPF_BY_ROW,      /* a row is a stretch of one channel's plane */
    OPF_TILED        /* per-channel inputs are written out element by element, in a small buffer */
} opf_map_mode;

typedef struct opf_map_plan {
    const opf_call *call;
    int level; /* of the instruction set */
    opf_map_mode mode;
    size_t elements, bytes; /* bytes counts all that is read and written */
    size_t channels, plane; /* element i has channel i / plane % channels */
    size_t width;           /* elements per row */
    size_t tile_width;      /* the most elements that a tile holds */
    bool walks;             /* some operand is strided or broadcast, so rows are the walk's */
    int outer_rank;         /* of that walk */
    bool stream, writes_ahead;
    bool takes_turns; /* among several places in memory, as map_stream.c describes */
    opf_lap lap;      /* which chose those three */
} opf_map_plan;

opf_status opf_map_plan_init(opf_map_plan *plan, const opf_call *call, opf_error *error);

/* The rest of the plan of a map that fits the last cache, once it is known who runs it. */
void opf_map_plan_fetches(opf_map_plan *plan, bool is_alone);

/* For all_reduce: stands in for the call's first input and its output. Each part, and the result,
 * holds the elements from begin on. result may be one of the parts. */
typedef struct opf_merge_parts {
    const void *const *parts;
    size_t part_count;
    void *result;
    size_t begin;
} opf_merge_parts;

/* Computes the elements from begin up to end, in row-major order. merge is NULL for a map. */
void opf_map_range(const opf_map_plan *plan, const opf_merge_parts *merge, size_t begin,
                   size_t end);

#endif
