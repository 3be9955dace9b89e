/* A TCP connection from each rank to rank 0, the hub. Each carries a few small messages in its
 * life, so a send never has to wait. The hub listens only until the star has formed.
 *
 * One thread at a time may use it, except that others may send and wake while that one waits. */
#ifndef OPF_CUDA_NCCL_STAR_H
#define OPF_CUDA_NCCL_STAR_H

#include "cuda/nccl/interface.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define OPF_STAR_MESSAGE_BYTES 1024

typedef struct opf_star opf_star;

/* What the hub must tell the others, by other means. Whoever lacks the key is turned away. */
typedef struct opf_star_card {
    opf_address address;
    uint64_t key[2];
} opf_star_card;

/* Both return NULL if they cannot. The first is the hub's, and fills in the card. */
opf_star *opf_star_listen(int size, opf_address address, opf_star_card *card);
opf_star *opf_star_dial(int rank, const opf_star_card *card);

typedef enum { OPF_STAR_FORMING, OPF_STAR_FORMED, OPF_STAR_BROKEN } opf_star_state;

/* One attempt, of a few milliseconds. It has formed for a rank only once it has for the hub. */
opf_star_state opf_star_form(opf_star *self);

/* From the hub to all, or from another rank to the hub. */
void opf_star_send(const opf_star *self, const void *message, size_t bytes);

/* Until something comes, or so many seconds have passed, unless that is negative. */
void opf_star_wait(opf_star *self, double seconds);
void opf_star_wake(const opf_star *self);

typedef struct opf_star_event {
    int rank;
    const void *message; /* valid until the next event; NULL if the rank's process has hung up */
} opf_star_event;

/* Takes what the last wait has found. A connection that the network loses only falls silent. */
bool opf_star_next(opf_star *self, opf_star_event *event);

/* NULL is ignored. */
void opf_star_free(opf_star *self);

#endif
