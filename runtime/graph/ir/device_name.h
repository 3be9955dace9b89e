/* TensorFlow's device names: /job:NAME/replica:N/task:N/device:TYPE:N, with any part left unset. */
#ifndef OPF_GRAPH_IR_DEVICE_NAME_H
#define OPF_GRAPH_IR_DEVICE_NAME_H

#include "graph/ir/arena.h"

#include <stdbool.h>

#define OPF_UNSET_PART (-1)

typedef struct opf_device_name {
    char job[65], type[33]; /* empty if unset */
    int replica, task, id;
} opf_device_name;

typedef OPF_LIST_OF(opf_device_name) opf_device_names;

/* Also reads the legacy parts, such as /gpu:0. */
opf_status opf_device_name_parse(const char *text, opf_device_name *name, opf_error *error);
opf_phrase opf_device_name_phrase(const opf_device_name *name);

bool opf_device_name_is(const opf_device_name *name, const char *type);
bool opf_device_names_equal(const opf_device_name *a, const opf_device_name *b);

/* The first device that has every part which the pattern sets, or NULL. */
const opf_device_name *opf_device_name_resolve(const opf_device_names *devices,
                                               const opf_device_name *pattern);

#endif
