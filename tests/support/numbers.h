/* Elements as plain numbers. Written from the definitions, and sharing nothing with the runtime. */
#ifndef TESTS_SUPPORT_NUMBERS_H
#define TESTS_SUPPORT_NUMBERS_H

#include "opforge.h"

typedef struct number {
    double real, imaginary; /* of a float or complex type */
    uint64_t integer;       /* of an integer type, sign-extended; 0 or 1 for a condition */
} number;

bool is_float(opf_dtype dtype);
bool is_complex(opf_dtype dtype);
bool is_signed(opf_dtype dtype);

number element_get(opf_dtype dtype, const void *data, size_t index);

/* Rounds to nearest even, saturating in fp8, or wraps. */
void element_set(opf_dtype dtype, void *data, size_t index, number value);

/* value, which is of the type from, as the nearest value of the type to. Between integer types it
 * wraps; a float saturates in an integer type or fp8, and a NaN is the integer 0. */
number number_convert(number value, opf_dtype from, opf_dtype to);

double nearest_f32(double value);

/* The word cast: value as the type to would hold it, back in the compute type. */
number number_cast(number value, opf_dtype compute, opf_dtype to);

/* The same bits, with any NaN equal to any NaN. */
bool same_element(opf_dtype dtype, const void *a, const void *b, size_t index);

uint64_t random_next(uint64_t *state);

/* Ordinary values mixed with NaN, infinities, zeros, subnormals, extremes and arbitrary bits. */
void fill_with_specials(opf_dtype dtype, void *data, size_t count, uint64_t *state);

/* Whole numbers from -limit to limit, whose sums are exact in any order. */
void fill_with_small_integers(opf_dtype dtype, void *data, size_t count, int limit,
                              uint64_t *state);

/* Values from -1 to 1 with all their digits, whose sums depend on the order. */
void fill_with_fractions(opf_dtype dtype, void *data, size_t count, uint64_t *state);

#endif
