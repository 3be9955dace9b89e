/* Calls an op of this project's own. */
#include "my_ops/ops.h"

#include <stdio.h>

int main(void) {
    float x[] = {1, -4}, b[] = {2, 3}, y[2];
    const int64_t shape[] = {1, 2};
    const opf_tensor input = opf_tensor_wrap(x, OPF_F32, 2, shape);
    const opf_tensor channels = opf_tensor_wrap(b, OPF_F32, 1, shape + 1);
    const opf_tensor output = opf_tensor_wrap(y, OPF_F32, 2, shape);
    opf_error error;
    if (opf_scale_shift_leaky(NULL, &input, &channels, &channels, &input, NULL, &output, &error) !=
        OPF_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g %g\n", y[0], y[1]);
    return 0;
}
