/* NCCL groups whose ranks are threads, each on a GPU of its own. */
#include "cuda/crew.h"
#include "cuda/suites.h"

#include <dlfcn.h>

static const int gpus[] = {1, 0, 2};

static crew *members_new(int size) {
    if (gpu_count() < (int)COUNT(gpus))
        skip();
    crew *own = crew_new(size, gpus);
    opf_nccl_id id;
    ASSERT_OK(opf_nccl_id_new(&id, &error));
    for (int rank = 0; rank < size; rank++)
        ASSERT_OK(
            opf_group_new_nccl(GPU(gpus[rank]), &id, rank, size, &own->all->groups[rank], &error));
    crew_use_groups(own);
    return own;
}

static void join(team *all, int rank, void *argument) {
    (void)argument;
    opf_group_join(all->groups[rank], 60, &all->errors[rank]);
}

static crew *joined_new(int size) {
    crew *own = members_new(size);
    team_run(own->all, join, NULL);
    assert_team_succeeded(own->all);
    return own;
}

static opf_status call(const crew *own, int rank, opf_error *error) {
    return opf_collective_reduce(own->all->contexts[rank], own->inputs[rank], &own->attrs[rank],
                                 own->outputs[rank], error);
}

static void call_and_wait(team *all, int rank, void *own) {
    if (call(own, rank, &all->errors[rank]) == OPF_OK)
        opf_sync(all->contexts[rank], &all->errors[rank]);
}

static void results_have_the_cpus_bits(void **state) {
    (void)state;
    const int64_t lengths[] = {0, 1, 130, 1003, 1003};
    crew *own = joined_new(3);
    opf_collective_reduce_attrs mean = sum_attrs(3);
    mean.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV;
    for (size_t i = 0; i < 2 * COUNT(lengths); i++) {
        crew_load(own, i % 2 ? OPF_BF16 : OPF_F32, lengths[i / 2], mean);
        crew_run_and_check(own);
    }
    crew_free(own);
}

static void a_permutation_moves_each_tensor(void **state) {
    (void)state;
    crew *own = joined_new(3);
    crew_permute_and_check(own);
    crew_free(own);
}

/* vllm-project/vllm#57042: in rank order 1e8 - 1e8 + 3 is 3, and from the last rank it is 0. */
static void only_the_hint_allows_nccls_own_sum(void **state) {
    (void)state;
    crew *own = joined_new(3);
    opf_collective_reduce_attrs attrs = sum_attrs(3);
    attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV;
    for (int hinted = 0; hinted <= 1; hinted++) {
        float values[] = {1e8F, -1e8F, 3}, got = -1;
        attrs.communication_hint = hinted ? "nccl" : "auto";
        crew_load(own, OPF_F32, 1, attrs);
        for (int rank = 0; rank < 3; rank++)
            ASSERT_OK(opf_tensor_copy(NULL, TENSOR(&values[rank], OPF_F32, 1), own->inputs[rank],
                                      &error));
        team_run(own->all, call_and_wait, own);
        assert_team_succeeded(own->all);
        ASSERT_OK(opf_tensor_copy(NULL, own->outputs[2], TENSOR(&got, OPF_F32, 1), &error));
        assert_true(got == (float)!hinted || (hinted && !is_on_emulator() && got == 1));
    }
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX; /* for which order does not matter */
    for (int divides = 0; divides <= 1; divides++) {
        attrs.final_op =
            divides ? OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV : OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
        crew_load(own, OPF_F32, 301, attrs);
        crew_run_and_check(own);
    }
    crew_free(own);
}

/* NVIDIA/nccl#1417. */
static void ranks_that_differ_are_told_how(void **state) {
    (void)state;
    crew *own = joined_new(2);
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    own->inputs[1]->shape = own->outputs[1]->shape = (int64_t[]){8};
    team_run(own->all, call_and_wait, own);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_ERROR(&own->all->errors[rank], OPF_INVALID_ARGUMENT,
                     "rank 1 has [8], but rank 0 has [9]");
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    crew_run_and_check(own);
    crew_free(own);
}

