/* How unrelated processes come to hold the same memory, with nothing in any file system.
 *
 * The first to bind a name in Linux's abstract socket namespace becomes the host. It makes a memfd
 * and passes it to each process of the same user that connects. The kernel frees the name and the
 * memory with their last holder, however that ends. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_RENDEZVOUS_H
#define OPF_COLLECTIVES_TRANSPORTS_RENDEZVOUS_H

#include "core/error.h"
#include "core/socket.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct opf_rendezvous {
    char name[48]; /* cut short; the key stands for all of it */
    uint64_t key;
    opf_socket socket;
    int memory; /* a descriptor, or -1 */
    bool is_host;
} opf_rendezvous;

void opf_rendezvous_init(opf_rendezvous *place, const char *name, uint64_t key);

/* One attempt, which takes a few milliseconds at most. It may leave memory at -1; call it again.
 * A host's memory has that many bytes, all zeros and all reserved. */
opf_status opf_rendezvous_try(opf_rendezvous *place, size_t bytes, opf_error *error);

/* As the host, passes the memory to those who are waiting for it. */
void opf_rendezvous_serve(const opf_rendezvous *place);

/* Frees the name, and keeps the memory. */
void opf_rendezvous_end(opf_rendezvous *place);

#endif
