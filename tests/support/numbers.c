#include "support/numbers.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_fp8(opf_dtype dtype) {
    return dtype == OPF_F8E4M3 || dtype == OPF_F8E5M2;
}

bool is_float(opf_dtype dtype) {
    return dtype == OPF_F16 || dtype == OPF_BF16 || dtype == OPF_F32 || dtype == OPF_F64 ||
           is_fp8(dtype);
}

bool is_complex(opf_dtype dtype) {
    return dtype == OPF_C64 || dtype == OPF_C128;
}

bool is_signed(opf_dtype dtype) {
    return dtype == OPF_I8 || dtype == OPF_I16 || dtype == OPF_I32 || dtype == OPF_I64;
}

static opf_dtype part_of(opf_dtype complex_type) {
    return complex_type == OPF_C64 ? OPF_F32 : OPF_F64;
}

static int fraction_bits(opf_dtype dtype) {
    if (is_fp8(dtype))
        return dtype == OPF_F8E4M3 ? 3 : 2;
    return dtype == OPF_F16 ? 10 : dtype == OPF_BF16 ? 7 : dtype == OPF_F32 ? 23 : 52;
}

static double decode_half(opf_dtype dtype, unsigned bits) {
    const int digits = fraction_bits(dtype), top = (1 << (15 - digits)) - 1;
    const int field = (int)(bits >> digits) & top, fraction = (int)bits & ((1 << digits) - 1);
    const double size = field == top ? (fraction ? NAN : INFINITY)
                                     : ldexp(fraction + (field ? 1 << digits : 0),
                                             (field ? field : 1) - top / 2 - digits);
    return bits >> 15 ? -size : size;
}

static uint16_t encode_half(opf_dtype dtype, double value) {
    const int digits = fraction_bits(dtype), top = (1 << (15 - digits)) - 1;
    const int sign = signbit(value) ? 0x8000 : 0, infinity = top << digits;
    if (!isfinite(value))
        return (uint16_t)(sign | infinity | (isnan(value) ? 1 << (digits - 1) : 0));
    const int least = 1 - top / 2;
    const int exponent = value != 0 && ilogb(value) > least ? ilogb(value) : least;
    const int bits =
        ((exponent - least) << digits) + (int)nearbyint(ldexp(fabs(value), digits - exponent));
    return (uint16_t)(sign | (bits < infinity ? bits : infinity));
}

/* OCP's 8-bit formats. E5M2 follows IEEE 754. E4M3 gives its top exponent to numbers too, all but
 * the one whose fraction is full. */
static double decode_fp8(opf_dtype dtype, unsigned bits) {
    const int digits = fraction_bits(dtype), bias = dtype == OPF_F8E4M3 ? 7 : 15;
    const int field = (int)(bits & 0x7F) >> digits, fraction = (int)bits & ((1 << digits) - 1);
    double size = ldexp(fraction + (field ? 1 << digits : 0), (field ? field : 1) - bias - digits);
    if (dtype == OPF_F8E4M3 ? field == 15 && fraction == 7 : field == 31)
        size = fraction ? NAN : INFINITY;
    return bits >> 7 ? -size : size;
}

/* The nearest finite value, found by bisection; of two, the even one. */
static uint8_t encode_fp8(opf_dtype dtype, double value) {
    if (isnan(value))
        return 0x7F;
    unsigned below = 0, above = dtype == OPF_F8E4M3 ? 0x7E : 0x7B;
    while (above - below > 1) {
        const unsigned middle = (below + above) / 2;
        *(decode_fp8(dtype, middle) <= fabs(value) ? &below : &above) = middle;
    }
    const double tie = (decode_fp8(dtype, below) + decode_fp8(dtype, above)) / 2;
    const bool goes_up = fabs(value) > tie || (fabs(value) == tie && above % 2 == 0);
    return (uint8_t)((signbit(value) ? 0x80 : 0) | (goes_up ? above : below));
}

/* Elements are little-endian here, as on every machine that runs these tests. */
static uint64_t bits_at(size_t size, const void *data, size_t index) {
    uint64_t bits = 0;
    memcpy(&bits, (const char *)data + index * size, size);
    return bits;
}

