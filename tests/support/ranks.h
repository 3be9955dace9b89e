/* A group of threads, each with a context that holds its membership under the key 0. */
#ifndef TESTS_SUPPORT_RANKS_H
#define TESTS_SUPPORT_RANKS_H

#include "opforge.h"

enum { MAX_RANKS = 40 };

typedef struct team {
    int size;
    size_t stack_bytes; /* of each thread, or 0 for the default */
    opf_group *groups[MAX_RANKS];
    opf_context *contexts[MAX_RANKS];
    opf_error errors[MAX_RANKS]; /* for the body to use; each starts a run as OPF_OK */
} team;

/* cmocka's checks must not be used in a body, which runs on a thread of its own. */
typedef void rank_body(team *all, int rank, void *argument);

team *team_new(int size);
team *team_new_on(opf_device device, int size);
void team_run(team *all, rank_body *body, void *argument);
void team_free(team *all);

/* Fails the test if any rank has an error. */
void assert_team_succeeded(const team *all);

#endif
