/* Every product of matrices is a Dot of views that repeat. Each number is then the sum along one
 * row, whose order depends on nothing but the row, so its bits are the same on any rank, thread or
 * device, and with any other tokens beside it. */
#include "decoder.h"

#include "llama_ops/ops.h"

#include <opforge/nn/ops.h>

#include <math.h>

enum {
    BATCH = 64,      /* tokens of a prompt that go through the layers together */
    WHOLE_SPAN = 64, /* a row sum is fastest on multiples of this */
    MOST_BUFFERS = 24
};

/* Buffers hold f32, with a row for each token of a batch unless they say otherwise. */
struct decoder {
    const place *here;
    const weights *w;
    double epsilon;
    int64_t position, capacity; /* tokens before this batch, and in all */
    int64_t count;              /* in this batch */

    opf_tensor *x, *normed, *mixed, *scores;
    opf_tensor *qkv, *change, *inner, *logits; /* each row has all the ranks' shares */
    opf_tensor *share, *shares, *host_share, *host_shares, *picked;
    opf_tensor *keys;            /* [layers, kv_heads, capacity, head_size] */
    opf_tensor *values;          /* [layers, kv_heads, head_size, capacity], as Dot reads them */
    opf_tensor *cosines, *sines; /* [capacity, head_size / 2] */
    opf_tensor *lengths;         /* i32 [capacity]: how many tokens each can see */

    opf_tensor *buffers[MOST_BUFFERS];
    size_t buffer_count;
};

/* ---- Products, of which each rank computes its share */

static int64_t width_of(const decoder *d, const matrix *m) {
    return m->rows * d->here->ranks;
}

/* A layer's matrix once for each token; each token's vector for all its rows; this rank's results.
 */
#define MATRIX(d, m, layer)                                                                      \
    VIEW((m)->layers, (layer) * (m)->rows * (m)->columns, ((d)->count, (m)->rows, (m)->columns), \
         (0, (m)->columns, 1))
#define VECTORS(d, m, x, pitch) VIEW(x, 0, ((d)->count, 1, (m)->columns), (pitch, 0, 1))
#define SHARE(d, m, y) DENSE((d)->here->ranks > 1 ? (d)->share : (y), 0, (d)->count, (m)->rows)

/* Gives every rank all of y. GPUs in different processes meet in the host's memory. */
static void join_shares(const decoder *d, const matrix *m, const opf_tensor *y) {
    const place *here = d->here;
    const int64_t ranks = here->ranks, size = d->count * m->rows;
    if (ranks == 1)
        return;
    const opf_tensor *own = DENSE(d->share, 0, size);
    const opf_tensor *all = DENSE(d->count > 1 ? d->shares : y, 0, ranks * size);
    opfnn_collective_gather_attrs group = OPFNN_COLLECTIVE_GATHER_ATTRS_INIT;
    group.group_size = ranks;
    if (here->device.type == OPF_CPU) {
        CHECK(opfnn_collective_gather(here->host, own, &group, all, &error));
    } else {
        const opf_tensor *sent = DENSE(d->host_share, 0, size);
        const opf_tensor *received = DENSE(d->host_shares, 0, ranks * size);
        CHECK(opf_tensor_copy(here->context, own, sent, &error));
        CHECK(opfnn_collective_gather(here->host, sent, &group, received, &error));
        CHECK(opf_tensor_copy(here->context, received, all, &error));
    }
    if (d->count > 1)
        CHECK(opfnn_cast(here->context, DENSE(all, 0, ranks, d->count, m->rows), NULL,
                         VIEW(y, 0, (ranks, d->count, m->rows), (m->rows, width_of(d, m), 1)),
                         &error));
}

static void project(const decoder *d, const matrix *m, int64_t layer, const opf_tensor *x,
                    int64_t pitch, const opf_tensor *y) {
    CHECK(opfnn_dot(d->here->context, MATRIX(d, m, layer), VECTORS(d, m, x, pitch), NULL,
                    SHARE(d, m, y), &error));
    join_shares(d, m, y);
}

/* ---- A layer */

