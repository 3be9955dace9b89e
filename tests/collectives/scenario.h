/* Tests that every rank of a group runs, on whichever transport the program's main has chosen. */
#ifndef TESTS_COLLECTIVES_SCENARIO_H
#define TESTS_COLLECTIVES_SCENARIO_H

#include "support/check.h"

#include <stdio.h>

typedef struct player {
    int rank, size;
    opf_group *group; /* a scenario that frees it sets this to NULL */
    opf_context *context;
    opf_error error;
} player;

typedef struct scenario {
    const char *name;
    void (*play)(player *self);
    int size; /* of the groups that it is for, or 0 for all */
} scenario;

#define SCENARIO(function, size) \
    { #function, function, size }

/* Each list ends with a name of NULL. Those of on_request run only if they are named. */
extern const scenario results[], sharded[], failures[], on_request[];

/* Calls play for each scenario that suits the size and is among the names, or for "all". */
void for_each_scenario(int size, char *const *names, void (*play)(const scenario *, void *),
                       void *argument);

enum { SPARE_KEY = 1, MOST_PLAYERS = 8 };

/* Joins two groups of the same ranks, plays the scenario, and frees them. */
void play_as(opf_group *group, opf_group *spare, const scenario *what);

/* cmocka serves one thread of one process, so a check that fails ends the program instead. */
#define CHECK(self, condition) \
    ((condition) ? (void)0 : check_failed(self, __FILE__, __LINE__, #condition))
#define CHECK_OK(self, call) CHECK(self, (call) == OPF_OK)
#define CHECK_FAILS(self, call, wanted, text) \
    CHECK(self, (call) == (wanted) && strstr((self)->error.message, text))

_Noreturn void check_failed(const player *self, const char *file, int line, const char *condition);

/* The attributes of a plain sum, and calls of CollectiveReduce in place. */
opf_collective_reduce_attrs sum_attrs(const player *self);
opf_status reduce(player *self, const opf_collective_reduce_attrs *attrs, opf_dtype dtype,
                  int64_t length, void *data);
opf_status sum(player *self, opf_dtype dtype, int64_t length, void *data);

/* Sums i32 values that depend on the call's number, and checks the result if the call succeeds. */
opf_status checked_sum(player *self, int64_t length, int number, double timeout);

/* The same for each kind of collective. The larger operand has about length elements of 4 bytes,
 * and a call with an odd number is in place. */
typedef struct call_kind {
    const char *name;
    opf_status (*call)(player *self, int64_t length, int number, double timeout);
} call_kind;

enum { CALL_KINDS = 7 };
extern const call_kind call_kinds[CALL_KINDS];

/* Makes calls that differ only in their values, so that the group can remember them. */
opf_status call_alike(player *self, const call_kind *kind, int times, int64_t length, int number,
                      double timeout);

#endif
