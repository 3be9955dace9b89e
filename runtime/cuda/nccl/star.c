#include "cuda/nccl/star.h"

#include "core/socket.h"

#include <errno.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <sys/random.h>
#include <unistd.h>

enum {
    STRANGER = -1,
    ROOM_FOR_STRANGERS = 16,
    PROBE_SECONDS = 60 /* firewalls forget a connection that is idle for some minutes */
};

static const double ATTEMPT_SECONDS = 2e-3;

typedef struct line {
    opf_socket socket;
    int rank; /* at its other end */
    size_t filled;
    _Alignas(max_align_t) char inbox[OPF_STAR_MESSAGE_BYTES];
} line;

/* The first message each way. */
typedef struct greeting {
    uint64_t key[2];
    int64_t rank;
} greeting;

struct opf_star {
    greeting own;
    int awaited; /* greetings that are still to come */
    bool is_dialling;
    opf_socket listener;
    struct pollfd *polled; /* the bell, and then the lines */
    size_t capacity, used, cursor;
    line lines[];
};

static opf_star *star_new(int rank, int awaited, size_t capacity, const opf_star_card *card) {
    opf_star *self = calloc(1, sizeof *self + capacity * sizeof *self->lines);
    struct pollfd *polled = calloc(capacity + 1, sizeof *polled);
    const int bell = self && polled ? eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK) : -1;
    if (bell < 0) {
        free(self);
        free(polled);
        return NULL;
    }
    polled[0] = (struct pollfd){bell, POLLIN, 0};
    *self = (opf_star){{{card->key[0], card->key[1]}, rank},
                       awaited,
                       .listener = OPF_NO_SOCKET,
                       .polled = polled,
                       .capacity = capacity};
    return self;
}

void opf_star_free(opf_star *self) {
    if (!self)
        return;
    for (size_t i = 0; i < self->used; i++)
        opf_socket_close(&self->lines[i].socket);
    opf_socket_close(&self->listener);
    close(self->polled[0].fd);
    free(self->polled);
    free(self);
}

/* ---- Messages */

void opf_star_send(const opf_star *self, const void *message, size_t bytes) {
    char padded[OPF_STAR_MESSAGE_BYTES] = {0};
    memcpy(padded, message, bytes);
    for (const line *each = self->lines; each < self->lines + self->used; each++)
        if (each->socket.fd >= 0 && each->rank != STRANGER)
            send(each->socket.fd, padded, sizeof padded, MSG_NOSIGNAL);
}

void opf_star_wait(opf_star *self, double seconds) {
    for (size_t i = 0; i < self->used; i++)
        self->polled[i + 1] =
            (struct pollfd){self->lines[i].socket.fd, self->is_dialling ? POLLOUT : POLLIN, 0};
    self->cursor = 0;
    if (poll(self->polled, self->used + 1, seconds < 0 ? -1 : (int)(seconds * 1e3) + 1) > 0)
        eventfd_read(self->polled[0].fd, &(eventfd_t){0});
}

void opf_star_wake(const opf_star *self) {
    eventfd_write(self->polled[0].fd, 1);
}

static line *next_line(opf_star *self, opf_star_event *event) {
    while (self->cursor < self->used) {
        line *from = &self->lines[self->cursor++];
        if (!self->polled[self->cursor].revents)
            continue;
        const ssize_t got =
            recv(from->socket.fd, from->inbox + from->filled, sizeof from->inbox - from->filled, 0);
        const bool has_hung_up = got == 0 || (got < 0 && errno == ECONNRESET);
        if (got > 0)
            from->filled = (from->filled + (size_t)got) % sizeof from->inbox;
        else if (has_hung_up || (errno != EAGAIN && errno != EINTR))
            opf_socket_close(&from->socket);
        *event = (opf_star_event){from->rank, has_hung_up ? NULL : from->inbox};
        if (has_hung_up || (got > 0 && from->filled == 0))
            return from;
    }
    return NULL;
}

