/* Calls a built-in op. */
#include "opforge.h"

#include <stdio.h>

int main(void) {
    float x[] = {1, 2, 3, 4}, b[] = {10, 20};
    const opf_tensor value = opf_tensor_wrap(x, OPF_F32, 2, (const int64_t[]){2, 2});
    const opf_tensor bias = opf_tensor_wrap(b, OPF_F32, 1, (const int64_t[]){2});
    opf_error error;
    if (opf_bias_add(NULL, &value, &bias, NULL, &value, &error) != OPF_OK) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g %g %g %g\n", x[0], x[1], x[2], x[3]);
    return 0;
}
