/* What the generator writes down about each op and library. This inner interface may change between
 * releases; OPF_LIBRARY_ABI then changes too, and older libraries are asked to regenerate. */
#ifndef OPF_CORE_OP_H
#define OPF_CORE_OP_H

#include "core/error.h"
#include "core/inline.h"
#include "opforge/op_table.h"

OPF_BEGIN_C

#define OPF_LIBRARY_ABI 2

#define OPF_MAX_ATTRS 16
#define OPF_MAX_INPUTS 8
#define OPF_MAX_OUTPUTS 8

typedef struct opf_call opf_call;
typedef struct opf_result_shape opf_result_shape;

typedef enum opf_pattern { OPF_MAP, OPF_REDUCE, OPF_ALL_REDUCE, OPF_NATIVE, OPF_ROWS } opf_pattern;

#define OPF_NO_ATTR (-1)

/* The values of a collective's order attribute. */
enum { OPF_IN_RANK_ORDER = 1, OPF_IN_PAIRS };

/* Which attributes of a collective op play which part, or OPF_NO_ATTR. */
typedef struct opf_collective_info {
    int size, key, instance, timeout, hint;
    /* Older ops have padding for these four, which is 0. */
    uint8_t order_plus_1;
    bool finishes_on_rows; /* its kernels are a merge, and then one on rows that each rank runs */
    bool rounds_merged; /* what passes between those has the primary's type, not the compute type */
    bool has_shares;    /* an output is gathered or scattered */
    /* Tells the other ranks that this one will not come, so that they need not time out. */
    void (*on_refusal)(const opf_call *call, const opf_error *why);
    uint64_t (*digest)(const opf_call *call); /* equal on ranks whose calls agree */
} opf_collective_info;

typedef enum opf_fusion_kind {
    OPF_FUSION_INPUT,
    OPF_FUSION_SCALAR,
    OPF_FUSION_INTEGER, /* any whole constant that int64_t holds, but for -0 */
    OPF_FUSION_REAL,
    OPF_FUSION_APPLY
} opf_fusion_kind;

typedef struct opf_fusion_node {
    opf_fusion_kind kind;
    char word[14];    /* the operation, which is only ever compared */
    uint16_t args[3]; /* earlier nodes, or 0 */
    union {
        size_t index; /* of the input or attribute */
        int64_t integer;
        double real;
    };
} opf_fusion_node;

/* Node 0 stands for no node, and the last is the result. */
typedef struct opf_fusion_graph {
    const opf_fusion_node *nodes;
    size_t count;
} opf_fusion_graph;

/* The arithmetic of a pure map with one output, which is what the fuse pass compares. */
typedef struct opf_fusion_info {
    /* NULL, unless the first release's templates made the op. Then it is the graphs as text, such
     * as "input 0;const 0;max 0 1;", and the struct may end after `replaces`. */
    const char *const *formulas;
    size_t formula_count;
    bool only_selects;              /* rounding before it gives the same as rounding after it */
    const char *const *replaces;    /* a chain of ops, ended by NULL; or NULL */
    const opf_fusion_graph *graphs; /* one for each variant, or one for all */
    size_t graph_count;
} opf_fusion_info;

#define OPF_MAX_CHAIN 8

/* See core/passes.h. */
typedef enum opf_pass_kind {
    OPF_PASS_ROWS,
    OPF_PASS_PLANES,
    OPF_PASS_TOTAL,
    OPF_PASS_TOTAL_OF_PLANES,
    OPF_PASS_FINISH,
    OPF_PASS_KINDS
} opf_pass_kind;

typedef struct opf_backward_info {
    const char *forward;      /* the op's name */
    bool forward_is_built_in; /* otherwise it is in the same library */
    /* A dispatch table has the rows of one pass after another. This is each one's place there,
     * counted from 1, or 0 for a pass that the op does not have. */
    uint8_t passes[OPF_PASS_KINDS];
} opf_backward_info;

/* The steps of core/checks.h, in the order that a call takes them. */
typedef struct opf_op_checks {
    opf_status (*attrs)(opf_call *call, const void *attrs, opf_error *error);
    opf_status (*operands)(opf_call *call, opf_error *error);
    opf_status (*inputs)(opf_call *call, opf_result_shape *results, opf_error *error);
    opf_status (*outputs)(const opf_call *call, const opf_result_shape *results, opf_error *error);
} opf_op_checks;

/* For code that is compiled into each op, whose constant description then folds away. */
#define OPF_PER_OP static inline OPF_ALWAYS_INLINED
#ifdef __clang__ /* a loop that stays a loop is only slower */
#pragma clang diagnostic ignored "-Wpass-failed"
#endif
#define OPF_FOR_ALL(index, count) \
    _Pragma("GCC unroll 16") for (size_t index = 0; (index) < (count); (index)++)

