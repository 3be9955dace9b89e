/* The element types and their named sets. */
#ifndef GEN_SPEC_DTYPES_H
#define GEN_SPEC_DTYPES_H

#include "support/text.h"

typedef enum { KIND_FLOAT, KIND_INT, KIND_UINT, KIND_COMPLEX, KIND_BOOL } Kind;

typedef struct {
    const char *name;
    int number;
    Kind kind;
    int bytes;
} Dtype;

typedef struct {
    const char *name;
    int first, last; /* type numbers */
} TypeSet;

enum { DTYPE_COUNT = 17, FIRST_RELEASE_DTYPES = 15, TYPE_SET_COUNT = 8 };

extern const Dtype dtypes[DTYPE_COUNT];
extern const TypeSet type_sets[TYPE_SET_COUNT];
extern const char *const kind_names[];

const Dtype *dtype_named(const char *name); /* NULL if there is none */
Strings dtype_names(void);
bool dtype_is_integer(const Dtype *dtype);

/* Whether a float becomes one only by `cast`: an integer or an fp8. */
bool dtype_needs_cast(const Dtype *dtype);

/* What `cast` makes of a number, for a float or integer type. */
double dtype_cast(const Dtype *dtype, double number);

#endif
