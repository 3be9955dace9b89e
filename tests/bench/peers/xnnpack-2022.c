/* XNNPACK's broadcasting add, whose clamp serves as the Relu, through the operator API that Debian
 * 12 ships. It has no bf16 and no sum. The operator is made and set up once. */
#include "../candidate.h"

#if __has_include(<xnnpack.h>)
#include <math.h>
#include <stdlib.h>
#include <xnnpack.h>

typedef struct adder {
    xnn_operator_t op;
    pthreadpool_t pool;
} adder;

const char *candidate_version(void) {
    return "as packaged by the system";
}

void *candidate_prepare(const bench_case *c) {
    if ((c->op != BIAS_ADD && c->op != BIAS_ADD_RELU) || c->dtype == OPF_BF16 ||
        xnn_initialize(NULL) != xnn_status_success)
        return NULL;
    adder *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->pool = c->threads > 1 ? pthreadpool_create((size_t)c->threads) : NULL;
    const size_t full[] = {c->outer, c->channels, c->plane}, channels[] = {1, c->channels, 1};
    const float least = c->op == BIAS_ADD_RELU ? 0 : -INFINITY;
    const bool is_ready = c->dtype == OPF_F32
                              ? !xnn_create_add_nd_f32(least, INFINITY, 0, &made->op) &&
                                    !xnn_setup_add_nd_f32(made->op, 3, full, 3, channels, c->value,
                                                          c->bias, c->output, made->pool)
                              : !xnn_create_add_nd_f16(least, INFINITY, 0, &made->op) &&
                                    !xnn_setup_add_nd_f16(made->op, 3, full, 3, channels, c->value,
                                                          c->bias, c->output, made->pool);
    if (is_ready)
        return made;
    candidate_release(made);
    return NULL;
}

void candidate_run(void *prepared) {
    const adder *own = prepared;
    xnn_run_operator(own->op, own->pool);
}

void candidate_release(void *prepared) {
    adder *own = prepared;
    if (own->op)
        xnn_delete_operator(own->op);
    pthreadpool_destroy(own->pool);
    free(own);
}
#endif
