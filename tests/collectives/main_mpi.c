/* Usage: mpirun -n 8 PROGRAM SCENARIO...
 * A program that runs MPI itself. It splits the world to make groups of every size, and sends
 * everything through MPI. Its own messages must not get mixed up with the library's. */
#include "collectives/scenario.h"

#include <mpi.h>

static player nobody = {.rank = -1};

static void in_communicator(const scenario *what, void *communicator) {
    opf_group *groups[2];
    for (size_t i = 0; i < COUNT(groups); i++)
        CHECK_OK(&nobody, opf_group_new_mpi(communicator, sizeof(MPI_Comm), OPF_MPI_NO_SHM,
                                            &groups[i], &nobody.error));
    play_as(groups[0], groups[1], what);
}

static void check_refusals(void) {
    opf_group *group = NULL;
    MPI_Comm none = MPI_COMM_NULL;
    CHECK_FAILS(&nobody, opf_group_new_mpi(&none, sizeof(MPI_Comm), 0, &group, &nobody.error),
                OPF_INVALID_ARGUMENT, "MPI_COMM_NULL");
    CHECK_FAILS(&nobody, opf_group_new_mpi(&none, 1, 0, &group, &nobody.error),
                OPF_INVALID_ARGUMENT, "the communicator's size");
}

int main(int argc, char **argv) {
    int level = 0, rank = 0, size = 0;
    MPI_Init_thread(&argc, &argv, MPI_THREAD_MULTIPLE, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    opf_group *outliving = NULL;
    CHECK_OK(&nobody, opf_group_new_mpi(NULL, 0, OPF_MPI_NO_SHM, &outliving, &nobody.error));
    CHECK_OK(&nobody, opf_group_join(outliving, 120, &nobody.error));
    check_refusals();

    /* All at the start, because some MPIs spin while they wait for ranks that are still playing. */
    MPI_Comm parts[5];
    for (int first = 0; first < (int)COUNT(parts); first++)
        MPI_Comm_split(MPI_COMM_WORLD, rank < first, rank, &parts[first]);
    for (size_t i = 0; i < COUNT(parts); i++) {
        int ranks = 0, stray = 0;
        MPI_Comm_size(parts[i], &ranks);
        for_each_scenario(ranks, argv + 1, in_communicator, &parts[i]);
        MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, parts[i], &stray, MPI_STATUS_IGNORE);
        CHECK(&nobody, !stray);
        MPI_Comm_free(&parts[i]);
    }
    MPI_Finalize();

    CHECK(&nobody, opf_group_reset(outliving, 1, &nobody.error) == OPF_FAILED_PRECONDITION);
    opf_group_free(outliving);
    CHECK_FAILS(&nobody, opf_group_new_mpi(NULL, 0, 0, &outliving, &nobody.error),
                OPF_INVALID_ARGUMENT, "MPI has been finalised");
    return 0;
}
