#include "opforge.h"

#include <stdio.h>

int main(void) {
    float pixels[2][3] = {{1, 2, 3}, {4, 5, 6}}, offsets[3] = {10, 20, 30};
    const int64_t shape[] = {2, 3};
    const opf_tensor value = opf_tensor_wrap(pixels, OPF_F32, 2, shape);
    const opf_tensor bias = opf_tensor_wrap(offsets, OPF_F32, 1, &shape[1]);

    opf_error error;
    if (opf_bias_add(NULL, &value, &bias, NULL, &value, &error) != OPF_OK) { /* in place */
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g %g %g\n", pixels[1][0], pixels[1][1], pixels[1][2]); /* 14 25 36 */
    return 0;
}
