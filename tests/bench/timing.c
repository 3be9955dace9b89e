#include "timing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { MAX_BATCHES = 64, MAX_CANDIDATES = 16 };
static const double BATCH_NS = 4e6;

static double time_calls(const candidate *timed, long calls) {
    struct timespec start, end;
    clock_gettime(CLOCK_MONOTONIC, &start);
    for (long call = 0; call < calls; call++)
        timed->run(timed->argument);
    clock_gettime(CLOCK_MONOTONIC, &end);
    return ((double)(end.tv_sec - start.tv_sec) * 1e9 + (double)(end.tv_nsec - start.tv_nsec)) /
           (double)calls;
}

static int ascending(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

void time_in_turn(candidate *candidates, size_t count, int batches) {
    double ns[MAX_CANDIDATES][MAX_BATCHES];
    long calls[MAX_CANDIDATES];
    if (count > MAX_CANDIDATES || batches > MAX_BATCHES)
        abort();
    for (size_t i = 0; i < count; i++) {
        time_calls(&candidates[i], 1);
        calls[i] = 2 + (long)(BATCH_NS / (time_calls(&candidates[i], 3) + 1));
    }
    for (int batch = 0; batch < batches; batch++) {
        for (size_t i = 0; i < count; i++) {
            time_calls(&candidates[i], 2); /* the cache then holds what this one leaves in it */
            ns[i][batch] = time_calls(&candidates[i], calls[i]);
        }
    }
    for (size_t i = 0; i < count; i++) {
        qsort(ns[i], (size_t)batches, sizeof(double), ascending);
        candidates[i].ns = ns[i][batches / 2];
        candidates[i].spread = (ns[i][batches * 3 / 4] - ns[i][batches / 4]) / candidates[i].ns;
    }
}

void must(opf_status status, const opf_error *error) {
    if (status == OPF_OK)
        return;
    fprintf(stderr, "%s\n", error->message);
    exit(1);
}

static opf_tensor *filled(opf_dtype dtype, int rank, const int64_t *shape) {
    opf_tensor *tensor = NULL;
    opf_error error;
    must(opf_tensor_new((opf_device){OPF_CPU, 0}, dtype, rank, shape, &tensor, &error), &error);
    /* An ordinary number in every float type. */
    memset(tensor->data, 0x3C, opf_tensor_elements(tensor) * opf_dtype_size(dtype));
    return tensor;
}

workload workload_new(opf_dtype dtype, bool channels_first, int rank, const int64_t *shape,
                      int threads) {
    workload work = {.value = filled(dtype, rank, shape),
                     .bias = filled(dtype, 1, &shape[channels_first ? 1 : rank - 1]),
                     .output = filled(dtype, rank, shape),
                     .channels_first = channels_first};
    opf_error error;
    must(opf_context_new((opf_device){OPF_CPU, 0}, &work.context, &error), &error);
    must(opf_context_set_threads(work.context, threads, &error), &error);
    return work;
}

void workload_free(workload *work) {
    opf_tensor_free(work->value);
    opf_tensor_free(work->bias);
    opf_tensor_free(work->output);
    opf_context_free(work->context);
}

size_t workload_bytes(const workload *work) {
    return opf_tensor_elements(work->value) * opf_dtype_size(work->value->dtype);
}

void run_bias_add(void *work) {
    const workload *w = work;
    opf_bias_add_attrs attrs = OPF_BIAS_ADD_ATTRS_INIT;
    if (w->channels_first)
        attrs.data_format = OPF_BIAS_ADD_DATA_FORMAT_NCHW;
    opf_error error;
    must(opf_bias_add(w->context, w->value, w->bias, &attrs, w->output, &error), &error);
}

void run_bias_add_grad(void *work) {
    const workload *w = work;
    opf_bias_add_grad_attrs attrs = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
    if (w->channels_first)
        attrs.data_format = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NCHW;
    opf_error error;
    must(opf_bias_add_grad(w->context, w->value, &attrs, w->bias, &error), &error);
}

void run_memcpy(void *work) {
    const workload *w = work;
    memcpy(w->output->data, w->value->data, workload_bytes(w));
}

/* One pass in address order, in the CPU's widest registers, with four independent chains. */
#define DEFINE_READ(name, bytes)                                                \
    static void name(const char *data, size_t size, void *sink) {               \
        typedef uint64_t chunk __attribute__((vector_size(bytes), aligned(1))); \
        chunk a = {0}, b = {0}, c = {0}, d = {0};                               \
        const chunk *at = (const chunk *)data;                                  \
        for (size_t left = size / sizeof(chunk) / 4; left > 0; left--, at += 4) \
            a |= at[0], b |= at[1], c |= at[2], d |= at[3];                     \
        *(chunk *)sink = a | b | c | d;                                         \
    }

DEFINE_READ(read_16, 16)
#ifdef __x86_64__
__attribute__((target("avx2"))) DEFINE_READ(read_32, 32) __attribute__((target("avx512f")))
DEFINE_READ(read_64, 64)
#endif

    void run_plain_read(void *work) {
    const workload *w = work;
    void (*read)(const char *, size_t, void *) = read_16;
#ifdef __x86_64__
    read = __builtin_cpu_supports("avx512f") ? read_64
           : __builtin_cpu_supports("avx2")  ? read_32
                                             : read;
#endif
    read(w->value->data, workload_bytes(w), w->output->data);
}