static double float_at(opf_dtype dtype, const void *data, size_t index) {
    if (dtype == OPF_F64)
        return ((const double *)data)[index];
    if (dtype == OPF_F32)
        return ((const float *)data)[index];
    if (is_fp8(dtype))
        return decode_fp8(dtype, ((const uint8_t *)data)[index]);
    return decode_half(dtype, ((const uint16_t *)data)[index]);
}

static void set_float(opf_dtype dtype, void *data, size_t index, double value) {
    if (dtype == OPF_F64)
        ((double *)data)[index] = value;
    else if (dtype == OPF_F32)
        ((float *)data)[index] = (float)value;
    else if (is_fp8(dtype))
        ((uint8_t *)data)[index] = encode_fp8(dtype, value);
    else
        ((uint16_t *)data)[index] = encode_half(dtype, value);
}

static uint64_t wrap(opf_dtype dtype, uint64_t value) {
    const size_t spare = 64 - 8 * opf_dtype_size(dtype);
    if (dtype == OPF_BOOL)
        return value != 0;
    return is_signed(dtype) ? (uint64_t)((int64_t)(value << spare) >> spare)
                            : value << spare >> spare;
}

number element_get(opf_dtype dtype, const void *data, size_t index) {
    if (is_complex(dtype))
        return (number){float_at(part_of(dtype), data, 2 * index),
                        float_at(part_of(dtype), data, 2 * index + 1), 0};
    if (is_float(dtype))
        return (number){.real = float_at(dtype, data, index)};
    return (number){.integer = wrap(dtype, bits_at(opf_dtype_size(dtype), data, index))};
}

void element_set(opf_dtype dtype, void *data, size_t index, number value) {
    if (is_complex(dtype)) {
        set_float(part_of(dtype), data, 2 * index, value.real);
        set_float(part_of(dtype), data, 2 * index + 1, value.imaginary);
    } else if (is_float(dtype)) {
        set_float(dtype, data, index, value.real);
    } else {
        memcpy((char *)data + index * opf_dtype_size(dtype), &value.integer, opf_dtype_size(dtype));
    }
}

/* A long double holds every 64-bit integer. */
static uint64_t saturate(opf_dtype dtype, long double value) {
    const long double count = ldexpl(1, 8 * (int)opf_dtype_size(dtype));
    const long double lowest = is_signed(dtype) ? -count / 2 : 0, highest = lowest + (count - 1);
    const long double whole = isnan(value) ? 0 : fminl(fmaxl(rintl(value), lowest), highest);
    return whole < 0 ? (uint64_t)(int64_t)whole : (uint64_t)whole;
}

/* GCC 12 drops the rounding when it vectorises a pair of plain casts. */
double nearest_f32(double value) {
    const volatile float rounded = (float)value;
    return rounded;
}

number number_convert(number value, opf_dtype from, opf_dtype to) {
    if (is_float(from) && !is_float(to) && !is_complex(to) && to != OPF_BOOL)
        return (number){.integer = saturate(to, value.real)};
    if (!is_float(to) && !is_complex(to))
        return (number){.integer = wrap(to, value.integer)};
    if (!is_float(from) && !is_complex(from)) {
        const int64_t with_sign = (int64_t)value.integer;
        if (to == OPF_F32) /* through a double it would be rounded twice */
            value.real = is_signed(from) ? (float)with_sign : (float)value.integer;
        else
            value.real = is_signed(from) ? (double)with_sign : (double)value.integer;
    }
    if (to == OPF_F32 || to == OPF_C64)
        return (number){nearest_f32(value.real), nearest_f32(value.imaginary), 0};
    if (to == OPF_F16 || to == OPF_BF16)
        return (number){.real = decode_half(to, encode_half(to, value.real))};
    if (is_fp8(to))
        return (number){.real = decode_fp8(to, encode_fp8(to, value.real))};
    return (number){value.real, value.imaginary, 0};
}

