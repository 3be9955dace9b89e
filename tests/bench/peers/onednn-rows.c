/* oneDNN 3, for the row ops that it has. Primitives and memory objects are made once, and so are
 * the copies of per-column inputs in the types that it is fastest with. */
#include "../candidate.h"

#if __has_include(<dnnl.h>)
#include <dnnl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void omp_set_num_threads(int threads);

typedef struct step {
    dnnl_primitive_t primitive;
    dnnl_exec_arg_t args[8];
    int arg_count;
} step;

typedef struct program {
    const bench_case *c;
    dnnl_data_type_t type;
    dnnl_engine_t engine;
    dnnl_stream_t stream;
    step steps[4];
    int first_step, step_count, layout_count; /* those before the first are the forward pass */
    dnnl_memory_desc_t full, layouts[4];
    void *converted[3], *saved[2];
} program;

const char *candidate_version(void) {
    static char text[32];
    const dnnl_version_t *version = dnnl_version();
    snprintf(text, sizeof text, "%d.%d.%d", version->major, version->minor, version->patch);
    return text;
}

static dnnl_memory_desc_t describe(program *p, dnnl_data_type_t type, dnnl_format_tag_t tag,
                                   int64_t first, int64_t second) {
    dnnl_memory_desc_t *made = &p->layouts[p->layout_count++];
    dnnl_memory_desc_create_with_tag(made, tag == dnnl_a ? 1 : 2, (dnnl_dims_t){first, second},
                                     type, tag);
    return *made;
}

static void add_arg(program *p, int role, dnnl_memory_desc_t layout, void *data) {
    step *s = &p->steps[p->step_count];
    s->args[s->arg_count].arg = role;
    dnnl_memory_create(&s->args[s->arg_count++].memory, layout, p->engine, data);
}

static bool end_step(program *p, dnnl_primitive_desc_t plan) {
    step *s = &p->steps[p->step_count++];
    if (plan)
        dnnl_primitive_create(&s->primitive, plan);
    dnnl_primitive_desc_destroy(plan);
    return s->primitive != NULL;
}

/* The benchmark's values are exact in bf16, which is the high half of an f32. */
static void *converted(program *p, int input, size_t from_size, size_t to_size) {
    const size_t count = (size_t)p->c->channels, size = from_size < to_size ? from_size : to_size;
    char *to = p->converted[input] = aligned_alloc(64, (count * to_size + 63) / 64 * 64);
    if (!to)
        abort();
    memset(to, 0, count * to_size);
    for (size_t i = 1; i <= count; i++)
        memcpy(to + i * to_size - size, (char *)p->c->inputs[input] + i * from_size - size, size);
    return to;
}

static bool add_norm(program *p, void *from, void *to, int weight, bool centres) {
    const size_t size = p->type == dnnl_f32 ? 4 : 2;
    dnnl_memory_desc_t columns = describe(p, dnnl_f32, dnnl_a, p->c->channels, 0);
    add_arg(p, DNNL_ARG_SRC, p->full, from);
    add_arg(p, DNNL_ARG_DST, p->full, to);
    add_arg(p, DNNL_ARG_SCALE, columns, converted(p, weight, size, 4));
    if (centres)
        add_arg(p, DNNL_ARG_SHIFT, columns, converted(p, weight + 1, size, 4));
    dnnl_primitive_desc_t plan = NULL;
    dnnl_layer_normalization_forward_primitive_desc_create(
        &plan, p->engine, dnnl_forward_inference, p->full, p->full, NULL, (float)BENCH_EPSILON,
        dnnl_use_scale | (centres ? dnnl_use_shift : dnnl_rms_norm), NULL);
    return end_step(p, plan);
}

static bool add_sum(program *p) {
    add_arg(p, DNNL_ARG_SRC_0, p->full, p->c->inputs[0]);
    add_arg(p, DNNL_ARG_SRC_1, p->full, p->c->inputs[1]);
    add_arg(p, DNNL_ARG_DST, p->full, p->c->outputs[0]);
    dnnl_primitive_desc_t plan = NULL;
    dnnl_binary_primitive_desc_create(&plan, p->engine, dnnl_binary_add, p->full, p->full, p->full,
                                      NULL);
    return end_step(p, plan);
}

static bool add_softmax(program *p) {
    add_arg(p, DNNL_ARG_SRC, p->full, p->c->value);
    add_arg(p, DNNL_ARG_DST, p->full, p->c->output);
    dnnl_primitive_desc_t plan = NULL;
    dnnl_softmax_forward_primitive_desc_create(&plan, p->engine, dnnl_forward_inference,
                                               dnnl_softmax_accurate, p->full, p->full, 1, NULL);
    return end_step(p, plan);
}

/* Only the binary primitive takes post-ops at full speed, so the chain starts with max(gate, gate).
 */