/* Turns the queries in place, and the keys on their way into the cache. Adds the values to it. */
static void remember(const decoder *d, int64_t cache) {
    opf_context *context = d->here->context;
    const int64_t heads = d->w->heads, kv_heads = d->w->kv_heads, size = d->w->head_size;
    const int64_t count = d->count, half = size / 2, pitch = width_of(d, &d->w->qkv);
    const int64_t keys = heads * size, values = keys + kv_heads * size;
    const opf_tensor *cosines = DENSE(d->cosines, d->position * half, count, 1, half);
    const opf_tensor *sines = DENSE(d->sines, d->position * half, count, 1, half);
#define HALVES(offset, heads) VIEW(d->qkv, offset, (count, heads, half), (pitch, size, 1))
#define CACHED(offset)                                                            \
    VIEW(d->keys, cache + d->position * size + (offset), (count, kv_heads, half), \
         (size, d->capacity * size, 1))
    CHECK(opfnn_rope(context, HALVES(0, heads), HALVES(half, heads), cosines, sines, NULL,
                     HALVES(0, heads), HALVES(half, heads), &error));
    CHECK(opfnn_rope(context, HALVES(keys, kv_heads), HALVES(keys + half, kv_heads), cosines, sines,
                     NULL, CACHED(0), CACHED(half), &error));
    for (int64_t token = 0; token < count; token++)
        CHECK(opfnn_cast(
            context, DENSE(d->qkv, token * pitch + values, kv_heads * size), NULL,
            VIEW(d->values, cache + d->position + token, (kv_heads * size), (d->capacity)),
            &error));
}

/* Every rank does all of this. A head of keys and values serves a group of heads of queries. Past
 * a token's own position its scores become zeros, which change no sum. */
static void attend(const decoder *d, int64_t cache) {
    opf_context *context = d->here->context;
    const int64_t kv_heads = d->w->kv_heads, group = d->w->heads / kv_heads, count = d->count;
    const int64_t size = d->w->head_size, head = d->capacity * size;
    const int64_t seen = d->position + count, width = round_up(seen, WHOLE_SPAN);
    CHECK(opfnn_dot(
        context, VIEW(d->keys, cache, (kv_heads, group, count, seen, size), (head, 0, 0, size, 1)),
        VIEW(d->qkv, 0, (kv_heads, group, count, 1, size),
             (group * size, size, width_of(d, &d->w->qkv), 0, 1)),
        NULL,
        VIEW(d->scores, 0, (kv_heads, group, count, seen),
             (group * count * width, count * width, width, 1)),
        &error));

    const opf_tensor *scores = DENSE(d->scores, 0, kv_heads, group, count, 1, width);
    opfnn_masked_softmax_attrs softmax = OPFNN_MASKED_SOFTMAX_ATTRS_INIT;
    softmax.scale = 1 / sqrt((double)size);
    CHECK(opfnn_masked_softmax(context, scores, DENSE(d->lengths, d->position, count, 1), &softmax,
                               scores, &error));

    CHECK(opfnn_dot(
        context,
        VIEW(d->values, cache, (kv_heads, group, count, size, width), (head, 0, 0, d->capacity, 1)),
        scores, NULL,
        VIEW(d->mixed, 0, (kv_heads, group, count, size),
             (group * size, size, d->w->out.columns, 1)),
        &error));
}

/* x += change, and normed is the norm of that. */
static void add_and_norm(const decoder *d, int64_t norm) {
    const int64_t hidden = d->w->hidden;
    const opf_tensor *x = DENSE(d->x, 0, d->count, hidden);
    opfnn_add_rms_norm_attrs attrs = OPFNN_ADD_RMS_NORM_ATTRS_INIT;
    attrs.epsilon = d->epsilon;
    CHECK(opfnn_add_rms_norm(d->here->context,
                             VIEW(d->change, 0, (d->count, hidden), (width_of(d, &d->w->out), 1)),
                             x, DENSE(d->w->norms, norm * hidden, hidden), &attrs, x,
                             DENSE(d->normed, 0, d->count, hidden), &error));
}

static void run_layer(const decoder *d, int64_t layer) {
    const weights *w = d->w;
    const int64_t cache = layer * w->kv_heads * d->capacity * w->head_size;
    project(d, &w->qkv, layer, d->normed, w->hidden, d->qkv);
    remember(d, cache);
    attend(d, cache);
    project(d, &w->out, layer, d->mixed, w->out.columns, d->change);
    add_and_norm(d, 2 * layer + 1);

    CHECK(opf_gated_dot(d->here->context, MATRIX(d, &w->gate, layer), MATRIX(d, &w->up, layer),
                        VECTORS(d, &w->gate, d->normed, w->hidden), NULL,
                        SHARE(d, &w->gate, d->inner), &error));
    join_shares(d, &w->gate, d->inner);
    project(d, &w->down, layer, d->inner, width_of(d, &w->gate), d->change);
    add_and_norm(d, 2 * layer + 2);
}

