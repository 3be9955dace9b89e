#include "cpu/tile.h"

#include "cpu/parallel.h"

#include <string.h>

/* Writes each plane in steps of OPF_TILE_SLACK bytes, the last of which the next plane overwrites.
 * It is inlined with a constant size, so that a step is one store. */
static inline __attribute__((always_inline)) void repeat_each(char *tile, size_t count,
                                                              const opf_view *values, size_t plane,
                                                              size_t first, size_t size) {
    typedef uint64_t step __attribute__((vector_size(OPF_TILE_SLACK)));
    const char *const data = values->data, *const last = data + (values->elements - 1) * size;
    const char *value = data + first / plane % values->elements * size;
    for (size_t at = 0, end = (plane - first % plane) * size; at < count * size;
         end += plane * size) {
        uint64_t word = 0;
        memcpy(&word, value, opf_lesser(size, sizeof word));
        word *= size >= sizeof word ? 1 : UINT64_MAX / ((1ULL << 8 * size % 64) - 1);
        step repeated = {word, word};
        if (size == sizeof repeated)
            memcpy(&repeated, value, size);
        for (end = opf_lesser(end, count * size); at < end; at += sizeof repeated)
            memcpy(tile + at, &repeated, sizeof repeated);
        at = end;
        value = value == last ? data : value + size;
    }
}

static void fill_period(char *tile, size_t count, const opf_view *values, size_t plane,
                        size_t first) {
    const size_t size = values->element_size;
    if (plane == 1) {
        const size_t channel = first % values->elements;
        const size_t before_wrap = opf_lesser(count, values->elements - channel);
        memcpy(tile, values->data + channel * size, before_wrap * size);
        memcpy(tile + before_wrap * size, values->data, (count - before_wrap) * size);
    } else if (size == 1) {
        repeat_each(tile, count, values, plane, first, 1);
    } else if (size == 2) {
        repeat_each(tile, count, values, plane, first, 2);
    } else if (size == 4) {
        repeat_each(tile, count, values, plane, first, 4);
    } else if (size == 8) {
        repeat_each(tile, count, values, plane, first, 8);
    } else {
        repeat_each(tile, count, values, plane, first, 16);
    }
}

void opf_fill_tile(char *tile, size_t count, const opf_view *values, size_t plane, size_t first) {
    const size_t size = values->element_size;
    size_t filled = opf_lesser(count, values->elements * plane);
    fill_period(tile, filled, values, plane, first);
    for (; filled < count; filled *= 2)
        memcpy(tile + filled * size, tile, opf_lesser(filled, count - filled) * size);
}
