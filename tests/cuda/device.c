/* Devices, memory, streams, the workspace and graph capture. */
#include "cuda/fixtures.h"
#include "cuda/suites.h"

#include <pthread.h>
#include <stdio.h>

/* A BiasAddGrad, which needs workspace. */
typedef struct sum {
    opf_tensor *terms, *result, *wanted;
} sum;

static sum sum_new(uint64_t seed, int64_t rows, int64_t channels) {
    opf_tensor *terms = seeded(seed, OPF_I32, SHAPE(rows, channels));
    sum own = {copy_of(NULL, terms, GPU(0)), NULL, seeded(0, OPF_I32, SHAPE(channels))};
    own.result = copy_of(NULL, own.wanted, GPU(0));
    ASSERT_OK(opf_bias_add_grad(NULL, terms, NULL, own.wanted, &error));
    opf_tensor_free(terms);
    return own;
}

static opf_status sum_run(opf_context *context, const sum *own, opf_error *error) {
    return opf_bias_add_grad(context, own->terms, NULL, own->result, error);
}

static void sum_check_and_free(opf_context *context, sum *own) {
    assert_holds(context, own->result, own->wanted);
    FREE_TENSORS(own->terms, own->result, own->wanted);
}

static void gpus_are_listed_with_name_and_capability(void **state) {
    (void)state;
    struct cudaDeviceProp facts;
    char text[256], wanted[320];
    ASSERT_CUDA(cudaGetDeviceProperties(&facts, 0));
    snprintf(wanted, sizeof wanted, "%s, compute capability %d.%d,", facts.name, facts.major,
             facts.minor);
    ASSERT_OK(opf_device_describe(GPU(0), text, sizeof text, &error));
    assert_memory_equal(text, wanted, strlen(wanted));
    ASSERT_FAILS(opf_device_describe(GPU(gpu_count()), text, sizeof text, &error), OPF_UNAVAILABLE,
                 "there is no device cuda:");
}

static void mistakes_are_named(void **state) {
    (void)state;
    opf_tensor *here = seeded(1, OPF_F32, SHAPE(4)), *there = copy_of(NULL, here, GPU(0));
    opf_tensor *huge = NULL;
    opf_context *on_cpu = NULL;
    lane own = lane_new(0);
    ASSERT_OK(opf_context_new(CPU, &on_cpu, &error));
    ASSERT_FAILS(opf_relu(NULL, there, NULL, here, &error), OPF_INVALID_ARGUMENT,
                 "activations is on cpu, but features is on cuda:0");
    ASSERT_FAILS(opf_relu(on_cpu, there, NULL, there, &error), OPF_INVALID_ARGUMENT,
                 "but the context is for cpu");
    ASSERT_FAILS(opf_context_set_stream(on_cpu, own.stream, &error), OPF_INVALID_ARGUMENT,
                 "must be for a CUDA device");
    ASSERT_FAILS(opf_tensor_new(GPU(0), OPF_U8, SHAPE(1L << 50), &huge, &error),
                 OPF_RESOURCE_EXHAUSTED, "cannot allocate 1125899906842624 bytes on cuda:0");
    ASSERT_FAILS(opf_context_reserve_workspace(own.context, SIZE_MAX / 2, &error),
                 OPF_RESOURCE_EXHAUSTED, "bytes of workspace on cuda:0");
    ASSERT_OK(opf_relu(own.context, there, NULL, there, &error)); /* none of that sticks */
    ASSERT_OK(opf_sync(own.context, &error));
    lane_free(&own);
    opf_context_free(on_cpu);
    FREE_TENSORS(here, there);
}

static void the_callers_pointers_and_stream_work(void **state) {
    (void)state;
    const float given[] = {-1, 2, -3, 4, 5};
    float got[COUNT(given)];
    lane own = lane_new(0);
    opf_tensor tensor = {NULL, OPF_F32, SHAPE(COUNT(given)), NULL, GPU(0)};
    ASSERT_CUDA(cudaMalloc(&tensor.data, sizeof given));
    ASSERT_CUDA(cudaMemcpyAsync(tensor.data, given, sizeof given, cudaMemcpyDefault, own.stream));
    ASSERT_OK(opf_relu(own.context, &tensor, NULL, &tensor, &error));
    ASSERT_CUDA(cudaMemcpyAsync(got, tensor.data, sizeof got, cudaMemcpyDefault, own.stream));
    ASSERT_CUDA(cudaStreamSynchronize(own.stream));
    assert_memory_equal((void *)got, ((float[]){0, 2, 0, 4, 5}), sizeof got);
    ASSERT_CUDA(cudaFree(tensor.data));
    lane_free(&own);
}

