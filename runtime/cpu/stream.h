/* Writing past the cache, which saves reading each line of a large output first. */
#ifndef OPF_CPU_STREAM_H
#define OPF_CPU_STREAM_H

#include "cpu/parallel.h"
#include "cpu/tuning.h"

#include <string.h>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

/* Streaming stores are not ordered before later ones without this. */
static inline void opf_end_streaming(void) {
#ifdef __x86_64__
    _mm_sfence();
#endif
}

/* memcpy, streaming the whole cache lines. Arm cores do that by themselves. A core that only writes
 * to memory leaves the way from there idle, so it also fetches as many bytes from wanted on, which
 * may be any address. */
static inline void opf_copy_past_cache(char *to, const char *from, size_t bytes,
                                       const char *wanted) {
    size_t at = 0;
#ifdef __x86_64__
    at = opf_lesser(opf_bytes_before_line(to), bytes);
    memcpy(to, from, at);
    for (; bytes - at >= OPF_CACHE_LINE; at += OPF_CACHE_LINE) {
        __builtin_prefetch(wanted + at, 0, 2);
#pragma GCC unroll 4
        for (size_t i = at; i != at + OPF_CACHE_LINE; i += sizeof(__m128i))
            _mm_stream_si128((__m128i *)(to + i), _mm_loadu_si128((const __m128i *)(from + i)));
    }
#else
    (void)wanted;
#endif
    memcpy(to + at, from + at, bytes - at);
}

#endif
