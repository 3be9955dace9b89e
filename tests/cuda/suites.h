/* Each suite returns how many of its tests failed. */
#ifndef TESTS_CUDA_SUITES_H
#define TESTS_CUDA_SUITES_H

int suite_cuda_device(void);
int suite_cuda_kernels(void);
int suite_cuda_large(void);
int suite_cuda_large_rows(void);
int suite_cuda_nccl(void);
int suite_cuda_nccl_failures(void);
int suite_cuda_nccl_names(void);
int suite_cuda_nccl_process(void);
int suite_cuda_ops(void);
int suite_cuda_own_ops(void);
int suite_cuda_peers(void);
int suite_cuda_released_views(void);
int suite_cuda_rows(void);
int suite_cuda_slices(void);
int suite_cuda_trials(void);

#endif
