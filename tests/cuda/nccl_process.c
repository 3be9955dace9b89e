/* One NCCL rank in a process of its own. nccl-processes starts them, and sets the variables. */
#include "cuda/sharded.h"
#include "cuda/suites.h"

#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static int variable(const char *name) {
    const char *text = getenv(name);
    return text ? (int)strtol(text, NULL, 10) : 0;
}

static void pass_id(opf_nccl_id *id, int rank) {
    const char *path = getenv("OPF_TEST_ID_FILE");
    bool is_passed = false;
    for (int attempt = 0; path && !is_passed && attempt < 2000; attempt++, usleep(10000)) {
        FILE *file = fopen(path, rank == 0 ? "w" : "r");
        if (file) {
            is_passed =
                rank == 0 ? fwrite(id, sizeof *id, 1, file) : fread(id, sizeof *id, 1, file);
            fclose(file);
        }
    }
    assert_true(is_passed);
}

/* Freeing a group aborts its communicator, which may still be sending to the other rank. Each rank
 * appends a byte to the id's file once it has its results. */
static void wait_until_all_are_done(int size) {
    const char *path = getenv("OPF_TEST_ID_FILE");
    FILE *file = path ? fopen(path, "a") : NULL;
    assert_true(file && fputc(0, file) == 0 && fclose(file) == 0);
    struct stat facts = {0};
    const off_t wanted = (off_t)sizeof(opf_nccl_id) + size;
    for (int attempt = 0; path && attempt < 2000; attempt++, usleep(10000))
        if (stat(path, &facts) != 0 || facts.st_size == wanted)
            break;
    assert_int_equal(facts.st_size, wanted);
}

static void this_rank_gets_the_cpus_bits(void **state) {
    opf_nccl_id *id = *state;
    const int rank = variable("OPF_TEST_RANK"), size = variable("OPF_TEST_RANKS");
    const int gpu = rank % gpu_count();
    assert_true(rank < size && size <= 2);
    crew *own = crew_new(size, (int[]){gpu, gpu}); /* the other's tensors only give the result */
    opf_group **group = &own->all->groups[rank];
    ASSERT_OK(opf_nccl_id_new(id, &error));
    pass_id(id, rank);
    ASSERT_OK(opf_group_new_nccl(GPU(gpu), id, rank, size, group, &error));
    ASSERT_OK(opf_group_join(*group, 30, &error));
    crew_use_groups(own);

    const int64_t lengths[] = {1, 1003, 1003, 300007};
    for (size_t i = 0; i < 2 * COUNT(lengths); i++) {
        opf_collective_reduce_attrs attrs = sum_attrs(size);
        attrs.communication_hint = i % 2 ? "nccl" : "auto"; /* two terms have only one sum */
        crew_load(own, i % 2 ? OPF_F32 : OPF_BF16, lengths[i / 2], attrs);
        crew_reduce(own->all, rank, own);
        assert_team_succeeded(own->all);
        assert_holds(own->all->contexts[rank], own->outputs[rank], own->wanted);
    }
    check_sharded_calls(own, rank, true);
    wait_until_all_are_done(size);
    crew_free(own);
}

int suite_cuda_nccl_process(void) {
    opf_nccl_id id;
    need_nccl();
    const struct CMUnitTest tests[] = {
        {"this_rank_gets_the_cpus_bits", this_rank_gets_the_cpus_bits, NULL, NULL, &id}};
    return RUN_TESTS(tests, COUNT(tests));
}
