#include "spec/integers.h"

#include <inttypes.h>
#include <math.h>

static bool gives(const WideNumeral *numeral, Constant constant) {
    if (numeral->is_hexadecimal)
        return constant.is_integer && (uint64_t)constant.integer == numeral->bits;
    return !constant.is_integer && fabs(constant.number) == numeral->rounded;
}

/* A line of 0 stands for all. */
static const WideNumeral *numeral_at(Place place, Constant constant) {
    for (size_t i = 0; place.source && i < place.source->wide_numerals.count; i++) {
        const WideNumeral *numeral = &place.source->wide_numerals.items[i];
        if ((place.line == 0 || numeral->token->line == place.line) && gives(numeral, constant))
            return numeral;
    }
    return NULL;
}

static const WideNumeral *numeral_of(const Source *spec, Constant constant) {
    const WideNumeral *found = numeral_at((Place){.source = spec}, constant);
    for (size_t i = 0; spec && !found && i < spec->required.count; i++)
        found = numeral_at((Place){.source = spec->required.items[i]}, constant);
    return found;
}

bool is_written_unsigned(const Source *spec, int64_t value) {
    const WideNumeral *numeral = numeral_of(spec, (Constant){.is_integer = true, .integer = value});
    return numeral && !numeral->overflows;
}

static const char *spelling(const WideNumeral *numeral) {
    return copy_string(numeral->token->start, numeral->token->length);
}

bool is_u64(const Dtype *dtype) {
    return dtype->kind == KIND_UINT && dtype->bytes == 8;
}

static bool fits(int64_t value, const Dtype *dtype) {
    if (dtype->bytes == 8)
        return dtype->kind == KIND_INT || value >= 0;
    int64_t range = INT64_C(1) << (8 * dtype->bytes);
    int64_t lowest = dtype->kind == KIND_INT ? -range / 2 : 0;
    return value >= lowest && value < lowest + range;
}

static const char *does_not_fit(const char *constant, const Dtype *compute) {
    return format("the constant %s does not fit %s", constant, compute->name);
}

/* Floats this large lie 2,048 apart, so the number that was meant may be lost. */
static const char *rounded_problem(const char *constant, uint64_t meant) {
    return format("the constant %s is a float in Lua, which rounds it: write 0x%" PRIX64, constant,
                  meant);
}

/* For a finite float in an integer kernel. */
static const char *float_problem(Constant constant, const Dtype *compute, const Source *spec) {
    const double number = constant.number;
    if (number != floor(number))
        return format(
            "the constant %g is fractional, but the kernel computes in the integer type %s", number,
            compute->name);
    if (fabs(number) < 0x1p63)
        return NULL;
    const WideNumeral *numeral = numeral_of(spec, constant);
    const char *text =
        numeral ? format("%s%s", number < 0 ? "-" : "", spelling(numeral)) : format("%.0f", number);
    if (number == -0x1p63 && (!numeral || numeral->bits == UINT64_C(1) << 63))
        return NULL;
    if (is_u64(compute) && number > 0 && (numeral ? !numeral->overflows : number < 0x1p64))
        return rounded_problem(text, numeral ? numeral->bits : (uint64_t)number);
    return format("%s; math.huge stands for its highest value", does_not_fit(text, compute));
}

/* i64 takes the bits of a wrapped numeral, as Lua does. To any other type it is another number. */
static const char *wrapped_problem(const WideNumeral *numeral, const Dtype *compute) {
    if (!dtype_is_integer(compute))
        return format("Lua wraps the constant %s to %" PRId64 ": write it in decimal",
                      spelling(numeral), (int64_t)numeral->bits);
    return numeral->overflows || compute->bytes < 8 ? does_not_fit(spelling(numeral), compute)
                                                    : NULL;
}

/* Whether a name that is on the line stands before the numeral, as in `NAME = numeral`. */
static bool is_named_at(const WideNumeral *numeral, const Source *home, Place place) {
    const Token *token = numeral->token;
    if (token - home->tokens.items < 2 || !token_is(token - 1, "=") || token[-2].kind != TOKEN_NAME)
        return false;
    const char *name = copy_string(token[-2].start, token[-2].length);
    for (const Token *used = place.source->tokens.items; used->kind != TOKEN_END; used++)
        if (used->line == place.line && token_is(used, name))
            return true;
    return false;
}

/* The numeral that a line uses, itself or by its name. The same bits may be written elsewhere. */
static const WideNumeral *numeral_used_at(Place place, Constant constant) {
    const WideNumeral *found = numeral_at(place, constant);
    for (size_t i = 0; !found && place.source && i <= place.source->required.count; i++) {
        const Source *home = i ? place.source->required.items[i - 1] : place.source;
        for (size_t k = 0; !found && k < home->wide_numerals.count; k++) {
            const WideNumeral *numeral = &home->wide_numerals.items[k];
            found = gives(numeral, constant) && is_named_at(numeral, home, place) ? numeral : NULL;
        }
    }
    return found;
}

const char *constant_problem(Constant *constant, const Dtype *compute, const Source *spec,
                             Place used_at) {
    const WideNumeral *wrapped = constant->is_integer ? numeral_used_at(used_at, *constant) : NULL;
    const char *problem = wrapped ? wrapped_problem(wrapped, compute) : NULL;
    if (isnan(constant->number))
        constant->number = NAN; /* the sign of a computed NaN depends on the processor */
    if (problem || !dtype_is_integer(compute) || isinf(constant->number))
        return problem;
    if (isnan(constant->number))
        return format("the constant NaN does not exist in an integer kernel (%s)", compute->name);
    if (!constant->is_integer) {
        problem = float_problem(*constant, compute, spec);
        if (problem)
            return problem;
        const int64_t whole = (int64_t)constant->number;
        *constant = (Constant){.is_integer = true, .integer = whole, .number = (double)whole};
    }
    if (fits(constant->integer, compute))
        return NULL;
    problem = does_not_fit(format("%" PRId64, constant->integer), compute);
    if (!is_u64(compute))
        return problem;
    constant->is_unsigned = is_written_unsigned(spec, constant->integer);
    return constant->is_unsigned ? NULL
                                 : format("%s; for the u64 with these bits, write 0x%" PRIX64,
                                          problem, (uint64_t)constant->integer);
}
