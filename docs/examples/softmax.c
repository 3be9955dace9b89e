/* An op of the second library by its typed function, and then by name. */
#include "opforge.h"
#include "opforge/nn/ops.h"

#include <stdio.h>

int main(void) {
    float values[] = {7, 7, 7, 7}, typed[4] = {0}, named[4] = {0};
    const int64_t shape[] = {1, 4};
    const opf_tensor x = opf_tensor_wrap(values, OPF_F32, 2, shape);
    const opf_tensor y = opf_tensor_wrap(typed, OPF_F32, 2, shape);
    const opf_tensor z = opf_tensor_wrap(named, OPF_F32, 2, shape);
    const opf_tensor *const outputs[] = {&z};
    opf_eager *eager = NULL;
    opf_error error;
    const bool failed =
        opfnn_softmax(NULL, &x, NULL, &y, &error) || opf_library_register(&opfnn_library, &error) ||
        opf_eager_new(NULL, "Softmax", &eager, &error) || opf_eager_add_input(eager, &x, &error) ||
        opf_eager_execute_into(eager, outputs, 1, &error);
    opf_eager_free(eager);
    if (failed) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%g %g\n", typed[0], named[0]); /* 0.25 0.25 */
    return 0;
}