number number_cast(number value, opf_dtype compute, opf_dtype to) {
    if (is_float(compute))
        return number_convert(number_convert(value, compute, to), to, compute);
    const long double exact =
        is_signed(compute) ? (long double)(int64_t)value.integer : (long double)value.integer;
    return (number){.integer = saturate(to, exact)};
}

/* Bochs 2.7 rounds an exact tie away from zero when it converts to f16; real CPUs round to even. */
static bool is_emulators_tie(opf_dtype dtype, uint64_t got, uint64_t wanted) {
    const char *emulator = getenv("OPF_TEST_EMULATOR");
    return dtype == OPF_F16 && wanted % 2 == 0 && got == wanted + 1 && emulator &&
           strcmp(emulator, "bochs") == 0;
}

static bool same_real(opf_dtype dtype, const void *a, const void *b, size_t index) {
    const size_t size = opf_dtype_size(dtype);
    const uint64_t x = bits_at(size, a, index), y = bits_at(size, b, index);
    return x == y || is_emulators_tie(dtype, x, y) ||
           (is_float(dtype) && isnan(float_at(dtype, a, index)) &&
            isnan(float_at(dtype, b, index)));
}

bool same_element(opf_dtype dtype, const void *a, const void *b, size_t index) {
    if (!is_complex(dtype))
        return same_real(dtype, a, b, index);
    return same_real(part_of(dtype), a, b, 2 * index) &&
           same_real(part_of(dtype), a, b, 2 * index + 1);
}

uint64_t random_next(uint64_t *state) {
    uint64_t bits = *state += 0x9E3779B97F4A7C15U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return bits ^ bits >> 29;
}

static uint64_t special_float_bits(opf_dtype dtype, uint64_t *state) {
    const uint64_t sign = 1ULL << (8 * opf_dtype_size(dtype) - 1);
    const uint64_t normal = 1ULL << fraction_bits(dtype), infinity = sign - normal;
    const uint64_t one = (infinity >> 1) & ~(normal - 1), random = random_next(state);
    const uint64_t specials[] = {
        0, 0, 1, normal - 1, normal, one, one + 1, infinity, infinity - 1, sign - 1, infinity + 1};
    const uint64_t choice = random_next(state) % 32;
    if (choice < sizeof specials / sizeof *specials)
        return specials[choice] | (random & sign);
    if (choice < 14)
        return random;
    return (one - 4 * normal + random % (8 * normal)) | (random & sign);
}

static uint64_t special_integer_bits(opf_dtype dtype, uint64_t *state) {
    const uint64_t sign = 1ULL << (8 * opf_dtype_size(dtype) - 1), random = random_next(state);
    const uint64_t specials[] = {0, 1, UINT64_MAX, sign, sign - 1, random % 16};
    const uint64_t choice = random_next(state) % 12;
    if (dtype == OPF_BOOL)
        return choice % 2 ? random : 0;
    return choice < sizeof specials / sizeof *specials ? specials[choice] : random;
}

void fill_with_specials(opf_dtype dtype, void *data, size_t count, uint64_t *state) {
    if (is_complex(dtype)) {
        dtype = part_of(dtype);
        count *= 2;
    }
    const size_t size = opf_dtype_size(dtype);
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits =
            is_float(dtype) ? special_float_bits(dtype, state) : special_integer_bits(dtype, state);
        memcpy((char *)data + i * size, &bits, size);
    }
}

void fill_with_small_integers(opf_dtype dtype, void *data, size_t count, int limit,
                              uint64_t *state) {
    const uint64_t choices = 2 * (uint64_t)limit + 1;
    for (size_t i = 0; i < count; i++) {
        const int a = (int)(random_next(state) % choices) - limit;
        const int b = (int)(random_next(state) % choices) - limit;
        element_set(dtype, data, i, (number){a, b, (uint64_t)a});
    }
}

void fill_with_fractions(opf_dtype dtype, void *data, size_t count, uint64_t *state) {
    for (size_t i = 0; i < count; i++) {
        const uint64_t bits = random_next(state);
        const double value = (double)(int64_t)bits * 0x1p-63;
        element_set(dtype, data, i, (number){value, value / 3, bits});
    }
}