/* The emulator runs nothing until it is waited for. */
static void a_call_only_queues_its_work(void **state) {
    (void)state;
    lane own = lane_new(0);
    sum work = sum_new(1, 50, 3);
    opf_tensor *before = copy_of(NULL, work.result, CPU);
    ASSERT_OK(sum_run(own.context, &work, &error));
    assert_holds(NULL, work.result, before);
    ASSERT_OK(opf_sync(own.context, &error));
    sum_check_and_free(NULL, &work);
    opf_tensor_free(before);
    lane_free(&own);
}

static void the_current_device_is_left_as_it_was(void **state) {
    (void)state;
    lane own = lane_new(0);
    int current = -1;
    ASSERT_CUDA(cudaSetDevice(gpu_count() - 1));
    sum work = sum_new(2, 9, 5);
    ASSERT_OK(opf_context_reserve_workspace(own.context, 100, &error));
    ASSERT_OK(sum_run(own.context, &work, &error));
    ASSERT_OK(opf_sync(own.context, &error));
    sum_check_and_free(own.context, &work);
    lane_free(&own);
    ASSERT_CUDA(cudaGetDevice(&current));
    assert_int_equal(current, gpu_count() - 1);
}

static void a_copy_between_gpus_follows_the_work_on_its_source(void **state) {
    (void)state;
    lane own = lane_new(0);
    sum work = sum_new(3, 9, 5);
    ASSERT_OK(sum_run(own.context, &work, &error));
    opf_tensor *copy = copy_of(own.context, work.result, GPU(gpu_count() - 1));
    assert_holds(NULL, copy, work.wanted);
    sum_check_and_free(NULL, &work);
    opf_tensor_free(copy);
    lane_free(&own);
}

static void memory_from_a_pool_can_be_copied_to_another_gpu(void **state) {
    (void)state;
    opf_tensor *wanted = seeded(1, OPF_F32, SHAPE(9));
    const opf_tensor pooled = pooled_copy_of(wanted, 0);
    opf_tensor *copy = copy_of(NULL, &pooled, GPU(gpu_count() - 1));
    assert_holds(NULL, copy, wanted);
    ASSERT_CUDA(cudaFree(pooled.data));
    FREE_TENSORS(wanted, copy);
}

/* The context is new, as it is under torch.cuda.graph, which captures on a stream of its own. */
static void calls_can_be_captured_in_a_graph(void **state) {
    (void)state;
    lane own = lane_new(0);
    sum small = sum_new(4, 70, 3), large = sum_new(5, 130, 9000);
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    ASSERT_CUDA(cudaStreamBeginCapture(own.stream, cudaStreamCaptureModeGlobal));
    ASSERT_OK(opf_add_v2(own.context, small.terms, small.terms, NULL, small.terms, &error));
    ASSERT_OK(sum_run(own.context, &small, &error));
    ASSERT_FAILS(opf_sync(own.context, &error), OPF_FAILED_PRECONDITION, "stream is captured");
    ASSERT_CUDA(cudaStreamEndCapture(own.stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph, 0));

    ASSERT_OK(sum_run(own.context, &large, &error)); /* the graph keeps the smaller workspace */
    for (int launch = 0; launch < 2; launch++) {
        ASSERT_CUDA(cudaGraphLaunch(runnable, own.stream));
        ASSERT_OK(opf_add_v2(NULL, small.wanted, small.wanted, NULL, small.wanted, &error));
    }
    sum_check_and_free(own.context, &small);
    sum_check_and_free(own.context, &large);
    ASSERT_CUDA(cudaGraphExecDestroy(runnable));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    lane_free(&own);
}