static void known_calls_that_differ_fail_at_the_next_wait(void **state) {
    (void)state;
    crew *own = joined_new(2);
    for (int instance = 0; instance < 2; instance++) {
        opf_collective_reduce_attrs attrs = sum_attrs(2);
        attrs.instance_key = instance;
        crew_load(own, OPF_F32, 9, attrs);
        crew_run_and_check(own);
    }
    own->attrs[0].instance_key = 0;
    for (int rank = 0; rank < 2; rank++)
        ASSERT_OK(call(own, rank, &error)); /* from one thread, so neither waits */
    for (int rank = 0; rank < 2; rank++)
        ASSERT_FAILS(opf_sync(own->all->contexts[rank], &error), OPF_FAILED_PRECONDITION,
                     "rank 1 and rank 0 made different collective calls");
    crew_free(own);
}

/* NVIDIA/nccl#585: a rank is missing when joining, at a first call, or at a later one. */
static void a_missing_rank_times_out(void **state) {
    (void)state;
    crew *own = members_new(2);
    ASSERT_FAILS(opf_group_join(own->all->groups[0], 0.2, &error), OPF_DEADLINE_EXCEEDED,
                 "timed out after 0.2 s");
    crew_free(own);
    for (int is_known = 0; is_known <= 1; is_known++) {
        own = joined_new(2);
        crew_load(own, OPF_F32, 1024, sum_attrs(2));
        if (is_known)
            crew_run_and_check(own);
        own->attrs[0].timeout_seconds = 0.2;
        call_and_wait(own->all, 0, own);
        ASSERT_ERROR(&own->all->errors[0], OPF_DEADLINE_EXCEEDED, "timed out after 0.2 s");
        ASSERT_FAILS(call(own, 0, &error), OPF_DEADLINE_EXCEEDED, "timed out");
        ASSERT_FAILS(opf_group_reset(own->all->groups[0], 1, &error), OPF_UNIMPLEMENTED,
                     "free the group");
        crew_free(own);
    }
}

static void tensors_on_another_device_are_refused(void **state) {
    (void)state;
    crew *own = joined_new(1);
    opf_context *on_cpu = NULL;
    float value = 1;
    const opf_tensor *tensor = TENSOR(&value, OPF_F32, 1);
    const opf_collective_reduce_attrs attrs = sum_attrs(1);
    ASSERT_OK(opf_context_new(CPU, &on_cpu, &error));
    ASSERT_OK(opf_context_set_group(on_cpu, 0, own->all->groups[0], &error));
    ASSERT_FAILS(opf_collective_reduce(on_cpu, tensor, &attrs, tensor, &error),
                 OPF_FAILED_PRECONDITION, "are on cpu, but the NCCL group is for cuda:1");
    opf_context_free(on_cpu);
    crew_free(own);
}

static void the_per_thread_stream_is_refused(void **state) {
    (void)state;
    crew *own = joined_new(1);
    crew_load(own, OPF_F32, 9, sum_attrs(1));
    ASSERT_OK(opf_context_set_stream(own->all->contexts[0], cudaStreamPerThread, &error));
    ASSERT_FAILS(call(own, 0, &error), OPF_FAILED_PRECONDITION, "stream is cudaStreamPerThread");
    crew_free(own);
}

static void call_or_abort(team *all, int rank, void *own) {
    if (rank == 0)
        call_and_wait(all, rank, own);
    else
        opf_group_abort(all->groups[0], "a test");
}

static void an_abort_ends_a_wait(void **state) {
    (void)state;
    crew *own = joined_new(2);
    crew_load(own, OPF_F32, 9, sum_attrs(2));
    team_run(own->all, call_or_abort, own);
    ASSERT_ERROR(&own->all->errors[0], OPF_CANCELLED, "aborted the group: a test");
    crew_free(own);
}

