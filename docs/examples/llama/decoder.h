/* One sequence on its way through the model. */
#ifndef LLAMA_DECODER_H
#define LLAMA_DECODER_H

#include "weights.h"

typedef struct decoder decoder;

/* For a sequence of up to that many tokens. It borrows the place and the weights. */
decoder *new_decoder(const place *here, const weights *w, int64_t longest);
void free_decoder(decoder *d);

/* Adds one or more tokens to the sequence, and returns the likeliest one to follow. */
int64_t decode(decoder *d, const int64_t *tokens, int64_t count);

/* Copies out what that token was picked from: a float for each word of the vocabulary. */
void read_logits(const decoder *d, float *logits);

#endif
