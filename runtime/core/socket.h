/* Stream sockets that end with their process. A child of fork() closes its copies, which would keep
 * a name taken, or hide its parent's death. They never block. */
#ifndef OPF_CORE_SOCKET_H
#define OPF_CORE_SOCKET_H

#include <stdbool.h>
#include <sys/queue.h>

/* It must not move while it is open. */
typedef struct opf_socket {
    int fd; /* or -1 */
    LIST_ENTRY(opf_socket) among_open;
} opf_socket;

#define OPF_NO_SOCKET ((opf_socket){.fd = -1})

/* These return false, and set errno, if they cannot. */
bool opf_socket_open(opf_socket *self, int family);
bool opf_socket_accept(opf_socket *self, const opf_socket *listener);

/* It may be closed already. */
void opf_socket_close(opf_socket *self);

#endif
