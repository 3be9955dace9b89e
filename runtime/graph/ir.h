/* The one representation of graphs. A function is a block: a list of nodes in the order in which
 * they run, where each value is defined once, before its uses. A region is a node with a block.
 * Everything lives in the graph's arena, and failures end the attempt. */
#ifndef OPF_GRAPH_IR_H
#define OPF_GRAPH_IR_H

#include "core/call.h"
#include "graph/ir/device_name.h"
#include "opforge/graph.h"

#define OPF_GRAPH_VERSION 1

#define OPF_MAX_GRAPH_BYTES (64 << 20)
#define OPF_MAX_GRAPH_NODES 1000000
#define OPF_MAX_GRAPH_DEPTH 32  /* of regions and calls together */
#define OPF_MAX_GRAPH_LIST 4096 /* parameters, operands, results, integers, devices */
#define OPF_MAX_GRAPH_NAME 128
#define OPF_MAX_REPLICAS 64 /* also cores of a replica, and branches of a parallel_execute */

typedef struct opf_ir_block opf_ir_block;
typedef OPF_LIST_OF(opf_value *) opf_ir_values;
typedef OPF_LIST_OF(opf_node *) opf_ir_nodes;

struct opf_value {
    const char *name;       /* a wish: the printer makes names unique. May be NULL */
    opf_tensor type;        /* sizes may be unknown; data is set for a small constant */
    opf_node *node;         /* NULL for a parameter or a literal */
    opf_ir_block *block;    /* NULL for a literal, which is a list of integers written in place */
    opf_value *replacement; /* see opf_ir_replace */
    uint32_t index;         /* among the function's values and nodes, as last verified */
    uint32_t uses;          /* as last settled */
    void *scratch;          /* these two are a pass's own; settling clears them */
    uint32_t tally;
};

typedef enum opf_ir_kind {
    OPF_IR_OP,
    OPF_IR_CALL,
    OPF_IR_SEND,
    OPF_IR_RECV,
    OPF_IR_LAUNCH, /* the regions start here */
    OPF_IR_CLUSTER,
    OPF_IR_REPLICATE,
    OPF_IR_PARALLEL, /* each node of its block is a branch */
    OPF_IR_KIND_COUNT
} opf_ir_kind;

/* The word that starts each kind of statement. */
extern const char *const opf_ir_words[OPF_IR_KIND_COUNT];

/* What follows `on`. */
typedef struct opf_ir_place {
    enum { OPF_ON_NAMED, OPF_ON_HOST, OPF_ON_CORE } kind;
    int core;
    opf_device_name name;
} opf_ir_place;

extern const opf_ir_place opf_ir_on_host;

/* Accesses to a resource. Each bit stands for the copy that some devices have of it. */
typedef struct opf_ir_effect {
    const char *resource;
    uint64_t reads, writes;
} opf_ir_effect;

typedef OPF_LIST_OF(opf_ir_effect) opf_ir_effects;

typedef struct opf_ir_position {
    uint32_t line, column; /* 0 if it came from no file */
} opf_ir_position;

struct opf_node {
    opf_node *previous, *next;
    opf_ir_block *block;
    opf_ir_kind kind;
    uint16_t given; /* bit i: attribute i was set, rather than inferred or left at its default */
    bool for_host;  /* marked @host */
    bool is_pinned; /* a control edge names it, as last settled */
    const opf_op *op;
    opf_attr_value *attrs;
    opf_ir_values inputs, results;
    opf_ir_nodes after;     /* control edges, from earlier nodes of the block */
    const opf_ir_place *on; /* may be NULL */
    opf_ir_block *body;     /* of a region */
    const char *target;     /* the function of a call, or the channel of a send or recv */
    const char *label;      /* the name of a node that has no results */
    opf_node *replacement;  /* takes over the control edges that name it */
    opf_ir_position position;
    uint32_t mark; /* a pass's own; a copy keeps it */

    /* As last verified: */
    uint32_t index;
    const opf_ir_place *where; /* its own place, or else that of the regions around it */
    opf_ir_effects effects;
    union {
        const opf_function *callee;
        const opf_node *receiver; /* of a send */
    };
};