int64_t decode(decoder *d, const int64_t *tokens, int64_t count) {
    const weights *w = d->w;
    opf_context *context = d->here->context;
    opfnn_rms_norm_attrs attrs = OPFNN_RMS_NORM_ATTRS_INIT;
    attrs.epsilon = d->epsilon;
    for (int64_t done = 0; done < count; done += d->count, d->position += d->count) {
        d->count = count - done < BATCH ? count - done : BATCH;
        embed(d->here, w, tokens + done, d->count, d->x);
        CHECK(opfnn_rms_norm(context, DENSE(d->x, 0, d->count, w->hidden),
                             DENSE(w->norms, 0, w->hidden), &attrs,
                             DENSE(d->normed, 0, d->count, w->hidden), &error));
        for (int64_t layer = 0; layer < w->layers; layer++)
            run_layer(d, layer);
    }

    const opf_tensor *last = DENSE(d->normed, (d->count - 1) * w->hidden, w->hidden);
    d->count = 1;
    project(d, &w->head, 0, last, w->hidden, d->logits);
    int64_t token = 0;
    const opf_tensor on_host = opf_tensor_wrap(&token, OPF_I64, 1, d->picked->shape);
    CHECK(opfnn_arg_max(context, DENSE(d->logits, 0, 1, w->vocabulary), NULL, d->picked, &error));
    CHECK(opf_tensor_copy(context, d->picked, &on_host, &error));
    return token;
}

void read_logits(const decoder *d, float *logits) {
    const opf_tensor on_host = opf_tensor_wrap(logits, OPF_F32, 1, &d->w->vocabulary);
    CHECK(
        opf_tensor_copy(d->here->context, DENSE(d->logits, 0, d->w->vocabulary), &on_host, &error));
}

/* ---- Memory */

static opf_tensor *buffer(decoder *d, opf_device device, opf_dtype dtype, int64_t count) {
    return d->buffers[d->buffer_count++] = new_tensor(device, dtype, count);
}

static opf_tensor *table(decoder *d, opf_dtype dtype, int64_t count, void *values) {
    opf_tensor *made = buffer(d, d->here->device, dtype, count);
    move_in(d->here, values, made);
    return made;
}

static opf_tensor *zeros(decoder *d, int64_t count) {
    return table(d, OPF_F32, count, zeroed((size_t)count, sizeof(float)));
}

static void fill_tables(decoder *d) {
    const int64_t half = d->w->head_size / 2, count = d->capacity * half;
    float *cosines = zeroed((size_t)count, sizeof(float));
    float *sines = zeroed((size_t)count, sizeof(float));
    char *rest = (char *)job_text("frequencies");
    for (int64_t pair = 0; pair < half; pair++) {
        const double frequency = strtod(rest, &rest);
        for (int64_t position = 0; position < d->capacity; position++) {
            cosines[position * half + pair] = (float)cos((double)position * frequency);
            sines[position * half + pair] = (float)sin((double)position * frequency);
        }
    }
    d->cosines = table(d, OPF_F32, count, cosines);
    d->sines = table(d, OPF_F32, count, sines);

    int32_t *lengths = zeroed((size_t)d->capacity, sizeof(int32_t));
    for (int32_t position = 0; position < d->capacity; position++)
        lengths[position] = position + 1;
    d->lengths = table(d, OPF_I32, d->capacity, lengths);
}

decoder *new_decoder(const place *here, const weights *w, int64_t longest) {
    decoder *d = zeroed(1, sizeof *d);
    *d = (decoder){.here = here, .w = w, .epsilon = job_real("rms_norm_eps")};
    d->capacity = round_up(longest, WHOLE_SPAN);
    d->x = zeros(d, BATCH * w->hidden);
    d->normed = zeros(d, BATCH * w->hidden);
    d->mixed = zeros(d, BATCH * w->out.columns);
    d->scores = zeros(d, BATCH * w->heads * d->capacity);
    d->qkv = zeros(d, BATCH * width_of(d, &w->qkv));
    d->change = zeros(d, BATCH * width_of(d, &w->out));
    d->inner = zeros(d, BATCH * width_of(d, &w->gate));
    d->logits = zeros(d, width_of(d, &w->head));
    d->picked = buffer(d, here->device, OPF_I64, 1);
    d->keys = zeros(d, w->layers * w->kv_heads * d->capacity * w->head_size);
    d->values = zeros(d, w->layers * w->kv_heads * d->capacity * w->head_size);
    fill_tables(d);
    if (here->ranks > 1) {
        const int64_t most = BATCH * (w->qkv.rows + w->out.rows + w->gate.rows) + w->head.rows;
        const opf_device host = {OPF_CPU, 0};
        d->share = zeros(d, most);
        d->shares = zeros(d, most * here->ranks);
        d->host_share = buffer(d, host, OPF_F32, most);
        d->host_shares = buffer(d, host, OPF_F32, most * here->ranks);
    }
    return d;
}

void free_decoder(decoder *d) {
    for (size_t i = 0; i < d->buffer_count; i++)
        opf_tensor_free(d->buffers[i]);
    free(d);
}
