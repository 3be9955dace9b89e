#include "support/ranks.h"

#include "support/check.h"

#include <pthread.h>

team *team_new(int size) {
    return team_new_on(CPU, size);
}

team *team_new_on(opf_device device, int size) {
    assert_true(size <= MAX_RANKS);
    team *all = must_calloc(1, sizeof *all);
    all->size = size;
    ASSERT_OK(opf_group_new_threads(size, all->groups, &error));
    for (int rank = 0; rank < size; rank++) {
        ASSERT_OK(opf_context_new(device, &all->contexts[rank], &error));
        ASSERT_OK(opf_context_set_group(all->contexts[rank], 0, all->groups[rank], &error));
    }
    return all;
}

typedef struct start {
    pthread_t thread;
    team *all;
    int rank;
    rank_body *body;
    void *argument;
} start;

static void *enter(void *argument) {
    const start *own = argument;
    own->body(own->all, own->rank, own->argument);
    return NULL;
}

void team_run(team *all, rank_body *body, void *argument) {
    start starts[MAX_RANKS];
    const int size = all->size;
    pthread_attr_t options;
    pthread_attr_init(&options);
    if (all->stack_bytes) /* AArch64 refuses under 128 KiB, and the default stands */
        pthread_attr_setstacksize(&options, all->stack_bytes);
    for (int rank = 0; rank < size; rank++) {
        all->errors[rank] = (opf_error){OPF_OK, "(no error)"};
        starts[rank] = (start){.all = all, .rank = rank, .body = body, .argument = argument};
        assert_int_equal(pthread_create(&starts[rank].thread, &options, enter, &starts[rank]), 0);
    }
    for (int rank = 0; rank < size; rank++)
        pthread_join(starts[rank].thread, NULL);
    pthread_attr_destroy(&options);
}

void team_free(team *all) {
    for (int rank = 0; rank < all->size; rank++) {
        opf_group_free(all->groups[rank]);
        opf_context_free(all->contexts[rank]);
    }
    free(all);
}

void assert_team_succeeded(const team *all) {
    for (int rank = 0; rank < all->size; rank++)
        if (all->errors[rank].status != OPF_OK)
            FAIL("rank %d: %s", rank, all->errors[rank].message);
}
