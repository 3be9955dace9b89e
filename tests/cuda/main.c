/* Usage: cuda-tests SUITE...   from the top of the checkout, on real or emulated GPUs.
 * WITH_TRACES adds the suites of the tests' own ops, for which the generator must have run. */
#include "cuda/suites.h"
#include "opforge/nn/ops.h"
#include "runtime/suites.h"
#include "support/check.h"
#include "support/suite.h"

#include <stdio.h>

#ifdef WITH_TRACES
#include "test_ops/ops.h"

static int with_test_ops(int (*run)(void)) {
    opf_error error;
    if (opf_library_register(&opf_library_test_ops, &error) == OPF_OK &&
        opf_library_register(&opf_library_test_ops_cuda, &error) == OPF_OK)
        return run();
    printf("%s\n", error.message);
    return 1;
}

static int suite_dispatch_with_test_ops(void) {
    return with_test_ops(suite_dispatch);
}

static int suite_differences_with_test_ops(void) {
    return with_test_ops(suite_differences);
}

static int suite_ops_with_test_ops(void) {
    return with_test_ops(suite_cuda_ops);
}

static int suite_slices_with_test_ops(void) {
    return with_test_ops(suite_cuda_slices);
}
#endif

/* Only makes a context on the GPU, which is when a driver or a sanitizer may refuse it. */
static int suite_none(void) {
    opf_tensor *tensor = NULL;
    opf_error error;
    if (opf_tensor_new(tested_device(), OPF_U8, 0, NULL, &tensor, &error) != OPF_OK) {
        printf("%s\n", error.message);
        return 1;
    }
    opf_tensor_free(tensor);
    return 0;
}

static const suite suites[] = {
    {"device", suite_cuda_device},
    {"kernels", suite_cuda_kernels},
    {"large", suite_cuda_large},
    {"large-rows", suite_cuda_large_rows},
    {"nccl", suite_cuda_nccl},
    {"nccl-failures", suite_cuda_nccl_failures},
    {"nccl-names", suite_cuda_nccl_names},
    {"nccl-process", suite_cuda_nccl_process},
    {"none", suite_none},
    {"ops", suite_cuda_ops},
    {"oracle", suite_oracle},
    {"own-ops", suite_cuda_own_ops},
    {"peers", suite_cuda_peers},
    {"released-views", suite_cuda_released_views},
    {"rows", suite_cuda_rows},
    {"trials", suite_cuda_trials},
#ifdef WITH_TRACES
    {"differences", suite_differences_with_test_ops},
    {"dispatch", suite_dispatch_with_test_ops},
    {"slices", suite_slices_with_test_ops},
    {"test-ops", suite_ops_with_test_ops},
#endif
};

int main(int argc, char **argv) {
    char gpu[256];
    opf_error error;
    setvbuf(stdout, NULL, _IOLBF, 0); /* a run that is killed keeps what it had said */
    setenv("OPF_TEST_DEVICE", "cuda:0", 0);
    if (opf_device_describe(tested_device(), gpu, sizeof gpu, &error) != OPF_OK) {
        printf("%s\n", error.message);
        return EXIT_SKIPPED;
    }
    if (opf_library_register(&opfnn_library, &error) != OPF_OK) {
        printf("%s\n", error.message);
        return 1;
    }
    printf("gpu: %s\n", gpu);
    setenv("NCCL_SOCKET_IFNAME", "lo", 0); /* all ranks are on this host */
    return run_suites(suites, COUNT(suites), argc, argv);
}
