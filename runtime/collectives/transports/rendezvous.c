#include "collectives/transports/rendezvous.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { PAUSE_MILLISECONDS = 2, GUESTS_AT_A_TIME = 64 };

void opf_rendezvous_init(opf_rendezvous *place, const char *name, uint64_t key) {
    *place = (opf_rendezvous){.key = key, .socket = OPF_NO_SOCKET, .memory = -1};
    snprintf(place->name, sizeof place->name, "%s", name);
}

void opf_rendezvous_end(opf_rendezvous *place) {
    opf_socket_close(&place->socket);
    place->is_host = false;
}

/* ---- Both ends */

static opf_status cannot(const char *what, opf_error *error) {
    const bool is_shortage =
        errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS;
    return OPF_FAIL(error, is_shortage ? OPF_RESOURCE_EXHAUSTED : OPF_UNAVAILABLE,
                    "opf_group_join: cannot %s: %s", what, strerror(errno));
}

/* Anyone may bind or connect to an abstract name, so both ends ask the kernel who the other is. */
static bool is_same_user(int connection) {
    struct ucred peer;
    socklen_t size = sizeof peer;
    return getsockopt(connection, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
           peer.uid == geteuid();
}

/* One byte, with room for one descriptor. */
typedef struct envelope {
    char byte;
    struct iovec data;
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(int))];
    struct msghdr message;
} envelope;

static void envelope_init(envelope *e) {
    memset(e, 0, sizeof *e);
    e->data = (struct iovec){&e->byte, 1};
    e->message.msg_iov = &e->data;
    e->message.msg_iovlen = 1;
    e->message.msg_control = e->control;
    e->message.msg_controllen = sizeof e->control;
}

/* ---- The host */

/* Every page is allocated now, so that touching one later cannot raise SIGBUS. */
static int reserve(int memory, size_t bytes) {
    struct rlimit limit;
    if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && limit.rlim_cur < bytes)
        return EFBIG; /* trying would raise SIGXFSZ */
    /* In pieces, since a signal undoes the piece that it interrupts. */
    const size_t piece = 256 << 10;
    for (size_t done = 0; done < bytes;) {
        const size_t length = bytes - done < piece ? bytes - done : piece;
        if (fallocate(memory, 0, (off_t)done, (off_t)length) == 0)
            done += length;
        else if (errno != EINTR)
            return errno;
    }
    return 0;
}

static opf_status become_host(opf_rendezvous *place, size_t bytes, opf_error *error) {
    if (listen(place->socket.fd, SOMAXCONN) != 0)
        return cannot("listen on a local socket", error);
    place->memory = memfd_create("opforge", MFD_CLOEXEC);
    if (place->memory < 0 || fchmod(place->memory, S_IRUSR | S_IWUSR) != 0)
        return cannot("make shared memory", error);
    const int problem = reserve(place->memory, bytes);
    if (problem)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED,
                        "opf_group_join: cannot reserve %zu bytes of shared memory: %s", bytes,
                        strerror(problem));
    place->is_host = true;
    return OPF_OK;
}

void opf_rendezvous_serve(const opf_rendezvous *place) {
    for (int served = 0; place->is_host && served < GUESTS_AT_A_TIME; served++) {
        const int guest = accept4(place->socket.fd, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
        if (guest < 0)
            return;
        envelope e;
        envelope_init(&e);
        struct cmsghdr *rights = (struct cmsghdr *)e.control;
        rights->cmsg_level = SOL_SOCKET;
        rights->cmsg_type = SCM_RIGHTS;
        rights->cmsg_len = CMSG_LEN(sizeof(int));
        memcpy(CMSG_DATA(rights), &place->memory, sizeof(int));
        if (is_same_user(guest))
            sendmsg(guest, &e.message, MSG_NOSIGNAL); /* a guest that misses it comes again */
        close(guest);
    }
}

/* ---- A guest */

static opf_status receive_memory(opf_rendezvous *place, opf_error *error) {
    if (poll(&(struct pollfd){place->socket.fd, POLLIN, 0}, 1, PAUSE_MILLISECONDS) <= 0)
        return OPF_OK;
    envelope e;
    envelope_init(&e);
    const bool has_arrived = recvmsg(place->socket.fd, &e.message, MSG_CMSG_CLOEXEC) == 1;
    const struct cmsghdr *rights = has_arrived ? CMSG_FIRSTHDR(&e.message) : NULL;
    opf_rendezvous_end(place);
    if (rights && rights->cmsg_type == SCM_RIGHTS && rights->cmsg_len == CMSG_LEN(sizeof(int))) {
        memcpy(&place->memory, CMSG_DATA(rights), sizeof(int));
    } else if (has_arrived) {
        errno = EMFILE;
        return cannot("receive the shared memory", error);
    } else { /* the host has gone */
        poll(NULL, 0, PAUSE_MILLISECONDS);
    }
    return OPF_OK;
}

opf_status opf_rendezvous_try(opf_rendezvous *place, size_t bytes, opf_error *error) {
    if (place->socket.fd >= 0)
        return receive_memory(place, error);
    struct sockaddr_un name = {.sun_family = AF_UNIX};
    const int length =
        snprintf(name.sun_path + 1, sizeof name.sun_path - 1, "opforge/%u/%016" PRIx64 "/%s",
                 (unsigned)geteuid(), place->key, place->name);
    const socklen_t size = (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);

    if (!opf_socket_open(&place->socket, AF_UNIX))
        return cannot("make a local socket", error);
    if (bind(place->socket.fd, (struct sockaddr *)&name, size) == 0)
        return become_host(place, bytes, error);
    if (errno != EADDRINUSE)
        return cannot("name a local socket", error);
    if (connect(place->socket.fd, (struct sockaddr *)&name, size) != 0) {
        opf_rendezvous_end(place); /* the host is not listening yet, or no longer */
        poll(NULL, 0, PAUSE_MILLISECONDS);
        return OPF_OK;
    }
    if (!is_same_user(place->socket.fd))
        return OPF_FAIL(error, OPF_ALREADY_EXISTS,
                        "opf_group_join: a process of another user holds the name '%s'",
                        place->name);
    return OPF_OK;
}
