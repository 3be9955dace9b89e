/* A link in memory that all the ranks can reach, be they threads or processes. It holds no pointer
 * and no lock, so a rank that dies or stops at any moment leaves nothing for others to wait on.
 * docs/collectives.md gives the memory ordering. */
#ifndef OPF_COLLECTIVES_TRANSPORTS_MEMORY_LINK_H
#define OPF_COLLECTIVES_TRANSPORTS_MEMORY_LINK_H

#include "collectives/link.h"
#include "core/process.h"

/* CPUs fetch cache lines in pairs. */
#define OPF_LINE_PAIR (2 * OPF_CACHE_LINE)

/* The start of the memory, which is all zeros at first. A seat for each rank follows. */
typedef struct opf_link_memory {
    _Alignas(OPF_LINE_PAIR) uint32_t format; /* among processes; this and size never move */
    int size;
    _Atomic uint64_t state; /* who failed the group, how many are resetting, and resets so far */
    _Alignas(OPF_LINE_PAIR) opf_event bell;
    _Alignas(OPF_LINE_PAIR) atomic_int visitors; /* threads that are in their peers' buffers */
    atomic_int members;                          /* threads that have not left */
    atomic_bool has_complaint;
    opf_error complaint; /* from a process that found no seat */
} opf_link_memory;

/* Two posts and two rows follow each seat. */
typedef struct opf_seat {
    _Alignas(OPF_LINE_PAIR) atomic_bool is_taken, has_left, is_resetting;
    opf_error failure; /* valid if the state names this rank */
} opf_seat;

typedef struct opf_member {
    _Alignas(OPF_LINE_PAIR) opf_link link;
    opf_link_memory *memory;
    size_t seat_bytes;
    uint32_t resets;
    int spins;
    /* Unless NULL, called this often during a wait. Returns a rank that died, or OPF_NO_RANK. */
    int (*watch)(struct opf_member *self);
    double watch_seconds;
    atomic_bool is_interrupted; /* failed as this rank since its reset began */
    opf_forkable_lock lock;     /* among the threads that may fail the group as this rank */
} opf_member;

/* For that many ranks. */
size_t opf_link_memory_bytes(int size);

/* self starts as zeros. */
void opf_member_init(opf_member *self, const opf_transport *transport, int rank, int size);

void opf_member_attach(opf_member *self, opf_link_memory *memory);

/* Suits the waiting and the threads to the number of CPUs that all the ranks have together. */
void opf_member_set_cpus(opf_member *self, size_t cpus);

opf_seat *opf_member_seat(const opf_member *self, int rank);

/* OPF_OK, or the reason why the group has failed. */
opf_status opf_member_check(const opf_member *self, const char *caller, opf_error *error);

/* Gives up the seat for good. */
void opf_member_leave(opf_member *self);

/* For the opf_transport of a member. */
void opf_member_fail(opf_group *group, const opf_error *why);
opf_status opf_member_reset(opf_group *group, double timeout, opf_error *error);

/* Fails the group from outside. */
void opf_link_memory_complain(opf_link_memory *memory, const opf_error *why);

#endif
