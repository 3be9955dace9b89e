/* Usage: scenarios threads|shm SIZES SCENARIO...    SIZES is a digit for each group to try
 *        scenarios mpi - SCENARIO...                under mpirun; the library initialises MPI */
#include "collectives/scenario.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MOST_RANKS = 8 };

static player nobody = {.rank = -1};

typedef struct part {
    pthread_t thread;
    opf_group *group, *spare;
    const scenario *what;
} part;

static void *play_part(void *argument) {
    const part *own = argument;
    play_as(own->group, own->spare, own->what);
    return NULL;
}

static void on_threads(const scenario *what, void *size) {
    const int ranks = *(int *)size;
    opf_group *groups[MOST_RANKS], *spares[MOST_RANKS];
    part parts[MOST_RANKS];
    CHECK_OK(&nobody, opf_group_new_threads(ranks, groups, &nobody.error));
    CHECK_OK(&nobody, opf_group_new_threads(ranks, spares, &nobody.error));
    for (int rank = 0; rank < ranks; rank++) {
        parts[rank] = (part){.group = groups[rank], .spare = spares[rank], .what = what};
        CHECK(&nobody, pthread_create(&parts[rank].thread, NULL, play_part, &parts[rank]) == 0);
    }
    for (int rank = 0; rank < ranks; rank++)
        pthread_join(parts[rank].thread, NULL);
}

/* Both groups have one name, which is free again as soon as the first has formed. */
static void in_shared_memory(const scenario *what, void *size) {
    const int ranks = *(int *)size;
    char name[32];
    snprintf(name, sizeof name, "scenarios-%ld", (long)getpid());
    for (int rank = 0; rank < ranks; rank++) {
        const pid_t child = fork();
        CHECK(&nobody, child >= 0);
        if (child > 0)
            continue;
        opf_group *group = NULL, *spare = NULL;
        CHECK_OK(&nobody, opf_group_new_shm(name, rank, ranks, &group, &nobody.error));
        CHECK_OK(&nobody, opf_group_new_shm(name, rank, ranks, &spare, &nobody.error));
        play_as(group, spare, what);
        exit(0);
    }
    for (int status = 0; wait(&status) > 0;)
        CHECK(&nobody, status == 0);
}

static void in_the_world(const scenario *what, void *unused) {
    (void)unused;
    opf_group *group = NULL, *spare = NULL;
    CHECK_OK(&nobody, opf_group_new_mpi(NULL, 0, 0, &group, &nobody.error));
    CHECK_OK(&nobody, opf_group_new_mpi(NULL, 0, 0, &spare, &nobody.error));
    play_as(group, spare, what);
}

int main(int argc, char **argv) {
    if (argc < 4)
        return 2;
    if (strcmp(argv[1], "mpi") == 0) {
        opf_group *unjoined = NULL;
        CHECK_OK(&nobody, opf_group_new_mpi(NULL, 0, 0, &unjoined, &nobody.error));
        const int size = opf_group_size(unjoined);
        opf_group_free(unjoined);
        for_each_scenario(size, argv + 3, in_the_world, NULL);
        return 0;
    }
    for (const char *digit = argv[2]; *digit; digit++) {
        int size = *digit - '0';
        CHECK(&nobody, size >= 1 && size <= MOST_RANKS);
        for_each_scenario(size, argv + 3,
                          strcmp(argv[1], "shm") == 0 ? in_shared_memory : on_threads, &size);
    }
    return 0;
}
