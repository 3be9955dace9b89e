/* RandomUniform's stream, for every device: Philox 4x32-10, read as TensorFlow reads it. */
#ifndef OPF_CPU_NATIVE_PHILOX_H
#define OPF_CPU_NATIVE_PHILOX_H

#include "core/call.h"

#ifdef __CUDACC__
#define OPF_ON_ANY_DEVICE static inline __host__ __device__
#else
#define OPF_ON_ANY_DEVICE static inline
#endif

OPF_BEGIN_C

/* Where a call starts. The counter is the block's number, then seed2, as one number of 128 bits. */
typedef struct opf_philox_stream {
    uint64_t key, low, high;
} opf_philox_stream;

/* For a verified RandomUniform. Moves the call's state on, if it has one. */
OPF_API opf_philox_stream opf_philox_claim(const opf_call *call);

OPF_ON_ANY_DEVICE void opf_philox_words(opf_philox_stream stream, uint64_t block,
                                        uint32_t words[4]) {
    const uint64_t low = stream.low + block, high = stream.high + (low < block);
    uint32_t c0 = (uint32_t)low, c1 = (uint32_t)(low >> 32);
    uint32_t c2 = (uint32_t)high, c3 = (uint32_t)(high >> 32);
    uint32_t k0 = (uint32_t)stream.key, k1 = (uint32_t)(stream.key >> 32);
    for (int round = 0; round < 10; round++, k0 += 0x9E3779B9U, k1 += 0xBB67AE85U) {
        const uint64_t p = (uint64_t)0xD2511F53U * c0, q = (uint64_t)0xCD9E8D57U * c2;
        c0 = (uint32_t)(q >> 32) ^ c1 ^ k0;
        c1 = (uint32_t)q;
        c2 = (uint32_t)(p >> 32) ^ c3 ^ k1;
        c3 = (uint32_t)p;
    }
    words[0] = c0, words[1] = c1, words[2] = c2, words[3] = c3;
}

/* The word's lowest digits, as a fraction. Exact. */
OPF_ON_ANY_DEVICE float opf_philox_float(uint32_t word, int digits) {
    return (float)(int32_t)(word & ((1U << digits) - 1)) * (1.0F / (float)(1U << digits));
}

OPF_ON_ANY_DEVICE double opf_philox_f64(const uint32_t words[2]) {
    return (double)(int64_t)((uint64_t)(words[0] & 0xFFFFF) << 32 | words[1]) / 4503599627370496.0;
}

/* The bits of numerator / 2^digits, in the format of 16 bits that has so many digits. Exact. */
OPF_ON_ANY_DEVICE uint16_t opf_philox_fraction(uint32_t numerator, int digits) {
    int exponent = (1 << (14 - digits)) - 1;
    if (numerator == 0)
        return 0;
    for (; !(numerator >> digits); exponent--)
        numerator <<= 1;
    return (uint16_t)((uint32_t)(exponent - 1) * (1U << digits) + numerator);
}

OPF_ON_ANY_DEVICE size_t opf_philox_per_block(opf_dtype dtype) {
    return dtype == OPF_F64 ? 2 : 4;
}

/* Writes those of the count elements at data that come from one block. */
OPF_ON_ANY_DEVICE void opf_philox_fill(opf_philox_stream stream, opf_dtype dtype, size_t block,
                                       void *data, size_t count) {
    uint32_t words[4];
    opf_philox_words(stream, block, words);
    const size_t each = opf_philox_per_block(dtype);
    for (size_t i = 0, at = block * each; i < each && at < count; i++, at++) {
        if (dtype == OPF_F64)
            ((double *)data)[at] = opf_philox_f64(words + 2 * i);
        else if (dtype == OPF_F32)
            ((float *)data)[at] = opf_philox_float(words[i], 23);
        else if (dtype == OPF_F16)
            ((uint16_t *)data)[at] = opf_philox_fraction(words[i] & 0x3FF, 10);
        else
            ((uint16_t *)data)[at] = opf_philox_fraction(words[i] & 0x7F, 7);
    }
}

OPF_END_C

#endif
