/* A quick hash, for telling apart things that differ by accident. */
#ifndef OPF_CORE_HASH_H
#define OPF_CORE_HASH_H

#include "core/inline.h"

#include <stddef.h>
#include <stdint.h>
#include <string.h>

/* Each step is a bijection, so inputs that differ in one word never collide. */
static inline uint64_t opf_hash_word(uint64_t hash, uint64_t word) {
    hash = (hash ^ word) * 0x9E3779B97F4A7C15U;
    return hash ^ hash >> 32;
}

static inline OPF_ALWAYS_INLINED uint64_t opf_hash_bytes(uint64_t hash, const void *data,
                                                         size_t bytes) {
    hash = opf_hash_word(hash, bytes);
    uint64_t word = 0, rest = 0;
    size_t at = 0;
    for (; bytes - at >= sizeof word; at += sizeof word) {
        memcpy(&word, (const char *)data + at, sizeof word);
        hash = opf_hash_word(hash, word);
    }
    for (; at < bytes; at++)
        rest = rest << 8 | ((const unsigned char *)data)[at];
    return opf_hash_word(hash, rest);
}

#endif
