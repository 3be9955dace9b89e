/* Every variant of every op in the table, against the CPU's bits. A new op needs no new test. */
#include "cuda/calls.h"
#include "cuda/suites.h"

#include <stdio.h>

/* N, C, H and W. Their number is prime, so that a sample of the cases has each. */
static const int64_t shapes[][4] = {
    {2, 16, 4, 4},   {1, 1, 1, 1}, {37, 3, 9, 5},  {9, 24, 7, 7},  {1, 2, 50, 44}, {130, 40, 1, 1},
    {3, 1031, 1, 1}, {0, 5, 2, 3}, {5, 2, 33, 31}, {150, 7, 1, 3}, {2, 64, 3, 32},
};

/* As many for a kernel on rows, whose length is C. */
static const int64_t row_shapes[COUNT(shapes)][4] = {
    {2, 128, 3, 4},  {1, 1, 1, 1}, {37, 3, 3, 5},    {1, 4096, 1, 1}, {3, 0, 2, 2},  {9, 70, 2, 1},
    {3, 1031, 1, 2}, {0, 5, 2, 3}, {1, 33001, 1, 1}, {2, 8200, 1, 1}, {5, 24, 7, 1},
};

static void run_captured(made_call *call) {
    lane own = lane_new(tested_device().index);
    cudaGraph_t graph = NULL;
    cudaGraphExec_t runnable = NULL;
    ASSERT_OK(opf_context_set_stream(call->all->contexts[0], own.stream, &error));
    ASSERT_CUDA(cudaStreamBeginCapture(own.stream, cudaStreamCaptureModeGlobal));
    call_run(call, &(opf_error){0});
    ASSERT_CUDA(cudaStreamEndCapture(own.stream, &graph));
    ASSERT_CUDA(cudaGraphInstantiate(&runnable, graph, 0));
    ASSERT_CUDA(cudaGraphLaunch(runnable, own.stream));
    ASSERT_CUDA(cudaStreamSynchronize(own.stream));
    ASSERT_OK(opf_context_set_stream(call->all->contexts[0], NULL, &error));
    ASSERT_CUDA(cudaGraphExecDestroy(runnable));
    ASSERT_CUDA(cudaGraphDestroy(graph));
    lane_free(&own);
}

static opf_tensor *spoilt_like(const opf_tensor *tensor) {
    opf_tensor *made = NULL;
    const size_t bytes = opf_tensor_elements(tensor) * opf_dtype_size(tensor->dtype);
    ASSERT_OK(
        opf_tensor_new(tested_device(), tensor->dtype, tensor->rank, tensor->shape, &made, &error));
    ASSERT_CUDA(cudaMemsetAsync(made->data, 0x5A, bytes, NULL));
    ASSERT_CUDA(cudaStreamSynchronize(NULL));
    return made;
}

static _Noreturn void fail_case(const recipe *how, bool is_captured, const char *why) {
    printf("%s, N %lld C %lld H %lld W %lld%s%s", how->op->name, (long long)how->nchw[0],
           (long long)how->nchw[1], (long long)how->nchw[2], (long long)how->nchw[3],
           how->data == SPECIALS ? ", special values" : "", is_captured ? ", captured" : "");
    for (size_t i = 0; i < how->op->attr_count; i++) {
        const opf_attr_info *attr = &how->op->attrs[i];
        if (attr->choice_count)
            printf(", %s=%s", attr->name,
                   attr->kind == OPF_ATTR_TYPE ? opf_dtype_name(attr->types[how->choices[i]])
                                               : attr->names[how->choices[i]]);
    }
    puts(":");
    FAIL("%s", why);
}

/* Returns false, with the reason, if the op has no CUDA kernels. */
static bool compare(const recipe *how, const made_call *wanted, bool is_captured, opf_error *why) {
    made_call got;
    ASSERT_OK(call_make(&got, how, tested_device(), &error));
    const size_t outputs = how->op->output_count, count = (size_t)how->ranks * outputs;
    for (size_t i = 0; i < count; i++)
        got.of_rank[i / outputs].outputs[i % outputs] =
            spoilt_like(wanted->of_rank[i / outputs].outputs[i % outputs]);
    if (is_captured)
        run_captured(&got);
    *why = got.all->errors[0];
    const opf_status status = is_captured ? why->status : call_run(&got, why);
    if (status != OPF_OK && status != OPF_UNIMPLEMENTED)
        fail_case(how, is_captured, why->message);
    for (size_t i = 0; status == OPF_OK && i < count; i++)
        if (!holds(NULL, got.of_rank[i / outputs].outputs[i % outputs],
                   wanted->of_rank[i / outputs].outputs[i % outputs], why))
            fail_case(how, is_captured, why->message);
    call_free(&got);
    return status == OPF_OK;
}

static void gives_the_cpus_bits(void **state) {
    recipe how = {.op = *state};
    how.ranks = how.op->collective ? 3 : 1;
    size_t seen = 0, compared = 0;
    opf_error why;
    do {
        for (size_t i = 0; i < COUNT(shapes); i++) {
            if (seen++ % sampling_interval() != 0)
                continue;
            memcpy(how.nchw, (opf_traits_of(how.op).is_on_rows ? row_shapes : shapes)[i],
                   sizeof how.nchw);
            how.data = compared % 3 == 2 ? SPECIALS : FRACTIONS;
            made_call wanted;
            if (call_make(&wanted, &how, CPU, &why) == OPF_OK && call_run(&wanted, &why) == OPF_OK)
                compared += compare(&how, &wanted, how.ranks == 1 && compared % 2, &why);
            call_free(&wanted);
        }
    } while (next_choices(&how));
    print_message("%s: %zu calls compared%s%s\n", how.op->name, compared, compared ? "" : ": ",
                  compared ? "" : why.message);
    if (!compared)
        skip();
}

int suite_cuda_ops(void) {
    return run_for_each_op(0, gives_the_cpus_bits);
}

int suite_cuda_own_ops(void) {
    size_t first = 0;
    while (opf_op_at(first))
        first++;
    opf_error error;
    if (opf_library_load(getenv("OPF_TEST_LIBRARY"), &error) == OPF_OK)
        return run_for_each_op(first, gives_the_cpus_bits);
    printf("OPF_TEST_LIBRARY: %s\n", error.message);
    return 1;
}
