/* Each rank of an all_reduce finishes a slice, and must find its part of the inputs that repeat.
 * The op is of tests/specs. */
#include "cuda/nccl_crew.h"
#include "cuda/suites.h"

enum { RANKS = 2, OUTER = 3, REPEATS = 7, COLUMNS = 3336 };

typedef struct operands {
    opf_tensor *x, *spread, *single;
} operands;

static void run_in_place(team *all, int rank, void *argument) {
    const operands *own = (const operands *)argument + rank;
    opf_error *error = &all->errors[rank];
    opf_eager *eager = NULL;
    if (opf_eager_new(all->contexts[rank], "RepeatsInAllReduce", &eager, error) == OPF_OK &&
        opf_eager_set_int(eager, "group_size", RANKS, error) == OPF_OK &&
        opf_eager_add_input(eager, own->x, error) == OPF_OK &&
        opf_eager_add_input(eager, own->spread, error) == OPF_OK &&
        opf_eager_add_input(eager, own->single, error) == OPF_OK)
        opf_eager_execute_into(eager, (const opf_tensor *[]){own->x}, 1, error);
    opf_eager_free(eager);
}

static void check_slices(crew *own) {
    opf_tensor *x = seeded(1, OPF_F32, SHAPE(OUTER, REPEATS, COLUMNS));
    opf_tensor *spread = seeded(2, OPF_F32, SHAPE(OUTER, 1, COLUMNS));
    opf_tensor *single = seeded(3, OPF_F32, 0, NULL);
    operands of_rank[RANKS];
    for (int rank = 0; rank < RANKS; rank++) {
        const opf_device gpu = GPU(own->gpus[rank]);
        of_rank[rank] = (operands){copy_of(NULL, x, gpu), copy_of(NULL, spread, gpu),
                                   copy_of(NULL, single, gpu)};
    }
    team_run(own->all, run_in_place, of_rank);
    assert_team_succeeded(own->all);

    float *wanted = x->data;
    for (size_t i = 0; i < opf_tensor_elements(x); i++)
        wanted[i] = (wanted[i] + wanted[i]) * *(float *)single->data +
                    ((float *)spread->data)[i / COLUMNS / REPEATS * COLUMNS + i % COLUMNS];
    for (int rank = 0; rank < RANKS; rank++)
        assert_holds(own->all->contexts[rank], of_rank[rank].x, x);
    for (int rank = 0; rank < RANKS; rank++)
        FREE_TENSORS(of_rank[rank].x, of_rank[rank].spread, of_rank[rank].single);
    FREE_TENSORS(x, spread, single);
    crew_free(own);
}

static void on_peers(void **state) {
    (void)state;
    crew *own = crew_new(RANKS, (int[]){0, 1});
    ASSERT_OK(opf_group_new_threads(RANKS, own->all->groups, &error));
    crew_use_groups(own);
    check_slices(own);
}

static void over_nccl(void **state) {
    (void)state;
    check_slices(joined_new(RANKS));
}

int suite_cuda_slices(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(on_peers), cmocka_unit_test(over_nccl)};
    return RUN_TESTS(tests, COUNT(tests));
}
