#include "core/socket.h"

#include <pthread.h>
#include <sys/socket.h>
#include <unistd.h>

enum { FLAGS = SOCK_CLOEXEC | SOCK_NONBLOCK };

static pthread_mutex_t listing = PTHREAD_MUTEX_INITIALIZER;
static LIST_HEAD(, opf_socket) open_sockets;

static void lock_list(void) {
    pthread_mutex_lock(&listing);
}

static void unlock_list(void) {
    pthread_mutex_unlock(&listing);
}

static void close_listed(opf_socket *self) {
    LIST_REMOVE(self, among_open);
    close(self->fd);
    self->fd = -1;
}

static void close_inherited(void) {
    while (!LIST_EMPTY(&open_sockets))
        close_listed(LIST_FIRST(&open_sockets));
    unlock_list();
}

static void watch_forks(void) {
    pthread_atfork(lock_list, unlock_list, close_inherited);
}

static bool list_and_unlock(opf_socket *self, int fd) {
    self->fd = fd;
    if (fd >= 0)
        LIST_INSERT_HEAD(&open_sockets, self, among_open);
    unlock_list();
    return fd >= 0;
}

bool opf_socket_open(opf_socket *self, int family) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, watch_forks);
    lock_list();
    return list_and_unlock(self, socket(family, SOCK_STREAM | FLAGS, 0));
}

bool opf_socket_accept(opf_socket *self, const opf_socket *listener) {
    lock_list();
    return list_and_unlock(self, accept4(listener->fd, NULL, NULL, FLAGS));
}

void opf_socket_close(opf_socket *self) {
    if (self->fd < 0)
        return;
    lock_list();
    close_listed(self);
    unlock_list();
}
