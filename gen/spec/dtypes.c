#include "spec/dtypes.h"

/* Append only: the numbers are part of the runtime's ABI. */
const Dtype dtypes[DTYPE_COUNT] = {
    {"f16", 1, KIND_FLOAT, 2},    {"bf16", 2, KIND_FLOAT, 2},     {"f32", 3, KIND_FLOAT, 4},
    {"f64", 4, KIND_FLOAT, 8},    {"i8", 5, KIND_INT, 1},         {"i16", 6, KIND_INT, 2},
    {"i32", 7, KIND_INT, 4},      {"i64", 8, KIND_INT, 8},        {"u8", 9, KIND_UINT, 1},
    {"u16", 10, KIND_UINT, 2},    {"u32", 11, KIND_UINT, 4},      {"u64", 12, KIND_UINT, 8},
    {"c64", 13, KIND_COMPLEX, 8}, {"c128", 14, KIND_COMPLEX, 16}, {"bool", 15, KIND_BOOL, 1},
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
