/* Calls an op, or a registered function, by name: new, add the inputs in order, set attributes,
 * execute.
 * Type attributes are inferred from the inputs, and attributes left unset take their defaults.
 * One opf_eager serves one thread at a time, and may be executed any number of times. */
#ifndef OPF_EAGER_H
#define OPF_EAGER_H

#include "opforge/context.h"

OPF_BEGIN_C

typedef struct opf_eager opf_eager;

/* context may be NULL; otherwise it must outlive the result. */
OPF_API opf_status opf_eager_new(opf_context *context, const char *op_name, opf_eager **eager,
                                 opf_error *error);

/* NULL is ignored. */
OPF_API void opf_eager_free(opf_eager *eager);

/* Copies the description, shape and strides included, but not the data. */
OPF_API opf_status opf_eager_add_input(opf_eager *eager, const opf_tensor *input, opf_error *error);

/* Each checks and copies its value at once. The last value given wins. */
OPF_API opf_status opf_eager_set_type(opf_eager *eager, const char *attr, opf_dtype value,
                                      opf_error *error);
OPF_API opf_status opf_eager_set_int(opf_eager *eager, const char *attr, int64_t value,
                                     opf_error *error);
OPF_API opf_status opf_eager_set_float(opf_eager *eager, const char *attr, double value,
                                       opf_error *error);
OPF_API opf_status opf_eager_set_ints(opf_eager *eager, const char *attr, const int64_t *values,
                                      size_t count, opf_error *error);

/* Sets an attribute of any kind from text: "NCHW", "f32", "4", "0.5" or "[0,2]". */
OPF_API opf_status opf_eager_set_attr(opf_eager *eager, const char *attr, const char *text,
                                      opf_error *error);

/* Allocates the results and runs the op. *count is the capacity of results on entry and the number
 * of results on success. Free each with opf_tensor_free. On failure there is nothing to free. */
OPF_API opf_status opf_eager_execute(opf_eager *eager, opf_tensor **results, size_t *count,
                                     opf_error *error);

/* Runs the op into the caller's tensors, by the rules of its typed function. */
OPF_API opf_status opf_eager_execute_into(opf_eager *eager, const opf_tensor *const *outputs,
                                          size_t count, opf_error *error);

OPF_END_C

#endif
