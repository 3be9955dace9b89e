#include <opforge.h>
#include <stdio.h>

int main(void) {
    float numbers[] = {-1, 2, -3, 4};
    const int64_t shape[] = {4};
    const opf_tensor here = opf_tensor_wrap(numbers, OPF_F32, 1, shape);
    const opf_device gpu = {OPF_CUDA, 0};
    opf_context *context = NULL;
    opf_tensor *there = NULL;
    opf_error error;

    const bool failed = opf_context_new(gpu, &context, &error) ||
                        opf_tensor_new(gpu, OPF_F32, 1, shape, &there, &error) ||
                        opf_tensor_copy(context, &here, there, &error) ||
                        opf_relu(context, there, NULL, there, &error) || /* only queued */
                        opf_tensor_copy(context, there, &here, &error);  /* waits */
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    else
        printf("%g %g %g %g\n", numbers[0], numbers[1], numbers[2], numbers[3]);
    opf_tensor_free(there);
    opf_context_free(context);
    return failed;
}
