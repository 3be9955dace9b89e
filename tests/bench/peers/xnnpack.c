/* The recent XNNPACK that PyTorch's library carries: its broadcasting add and its sum. It has no
 * bf16 and no fused Relu. The operator is made and set up once. */
#include "../candidate.h"

#ifdef BESIDE_PYTORCH /* or else xnnpack.h is the system's, with another interface */
#include <stdlib.h>
#include <xnnpack.h>

typedef struct prepared_op {
    xnn_operator_t op;
    pthreadpool_t pool;
    void *workspace;
} prepared_op;

const char *candidate_version(void) {
    return "as in PyTorch";
}

static bool prepare_add(prepared_op *made, const bench_case *c, enum xnn_datatype type) {
    const size_t full[] = {c->outer, c->channels, c->plane}, channels[] = {1, c->channels, 1};
    return !xnn_create_binary_elementwise_nd(xnn_binary_add, type, NULL, NULL, NULL, 0,
                                             &made->op) &&
           !xnn_reshape_binary_elementwise_nd(made->op, 3, full, 3, channels, made->pool) &&
           !xnn_setup_binary_elementwise_nd(made->op, c->value, c->bias, c->output);
}

static bool prepare_sum(prepared_op *made, const bench_case *c, enum xnn_datatype type) {
    const size_t full[] = {c->outer, c->channels, c->plane};
    const int64_t axes[] = {0, 2};
    const size_t has_planes = c->plane > 1;
    size_t bytes = 0, alignment = 0;
    return !xnn_create_reduce_nd(xnn_reduce_sum, type, NULL, NULL, 0, &made->op) &&
           !xnn_reshape_reduce_nd(made->op, 1 + has_planes, axes, 2 + has_planes, full, &bytes,
                                  &alignment, made->pool) &&
           (made->workspace = aligned_alloc(4096, (bytes / 4096 + 1) * 4096)) != NULL &&
           !xnn_setup_reduce_nd(made->op, made->workspace, c->value, c->output);
}

void *candidate_prepare(const bench_case *c) {
    if (c->op > BIAS_ADD_GRAD || c->dtype == OPF_BF16 || xnn_initialize(NULL) != xnn_status_success)
        return NULL;
    if (c->op == BIAS_ADD_GRAD && c->dtype == OPF_F32) /* it crashes in PyTorch 2.10's build */
        return NULL;
    prepared_op *made = calloc(1, sizeof *made);
    if (!made)
        return NULL;
    made->pool = c->threads > 1 ? pthreadpool_create((size_t)c->threads) : NULL;
    const enum xnn_datatype type = c->dtype == OPF_F32 ? xnn_datatype_fp32 : xnn_datatype_fp16;
    if ((c->op == BIAS_ADD ? prepare_add : prepare_sum)(made, c, type))
        return made;
    candidate_release(made);
    return NULL;
}

void candidate_run(void *prepared) {
    const prepared_op *own = prepared;
    xnn_run_operator(own->op, own->pool);
}

void candidate_release(void *prepared) {
    prepared_op *own = prepared;
    if (own->op)
        xnn_delete_operator(own->op);
    pthreadpool_destroy(own->pool);
    free(own->workspace);
    free(own);
}
#endif
