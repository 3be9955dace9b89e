/* A rank's share of the model. */
#ifndef LLAMA_WEIGHTS_H
#define LLAMA_WEIGHTS_H

#include "tensors.h"

/* Some of the rows of one matrix, for each layer, in the type that the files have. Rows past the
 * matrix's last are zeros. */
typedef struct matrix {
    opf_tensor *layers; /* [layers, rows, columns] */
    int64_t rows, columns;
} matrix;

typedef struct weights {
    int64_t layers, hidden, inner, heads, kv_heads, head_size, vocabulary;
    matrix qkv, out, gate, up, down, head;
    opf_tensor *norms; /* f32 [2 * layers + 1, hidden], in the order of their use */
} weights;

weights load_weights(const place *here);
void free_weights(const weights *w);

/* Reads the tokens' rows of the embedding, which stays in its file, into x as f32. */
void embed(const place *here, const weights *w, const int64_t *tokens, int64_t count,
           const opf_tensor *x);

#endif
