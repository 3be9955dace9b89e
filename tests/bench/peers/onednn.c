/* oneDNN 3: a binary primitive, with the activation as a post-op, or a reduction. The primitive and
 * its memory objects are made once. */
#include "../candidate.h"

#if __has_include(<dnnl.h>)
#include <dnnl.h>
#include <stdio.h>
#include <stdlib.h>

void omp_set_num_threads(int threads);

typedef struct primitive {
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t args[3];
    int arg_count;
} primitive;

const char *candidate_version(void) {
    static char text[32];
    const dnnl_version_t *version = dnnl_version();
    snprintf(text, sizeof text, "%d.%d.%d", version->major, version->minor, version->patch);
    return text;
}

/* oneDNN's axes are always N, C and then the others; the format tag says how they lie. */
static dnnl_memory_desc_t describe(const bench_case *c, bool per_channel) {
    dnnl_dims_t dims = {c->shape[0], c->channels};
    for (int axis = 2; axis < c->rank; axis++)
        dims[axis] = c->shape[c->channels_first ? axis : axis - 1];
    for (int axis = 0; per_channel && axis < c->rank; axis++)
        dims[axis] = axis == 1 ? c->channels : 1;
    const dnnl_data_type_t type = c->dtype == OPF_F32    ? dnnl_f32
                                  : c->dtype == OPF_BF16 ? dnnl_bf16
                                                         : dnnl_f16;
    dnnl_memory_desc_t made = NULL;
    dnnl_memory_desc_create_with_tag(&made, c->rank, dims, type,
                                     c->rank == 2        ? dnnl_nc
                                     : c->channels_first ? dnnl_nchw
                                                         : dnnl_nhwc);
    return made;
}

static void add_arg(primitive *p, int role, dnnl_memory_desc_t layout, void *data) {
    p->args[p->arg_count].arg = role;
    dnnl_memory_create(&p->args[p->arg_count++].memory, layout, p->engine, data);
}

void *candidate_prepare(const bench_case *wanted) {
    primitive *p = calloc(1, sizeof *p);
    if (!p)
        return NULL;
    omp_set_num_threads(wanted->threads);
    dnnl_engine_create(&p->engine, dnnl_cpu, 0);
    dnnl_stream_create(&p->stream, p->engine, dnnl_stream_default_flags);
    dnnl_memory_desc_t full = describe(wanted, false), channels = describe(wanted, true);
    dnnl_primitive_attr_t attr = NULL;
    dnnl_post_ops_t after = NULL;
    dnnl_primitive_attr_create(&attr);
    dnnl_post_ops_create(&after);
    if (wanted->op == BIAS_ADD_RELU || wanted->op == BIAS_ADD_GELU)
        dnnl_post_ops_append_eltwise(
            after, wanted->op == BIAS_ADD_RELU ? dnnl_eltwise_relu : dnnl_eltwise_gelu_tanh, 0, 0);
    dnnl_primitive_attr_set_post_ops(attr, after);

    dnnl_primitive_desc_t plan = NULL;
    add_arg(p, DNNL_ARG_SRC_0, full, wanted->value);
    if (wanted->op == BIAS_ADD_GRAD) {
        add_arg(p, DNNL_ARG_DST, channels, wanted->output);
        dnnl_reduction_primitive_desc_create(&plan, p->engine, dnnl_reduction_sum, full, channels,
                                             0, 0, attr);
    } else {
        add_arg(p, DNNL_ARG_SRC_1, channels, wanted->bias);
        add_arg(p, DNNL_ARG_DST, full, wanted->output);
        dnnl_binary_primitive_desc_create(&plan, p->engine, dnnl_binary_add, full, channels, full,
                                          attr);
    }
    if (plan)
        dnnl_primitive_create(&p->primitive, plan);
    dnnl_primitive_desc_destroy(plan);
    dnnl_post_ops_destroy(after);
    dnnl_primitive_attr_destroy(attr);
    dnnl_memory_desc_destroy(full);
    dnnl_memory_desc_destroy(channels);
    if (p->primitive)
        return p;
    candidate_release(p);
    return NULL;
}

void candidate_run(void *prepared) {
    const primitive *p = prepared;
    dnnl_primitive_execute(p->primitive, p->stream, p->arg_count, p->args);
    dnnl_stream_wait(p->stream);
}

void candidate_release(void *prepared) {
    primitive *p = prepared;
    for (int i = 0; i < p->arg_count; i++)
        dnnl_memory_destroy(p->args[i].memory);
    dnnl_primitive_destroy(p->primitive);
    dnnl_stream_destroy(p->stream);
    dnnl_engine_destroy(p->engine);
    free(p);
}
#endif
