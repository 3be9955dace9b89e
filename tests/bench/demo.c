/* `./dev demo`: generated kernels against TensorFlow's results, and one timing. */
#include "cli/timing.h"
#include "core/view.h"
#include "support/oracle.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { RANKS = 4 };

static void must(opf_status status, const opf_error *error) {
    if (status == OPF_OK)
        return;
    fprintf(stderr, "demo: %s\n", error->message);
    exit(1);
}

typedef struct rank_job {
    pthread_t thread;
    const oracle_case *test;
    opf_group *group;
    opf_tensor *result;
} rank_job;

static void *run_rank(void *argument) {
    rank_job *job = argument;
    opf_context *context = NULL;
    opf_error error;
    const opf_device cpu = {OPF_CPU, 0};
    must(opf_context_new(cpu, &context, &error), &error);
    must(opf_context_set_group(context, 0, job->group, &error), &error);
    must(oracle_execute(job->test, opf_group_rank(job->group), context, cpu, &job->result, &error),
         &error);
    must(oracle_compare(job->test, job->result, &error), &error);
    opf_context_free(context);
    return NULL;
}

static void run_case(const oracle_case *test, bool shown) {
    opf_group *groups[RANKS];
    rank_job jobs[RANKS];
    opf_error error;
    const int ranks = test->ranks;
    must(opf_group_new_threads(ranks, groups, &error), &error);
    for (int rank = 0; rank < ranks; rank++) {
        jobs[rank] = (rank_job){.test = test, .group = groups[rank]};
        if (pthread_create(&jobs[rank].thread, NULL, run_rank, &jobs[rank]) != 0)
            must(OPF_INTERNAL, &(opf_error){OPF_INTERNAL, "cannot start a thread"});
    }
    for (int rank = 0; rank < ranks; rank++) {
        pthread_join(jobs[rank].thread, NULL);
        if (shown && rank == 0) {
            printf("  %-5s%-14s", opf_dtype_name(jobs[0].result->dtype),
                   opf_shape_of(jobs[0].result).text);
            for (size_t i = 0; i < test->attr_count; i++)
                printf(" %s=%s", test->attr_names[i], test->attr_values[i]);
            printf(": the same bits as TensorFlow\n");
        }
        opf_tensor_free(jobs[rank].result);
        opf_group_free(groups[rank]);
    }
}

static bool run_cases(const oracle_case *cases, size_t count, const char *op, int ranks) {
    printf("%s, %d rank%s\n", op, ranks, ranks > 1 ? "s" : "");
    int ran = 0, shown = 0;
    for (const oracle_case *test = cases; test < cases + count; test++) {
        if (strcmp(test->op, op) != 0 || test->ranks != ranks || !test->expected)
            continue;
        const bool show = shown < 3 && test->is_tensorflows;
        run_case(test, show);
        shown += show;
        ran++;
    }
    printf("  all %d such cases of the oracle are right\n", ran);
    return ran > 0;
}

typedef struct large_call {
    opf_context *context;
    opf_tensor *value, *bias, *output;
} large_call;

static void add_bias(void *argument) {
    const large_call *call = argument;
    opf_error error;
    must(opf_bias_add(call->context, call->value, call->bias, NULL, call->output, &error), &error);
}

static opf_tensor *zeros(int rank, const int64_t *shape) {
    opf_tensor *tensor = NULL;
    opf_error error;
    must(opf_tensor_new((opf_device){OPF_CPU, 0}, OPF_F32, rank, shape, &tensor, &error), &error);
    memset(tensor->data, 0, opf_tensor_elements(tensor) * sizeof(float));
    return tensor;
}

static void show_speed(void) {
    const int64_t shape[] = {32, 56, 56, 64};
    large_call call = {NULL, zeros(4, shape), zeros(1, &shape[3]), zeros(4, shape)};
    opf_error error;
    must(opf_context_new(call.value->device, &call.context, &error), &error);
    must(opf_context_set_threads(call.context, 1, &error), &error);
    memory_limit copy = {call.context, call.value->data, call.output->data,
                         opf_tensor_elements(call.value) * sizeof(float), 0};
    candidate ours = {add_bias, &call, 0};
    const double limit_ns = time_beside_limit(&ours, &copy);
    printf("Speed on f32 [32,56,56,64], one thread\n");
    printf("  BiasAdd  %7.0f us %6.1f GB/s\n", ours.ns / 1e3, (double)copy.bytes / ours.ns);
    printf("  The limit%7.0f us %6.1f GB/s, by %s\n", limit_ns / 1e3, (double)copy.bytes / limit_ns,
           limit_name(&copy));
    printf("  BiasAdd takes %.2f times as long as the limit\n", ours.ns / limit_ns);
    opf_tensor_free(call.value);
    opf_tensor_free(call.bias);
    opf_tensor_free(call.output);
    opf_context_free(call.context);
}

int main(void) {
    const char *isa = NULL;
    opf_error error;
    must(opf_cpu_isa(&isa, &error), &error);
    printf("opforge %s, ISA %s\n", opf_version(), isa);

    size_t count = 0;
    oracle_case *cases = oracle_read(&count);
    const bool ran =
        run_cases(cases, count, "BiasAdd", 1) && run_cases(cases, count, "CollectiveReduce", RANKS);
    free(cases);
    if (!ran) {
        fputs("demo: no cases in tests/oracle; run it from the top of the checkout\n", stderr);
        return 1;
    }

    show_speed();
    return 0;
}