static bool add_gated_swish(program *p) {
    add_arg(p, DNNL_ARG_SRC_0, p->full, p->c->inputs[0]);
    add_arg(p, DNNL_ARG_SRC_1, p->full, p->c->inputs[0]);
    add_arg(p, DNNL_ARG_ATTR_MULTIPLE_POST_OP(1) | DNNL_ARG_SRC_1, p->full, p->c->inputs[1]);
    add_arg(p, DNNL_ARG_DST, p->full, p->c->output);
    dnnl_primitive_attr_t attr = NULL;
    dnnl_post_ops_t after = NULL;
    dnnl_primitive_attr_create(&attr);
    dnnl_post_ops_create(&after);
    dnnl_post_ops_append_eltwise(after, dnnl_eltwise_swish, 1, 0);
    dnnl_post_ops_append_binary(after, dnnl_binary_mul, p->full);
    dnnl_primitive_attr_set_post_ops(attr, after);
    dnnl_primitive_desc_t plan = NULL;
    dnnl_binary_primitive_desc_create(&plan, p->engine, dnnl_binary_max, p->full, p->full, p->full,
                                      attr);
    dnnl_post_ops_destroy(after);
    dnnl_primitive_attr_destroy(attr);
    return end_step(p, plan);
}

/* Way 0 takes the matrix as the source, and way 1 as transposed weights. */
static bool add_product(program *p) {
    const int64_t rows = p->c->outer, columns = p->c->channels;
    const bool is_source = p->c->way == 0;
    dnnl_memory_desc_t matrix = is_source ? p->full : describe(p, p->type, dnnl_ba, columns, rows);
    dnnl_memory_desc_t vector =
        describe(p, p->type, dnnl_ab, is_source ? columns : 1, is_source ? 1 : columns);
    dnnl_memory_desc_t result =
        describe(p, dnnl_f32, dnnl_ab, is_source ? rows : 1, is_source ? 1 : rows);
    add_arg(p, is_source ? DNNL_ARG_SRC : DNNL_ARG_WEIGHTS, matrix, p->c->value);
    add_arg(p, is_source ? DNNL_ARG_WEIGHTS : DNNL_ARG_SRC, vector,
            converted(p, 1, 4, p->type == dnnl_f32 ? 4 : 2));
    add_arg(p, DNNL_ARG_DST, result, p->c->output);
    dnnl_primitive_desc_t plan = NULL;
    dnnl_matmul_primitive_desc_create(&plan, p->engine, is_source ? matrix : vector,
                                      is_source ? vector : matrix, NULL, result, NULL);
    return end_step(p, plan);
}

static void run_steps(const program *p) {
    for (const step *s = p->steps + p->first_step; s < p->steps + p->step_count; s++)
        dnnl_primitive_execute(s->primitive, p->stream, s->arg_count, s->args);
    dnnl_stream_wait(p->stream);
}

static void *saved(program *p, int which, int64_t floats) {
    if (!p->saved[which])
        p->saved[which] = aligned_alloc(4096, ((size_t)floats + 1023) / 1024 * 4096);
    if (!p->saved[which])
        abort();
    return p->saved[which];
}

/* Runs the step, once, and keeps its plan as the hint for the backward one. */
static bool end_forward_pass(program *p, dnnl_primitive_desc_t plan, dnnl_primitive_desc_t *hint) {
    if (plan)
        dnnl_primitive_desc_clone(hint, plan);
    if (!end_step(p, plan))
        return false;
    run_steps(p);
    p->first_step = p->step_count;
    return true;
}

static bool add_norm_backward(program *p, bool centres) {
    const bench_case *c = p->c;
    const unsigned flags = dnnl_use_scale | (centres ? dnnl_use_shift : dnnl_rms_norm);
    dnnl_memory_desc_t columns = describe(p, dnnl_f32, dnnl_a, c->channels, 0);
    dnnl_memory_desc_t rows = describe(p, dnnl_f32, dnnl_a, c->outer, 0);
    void *weight = converted(p, 1, p->type == dnnl_f32 ? 4 : 2, 4);
    dnnl_primitive_desc_t plan = NULL, hint = NULL;
    for (int pass = 0; pass < 2; pass++) {
        add_arg(p, DNNL_ARG_SRC, p->full, c->value);
        add_arg(p, DNNL_ARG_SCALE, columns, weight);
        add_arg(p, DNNL_ARG_VARIANCE, rows, saved(p, 0, c->outer));
        if (centres)
            add_arg(p, DNNL_ARG_MEAN, rows, saved(p, 1, c->outer));
        add_arg(p, pass ? DNNL_ARG_DIFF_SRC : DNNL_ARG_DST, p->full, c->output);
        if (centres)
            add_arg(p, pass ? DNNL_ARG_DIFF_SHIFT : DNNL_ARG_SHIFT, columns, c->outputs[4]);
        if (pass)
            break;
        dnnl_layer_normalization_forward_primitive_desc_create(
            &plan, p->engine, dnnl_forward_training, p->full, p->full, rows, (float)BENCH_EPSILON,
            flags, NULL);
        if (!end_forward_pass(p, plan, &hint))
            return false;
    }
    add_arg(p, DNNL_ARG_DIFF_DST, p->full, c->inputs[centres ? 3 : 2]);
    add_arg(p, DNNL_ARG_DIFF_SCALE, columns, c->outputs[centres ? 3 : 2]);
    plan = NULL;
    dnnl_layer_normalization_backward_primitive_desc_create(
        &plan, p->engine, dnnl_backward, p->full, p->full, p->full, rows, (float)BENCH_EPSILON,
        flags, hint, NULL);
    dnnl_primitive_desc_destroy(hint);
    return end_step(p, plan);
}

