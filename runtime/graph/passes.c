#include "graph/passes.h"

#include <string.h>

typedef struct pass_info {
    const char *spelling; /* with its argument, if it has one */
    opf_graph_pass *run;
} pass_info;

static const pass_info passes[] = {
    {"assign-devices", opf_pass_assign_devices},
    {"assign-layout", opf_pass_assign_layout},
    {"assign-layout=NCHW", opf_pass_assign_layout},
    {"assign-layout=NHWC", opf_pass_assign_layout},
    {"effects", opf_pass_effects},
    {"fuse", opf_pass_fuse},
    {"fuse=relaxed", opf_pass_fuse},
    {"lift-host", opf_pass_lift_host},
    {"move-transposes=begin", opf_pass_move_transposes},
    {"move-transposes=end", opf_pass_move_transposes},
    {"optimize", opf_pass_optimize},
    {"prune", opf_pass_prune},
    {"split-host", opf_pass_split_host},
};

static const pass_info *find(const char *pass) {
    for (size_t i = 0; i < OPF_COUNT(passes); i++)
        if (strcmp(passes[i].spelling, pass) == 0)
            return &passes[i];
    return NULL;
}

opf_status opf_pass_check(const char *pass, opf_error *error) {
    if (!pass)
        return OPF_REFUSE(error, "the pass is NULL");
    if (find(pass))
        return OPF_OK;
    opf_error_set(error, OPF_NOT_FOUND, "unknown pass '%.60s'; the passes are", pass);
    for (size_t i = 0; error && i < OPF_COUNT(passes); i++)
        opf_error_set(error, OPF_NOT_FOUND, "%s%s %s", error->message, i ? "," : "",
                      passes[i].spelling);
    return OPF_NOT_FOUND;
}

void opf_pass_run(opf_graph *graph, const char *pass) {
    const char *sign = strchr(pass, '=');
    find(pass)->run(graph, sign ? sign + 1 : NULL);
    opf_ir_verify(graph);
}

static void transform(opf_graph *graph, const void *pass) {
    opf_pass_run(graph, pass);
}

opf_status opf_graph_transform(opf_graph *graph, const char *pass, opf_error *error) {
    OPF_TRY(opf_pass_check(pass, error));
    return opf_ir_change(graph, transform, pass, error);
}
