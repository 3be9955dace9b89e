/* A checked op: what the checks fill in, and what templates are shown. */
#ifndef GEN_SPEC_MODEL_H
#define GEN_SPEC_MODEL_H

#include "lua/value.h"
#include "spec/dtypes.h"

enum { MAX_ATTRS = 16, MAX_INPUTS = 8, MAX_OUTPUTS = 8, MAX_RANK = 32, NO_RANK = -1 };
enum { MAX_SELECTORS = 8, MAX_ENUM_VALUES = 255, MAX_VARIANTS = 1024 };

typedef enum { ATTR_TYPE, ATTR_ENUM, ATTR_INT, ATTR_FLOAT, ATTR_STRING, ATTR_INTS } AttrKind;

typedef struct {
    const char *name;
    Place place;
    int index;
    AttrKind kind;
    Strings values;                         /* of a type or an enum */
    const Value *default_value, *min, *max; /* each may be NULL */
    bool is_selector;                       /* kernels are specialised by its value */
    bool is_unsigned;                       /* its int64_t holds the bits of a u64 */
    bool wraps;                             /* kernels only add, subtract or multiply it */
} Attr;

/* What an operand has a value for: each element, channel or row of the primary, or all of it. The
 * rest are for native kernels: any shape, and the rules permuted, value_of, gathered and scattered.
 */
typedef enum {
    ROLE_ELEMENT,
    ROLE_CHANNEL,
    ROLE_ROW,
    ROLE_SINGLE,
    ROLE_FREE,
    ROLE_PERMUTED,
    ROLE_LISTED,
    ROLE_GATHERED,
    ROLE_SCATTERED
} Role;

typedef struct Operand {
    const char *name;
    Place place;
    int index;
    bool is_output;
    const Attr *type_attr; /* either this */
    const Dtype *dtype;    /* or this, or neither for "any" */
    bool on_host, is_optional, is_variadic, is_broadcast;
    Role role;
    int min_rank, rank;                /* or NO_RANK */
    const Value *shape;                /* the rule, or NULL */
    const struct Operand *value_input; /* the integers that the rule reads are in this, */
    const Attr *value_attr;            /* or in this */
    const struct Operand *gradient_of; /* in a backward op: an operand of the forward one */
    bool is_summed;                    /* an output of a pass, over the rows */
    bool has_compute_type;             /* in a pass, in place of its own */
} Operand;

typedef LIST(const Operand *) Operands;

typedef struct {
    const Attr *attr; /* NULL if the op has no layout */
    Operands inputs, outputs;
    const char *on_gpu;
} Layout;

typedef struct {
    const char *access, *resource;
    bool per_device;
} Effect;

/* What a reduction merges into one value: the elements of a channel, one from each rank, the
 * elements of a row, or all of them. */
typedef enum { OVER_CHANNEL, OVER_RANKS, OVER_ROW, OVER_ALL, OVER_COUNT } Over;

/* The functions that a spec may write. */
typedef enum { STAGE_MAP, STAGE_TERM, STAGE_MERGE, STAGE_FINISH, STAGE_COUNT } Stage;

/* A short way to write a kernel, from which the tracer builds its graph: either map(v), or, if it
 * reduces, finish(the merge of all term(v)). */
typedef struct {
    const char *name;
    bool reduces;
    bool has_rows; /* its last function may use the row words */
    Over over;
} Pattern;

typedef enum {
    GROUP_SIZE,
    GROUP_KEY,
    GROUP_INSTANCE,
    GROUP_TIMEOUT,
    GROUP_HINT,
    GROUP_ORDER,
    GROUP_ROLE_COUNT
} GroupRole;

/* The passes of a backward op, as in runtime/core/passes.h. */
typedef enum {
    PASS_ROWS,
    PASS_PLANES,
    PASS_TOTAL,
    PASS_TOTAL_OF_PLANES,
    PASS_FINISH,
    PASS_COUNT
} PassKind;

typedef struct Op {
    const char *name, *c_name;
    const Source *source; /* the file whose run declared the op */
    Place place;
    const Value *body;
    const char *summary, *description;
    Attr attrs[MAX_ATTRS];
    Operand inputs[MAX_INPUTS], outputs[MAX_OUTPUTS];
    int attr_count, input_count, output_count;
    Operand *primary; /* NULL if a native op has no input that is always given */
    Layout layout;
    LIST(Effect) effects;
    Strings devices;
    Strings replaces; /* the chain of ops that this one fuses */
    const Pattern *pattern;
    Over over; /* if the pattern reduces */
    const Value *kernel, *init;
    const char *stem; /* of a native kernel's functions */
    bool in_place;
    const Value *functions[STAGE_COUNT]; /* NULL where the default applies */
    const Attr *group[GROUP_ROLE_COUNT];
    LIST(struct Variant) variants; /* see ir/kernel.h */
    Operands gradient;             /* the inputs that its gradient key lists */
    const char *gradient_library;  /* which gets the backward op; NULL for the op's own */
    const struct Op *forward;      /* of a backward op, and of its passes */
    bool runs_in_passes;           /* or is one */
    struct Op *passes[PASS_COUNT];
} Op;

typedef LIST(Op *) Ops;

#define DEVICE_NAMES WORDS("cpu", "cuda")

extern const char *const attr_kind_names[];
extern const char *const role_names[];
extern const char *const over_names[OVER_COUNT];
extern const char *const stage_names[STAGE_COUNT];
extern const char *const pass_names[PASS_COUNT];
extern const char *const group_role_names[GROUP_ROLE_COUNT];

/* Operands are numbered inputs first, then outputs. */
int operand_count(const Op *op);
Operand *operand_at(Op *op, int number);

/* Each returns NULL if there is none. */
Attr *find_attr(Op *op, const char *name);
Operand *find_operand(Op *op, const char *name);

/* That name, or else one like it, which no attribute or operand has. */
const char *unused_name(Op *op, const char *name);

Strings attr_names(const Op *op, AttrKind kind);
Strings operand_names(const Operand *operands, int count);
bool has_role(const Op *op, Role role);

/* Whether some input is a single value or is broadcast. */
bool has_repeating_inputs(const Op *op);

/* These answer from the op's table, so before the kernel is checked too. */
bool has_pattern(const Op *op, const char *name);
bool is_native(const Op *op);

#endif
