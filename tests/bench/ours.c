/* opforge, through its typed functions. */
#include "candidate.h"
#include "opforge.h"

#include <stdlib.h>

typedef struct call {
    const bench_case *c;
    opf_context *context;
    opf_tensor value, bias, output;
} call;

const char *candidate_version(void) {
    const char *isa = "no usable ISA";
    opf_cpu_isa(&isa, NULL);
    return isa;
}

void *candidate_prepare(const bench_case *wanted) {
    call *made = malloc(sizeof *made);
    if (!made)
        abort();
    made->c = wanted;
    made->value = opf_tensor_wrap(wanted->value, wanted->dtype, wanted->rank, wanted->shape);
    made->bias = opf_tensor_wrap(wanted->bias, wanted->dtype, 1, &wanted->channels);
    made->output = wanted->op == BIAS_ADD_GRAD ? made->bias : made->value;
    made->output.data = wanted->output;
    if (opf_context_new(made->value.device, &made->context, NULL) != OPF_OK ||
        opf_context_set_threads(made->context, wanted->threads, NULL) != OPF_OK)
        abort();
    return made;
}

#define CALL(op, OP, ...)                                                              \
    do {                                                                               \
        opf_##op##_attrs attrs = OPF_##OP##_ATTRS_INIT;                                \
        if (own->c->channels_first)                                                    \
            attrs.data_format = OPF_##OP##_DATA_FORMAT_NCHW;                           \
        if (opf_##op(own->context, __VA_ARGS__, &attrs, &own->output, NULL) != OPF_OK) \
            abort();                                                                   \
    } while (0)

void candidate_run(void *prepared) {
    const call *own = prepared;
    if (own->c->op == BIAS_ADD)
        CALL(bias_add, BIAS_ADD, &own->value, &own->bias);
    else if (own->c->op == BIAS_ADD_GRAD)
        CALL(bias_add_grad, BIAS_ADD_GRAD, &own->value);
    else if (own->c->op == BIAS_ADD_RELU)
        CALL(bias_add_relu, BIAS_ADD_RELU, &own->value, &own->bias);
    else
        CALL(bias_add_gelu, BIAS_ADD_GELU, &own->value, &own->bias);
}

void candidate_release(void *prepared) {
    opf_context_free(((call *)prepared)->context);
    free(prepared);
}
