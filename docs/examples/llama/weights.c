#include "weights.h"

#include <opforge/nn/ops.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

/* A tensor in a safetensors file. */
typedef struct stored {
    char name[96];
    opf_dtype dtype;
    int file;
    int64_t offset, rows, row_bytes;
} stored;

/* The name may have a %d, for the layer. A vector counts as one row. */
static stored find(const char *name, int64_t layer, int64_t rows, int64_t columns) {
    stored found = {.rows = rows};
    char dtype[8] = "", shape[48], *rest = NULL;
    snprintf(found.name, sizeof found.name, name, (int)layer);
    found.file = (int)strtol(job_text(found.name), &rest, 10);
    found.offset = strtoll(rest, &rest, 10);
    char wanted[sizeof shape];
    snprintf(wanted, sizeof wanted, "%" PRId64 "x%" PRId64, rows, columns);
    if (sscanf(rest, "%7s %47s", dtype, shape) != 2 || strcmp(shape, wanted) != 0)
        fail("%s is %s, but by config.json it must be %s", found.name, shape, wanted);
    found.dtype = opf_dtype_from_name(dtype);
    found.row_bytes = columns * (int64_t)opf_dtype_size(found.dtype);
    return found;
}

static void read_rows(const stored *from, int64_t row, int64_t count, char *to) {
    for (int64_t done = 0, bytes = count * from->row_bytes, got; done < bytes; done += got) {
        const int64_t offset = from->offset + row * from->row_bytes + done;
        if ((got = pread(from->file, to + done, (size_t)(bytes - done), offset)) <= 0)
            fail("cannot read %s", from->name);
    }
}

/* Those rows, one after the other, widened to f32. */
static void read_as_f32(const place *here, const stored *from, const int64_t *rows, int64_t count,
                        const opf_tensor *to) {
    char *values = zeroed((size_t)count, (size_t)from->row_bytes);
    for (int64_t i = 0; i < count; i++)
        read_rows(from, rows[i], 1, values + i * from->row_bytes);
    opf_tensor *narrow = new_tensor(here->device, from->dtype, to->shape[0]);
    move_in(here, values, narrow);
    CHECK(opfnn_cast(here->context, narrow, NULL, to, &error));
    CHECK(opf_sync(here->context, &error));
    opf_tensor_free(narrow);
}

typedef struct piece {
    const char *name;
    int64_t rows;
} piece;

/* This rank's share of the matrix that the pieces make, one below the other. */
static matrix load_matrix(const place *here, int64_t layers, int64_t columns, const piece *pieces) {
    int64_t all_rows = 0;
    for (const piece *p = pieces; p->name; p++)
        all_rows += p->rows;
    const stored model = find(pieces->name, 0, pieces->rows, columns);
    const int64_t rows = share_of(here, all_rows), size = rows * columns;
    const matrix loaded = {new_tensor(here->device, model.dtype, layers * size), rows, columns};
    for (int64_t layer = 0; layer < layers; layer++) {
        char *values = zeroed((size_t)rows, (size_t)model.row_bytes);
        int64_t top = -here->rank * rows; /* where the piece starts, among this rank's rows */
        for (const piece *p = pieces; p->name; top += p++->rows) {
            const stored from = find(p->name, layer, p->rows, columns);
            if (from.dtype != model.dtype)
                fail("%s is %s, but must be %s, as %s is", from.name, opf_dtype_name(from.dtype),
                     opf_dtype_name(model.dtype), model.name);
            const int64_t begin = top > 0 ? top : 0;
            const int64_t end = top + p->rows < rows ? top + p->rows : rows;
            if (begin < end)
                read_rows(&from, begin - top, end - begin, values + begin * from.row_bytes);
        }
        move_in(here, values, DENSE(loaded.layers, layer * size, size));
    }
    return loaded;
}

#define IN_LAYER(name) "model.layers.%d." name ".weight"
#define PIECES(...) ((const piece[]){__VA_ARGS__, {NULL, 0}})
static const char EMBEDDING[] = "model.embed_tokens.weight";

weights load_weights(const place *here) {
    weights w = {.layers = job_integer("num_hidden_layers"),
                 .hidden = job_integer("hidden_size"),
                 .inner = job_integer("intermediate_size"),
                 .heads = job_integer("num_attention_heads"),
                 .kv_heads = job_integer("num_key_value_heads"),
                 .head_size = job_integer("head_dim"),
                 .vocabulary = job_integer("vocab_size")};
    const int64_t queries = w.heads * w.head_size, keys = w.kv_heads * w.head_size;
    w.qkv = load_matrix(here, w.layers, w.hidden,
                        PIECES({IN_LAYER("self_attn.q_proj"), queries},
                               {IN_LAYER("self_attn.k_proj"), keys},
                               {IN_LAYER("self_attn.v_proj"), keys}));
    w.out = load_matrix(here, w.layers, queries, PIECES({IN_LAYER("self_attn.o_proj"), w.hidden}));
    w.gate = load_matrix(here, w.layers, w.hidden, PIECES({IN_LAYER("mlp.gate_proj"), w.inner}));
    w.up = load_matrix(here, w.layers, w.hidden, PIECES({IN_LAYER("mlp.up_proj"), w.inner}));
    w.down = load_matrix(here, w.layers, w.inner, PIECES({IN_LAYER("mlp.down_proj"), w.hidden}));
    const char *head = job_integer("tie_word_embeddings") ? EMBEDDING : "lm_head.weight";
    w.head = load_matrix(here, 1, w.hidden, PIECES({head, w.vocabulary}));

    w.norms = new_tensor(here->device, OPF_F32, (2 * w.layers + 1) * w.hidden);
    for (int64_t i = 0; i <= 2 * w.layers; i++) {
        const char *name = i == 2 * w.layers ? "model.norm.weight"
                           : i % 2           ? IN_LAYER("post_attention_layernorm")
                                             : IN_LAYER("input_layernorm");
        const stored norm = find(name, i / 2, 1, w.hidden);
        read_as_f32(here, &norm, LIST(0), 1, DENSE(w.norms, i * w.hidden, w.hidden));
    }
    return w;
}

void free_weights(const weights *w) {
    opf_tensor *const all[] = {w->qkv.layers,  w->out.layers,  w->gate.layers, w->up.layers,
                               w->down.layers, w->head.layers, w->norms,       NULL};
    for (size_t i = 0; all[i]; i++)
        opf_tensor_free(all[i]);
}

void embed(const place *here, const weights *w, const int64_t *tokens, int64_t count,
           const opf_tensor *x) {
    const stored table = find(EMBEDDING, 0, w->vocabulary, w->hidden);
    read_as_f32(here, &table, tokens, count, DENSE(x, 0, count * w->hidden));
}
