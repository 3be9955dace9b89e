/* Relu of the key heads of a packed QKV, read where they lie and written head by head. */
#include "opforge.h"

#include <stdio.h>

enum { TOKENS = 2, HEADS = 2, SIZE = 2, WIDTH = HEADS * SIZE, PACKED = 3 * WIDTH };

int main(void) {
    float packed[TOKENS * PACKED], heads[TOKENS * WIDTH] = {0};
    for (int i = 0; i < TOKENS * PACKED; i++)
        packed[i] = (float)i;
    const int64_t packed_shape[] = {TOKENS, PACKED}, result_shape[] = {HEADS, TOKENS, SIZE};
    const opf_tensor qkv = opf_tensor_wrap(packed, OPF_F32, 2, packed_shape);
    const opf_tensor result = opf_tensor_wrap(heads, OPF_F32, 3, result_shape);
    opf_error error;

    opforge_view keys;
    const int64_t by_head[] = {TOKENS, HEADS, SIZE};
    const bool failed = opforge_narrow(&qkv, -1, WIDTH, WIDTH, &keys, &error) ||
                        opforge_reshape(opforge_view_tensor(&keys), 3, by_head, &keys, &error) ||
                        opforge_swap_axes(opforge_view_tensor(&keys), 0, 1, &keys, &error) ||
                        opf_relu(NULL, opforge_view_tensor(&keys), NULL, &result, &error);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    for (int i = 0; i < TOKENS * WIDTH; i++)
        printf("%g ", heads[i]); /* 4 5 16 17 6 7 18 19 */
    printf("\n");
    return 0;
}