struct opf_ir_block {
    opf_node *first, *last;
    opf_ir_values parameters, returned;
    opf_node *owner;        /* NULL for a function's */
    opf_ir_effects effects; /* of all its nodes, as last verified */
    bool had_regions;       /* if not, a search for inner blocks need not walk it */

    /* A replicate's inputs are one value for each replica, parameter after parameter. So are its
     * results, for each returned value. */
    int replicas;
    int cores;               /* of each replica of a cluster; 0 if not given, which means 1 */
    opf_int_list assignment; /* of a cluster */
    opf_device_names devices, hosts; /* core after core, replica after replica, once assigned */
};

struct opf_function {
    const char *name;
    opf_graph *graph;
    opf_ir_block body;
    opf_ir_position position;

    /* As last verified: */
    enum { OPF_IR_UNSEEN, OPF_IR_ENTERED, OPF_IR_VERIFIED } state;
    uint32_t index_count;
    int depth;
    size_t expanded;                 /* nodes and values, with every call and replica written out */
    const opf_node *on_highest_core; /* of those whose cores are the caller's; may be NULL */
    bool has_host_marks, has_clusters, has_replicas; /* those it calls included */
    void *scratch;                                   /* a pass's own */
};

struct opf_graph {
    opf_arena arena;
    const char *source; /* the file's name, or NULL */
    opf_device_names devices;
    OPF_LIST_OF(opf_function *) functions;
    opf_hash_table by_name;
    opf_function *unfinished; /* the one being built */
};

/* refuse.c. Ends the attempt with a message that starts with the position, if there is one. */
_Noreturn OPF_PRINTF(3) void opf_ir_refuse(const opf_graph *graph, opf_ir_position position,
                                           const char *format, ...);
_Noreturn void opf_ir_pass_on(const opf_graph *graph, opf_ir_position position,
                              const opf_error *why);

/* "main.opg:3:7: ", or nothing. */
opf_phrase opf_ir_position_phrase(const char *source, opf_ir_position position);
opf_phrase opf_ir_type_phrase(const opf_tensor *type);
opf_phrase opf_ir_functions_phrase(const opf_graph *graph); /* those that are finished */

/* Ends the attempt unless the graph exists and has no unfinished function. */
void opf_ir_require_whole(const opf_graph *graph);
const opf_function *opf_ir_require_function(const opf_graph *graph, const char *name);
void opf_ir_check_name(const opf_graph *graph, opf_ir_position position, const char *name,
                       size_t length);

/* ir.c. Making things. A node starts in no block, and with no inputs or results. */
void opf_ir_add_device(opf_graph *graph, opf_ir_position position, const char *text);
opf_function *opf_ir_add_function(opf_graph *graph, opf_ir_position position, const char *name);
opf_node *opf_ir_new_node(opf_graph *graph, opf_ir_kind kind, opf_ir_position position);
opf_node *opf_ir_new_op(opf_graph *graph, const opf_op *op, opf_ir_position position);
opf_value *opf_ir_add_parameter(opf_graph *graph, opf_ir_block *block, const char *name);
opf_value *opf_ir_add_result(opf_graph *graph, opf_node *node, const char *name);
opf_value *opf_ir_new_literal(opf_graph *graph, const int64_t *items, size_t count);
const opf_ir_place *opf_ir_new_place(opf_graph *graph, const opf_device_name *name);
void opf_ir_set_attr(opf_graph *graph, opf_node *node, opf_ir_position position, const char *name,
                     const char *text);

/* The attributes, with their strings and lists, in another arena. */
opf_attr_value *opf_ir_copy_attrs(opf_arena *arena, const opf_op *op, const opf_attr_value *attrs);

bool opf_ir_is_op(const opf_node *node, const char *name);
bool opf_ir_same_place(const opf_node *a, const opf_node *b);

/* The replicate that the node is inside, or NULL. */
opf_node *opf_ir_replicate_around(const opf_node *node);