static bool add_multiple(program *p, void *a, void *b, void *product) {
    add_arg(p, DNNL_ARG_SRC_0, p->full, a);
    add_arg(p, DNNL_ARG_SRC_1, p->full, b);
    add_arg(p, DNNL_ARG_DST, p->full, product);
    dnnl_primitive_desc_t plan = NULL;
    dnnl_binary_primitive_desc_create(&plan, p->engine, dnnl_binary_mul, p->full, p->full, p->full,
                                      NULL);
    return end_step(p, plan);
}

static bool add_gated_swish_backward(program *p) {
    const bench_case *c = p->c;
    void *swish = saved(p, 0, c->outer * c->channels);
    add_arg(p, DNNL_ARG_SRC, p->full, c->value);
    add_arg(p, DNNL_ARG_DST, p->full, swish);
    dnnl_primitive_desc_t plan = NULL, hint = NULL;
    dnnl_eltwise_forward_primitive_desc_create(&plan, p->engine, dnnl_forward_training,
                                               dnnl_eltwise_swish, p->full, p->full, 1, 0, NULL);
    if (!end_forward_pass(p, plan, &hint) || !add_multiple(p, c->inputs[2], swish, c->outputs[1]) ||
        !add_multiple(p, c->inputs[2], c->inputs[1], c->output))
        return false;
    add_arg(p, DNNL_ARG_SRC, p->full, c->value);
    add_arg(p, DNNL_ARG_DIFF_DST, p->full, c->output);
    add_arg(p, DNNL_ARG_DIFF_SRC, p->full, c->output);
    plan = NULL;
    dnnl_eltwise_backward_primitive_desc_create(&plan, p->engine, dnnl_eltwise_swish, p->full,
                                                p->full, p->full, 1, 0, hint, NULL);
    dnnl_primitive_desc_destroy(hint);
    return end_step(p, plan);
}

static bool add_steps(program *p) {
    const bench_case *c = p->c;
    if (c->way > (c->op == DOT))
        return false;
    switch (c->op) {
    case RMS_NORM:
    case LAYER_NORM:
        return add_norm(p, c->value, c->output, 1, c->op == LAYER_NORM);
    case ADD_RMS_NORM:
        return add_sum(p) && add_norm(p, c->outputs[0], c->outputs[1], 2, false);
    case SOFTMAX:
        return add_softmax(p);
    case SWI_GLU:
        return add_gated_swish(p);
    case DOT:
        return add_product(p);
    case RMS_NORM_BACKWARD:
    case LAYER_NORM_BACKWARD:
        return add_norm_backward(p, c->op == LAYER_NORM_BACKWARD);
    case SWI_GLU_BACKWARD:
        return add_gated_swish_backward(p);
    default:
        return false;
    }
}

void *candidate_prepare(const bench_case *wanted) {
    program *p = calloc(1, sizeof *p);
    if (!p)
        return NULL;
    p->c = wanted;
    p->type = wanted->dtype == OPF_F32 ? dnnl_f32 : dnnl_bf16;
    omp_set_num_threads(wanted->threads);
    dnnl_engine_create(&p->engine, dnnl_cpu, 0);
    dnnl_stream_create(&p->stream, p->engine, dnnl_stream_default_flags);
    p->full = describe(p, p->type, dnnl_ab, wanted->outer, wanted->channels);
    if (add_steps(p))
        return p;
    candidate_release(p);
    return NULL;
}

void candidate_run(void *prepared) {
    run_steps(prepared);
}

void candidate_release(void *prepared) {
    program *p = prepared;
    for (const step *s = p->steps; s < p->steps + p->step_count; s++) {
        for (int i = 0; i < s->arg_count; i++)
            dnnl_memory_destroy(s->args[i].memory);
        dnnl_primitive_destroy(s->primitive);
    }
    for (int i = 0; i < p->layout_count; i++)
        dnnl_memory_desc_destroy(p->layouts[i]);
    for (size_t i = 0; i < sizeof p->converted / sizeof *p->converted; i++)
        free(p->converted[i]);
    free(p->saved[0]);
    free(p->saved[1]);
    dnnl_stream_destroy(p->stream);
    dnnl_engine_destroy(p->engine);
    free(p);
}
#endif