static opf_eager *drawing_new(opf_context *context) {
    static int32_t shape[] = {1003};
    opf_eager *eager = NULL;
    ASSERT_OK(opf_eager_new(context, "RandomUniform", &eager, &error));
    ASSERT_OK(opf_eager_add_input(eager, TENSOR(shape, OPF_I32, 1), &error));
    return eager;
}

/* A graph holds one call's place in the stream. The calls around it go on from there. */
static void a_graph_draws_the_same_numbers_at_every_launch(void **state) {
    (void)state;
    lane own = lane_new(0);
    opf_eager *on_cpu = drawing_new(NULL), *on_gpu = drawing_new(own.context);
    opf_tensor *wanted = seeded(0, OPF_F32, SHAPE(1003)), *got = copy_of(NULL, wanted, GPU(0));
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    for (int call = 0; call < 3; call++) {
        const bool is_captured = call == 1;
        ASSERT_OK(opf_eager_execute_into(on_cpu, (const opf_tensor *[]){wanted}, 1, &error));
        if (is_captured)
            ASSERT_CUDA(cudaStreamBeginCapture(own.stream, cudaStreamCaptureModeGlobal));
        ASSERT_OK(opf_eager_execute_into(on_gpu, (const opf_tensor *[]){got}, 1, &error));
        if (is_captured) {
            ASSERT_CUDA(cudaStreamEndCapture(own.stream, &graph));
            ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
            for (int launch = 0; launch < 2; launch++)
                ASSERT_CUDA(cudaGraphLaunch(runnable, own.stream));
        }
        assert_holds(own.context, got, wanted);
    }
    ASSERT_CUDA(cudaGraphExecDestroy(runnable));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    opf_eager_free(on_cpu);
    opf_eager_free(on_gpu);
    FREE_TENSORS(wanted, got);
    lane_free(&own);
}

static void the_workspace_is_handed_from_stream_to_stream(void **state) {
    (void)state;
    lane first = lane_new(0), second = lane_new(0);
    sum earlier = sum_new(6, 300, 3), later = sum_new(7, 300, 3);
    ASSERT_OK(sum_run(first.context, &earlier, &error));
    ASSERT_OK(opf_context_set_stream(first.context, second.stream, &error));
    ASSERT_OK(sum_run(first.context, &later, &error));
    ASSERT_OK(opf_sync(first.context, &error));
    sum_check_and_free(NULL, &earlier); /* done, although nobody waited for its own stream */
    sum_check_and_free(NULL, &later);
    lane_free(&first);
    lane_free(&second);
}

static void *sum_often(void *work) {
    for (int i = 0; i < 10; i++)
        if (sum_run(NULL, work, NULL) != OPF_OK)
            abort();
    return NULL;
}

static void threads_share_the_default_context(void **state) {
    (void)state;
    sum work[4];
    pthread_t threads[COUNT(work)];
    for (size_t i = 0; i < COUNT(work); i++)
        work[i] = sum_new(i, 40, 7);
    for (size_t i = 0; i < COUNT(work); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, sum_often, &work[i]), 0);
    for (size_t i = 0; i < COUNT(work); i++)
        pthread_join(threads[i], NULL);
    for (size_t i = 0; i < COUNT(work); i++)
        sum_check_and_free(NULL, &work[i]);
}

int suite_cuda_device(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(gpus_are_listed_with_name_and_capability),
        cmocka_unit_test(mistakes_are_named),
        cmocka_unit_test(the_callers_pointers_and_stream_work),
        cmocka_unit_test(the_current_device_is_left_as_it_was),
        cmocka_unit_test(a_copy_between_gpus_follows_the_work_on_its_source),
        cmocka_unit_test(memory_from_a_pool_can_be_copied_to_another_gpu),
        cmocka_unit_test(calls_can_be_captured_in_a_graph),
        cmocka_unit_test(a_graph_draws_the_same_numbers_at_every_launch),
        cmocka_unit_test(the_workspace_is_handed_from_stream_to_stream),
        cmocka_unit_test(threads_share_the_default_context),
        cmocka_unit_test(a_call_only_queues_its_work), /* last: a real GPU does not wait */
    };
    return RUN_TESTS(tests, COUNT(tests) - !is_on_emulator());
}
