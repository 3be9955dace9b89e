/* Trains a small classifier, data-parallel: RMSNorm, a SwiGLU layer, a linear one and CrossEntropy,
 * with AdamW and clipping by the global norm. A batch is cut into 8 parts whose gradients are added
 * in pairs, within a rank and then among the ranks, so the number of ranks changes no bit. */
#include "core/error.h"
#include "core/hash.h"
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/numbers.h"
#include "support/ranks.h"

#include <math.h>
#include <stdio.h>

enum { FEATURES = 20, HIDDEN = 36, CLASSES = 4, PARTS = 8, PART_ROWS = 6, STEPS = 24 };
enum { MOST_RANKS = 4 };

typedef struct weights {
    float norm[FEATURES], gate[HIDDEN][FEATURES], up[HIDDEN][FEATURES], out[CLASSES][HIDDEN];
} weights;

/* Gradients and their loss, which are summed together. */
typedef struct slopes {
    weights of;
    float loss;
} slopes;

typedef struct replica {
    weights w, m, s;
    float losses[STEPS];
    int clipped_steps;
} replica;

typedef struct part {
    float x[PART_ROWS][FEATURES];
    int32_t labels[PART_ROWS];
} part;

typedef struct job {
    part parts[PARTS];
    replica replicas[MOST_RANKS];
} job;

#define MATRIX(array) TENSOR(array, OPF_F32, COUNT(array), COUNT((array)[0]))
#define FLAT(floats) TENSOR(&(floats), OPF_F32, sizeof(floats) / sizeof(float))
#define ONE(value) (&(opf_tensor){&(value), OPF_F32, 0, NULL, NULL, {OPF_CPU, 0}})

/* y = a times the transpose of b. */
static opf_status multiply(const opf_tensor *a, const opf_tensor *b, const opf_tensor *y,
                           opf_error *error) {
    const int64_t rows = a->shape[0], columns = b->shape[0], depth = a->shape[1];
    opf_tensor repeated = *TENSOR(a->data, OPF_F32, rows, columns, depth);
    repeated.strides = (int64_t[]){depth, 0, 1};
    return opfnn_dot(NULL, &repeated, b, NULL, y, error);
}

static opf_status transpose(const opf_tensor *x, const opf_tensor *y, opf_error *error) {
    return opf_transpose(NULL, x, TENSOR(((int32_t[]){1, 0}), OPF_I32, 2), NULL, y, error);
}

/* Of y = multiply(x, w). */
static opf_status multiply_backward(const opf_tensor *x, const opf_tensor *w,
                                    const opf_tensor *y_grad, const opf_tensor *x_grad,
                                    const opf_tensor *w_grad, opf_error *error) {
    float room[3][HIDDEN * HIDDEN];
    const opf_tensor *w_turned = TENSOR(room[0], OPF_F32, w->shape[1], w->shape[0]);
    const opf_tensor *x_turned = TENSOR(room[1], OPF_F32, x->shape[1], PART_ROWS);
    const opf_tensor *y_turned = TENSOR(room[2], OPF_F32, w->shape[0], PART_ROWS);
    OPF_TRY(transpose(w, w_turned, error));
    OPF_TRY(transpose(x, x_turned, error));
    OPF_TRY(transpose(y_grad, y_turned, error));
    OPF_TRY(multiply(y_grad, w_turned, x_grad, error));
    return multiply(y_turned, x_turned, w_grad, error);
}

typedef struct activations {
    float normed[PART_ROWS][FEATURES], gate[PART_ROWS][HIDDEN], up[PART_ROWS][HIDDEN];
    float hidden[PART_ROWS][HIDDEN], logits[PART_ROWS][CLASSES], losses[PART_ROWS];
} activations;

static opf_status forward(weights *w, part *p, activations *a, opf_error *error) {
    OPF_TRY(opfnn_rms_norm(NULL, MATRIX(p->x), FLAT(w->norm), NULL, MATRIX(a->normed), error));
    OPF_TRY(multiply(MATRIX(a->normed), MATRIX(w->gate), MATRIX(a->gate), error));
    OPF_TRY(multiply(MATRIX(a->normed), MATRIX(w->up), MATRIX(a->up), error));
    OPF_TRY(opfnn_swi_glu(NULL, MATRIX(a->gate), MATRIX(a->up), NULL, MATRIX(a->hidden), error));
    OPF_TRY(multiply(MATRIX(a->hidden), MATRIX(w->out), MATRIX(a->logits), error));
    return opfnn_cross_entropy(NULL, MATRIX(a->logits), TENSOR(p->labels, OPF_I32, PART_ROWS), NULL,
                               FLAT(a->losses), error);
}

