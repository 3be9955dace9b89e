#include "cpu/tile.h"

#include "cpu/parallel.h"

#include <string.h>

#define FOR_ONE_SIZE static inline OPF_ALWAYS_INLINED

typedef uint64_t step __attribute__((vector_size(OPF_TILE_SLACK)));

FOR_ONE_SIZE step repeated(const char *value, size_t size) {
    uint64_t word = 0;
    memcpy(&word, value, opf_lesser(size, sizeof word));
    word *= size >= sizeof word ? 1 : UINT64_MAX / ((1ULL << 8 * size % 64) - 1);
    step all = {word, word};
    if (size == sizeof all)
        memcpy(&all, value, size);
    return all;
}

/* Writes each plane in whole steps, the last of which the next plane overwrites. */
FOR_ONE_SIZE char *write_planes(char *at, const char *value, size_t planes, size_t bytes,
                                size_t steps, size_t size) {
    for (; planes > 0; planes--, at += bytes, value += size) {
        const step all = repeated(value, size);
#pragma GCC unroll 4
        for (size_t i = 0; i < steps; i++)
            memcpy(at + i * sizeof all, &all, sizeof all);
    }
    return at;
}

/* The shortest planes get loops of constant length. */
FOR_ONE_SIZE char *repeat_each(char *at, const char *value, size_t planes, size_t length,
                               size_t size) {
    const size_t bytes = length * size, steps = opf_divide_up(bytes, sizeof(step));
    return steps == 1   ? write_planes(at, value, planes, bytes, 1, size)
           : steps == 2 ? write_planes(at, value, planes, bytes, 2, size)
           : steps == 3 ? write_planes(at, value, planes, bytes, 3, size)
                        : write_planes(at, value, planes, bytes, steps, size);
}

/* Writes length copies of each of that many values, and returns their end. */
static char *repeat(char *at, const opf_view *values, size_t channel, size_t planes,
                    size_t length) {
    const char *value = values->data + channel * values->element_size;
    switch (values->element_size) {
    case 1:
        return repeat_each(at, value, planes, length, 1);
    case 2:
        return repeat_each(at, value, planes, length, 2);
    case 4:
        return repeat_each(at, value, planes, length, 4);
    case 8:
        return repeat_each(at, value, planes, length, 8);
    default:
        return repeat_each(at, value, planes, length, 16);
    }
}

static void fill_planes(char *tile, size_t count, const opf_view *values, size_t plane,
                        size_t first) {
    size_t channel = first / plane % values->elements;
    for (size_t skipped = first % plane; count > 0; skipped = 0) {
        const size_t length = opf_lesser(plane - skipped, count);
        const size_t planes =
            length < plane ? 1 : opf_lesser(count / plane, values->elements - channel);
        tile = repeat(tile, values, channel, planes, length);
        count -= planes * length;
        channel = channel + planes == values->elements ? 0 : channel + planes;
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
    } else {
        fill_planes(tile, count, values, plane, first);
    }
}

void opf_fill_tile(char *tile, size_t count, const opf_view *values, size_t plane, size_t first) {
    const size_t size = values->element_size;
    size_t filled = opf_lesser(count, values->elements * plane);
    fill_period(tile, filled, values, plane, first);
    for (; filled < count; filled *= 2)
        memcpy(tile + filled * size, tile, opf_lesser(filled, count - filled) * size);
}
