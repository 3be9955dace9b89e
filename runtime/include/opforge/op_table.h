/* The op table: what each spec declares. It is safe to use from several threads, and everything
 * that it returns lives as long as the process. The structs may gain fields at their ends. */
#ifndef OPF_OP_TABLE_H
#define OPF_OP_TABLE_H

#include "opforge/tensor.h"

#include <stdbool.h>

OPF_BEGIN_C

typedef struct opf_op opf_op;
typedef struct opf_library opf_library;

typedef struct opf_int_list {
    const int64_t *items;
    size_t count;
} opf_int_list;

/* What an attribute without a default holds until it is set. Enums hold 0, strings NULL. */
#define OPF_UNSET_INT INT64_MIN
#define OPF_UNSET_FLOAT __builtin_nan("")
#define OPF_UNSET_COUNT SIZE_MAX

/* An attrs struct's size without its padding, which a later field might take. */
#define OPF_SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof(((type *)0)->field))

typedef enum opf_attr_kind {
    OPF_ATTR_TYPE = 1,
    OPF_ATTR_ENUM = 2,
    OPF_ATTR_INT = 3,
    OPF_ATTR_FLOAT = 4,
    OPF_ATTR_STRING = 5,
    OPF_ATTR_INTS = 6
} opf_attr_kind;

typedef union opf_attr_value {
    int64_t integer; /* also an opf_dtype, or an enum value's position counted from 1 */
    double real;
    const char *string;
    opf_int_list list;
} opf_attr_value;

typedef struct opf_attr_info {
    const char *name;
    opf_attr_kind kind;
    bool required;
    opf_attr_value initial;   /* the default, or the unset value */
    size_t choice_count;      /* of types or names */
    const opf_dtype *types;   /* of a type attribute */
    const char *const *names; /* of an enum */
    bool has_min, has_max;
    bool is_unsigned; /* an int whose values are the bits of a uint64_t */
    bool wraps;       /* an int that may be given as signed or as unsigned, with one result */
    opf_attr_value min, max;
    size_t offset; /* in the op's attrs struct; 0 for a type attribute, which has no field */
} opf_attr_info;

typedef struct opf_operand_info {
    const char *name;
    opf_dtype dtype;     /* a fixed type, or OPF_NO_DTYPE: see type_attr */
    size_t type_attr;    /* the index of the attribute that holds the type */
    bool per_channel;    /* one element per channel, not per element */
    bool follows_layout; /* its axes are permuted when the layout changes */
    bool any_type;       /* it has neither a dtype nor a type_attr */
    bool on_host;        /* it is in CPU memory, whatever device runs the op */
    bool optional;       /* it and the inputs after it may be left out */
    bool variadic;       /* it stands for any number of inputs, or none */
    bool per_row : 1;    /* the primary input's shape without its last axis */
    bool single : 1;     /* rank 0: one value for the whole call */
    bool broadcast : 1;  /* axes before the row may be 1 or missing, as in NumPy */
    /* In a backward op, which of the forward op's operands this is the gradient of, counted from 1:
     * for an input one of its outputs, and for an output one of its inputs. Otherwise 0. */
    uint8_t gradient_of;
} opf_operand_info;

typedef struct opf_effect_info {
    const char *resource;
    bool writes;     /* otherwise it reads */
    bool per_device; /* each device has a resource of its own */
} opf_effect_info;

typedef enum opf_layout_kind {
    OPF_LAYOUT_FIXED = 0,    /* no operand may be transposed for it */
    OPF_LAYOUT_AGNOSTIC = 1, /* it commutes with one transpose of all operands */
    OPF_LAYOUT_SENSITIVE = 2 /* an attribute says where the channel axis is */
} opf_layout_kind;

typedef struct opf_layout_info {
    opf_layout_kind kind;
    size_t attr;            /* the index of that attribute, if sensitive */
    int64_t channels_first; /* its value that means NCHW, or 0 */
    int64_t on_gpu;         /* its best value on a GPU, or 0 for no preference */
} opf_layout_info;

/* Adds the ops of a generated library to the table. The built-in library is there from the start.
 * Registering a library again does nothing. If it is refused, none of its ops is added.
 * The ops of opforge/nn/ops.h come with opfnn_library, and yield their names to any other ops. */
OPF_API opf_status opf_library_register(const opf_library *library, opf_error *error);

/* Opens a shared op library that opforge_add_ops or ops.ninja has built, and registers its ops and
 * their CUDA kernels. It stays loaded. The program must use the shared libopforge. */
OPF_API opf_status opf_library_load(const char *path, opf_error *error);

/* The ops, library after library and by name within each; NULL past the last. One that has yielded
 * its name is left out. */
OPF_API const opf_op *opf_op_at(size_t index);

OPF_API opf_status opf_op_find(const char *name, const opf_op **op, opf_error *error);

OPF_API const char *opf_op_name(const opf_op *op);
OPF_API const char *opf_op_summary(const opf_op *op);
OPF_API const opf_layout_info *opf_op_layout(const opf_op *op);

/* The op that the gradient key of this one's spec yields, or NULL if no registered library has it.
 * Those of the built-in ops come with opfnn_library. Its inputs start with all of this op's. */
OPF_API const opf_op *opf_op_backward(const opf_op *op);

/* Whether every rank of a group must make the call. */
OPF_API bool opf_op_is_collective(const opf_op *op);

/* Each returns NULL past the last. An op with no effects is pure. */
OPF_API const opf_attr_info *opf_op_attr(const opf_op *op, size_t index);
OPF_API const opf_operand_info *opf_op_input(const opf_op *op, size_t index);
OPF_API const opf_operand_info *opf_op_output(const opf_op *op, size_t index);
OPF_API const opf_effect_info *opf_op_effect(const opf_op *op, size_t index);

OPF_END_C

#endif