static opf_status slopes_of_part(weights *w, part *p, slopes *found, opf_error *error) {
    activations a, grad;
    float through_up[PART_ROWS][FEATURES];
    OPF_TRY(forward(w, p, &a, error));
    found->loss = 0;
    for (size_t row = 0; row < PART_ROWS; row++) {
        grad.losses[row] = 1.0F / (PARTS * PART_ROWS);
        found->loss += a.losses[row] * grad.losses[row];
    }
    OPF_TRY(opfnn_cross_entropy_backward(NULL, MATRIX(a.logits),
                                         TENSOR(p->labels, OPF_I32, PART_ROWS), FLAT(grad.losses),
                                         NULL, MATRIX(grad.logits), error));
    OPF_TRY(multiply_backward(MATRIX(a.hidden), MATRIX(w->out), MATRIX(grad.logits),
                              MATRIX(grad.hidden), MATRIX(found->of.out), error));
    OPF_TRY(opfnn_swi_glu_backward(NULL, MATRIX(a.gate), MATRIX(a.up), MATRIX(grad.hidden), NULL,
                                   MATRIX(grad.gate), MATRIX(grad.up), error));
    OPF_TRY(multiply_backward(MATRIX(a.normed), MATRIX(w->gate), MATRIX(grad.gate),
                              MATRIX(grad.normed), MATRIX(found->of.gate), error));
    OPF_TRY(multiply_backward(MATRIX(a.normed), MATRIX(w->up), MATRIX(grad.up), MATRIX(through_up),
                              MATRIX(found->of.up), error));
    OPF_TRY(opf_add_v2(NULL, FLAT(grad.normed), FLAT(through_up), NULL, FLAT(grad.normed), error));
    return opfnn_rms_norm_backward(NULL, MATRIX(p->x), FLAT(w->norm), MATRIX(grad.normed), NULL,
                                   MATRIX(grad.normed), FLAT(found->of.norm), error);
}

static opf_status slopes_of_parts(weights *w, part *parts, int count, slopes *sum,
                                  opf_error *error) {
    if (count == 1)
        return slopes_of_part(w, parts, sum, error);
    slopes other;
    OPF_TRY(slopes_of_parts(w, parts, count / 2, sum, error));
    OPF_TRY(slopes_of_parts(w, parts + count / 2, count / 2, &other, error));
    return opf_add_v2(NULL, FLAT(*sum), FLAT(other), NULL, FLAT(*sum), error);
}

static opf_status update(replica *r, weights *slope, int step, opf_error *error) {
    float squares = 0, rate = 0.03F, count = (float)step + 1;
    OPF_TRY(opfnn_sum_squares(NULL, FLAT(*slope), NULL, ONE(squares), error));
    float scale = fminf(1, 0.5F / sqrtf(squares));
    r->clipped_steps += scale < 1;
    return opfnn_adam_w(NULL, FLAT(r->w), FLAT(*slope), FLAT(r->m), FLAT(r->s), ONE(rate),
                        ONE(count), ONE(scale), NULL, FLAT(r->w), FLAT(r->m), FLAT(r->s), error);
}

static opf_status train(job *j, opf_context *context, int rank, int ranks, opf_error *error) {
    replica *r = &j->replicas[rank];
    opf_collective_reduce_attrs sum = OPF_COLLECTIVE_REDUCE_ATTRS_INIT;
    sum.group_size = ranks;
    sum.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
    sum.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
    sum.order = OPF_COLLECTIVE_REDUCE_ORDER_PAIRS;
    sum.timeout_seconds = 120;
    for (int step = 0, own = PARTS / ranks; step < STEPS; step++) {
        slopes total;
        OPF_TRY(slopes_of_parts(&r->w, &j->parts[(size_t)rank * own], own, &total, error));
        OPF_TRY(opf_collective_reduce(context, FLAT(total), &sum, FLAT(total), error));
        r->losses[step] = total.loss;
        OPF_TRY(update(r, &total.of, step, error));
    }
    return OPF_OK;
}

static void train_as_rank(team *all, int rank, void *argument) {
    train(argument, all->contexts[rank], rank, all->size, &all->errors[rank]);
}

/* The classes are the quadrants of the first two features. */
static job *new_job(void) {
    job *j = must_calloc(1, sizeof *j);
    uint64_t random = 18;
    for (part *p = j->parts; p < j->parts + PARTS; p++) {
        fill_with_fractions(OPF_F32, p->x, sizeof p->x / sizeof(float), &random);
        for (size_t row = 0; row < PART_ROWS; row++)
            p->labels[row] = 2 * (p->x[row][0] > 0) + (p->x[row][1] > 0);
    }
    fill_with_fractions(OPF_F32, &j->replicas[0].w, sizeof(weights) / sizeof(float), &random);
    for (int rank = 1; rank < MOST_RANKS; rank++)
        j->replicas[rank] = j->replicas[0];
    return j;
}

/* test_suites.py compares the digest among instruction sets and compilers. */
static void the_loss_falls_and_the_ranks_change_no_weight(void **state) {
    (void)state;
    uint64_t digest = 0;
    for (int ranks = 1; ranks <= MOST_RANKS; ranks *= 2) {
        job *j = new_job();
        team *all = team_new(ranks);
        team_run(all, train_as_rank, j);
        assert_team_succeeded(all);
        for (const replica *r = j->replicas; r < j->replicas + ranks; r++) {
            if (!(r->losses[STEPS - 1] < r->losses[0] / 20))
                FAIL("the loss went from %g to %g", r->losses[0], r->losses[STEPS - 1]);
            assert_true(r->clipped_steps > 0 && r->clipped_steps < STEPS);
            const uint64_t own = opf_hash_bytes(0, &r->w, sizeof r->w);
            digest = ranks == 1 ? own : digest;
            assert_true(own == digest);
        }
        team_free(all);
        free(j);
    }
    printf("digest of weights: %016llx\n", (unsigned long long)digest);
}

int suite_training(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_loss_falls_and_the_ranks_change_no_weight)};
    return RUN_TESTS(tests, COUNT(tests));
}
