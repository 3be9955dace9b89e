#include "cuda/fixtures.h"

#include <dlfcn.h>
#include <stdio.h>

int gpu_count(void) {
    int count = 0;
    ASSERT_OK(opf_device_count(OPF_CUDA, &count, &error));
    return count;
}

bool is_on_emulator(void) {
    char text[256];
    ASSERT_OK(opf_device_describe(GPU(0), text, sizeof text, &error));
    return strstr(text, "Emulated") != NULL;
}

size_t emulator_count(const char *name) {
    return is_on_emulator() ? *(const size_t *)dlsym(RTLD_DEFAULT, name) : 0;
}

void need_nccl(void) {
    opf_error error;
    if (opf_nccl_id_new(&(opf_nccl_id){{0}}, &error) == OPF_UNAVAILABLE) {
        printf("%s\n", error.message);
        exit(EXIT_SKIPPED);
    }
}

opf_tensor *seeded(uint64_t seed, opf_dtype dtype, int rank, const int64_t *shape) {
    opf_tensor *tensor = NULL;
    ASSERT_OK(opf_tensor_new(CPU, dtype, rank, shape, &tensor, &error));
    enum { PERIOD = 1000003 }; /* a prime, after which a huge tensor repeats */
    const size_t count = opf_tensor_elements(tensor), size = opf_dtype_size(dtype);
    const size_t drawn = count < PERIOD ? count : PERIOD;
    if (is_float(dtype) || is_complex(dtype))
        fill_with_fractions(dtype, tensor->data, drawn, &seed);
    else
        fill_with_small_integers(dtype, tensor->data, drawn, 9, &seed);
    for (size_t i = drawn; i < count; i += drawn)
        memcpy((char *)tensor->data + i * size, tensor->data,
               (count - i < drawn ? count - i : drawn) * size);
    return tensor;
}

opf_tensor *copy_of(opf_context *context, const opf_tensor *tensor, opf_device device) {
    opf_tensor *copy = NULL;
    ASSERT_OK(opf_tensor_new(device, tensor->dtype, tensor->rank, tensor->shape, &copy, &error));
    ASSERT_OK(opf_tensor_copy(context, tensor, copy, &error));
    return copy;
}

static double value_at(const opf_tensor *tensor, size_t index) {
    const number value = element_get(tensor->dtype, tensor->data, index);
    return is_float(tensor->dtype) || is_complex(tensor->dtype) ? value.real
                                                                : (double)(int64_t)value.integer;
}

bool holds(opf_context *context, const opf_tensor *got, const opf_tensor *wanted, opf_error *why) {
    opf_tensor *fetched = copy_of(context, got, CPU);
    const size_t count = opf_tensor_elements(wanted);
    assert_int_equal(opf_tensor_elements(got), count);
    const size_t bytes = count * opf_dtype_size(wanted->dtype);
    size_t i = bytes && memcmp(fetched->data, wanted->data, bytes) != 0 ? 0 : count;
    while (i < count && same_element(wanted->dtype, fetched->data, wanted->data, i))
        i++; /* a NaN may be another NaN */
    if (i < count)
        snprintf(why->message, sizeof why->message, "%s element %zu of %zu is wrong: %a, not %a",
                 opf_dtype_name(wanted->dtype), i, count, value_at(fetched, i),
                 value_at(wanted, i));
    opf_tensor_free(fetched);
    return i == count;
}

void assert_holds(opf_context *context, const opf_tensor *got, const opf_tensor *wanted) {
    opf_error why;
    if (!holds(context, got, wanted, &why))
        FAIL("%s", why.message);
}

lane lane_new(int gpu) {
    lane own = {NULL, NULL};
    ASSERT_CUDA(cudaSetDevice(gpu));
    ASSERT_CUDA(cudaStreamCreateWithFlags(&own.stream, cudaStreamNonBlocking));
    ASSERT_OK(opf_context_new(GPU(gpu), &own.context, &error));
    ASSERT_OK(opf_context_set_stream(own.context, own.stream, &error));
    return own;
}

void lane_free(lane *own) {
    opf_context_free(own->context);
    ASSERT_CUDA(cudaStreamDestroy(own->stream));
}

opf_tensor pooled_copy_of(const opf_tensor *tensor, int gpu) {
    opf_tensor copy = *tensor;
    const size_t bytes = opf_tensor_elements(tensor) * opf_dtype_size(tensor->dtype);
    copy.device = GPU(gpu);
    ASSERT_CUDA(cudaSetDevice(gpu));
    ASSERT_CUDA(cudaMallocAsync(&copy.data, bytes, NULL));
    ASSERT_OK(opf_tensor_copy(NULL, tensor, &copy, &error));
    return copy;
}

void free_tensors(opf_tensor **tensors, size_t count) {
    for (size_t i = 0; i < count; i++)
        opf_tensor_free(tensors[i]);
}
