/* The loops that one would write by hand, for -O3 -march=native, on one thread. */
#include "../candidate.h"

#include <stdlib.h>
#include <string.h>

typedef struct loop {
    const bench_case *c;
    float sums[];
} loop;

static inline float widen_bf16(uint16_t half) {
    const uint32_t bits = (uint32_t)half << 16;
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static inline uint16_t round_bf16(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return value != value ? 0x7FC0 : (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
}

#define DEFINE_LOOPS(name, type, widen, round)                                                  \
    static void add_##name(size_t outer, size_t channels, size_t plane, const type *restrict x, \
                           const type *restrict bias, type *restrict y) {                       \
        for (size_t n = 0; plane == 1 && n < outer; n++, x += channels, y += channels)          \
            for (size_t c = 0; c < channels; c++)                                               \
                y[c] = round(widen(x[c]) + widen(bias[c]));                                     \
        for (size_t n = 0; plane > 1 && n < outer; n++)                                         \
            for (size_t c = 0; c < channels; c++, x += plane, y += plane)                       \
                for (size_t i = 0; i < plane; i++)                                              \
                    y[i] = round(widen(x[i]) + widen(bias[c]));                                 \
    }                                                                                           \
    static void sum_##name(size_t outer, size_t channels, size_t plane, const type *restrict x, \
                           float *restrict sums, type *restrict y) {                            \
        memset(sums, 0, channels * sizeof *sums);                                               \
        for (size_t n = 0; plane == 1 && n < outer; n++, x += channels)                         \
            for (size_t c = 0; c < channels; c++)                                               \
                sums[c] += widen(x[c]);                                                         \
        for (size_t n = 0; plane > 1 && n < outer; n++)                                         \
            for (size_t c = 0; c < channels; c++, x += plane)                                   \
                for (size_t i = 0; i < plane; i++)                                              \
                    sums[c] += widen(x[i]);                                                     \
        for (size_t c = 0; c < channels; c++)                                                   \
            y[c] = round(sums[c]);                                                              \
    }                                                                                           \
    static void run_##name(const bench_case *c, float *sums) {                                  \
        if (c->op == BIAS_ADD)                                                                  \
            add_##name(c->outer, c->channels, c->plane, c->value, c->bias, c->output);          \
        else                                                                                    \
            sum_##name(c->outer, c->channels, c->plane, c->value, sums, c->output);             \
    }

DEFINE_LOOPS(f32, float, (float), (float))
DEFINE_LOOPS(bf16, uint16_t, widen_bf16, round_bf16)
#ifdef __FLT16_MAX__
DEFINE_LOOPS(f16, _Float16, (float), (_Float16))
#else
#define run_f16 NULL
#endif

static void (*const loops[])(const bench_case *, float *) = {
    [OPF_F16] = run_f16, [OPF_BF16] = run_bf16, [OPF_F32] = run_f32};

const char *candidate_version(void) {
    return __VERSION__;
}

void *candidate_prepare(const bench_case *wanted) {
    if (wanted->op > BIAS_ADD_GRAD || wanted->threads > 1 || !loops[wanted->dtype])
        return NULL;
    loop *made = malloc(sizeof *made + (size_t)wanted->channels * sizeof(float));
    if (made)
        made->c = wanted;
    return made;
}

void candidate_run(void *prepared) {
    loop *own = prepared;
    loops[own->c->dtype](own->c, own->sums);
}

void candidate_release(void *prepared) {
    free(prepared);
}
