/* NCCL groups that work, with as many ranks as there are GPUs: one will do. Ranks are threads. */
#include "cuda/nccl_crew.h"
#include "cuda/sharded.h"
#include "cuda/suites.h"

static void results_have_the_cpus_bits(void **state) {
    (void)state;
    const int64_t lengths[] = {0, 1, 130, 1003, 1003};
    crew *own = joined_new(most_ranks());
    opf_collective_reduce_attrs mean = sum_attrs(most_ranks());
    mean.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV;
    for (size_t i = 0; i < 2 * COUNT(lengths); i++) {
        crew_load(own, i % 2 ? OPF_BF16 : OPF_F32, lengths[i / 2], mean);
        crew_run_and_check(own);
    }
    crew_free(own);
}

static void a_permutation_moves_each_tensor(void **state) {
    (void)state;
    crew *own = joined_new(most_ranks());
    crew_permute_and_check(own);
    crew_free(own);
}

static void the_collectives_of_a_sharded_model_have_the_cpus_bits(void **state) {
    (void)state;
    crew *own = joined_new(most_ranks());
    check_sharded_calls(own, EVERY_RANK, true);
    for (sharded_op op = 0; op < BARRIER; op++)
        check_sharded_call(own, EVERY_RANK,
                           (sharded_call){op, OPF_F16, 3, 40, .is_captured = true});
    crew_free(own);
}

/* Fewer ranks have only one order. */
static void four_ranks_merge_in_pairs(void **state) {
    (void)state;
    crew *own = joined_new(4);
    const sharded_op merges[] = {SUM, NORM, SCATTER};
    for (size_t i = 0; i < COUNT(merges); i++)
        check_sharded_call(own, EVERY_RANK, (sharded_call){merges[i], OPF_F32, 2, .columns = 136});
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
    crew_free(own);
}

static void nccls_own_maximum_has_the_cpus_bits(void **state) {
    (void)state;
    crew *own = joined_new(most_ranks());
    opf_collective_reduce_attrs attrs = sum_attrs(most_ranks());
    attrs.communication_hint = "nccl";
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX;
    for (int divides = 0; divides <= 1; divides++) {
        attrs.final_op =
            divides ? OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV : OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
        crew_load(own, OPF_F32, 301, attrs);
        crew_run_and_check(own);
    }
    crew_free(own);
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
                 OPF_FAILED_PRECONDITION, "are on cpu, but the NCCL group is for cuda:");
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

/* First with no call before it, so that NCCL connects and the workspace grows meanwhile. */
static void a_call_can_be_captured(void **state) {
    (void)state;
    const int size = most_ranks();
    crew *own = joined_new(size);
    for (int round = 0; round < 2; round++) {
        recording recordings[MAX_CREW];
        crew_load(own, OPF_F32, 500, sum_attrs(size));
        record_all(own, recordings);
        for (int rank = 0; rank < size; rank++)
            ASSERT_CUDA(cudaGraphLaunch(recordings[rank].runnable, own->lanes[rank].stream));
        for (int rank = 0; rank < size; rank++)
            assert_holds(own->all->contexts[rank], own->outputs[rank], own->wanted);
        for (int rank = 0; rank < size; rank++)
            recording_free(&recordings[rank]);
    }
    crew_free(own);
}

static void a_lent_communicator_outlives_its_groups(void **state) {
    (void)state;
    const int size = most_ranks();
    for (int blocks = 0; blocks <= 1; blocks++) {
        crew *own = members_new(size);
        const lender nccl = lender_new(own, blocks);
        for (int round = 0; round < 2; round++) {
            borrow_groups(own, &nccl);
            crew_load(own, OPF_F64, 777, sum_attrs(size));
            crew_run_and_check(own);
        }
        crew_free(own);
        abort_all(&nccl);
    }
}

static void call_with_many_keys(team *all, int rank, void *argument) {
    crew *own = argument;
    for (int key = 0; key < 2200 && all->errors[rank].status == OPF_OK; key++) {
        own->attrs[rank].instance_key = key % 2100;
        call_and_wait(all, rank, own);
    }
}

static void more_kinds_of_call_than_are_remembered_work(void **state) {
    (void)state;
    crew *own = joined_new(most_ranks() > 1 ? 2 : 1);
    crew_load(own, OPF_F32, 0, sum_attrs(own->all->size));
    team_run(own->all, call_with_many_keys, own);
    assert_team_succeeded(own->all);
    crew_load(own, OPF_F32, 9, sum_attrs(own->all->size));
    crew_run_and_check(own);
    crew_free(own);
}

/* Between the marks come an exchange, the merge and an exchange; or with the hint, NCCL's kernel.
 */
static void a_known_call_starts_no_thread_and_no_spare_kernel(void **state) {
    (void)state;
    const int size = most_ranks();
    crew *own = joined_new(size);
    opf_collective_reduce_attrs attrs = sum_attrs(size);
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MAX;
    for (int hinted = 0; hinted <= 1; hinted++) {
        attrs.communication_hint = hinted ? "nccl" : "auto";
        crew_load(own, OPF_F32, 1003, attrs);
        crew_run_and_check(own);
        const size_t threads = emulator_count("emulator_threads");
        const size_t kernels = emulator_count("emulator_kernels");
        for (int rank = 0; rank < size; rank++)
            ASSERT_OK(call(own, rank, &error));
        for (int rank = 0; rank < size; rank++)
            ASSERT_OK(opf_sync(own->all->contexts[rank], &error));
        assert_int_equal(emulator_count("emulator_threads") - threads, 0);
        assert_int_equal(emulator_count("emulator_kernels") - kernels,
                         size * (2 * (size > 1) + (hinted ? 1 : 2 + (size > 1))));
    }
    crew_free(own);
}

int suite_cuda_nccl(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(results_have_the_cpus_bits),
        cmocka_unit_test(a_permutation_moves_each_tensor),
        cmocka_unit_test(the_collectives_of_a_sharded_model_have_the_cpus_bits),
        cmocka_unit_test(four_ranks_merge_in_pairs),
        cmocka_unit_test(only_the_hint_allows_nccls_own_sum),
        cmocka_unit_test(nccls_own_maximum_has_the_cpus_bits),
        cmocka_unit_test(tensors_on_another_device_are_refused),
        cmocka_unit_test(the_per_thread_stream_is_refused),
        cmocka_unit_test(a_call_can_be_captured),
        cmocka_unit_test(a_lent_communicator_outlives_its_groups),
        cmocka_unit_test(more_kinds_of_call_than_are_remembered_work),
        cmocka_unit_test(a_known_call_starts_no_thread_and_no_spare_kernel), /* last: it counts */
    };
    need_nccl();
    return RUN_TESTS(tests, COUNT(tests) - !is_on_emulator());
}