static void a_call_can_be_captured(void **state) {
    (void)state;
    crew *own = joined_new(2);
    cudaGraph_t graphs[2];
    cudaGraphExec_t runnables[2];
    crew_load(own, OPF_F32, 500, sum_attrs(2));
    crew_run_and_check(own);
    crew_load(own, OPF_F32, 500, sum_attrs(2));
    for (int rank = 0; rank < 2; rank++) {
        ASSERT_CUDA(cudaSetDevice(gpus[rank]));
        ASSERT_CUDA(cudaStreamBeginCapture(own->lanes[rank].stream, cudaStreamCaptureModeRelaxed));
        crew_reduce(own->all, rank, own);
        ASSERT_CUDA(cudaStreamEndCapture(own->lanes[rank].stream, &graphs[rank]));
        ASSERT_CUDA(cudaGraphInstantiate(&runnables[rank], graphs[rank], 0));
    }
    assert_team_succeeded(own->all);
    for (int rank = 0; rank < 2; rank++)
        ASSERT_CUDA(cudaGraphLaunch(runnables[rank], own->lanes[rank].stream));
    for (int rank = 0; rank < 2; rank++)
        assert_holds(own->all->contexts[rank], own->outputs[rank], own->wanted);
    for (int rank = 0; rank < 2; rank++) {
        ASSERT_CUDA(cudaGraphExecDestroy(runnables[rank]));
        ASSERT_CUDA(cudaGraphDestroy(graphs[rank]));
    }
    crew_free(own);
}

typedef struct lender {
    int (*initialise)(void **comm, int size, opf_nccl_id id, int rank, void *config);
    int (*abort)(void *comm);
    opf_nccl_id id;
    void *comms[2];
} lender;

static void initialise(team *all, int rank, void *argument) {
    lender *own = argument;
    if (cudaSetDevice(gpus[rank]) || own->initialise(&own->comms[rank], 2, own->id, rank, NULL))
        all->errors[rank].status = OPF_INTERNAL;
}

static void a_lent_communicator_outlives_its_groups(void **state) {
    (void)state;
    crew *own = members_new(2);
    lender nccl;
    void *library = dlopen("libnccl.so.2", RTLD_NOW);
    *(void **)&nccl.initialise = dlsym(library, "ncclCommInitRankConfig");
    *(void **)&nccl.abort = dlsym(library, "ncclCommAbort");
    ASSERT_OK(opf_nccl_id_new(&nccl.id, &error));
    team_run(own->all, initialise, &nccl);
    assert_team_succeeded(own->all);
    for (int round = 0; round < 2; round++) {
        for (int rank = 0; rank < 2; rank++) {
            opf_group_free(own->all->groups[rank]);
            ASSERT_OK(opf_group_from_nccl(nccl.comms[rank], &own->all->groups[rank], &error));
        }
        crew_use_groups(own);
        crew_load(own, OPF_F64, 777, sum_attrs(2));
        crew_run_and_check(own);
    }
    own->attrs[0].timeout_seconds = 0.2;
    call_and_wait(own->all, 0, own);
    ASSERT_ERROR(&own->all->errors[0], OPF_DEADLINE_EXCEEDED, "timed out");
    for (int rank = 0; rank < 2; rank++)
        assert_int_equal(nccl.abort(nccl.comms[rank]),
                         0); /* a second abort would be a double free */
    ASSERT_CUDA(cudaStreamSynchronize(own->lanes[0].stream));
    ASSERT_FAILS(opf_sync(own->all->contexts[0], &error), OPF_DEADLINE_EXCEEDED, "timed out");
    crew_free(own);
}

int suite_cuda_nccl(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_have_the_cpus_bits),
        cmocka_unit_test(a_permutation_moves_each_tensor),
        cmocka_unit_test(only_the_hint_allows_nccls_own_sum),
        cmocka_unit_test(ranks_that_differ_are_told_how),
        cmocka_unit_test(known_calls_that_differ_fail_at_the_next_wait),
        cmocka_unit_test(a_missing_rank_times_out),
        cmocka_unit_test(tensors_on_another_device_are_refused),
        cmocka_unit_test(the_per_thread_stream_is_refused),
        cmocka_unit_test(an_abort_ends_a_wait),
        cmocka_unit_test(a_call_can_be_captured),
        cmocka_unit_test(a_lent_communicator_outlives_its_groups),
    };
    return RUN_TESTS(tests, COUNT(tests));
}
