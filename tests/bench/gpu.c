/* Usage: gpu-bench FILE.tsv   Times BiasAdd and BiasAddGrad on a GPU, beside a copy and cuDNN. */
#include "opforge.h"

#include <cuda_runtime_api.h>
#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCHES = 7, CALLS = 20 };

/* N, C, H and W, for 64 MB and more in bf16. */
static const int shapes[][4] = {
    {256, 64, 56, 56}, {256, 3, 224, 224}, {16384, 4096, 1, 1}, {2048, 512, 7, 7}};

/* Declared here, because cuDNN often comes without its headers. */
typedef int cudnn_call(void *handle, const float *alpha, void *from_shape, const void *from,
                       const float *beta, void *to_shape, void *to);
static struct {
    void *handle, *value_shape, *bias_shape;
    int (*set_shape)(void *shape, int channels_last, int type, int n, int c, int h, int w);
    cudnn_call *add, *sum;
} cudnn;

typedef struct workload {
    opf_tensor *value, *bias, *output;
    bool channels_first, is_grad;
    size_t bytes;
} workload;

static void must(opf_status status, const opf_error *error) {
    if (status != OPF_OK) {
        fprintf(stderr, "%s\n", error->message);
        exit(1);
    }
}

static void load_cudnn(void) {
    int (*create)(void **) = NULL, (*create_shape)(void **) = NULL;
    void *library = dlopen("libcudnn.so.9", RTLD_NOW);
    if (!library)
        return;
    *(void **)&create = dlsym(library, "cudnnCreate");
    *(void **)&create_shape = dlsym(library, "cudnnCreateTensorDescriptor");
    *(void **)&cudnn.set_shape = dlsym(library, "cudnnSetTensor4dDescriptor");
    *(void **)&cudnn.add = dlsym(library, "cudnnAddTensor");
    *(void **)&cudnn.sum = dlsym(library, "cudnnConvolutionBackwardBias");
    if (!cudnn.add || !cudnn.sum || create(&cudnn.handle) || create_shape(&cudnn.value_shape) ||
        create_shape(&cudnn.bias_shape))
        cudnn.handle = NULL;
}

/* Each returns whether it ran. */
static bool run_ours(const workload *work) {
    opf_bias_add_attrs add = OPF_BIAS_ADD_ATTRS_INIT;
    opf_bias_add_grad_attrs grad = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
    opf_error error;
    if (work->channels_first) {
        add.data_format = OPF_BIAS_ADD_DATA_FORMAT_NCHW;
        grad.data_format = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NCHW;
    }
    must(work->is_grad ? opf_bias_add_grad(NULL, work->value, &grad, work->bias, &error)
                       : opf_bias_add(NULL, work->value, work->bias, &add, work->output, &error),
         &error);
    return true;
}

static bool run_copy(const workload *work) {
    return !cudaMemcpyAsync(work->output->data, work->value->data, work->bytes,
                            cudaMemcpyDeviceToDevice, NULL);
}

/* cuDNN adds only in place. */
static bool run_cudnn(const workload *work) {
    const float one = 1, zero = 0;
    if (!cudnn.handle)
        return false;
    return !(work->is_grad ? cudnn.sum(cudnn.handle, &one, cudnn.value_shape, work->value->data,
                                       &zero, cudnn.bias_shape, work->bias->data)
                           : cudnn.add(cudnn.handle, &one, cudnn.bias_shape, work->bias->data, &one,
                                       cudnn.value_shape, work->output->data));
}

/* The best batch, in microseconds a call; NaN if it cannot run. */
static double time_of(bool (*run)(const workload *), const workload *work) {
    cudaEvent_t start = NULL, stop = NULL;
    if (!run(work) || cudaEventCreate(&start) || cudaEventCreate(&stop))
        return NAN;
    double best = NAN;
    for (int batch = 0; batch < BATCHES; batch++) {
        float milliseconds = 0;
        cudaEventRecord(start, NULL);
        for (int call = 0; call < CALLS; call++)
            run(work);
        if (cudaEventRecord(stop, NULL) || cudaEventSynchronize(stop) ||
            cudaEventElapsedTime(&milliseconds, start, stop))
            must(OPF_INTERNAL, &(opf_error){OPF_INTERNAL, "the GPU failed while it was timed"});
        best = fmin(best, milliseconds * 1e3 / CALLS);
    }
    cudaEventDestroy(start);
    cudaEventDestroy(stop);
    return best;
}

static void measure(FILE *table, opf_dtype dtype, bool channels_first, const int *sizes) {
    const int n = sizes[0], c = sizes[1], h = sizes[2], w = sizes[3];
    const int64_t nchw[] = {n, c, h, w}, nhwc[] = {n, h, w, c};
    const int64_t *shape = channels_first ? nchw : nhwc;
    const opf_device gpu = {OPF_CUDA, 0};
    workload work = {.channels_first = channels_first};
    opf_error error;
    must(opf_tensor_new(gpu, dtype, 4, shape, &work.value, &error), &error);
    must(opf_tensor_new(gpu, dtype, 4, shape, &work.output, &error), &error);
    must(opf_tensor_new(gpu, dtype, 1, nchw + 1, &work.bias, &error), &error);
    work.bytes = opf_tensor_elements(work.value) * opf_dtype_size(dtype);
    cudaMemset(work.value->data, 0x3C, work.bytes);
    cudaMemset(work.bias->data, 0x3C, (size_t)c * opf_dtype_size(dtype));
    if (cudnn.handle) {
        cudnn.set_shape(cudnn.value_shape, !channels_first, dtype == OPF_F32 ? 0 : 9, n, c, h, w);
        cudnn.set_shape(cudnn.bias_shape, !channels_first, dtype == OPF_F32 ? 0 : 9, 1, c, 1, 1);
    }
    for (int is_grad = 0; is_grad <= 1; is_grad++) {
        work.is_grad = is_grad;
        const double copy = time_of(run_copy, &work), ours = time_of(run_ours, &work);
        const double peer = time_of(run_cudnn, &work);
        const double share = copy / ours / (is_grad ? 2 : 1); /* a sum only reads */
        const char *op = is_grad ? "BiasAddGrad" : "BiasAdd",
                   *layout = channels_first ? "NCHW" : "NHWC";
        printf("%-12s%-5s%-5s%5d,%4d,%3d,%3d %8.1f us %4.0f%% of the copy, cuDNN %8.1f us%s\n", op,
               opf_dtype_name(dtype), layout, n, c, h, w, ours, 100 * share, peer,
               share < 0.9 || peer < ours ? "  below target" : "");
        fprintf(table, "%s\t%s\t%s\t%d,%d,%d,%d\t%.2f\t%.2f\t%.2f\n", op, opf_dtype_name(dtype),
                layout, n, c, h, w, ours, copy, peer);
    }
    opf_tensor_free(work.value);
    opf_tensor_free(work.output);
    opf_tensor_free(work.bias);
}

int main(int argc, char **argv) {
    opf_error error;
    must(opf_device_count(OPF_CUDA, &(int){0}, &error), &error);
    FILE *table = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!table) {
        fputs("Usage: gpu-bench FILE.tsv, which must be writable\n", stderr);
        return 2;
    }
    load_cudnn();
    fputs("op\ttype\tlayout\tnchw\tus\tcopy_us\tcudnn_us\n", table);
    for (size_t i = 0; i < 4 * sizeof shapes / sizeof *shapes; i++)
        measure(table, i % 2 ? OPF_BF16 : OPF_F32, i / 2 % 2, shapes[i / 4]);
    return fclose(table) != 0;
}
