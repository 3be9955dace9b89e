/* BiasAddGrad by its typed function, with a context and attributes, and then by name. */
#include "opforge.h"

#include <stdio.h>

static opf_status by_function(const opf_tensor *gradient, const opf_tensor *sums,
                              opf_error *error) {
    opf_context *context = NULL;
    opf_bias_add_grad_attrs attrs = OPF_BIAS_ADD_GRAD_ATTRS_INIT;
    attrs.data_format = OPF_BIAS_ADD_GRAD_DATA_FORMAT_NCHW;
    const bool failed = opf_context_new(gradient->device, &context, error) ||
                        opf_context_set_threads(context, 2, error) ||
                        opf_bias_add_grad(context, gradient, &attrs, sums, error);
    opf_context_free(context);
    return failed ? error->status : OPF_OK;
}

static opf_status by_name(const opf_tensor *gradient, opf_tensor **sums, opf_error *error) {
    opf_eager *eager = NULL;
    size_t count = 1;
    const bool failed = opf_eager_new(NULL, "BiasAddGrad", &eager, error) ||
                        opf_eager_add_input(eager, gradient, error) ||
                        opf_eager_set_attr(eager, "data_format", "NCHW", error) ||
                        opf_eager_execute(eager, sums, &count, error);
    opf_eager_free(eager);
    return failed ? error->status : OPF_OK;
}

int main(void) {
    int32_t values[] = {1, 2, 3, 40, 50, 60}, totals[2] = {0, 0};
    const int64_t shape[] = {1, 2, 3};
    const opf_tensor gradient = opf_tensor_wrap(values, OPF_I32, 3, shape);
    const opf_tensor sums = opf_tensor_wrap(totals, OPF_I32, 1, &shape[1]);
    opf_tensor *result = NULL;
    opf_error error;
    if (by_function(&gradient, &sums, &error) || by_name(&gradient, &result, &error) || !result) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    printf("%d %d\n", totals[0], ((const int32_t *)result->data)[1]); /* 6 150 */
    opf_tensor_free(result);
    return 0;
}