bool opf_star_next(opf_star *self, opf_star_event *event) {
    return next_line(self, event) != NULL;
}

/* ---- Forming */

static socklen_t size_of(const opf_address *address) {
    return address->any.sa_family == AF_INET ? sizeof address->v4 : sizeof address->v6;
}

static void tune(const opf_socket *socket) {
    setsockopt(socket->fd, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
    setsockopt(socket->fd, IPPROTO_TCP, TCP_KEEPIDLE, &(int){PROBE_SECONDS}, sizeof(int));
    setsockopt(socket->fd, SOL_SOCKET, SO_KEEPALIVE, &(int){1}, sizeof(int));
}

opf_star *opf_star_listen(int size, opf_address address, opf_star_card *card) {
    *card = (opf_star_card){.address = address};
    if (getentropy(card->key, sizeof card->key) != 0)
        return NULL;
    opf_star *self = star_new(0, size - 1, (size_t)size - 1 + ROOM_FOR_STRANGERS, card);
    socklen_t bytes = size_of(&address);
    if (self && opf_socket_open(&self->listener, address.any.sa_family) &&
        bind(self->listener.fd, &address.any, bytes) == 0 &&
        listen(self->listener.fd, (int)self->capacity) == 0 &&
        getsockname(self->listener.fd, &card->address.any, &bytes) == 0)
        return self;
    opf_star_free(self);
    return NULL;
}

opf_star *opf_star_dial(int rank, const opf_star_card *card) {
    opf_star *self = star_new(rank, 1, 1, card);
    if (!self)
        return NULL;
    opf_socket *socket = &self->lines[self->used++].socket;
    self->is_dialling = true;
    if (opf_socket_open(socket, card->address.any.sa_family) &&
        (connect(socket->fd, &card->address.any, size_of(&card->address)) == 0 ||
         errno == EINPROGRESS))
        return self;
    opf_star_free(self);
    return NULL;
}

/* Returns false if the process is short of descriptors or memory. */
static bool admit_callers(opf_star *self) {
    while (self->listener.fd >= 0 && self->used < self->capacity) {
        line *fresh = &self->lines[self->used];
        if (!opf_socket_accept(&fresh->socket, &self->listener))
            return errno == EAGAIN || errno == ECONNABORTED;
        tune(&fresh->socket);
        fresh->rank = STRANGER;
        self->used++;
    }
    return true;
}

static bool has_key(const opf_star *self, const greeting *heard) {
    return heard && memcmp(heard->key, self->own.key, sizeof heard->key) == 0;
}

static void shut_the_door(opf_star *self) {
    opf_socket_close(&self->listener);
    for (line *each = self->lines; each < self->lines + self->used; each++)
        if (each->rank == STRANGER)
            opf_socket_close(&each->socket);
    opf_star_send(self, &self->own, sizeof self->own);
}

opf_star_state opf_star_form(opf_star *self) {
    if (!admit_callers(self))
        return OPF_STAR_BROKEN;
    opf_star_wait(self, ATTEMPT_SECONDS);
    if (self->is_dialling) {
        if (!self->polled[1].revents)
            return OPF_STAR_FORMING;
        self->is_dialling = false;
        tune(&self->lines[0].socket);
        opf_star_send(self, &self->own, sizeof self->own);
        return self->polled[1].revents == POLLOUT ? OPF_STAR_FORMING : OPF_STAR_BROKEN;
    }
    opf_star_event event;
    for (line *from; self->awaited && (from = next_line(self, &event));) {
        if (has_key(self, event.message)) {
            from->rank = (int)((const greeting *)event.message)->rank;
            self->awaited--;
        } else if (from->rank == STRANGER) {
            opf_socket_close(&from->socket);
        } else {
            return OPF_STAR_BROKEN;
        }
    }
    if (self->awaited)
        return OPF_STAR_FORMING;
    if (self->own.rank == 0)
        shut_the_door(self);
    return OPF_STAR_FORMED;
}
