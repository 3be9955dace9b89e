#include "cpu/tile.h"

#include "cpu/parallel.h"

#include <string.h>

/* Inlined with a constant size, so that each memcpy is one move. */
static inline __attribute__((always_inline)) void repeat_each(char *tile, size_t count,
                                                              const opf_view *values, size_t plane,
                                                              size_t first, size_t size) {
    const char *const data = values->data;
    const size_t channels = values->elements;
    size_t channel = first / plane % channels;
    for (size_t i = 0, end = plane - first % plane; i < count; end += plane) {
        char value[16];
        memcpy(value, data + channel * size, size);
        for (end = opf_min(end, count); i < end; i++)
            memcpy(tile + i * size, value, size);
        channel = channel + 1 == channels ? 0 : channel + 1;
    }
}

static void fill_period(char *tile, size_t count, const opf_view *values, size_t plane,
                        size_t first) {
    const size_t size = values->element_size;
    if (plane == 1) {
        const size_t channel = first % values->elements;
        const size_t before_wrap = opf_min(count, values->elements - channel);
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
    size_t filled = opf_min(count, values->elements * plane);
    fill_period(tile, filled, values, plane, first);
    for (; filled < count; filled *= 2)
        memcpy(tile + filled * size, tile, opf_min(filled, count - filled) * size);
}
