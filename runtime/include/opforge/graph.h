/* Graphs of functions: reading, building, transforming and running them. docs/graphs.md has the
 * file format, the passes and the limits.
 *
 * Any number of threads may use a graph through const pointers at once. A call that fails leaves
 * the graph as it was. */
#ifndef OPF_GRAPH_H
#define OPF_GRAPH_H

#include "opforge/context.h"

#include <stdbool.h>

OPF_BEGIN_C

typedef struct opf_graph opf_graph;

OPF_API opf_status opf_graph_new(opf_graph **graph, opf_error *error);

/* Reads and verifies the text of a .opg file. Messages start with "name:line:column". */
OPF_API opf_status opf_graph_parse(const char *text, size_t size, const char *name,
                                   opf_graph **graph, opf_error *error);
OPF_API opf_status opf_graph_load(const char *path, opf_graph **graph, opf_error *error);

/* NULL is ignored. */
OPF_API void opf_graph_free(opf_graph *graph);

/* Adds to the runtime devices, as a file's `devices` line does. */
OPF_API opf_status opf_graph_add_device(opf_graph *graph, const char *name, opf_error *error);

/* Runs a pass, given as "NAME" or "NAME=ARGUMENT". "optimize" is the default pipeline. */
OPF_API opf_status opf_graph_transform(opf_graph *graph, const char *pass, opf_error *error);

/* The graph as a .opg file, or as a drawing for Graphviz. Release *text with free. */
OPF_API opf_status opf_graph_print(const opf_graph *graph, char **text, opf_error *error);
OPF_API opf_status opf_graph_print_dot(const opf_graph *graph, char **text, opf_error *error);

/* Building a function: begin, add placeholders and nodes, end. In between, the graph takes no other
 * call but opf_graph_free. These three handles belong to the graph, and last until the end. */
typedef struct opf_function opf_function;
typedef struct opf_node opf_node;
typedef struct opf_value opf_value;

OPF_API opf_status opf_function_begin(opf_graph *graph, const char *name, opf_function **function,
                                      opf_error *error);

/* Adds a parameter. A size, or the rank, of -1 is unknown. */
OPF_API opf_status opf_function_add_placeholder(opf_function *function, const char *name,
                                                opf_dtype dtype, int rank, const int64_t *shape,
                                                opf_value **value, opf_error *error);

/* Adds a constant list of integers, such as a permutation: i32 if they all fit, otherwise i64. */
OPF_API opf_status opf_function_add_integers(opf_function *function, const int64_t *items,
                                             size_t count, opf_value **value, opf_error *error);

/* Start from zeros, and set either op or function. */
typedef struct opf_node_info {
    const char *op;
    const char *function; /* an earlier one of the same graph, to call */
    opf_value *const *inputs;
    size_t input_count;
    const char *const *attrs; /* each "name=value", with a value as for opf_eager_set_attr */
    size_t attr_count;
    opf_node *const *after; /* control edges */
    size_t after_count;
    const char *device; /* a full or partial name */
} opf_node_info;

/* Verifies the node and adds it. */
OPF_API opf_status opf_function_add_node(opf_function *function, const opf_node_info *info,
                                         opf_node **node, opf_error *error);

/* NULL past the last. */
OPF_API opf_value *opf_node_result(const opf_node *node, size_t index);

OPF_API opf_status opf_function_end(opf_function *function, opf_value *const *outputs, size_t count,
                                    opf_error *error);

/* Makes a copy of a function, and of those it calls, known to opf_eager_new under its name.
 * Unregistering does not disturb an opf_eager that has it already. Both are safe in any thread. */
OPF_API opf_status opf_function_register(const opf_graph *graph, const char *name,
                                         opf_error *error);
OPF_API opf_status opf_function_unregister(const char *name, opf_error *error);

/* A function made ready for inputs of given types, shapes and devices. It owns its buffers and
 * threads, does not need the graph any more, and serves one run at a time. */
typedef struct opf_prepared opf_prepared;

/* Ops that name no device run on the context's, which is also where the outputs are. The context
 * may be NULL; otherwise it must have its groups, and outlive the result. The inputs' data is read
 * only where a shape depends on it, and may be NULL otherwise. */
OPF_API opf_status opf_function_prepare(opf_context *context, const opf_graph *graph,
                                        const char *name, const opf_tensor *const *inputs,
                                        size_t input_count, opf_prepared **prepared,
                                        opf_error *error);

/* A parallel device: the function runs on all the devices at once, each a rank of its collectives.
 * Inputs and outputs are listed device after device. The CPU may be listed several times. */
OPF_API opf_status opf_function_prepare_parallel(const opf_device *devices, size_t device_count,
                                                 const opf_graph *graph, const char *name,
                                                 const opf_tensor *const *inputs,
                                                 size_t input_count, opf_prepared **prepared,
                                                 opf_error *error);

/* The type, shape and device that an output must have; NULL past the last. */
OPF_API const opf_tensor *opf_prepared_output(const opf_prepared *prepared, size_t index);

/* Runs it, without allocating. The tensors must be dense, and an output may overlap no other.
 * Work on the context's CUDA device may still be queued on return, as with a typed function.
 * If one device fails, the others are cancelled, the error is the cause's, the outputs are
 * undefined, and the next run starts afresh. The context's own groups are aborted, so that their
 * other ranks do not wait; those are the caller's to reset. Each run uses the groups that the
 * context holds then. A child of fork() cannot run one that has threads, but may free it. */
OPF_API opf_status opf_prepared_run(opf_prepared *prepared, const opf_tensor *const *inputs,
                                    size_t input_count, const opf_tensor *const *outputs,
                                    size_t output_count, opf_error *error);

/* NULL is ignored. */
OPF_API void opf_prepared_free(opf_prepared *prepared);

OPF_END_C

#endif