/* rewrite.c. Puts the node, which may be in another block, before next, or at the end if that is
 * NULL. */
void opf_ir_insert(opf_ir_block *block, opf_node *next, opf_node *node);
void opf_ir_remove(opf_node *node);

/* Notes that the uses of old are to become uses of value, which takes its name if it has none.
 * A use changes when its node is forwarded, or the graph settled. */
void opf_ir_replace(opf_value *old, opf_value *value);
void opf_ir_forward(opf_node *node);

/* Nodes and their values mostly lie in the arena in order, so a walk over a block that outgrows the
 * cache can fetch what it is about to need. direction is 1 or -1. */
static inline void opf_ir_look_ahead(const opf_node *node, int direction) {
    enum { DISTANCE = 4096, LINE = 64, BYTES = 512 };
    const uintptr_t start = (uintptr_t)node + (uintptr_t)direction * DISTANCE;
    for (uintptr_t at = start; at != start + BYTES; at += LINE)
        __builtin_prefetch((const void *)at); /* NOLINT(performance-no-int-to-ptr) */
}

/* Forwards every node, counts uses, and finds the pinned nodes. */
void opf_ir_settle(opf_graph *graph);

/* Settles one block and visits each node in the same walk, since a large graph's walks wait for
 * memory. The visitor must settle the node's own block. */
typedef void opf_ir_node_visitor(opf_node *node, void *argument);
void opf_ir_settle_block(opf_ir_block *block, opf_ir_node_visitor *visit, void *argument);

/* Visits every block, outer ones first. The visitor may change the block that it is given. */
typedef void opf_ir_block_visitor(opf_graph *graph, opf_ir_block *block, void *argument);
void opf_ir_each_block(opf_graph *graph, opf_ir_block_visitor *visit, void *argument);

/* Visits each use of a value by the node, or by anything inside it. */
void opf_ir_each_use(opf_node *node, void (*visit)(opf_value **use, void *argument),
                     void *argument);

/* graph.c. Work is done on a new graph or on a copy, which is kept only if all goes well. */
typedef void opf_ir_work(opf_graph *graph, const void *argument);
opf_status opf_ir_make(opf_ir_work *work, const void *argument, opf_graph **graph,
                       opf_error *error);
opf_status opf_ir_change(opf_graph *graph, opf_ir_work *work, const void *argument,
                         opf_error *error);

/* A verified copy, to be freed. */
opf_status opf_graph_duplicate(const opf_graph *graph, opf_graph **duplicate, opf_error *error);

/* copy.c. Copies a verified graph into an empty one, which is left to be verified. */
void opf_ir_copy_graph(opf_graph *to, const opf_graph *from);

/* Copies the nodes of a verified block to before next. copies holds the copy of each value and node
 * by its index, and must already have those that the block takes from outside. */
void opf_ir_copy_nodes(opf_graph *graph, const opf_ir_block *from, opf_ir_block *to, opf_node *next,
                       void **copies);
opf_value *opf_ir_copy_of(opf_graph *graph, const opf_value *value, void *const *copies);

/* verify.c. Checks the graph, settles it, and works out all that is marked "as last verified". */
void opf_ir_verify(opf_graph *graph);

/* The same for a function whose callees are verified. */
void opf_ir_verify_function(opf_function *function);

/* verify_types.c. Checks an op or call alone, and infers its results' types. */
void opf_ir_verify_node(opf_graph *graph, opf_node *node);

/* Starts a call of the node's op, with the attributes that the node gives. */
void opf_ir_start_call(const opf_node *node, const opf_tensor *const *inputs, opf_call *call);

/* Whether the node is a pure op with no inputs, which gives the same results every time. */
bool opf_ir_is_constant(const opf_node *node);

/* Whether a tensor of the one type may be of the other. */
bool opf_ir_types_fit(const opf_tensor *a, const opf_tensor *b);

/* parse.c. Reads text into an empty graph, which is left to be verified. */
void opf_ir_parse(opf_graph *graph, const char *text, size_t size);

#endif
