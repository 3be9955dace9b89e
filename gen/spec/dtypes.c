#include "spec/dtypes.h"

#include <float.h>
#include <math.h>

/* Append only: the numbers are part of the runtime's ABI. */
const Dtype dtypes[DTYPE_COUNT] = {
    {"f16", 1, KIND_FLOAT, 2},     {"bf16", 2, KIND_FLOAT, 2},     {"f32", 3, KIND_FLOAT, 4},
    {"f64", 4, KIND_FLOAT, 8},     {"i8", 5, KIND_INT, 1},         {"i16", 6, KIND_INT, 2},
    {"i32", 7, KIND_INT, 4},       {"i64", 8, KIND_INT, 8},        {"u8", 9, KIND_UINT, 1},
    {"u16", 10, KIND_UINT, 2},     {"u32", 11, KIND_UINT, 4},      {"u64", 12, KIND_UINT, 8},
    {"c64", 13, KIND_COMPLEX, 8},  {"c128", 14, KIND_COMPLEX, 16}, {"bool", 15, KIND_BOOL, 1},
    {"f8e4m3", 16, KIND_FLOAT, 1}, {"f8e5m2", 17, KIND_FLOAT, 1},
};

/* A set never grows, since that would change the ops that use it. */
const TypeSet type_sets[TYPE_SET_COUNT] = {
    {"number", 1, 14},   {"real", 1, 12},          {"float", 1, 4},
    {"integer", 5, 12},  {"signed_integer", 5, 8}, {"unsigned_integer", 9, 12},
    {"complex", 13, 14}, {"all", 1, 15},
};

const char *const kind_names[] = {"float", "int", "uint", "complex", "bool"};

const Dtype *dtype_named(const char *name) {
    for (size_t i = 0; i < DTYPE_COUNT; i++)
        if (equal(dtypes[i].name, name))
            return &dtypes[i];
    return NULL;
}

Strings dtype_names(void) {
    Strings names = {0};
    for (size_t i = 0; i < DTYPE_COUNT; i++)
        PUSH(names, dtypes[i].name);
    return names;
}

bool dtype_is_integer(const Dtype *dtype) {
    return dtype->kind == KIND_INT || dtype->kind == KIND_UINT;
}

bool dtype_needs_cast(const Dtype *dtype) {
    return dtype_is_integer(dtype) || (dtype->kind == KIND_FLOAT && dtype->bytes == 1);
}

static double cast_to_float(const Dtype *dtype, double number) {
    static const struct {
        const char *name;
        int digits, least_exponent; /* as in float.h */
        double largest;
    } formats[] = {{"f16", 11, -13, 65504},
                   {"bf16", 8, FLT_MIN_EXP, 0x1.FEp127},
                   {"f32", FLT_MANT_DIG, FLT_MIN_EXP, FLT_MAX},
                   {"f8e4m3", 4, -5, 448},
                   {"f8e5m2", 3, -13, 57344}};
    for (size_t i = 0; i < COUNT_OF(formats) && !isnan(number); i++) {
        if (!equal(formats[i].name, dtype->name))
            continue;
        int exponent = 0;
        frexp(isinf(number) ? 0 : number, &exponent);
        const int ulp = (int)fmax(exponent, formats[i].least_exponent) - formats[i].digits;
        const double rounded = ldexp(nearbyint(ldexp(number, -ulp)), ulp);
        const double beyond = dtype_needs_cast(dtype) ? formats[i].largest : INFINITY;
        return fabs(rounded) > formats[i].largest ? copysign(beyond, number) : rounded;
    }
    return number;
}

double dtype_cast(const Dtype *dtype, double number) {
    if (!dtype_is_integer(dtype))
        return cast_to_float(dtype, number);
    const double range = ldexp(1, 8 * dtype->bytes);
    const double lowest = dtype->kind == KIND_INT ? -range / 2 : 0;
    return isnan(number) ? 0 : fmin(fmax(nearbyint(number), lowest), lowest + range - 1) + 0.0;
}