struct opf_op {
    int abi; /* stays first */
    const char *name, *summary;
    const opf_attr_info *attrs;
    const opf_operand_info *inputs, *outputs;
    const opf_effect_info *effects;
    size_t attr_count, input_count, output_count, effect_count;
    size_t attrs_size; /* of the typed function's struct */
    opf_layout_info layout;
    opf_pattern pattern;
    bool in_place;    /* an output may lie exactly on an input that is indexed in the same way */
    bool yields;      /* as its library does. Older ops have padding here, which is 0 */
    bool is_backward; /* likewise */
    size_t primary;   /* the input whose shape the other operands follow */

    /* Bit i is set if attribute i selects the kernel. A dispatch table has a row for each
     * combination of their choices, the first attribute varying slowest. */
    uint32_t selectors;

    /* Checks the inputs' shapes and works out the outputs'. Sizes and ranks may be unknown. */
    opf_status (*verify)(const opf_call *call, opf_result_shape *results, opf_error *error);
    const opf_op_checks *checks;

    const opf_fusion_info *fusion;         /* NULL if the op cannot be fused */
    const struct opf_cpu_op *cpu;          /* NULL if the spec leaves the CPU out */
    const opf_collective_info *collective; /* NULL for a local op */
    const opf_backward_info *backward;     /* unless is_backward, the struct may end before this */
};

/* How many passes its dispatch table has rows for; 0 if it runs as one kernel. */
static inline size_t opf_pass_count(const opf_op *op) {
    size_t count = 0;
    for (size_t kind = 0; op->is_backward && kind < OPF_PASS_KINDS; kind++)
        count += op->backward->passes[kind] > 0;
    return count;
}

static inline size_t opf_variant_count(const opf_op *op) {
    size_t count = 1;
    for (size_t i = 0; i < op->attr_count; i++)
        count *= op->selectors >> i & 1 ? op->attrs[i].choice_count : 1;
    return count;
}

/* What an op's kernels contain. Code asks this, and only this asks for the pattern. */
typedef struct opf_kernel_traits {
    bool is_generated, is_element_wise, reduces_channels, reduces_ranks, is_on_rows;
} opf_kernel_traits;

/* There is no default, so a new pattern does not compile until it has a case. */
OPF_PER_OP opf_kernel_traits opf_traits_of(const opf_op *op) {
    opf_kernel_traits traits = {op->pattern != OPF_NATIVE, false, false, false, false};
    switch (op->pattern) {
    case OPF_MAP:
        traits.is_element_wise = true;
        break;
    case OPF_REDUCE:
        traits.reduces_channels = true;
        break;
    case OPF_ALL_REDUCE:
        traits.reduces_ranks = true;
        break;
    case OPF_ROWS:
        traits.is_on_rows = true;
        break;
    case OPF_NATIVE:
        break;
    }
    return traits;
}

/* Whether both have a value for each element, or each channel, or each row, or just one. */
OPF_PER_OP bool opf_have_same_extent(const opf_operand_info *a, const opf_operand_info *b) {
    return a->per_channel == b->per_channel && a->per_row == b->per_row && a->single == b->single;
}

/* Whether it has a value for each element of the primary input, if only by broadcasting. */
OPF_PER_OP bool opf_is_per_element(const opf_operand_info *operand) {
    return !operand->per_channel && !operand->per_row && !operand->single;
}

/* An op's kernels for a device other than the CPU. What the table holds is up to that device. */
typedef struct opf_named_kernels {
    const char *op_name;
    const void *table;
} opf_named_kernels;

/* It brings ops, or the kernels of one device for ops that another library brings. */
struct opf_library {
    int abi; /* stays first, and name second */
    const char *name;
    const opf_op *const *ops; /* sorted by name */
    size_t op_count;
    opf_device_type device;
    /* Where a library that does not yield has an op of the same name, the name means that one. Each
     * keeps its own kernels. Older libraries have padding here, which is 0. */
    bool yields;
    const opf_named_kernels *kernels; /* sorted by name */
    size_t kernel_count;
};

/* The description of input number index of a call, which may be one of several of a variadic. */
OPF_PER_OP const opf_operand_info *opf_input_info(const opf_op *op, size_t index) {
    return &op->inputs[index < op->input_count ? index : op->input_count - 1];
}

/* The fewest and the most inputs that a call may have. */
OPF_API size_t opf_least_inputs(const opf_op *op);
OPF_API size_t opf_most_inputs(const opf_op *op);

/* Says what inputs or outputs the op has, and that given is the wrong number of them. */
OPF_API opf_status opf_refuse_count(const opf_op *op, bool inputs, size_t given, opf_error *error);

/* Fails unless the code called name was generated and built for this runtime. */
OPF_API opf_status opf_check_abi(int abi, const char *name, opf_error *error);

OPF_END_C

#endif
