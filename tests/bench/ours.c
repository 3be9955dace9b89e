/* opforge, through its typed functions. */
#include "candidate.h"
#include "opforge.h"
#include "opforge/nn/ops.h"

#include <stdlib.h>

typedef struct call {
    const bench_case *c;
    opf_context *context;
    opf_tensor value, bias, output;
    opf_tensor second, third, second_output; /* of a row op */
    opf_tensor upstream, third_output;       /* of a backward one */
} call;

const char *candidate_version(void) {
    const char *isa = "no usable ISA";
    opf_cpu_isa(&isa, NULL);
    return isa;
}

static void describe_row_operands(const bench_case *c, call *made) {
    const int64_t *columns = &c->channels, *rows = &c->outer;
    made->second = made->second_output = made->value;
    made->second.data = c->inputs[1];
    made->second_output.data = c->outputs[1];
    made->third = opf_tensor_wrap(c->inputs[2], c->dtype, 1, columns);
    if (c->op == RMS_NORM || c->op == LAYER_NORM || c->op == DOT)
        made->second = opf_tensor_wrap(c->inputs[1], c->op == DOT ? OPF_F32 : c->dtype, 1, columns);
    if (c->op == CROSS_ENTROPY)
        made->second = opf_tensor_wrap(c->inputs[1], OPF_I64, 1, rows);
    if (c->op == CROSS_ENTROPY || c->op == DOT)
        made->output = opf_tensor_wrap(c->output, OPF_F32, 1, rows);
}

static void describe_backward_operands(const bench_case *c, call *made) {
    const bool is_norm = c->op == RMS_NORM_BACKWARD || c->op == LAYER_NORM_BACKWARD;
    made->upstream = made->value;
    made->upstream.data = c->inputs[c->op == LAYER_NORM_BACKWARD ? 3 : 2];
    made->third_output = opf_tensor_wrap(c->outputs[2], c->dtype, 1, &c->channels);
    if (is_norm) {
        made->second = opf_tensor_wrap(c->inputs[1], c->dtype, 1, &c->channels);
        made->second_output = opf_tensor_wrap(c->outputs[1], c->dtype, 1, &c->channels);
    } else if (c->op == CROSS_ENTROPY_BACKWARD) {
        made->second = opf_tensor_wrap(c->inputs[1], OPF_I64, 1, &c->outer);
        made->upstream = opf_tensor_wrap(c->inputs[2], OPF_F32, 1, &c->outer);
    }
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
    if (wanted->op >= RMS_NORM)
        describe_row_operands(wanted, made);
    if (wanted->op >= RMS_NORM_BACKWARD)
        describe_backward_operands(wanted, made);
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

#define WITH_EPSILON(op) (&(opfnn_##op##_attrs){sizeof(opfnn_##op##_attrs), BENCH_EPSILON})

static opf_status run_row_op(const call *own) {
    opf_context *context = own->context;
    const opf_tensor *x = &own->value, *second = &own->second, *y = &own->output;
    switch (own->c->op) {
    case RMS_NORM:
        return opfnn_rms_norm(context, x, second, WITH_EPSILON(rms_norm), y, NULL);
    case LAYER_NORM:
        return opfnn_layer_norm(context, x, second, &own->third, WITH_EPSILON(layer_norm), y, NULL);
    case ADD_RMS_NORM:
        return opfnn_add_rms_norm(context, x, second, &own->third, WITH_EPSILON(add_rms_norm), y,
                                  &own->second_output, NULL);
    case SOFTMAX:
        return opfnn_softmax(context, x, NULL, y, NULL);
    case CROSS_ENTROPY:
        return opfnn_cross_entropy(context, x, second, NULL, y, NULL);
    case SWI_GLU:
        return opfnn_swi_glu(context, x, second, NULL, y, NULL);
    case RMS_NORM_BACKWARD:
        return opfnn_rms_norm_backward(context, x, second, &own->upstream,
                                       WITH_EPSILON(rms_norm_backward), y, &own->second_output,
                                       NULL);
    case LAYER_NORM_BACKWARD:
        return opfnn_layer_norm_backward(context, x, second, &own->third, &own->upstream,
                                         WITH_EPSILON(layer_norm_backward), y, &own->second_output,
                                         &own->third_output, NULL);
    case SWI_GLU_BACKWARD:
        return opfnn_swi_glu_backward(context, x, second, &own->upstream, NULL, y,
                                      &own->second_output, NULL);
    case CROSS_ENTROPY_BACKWARD:
        return opfnn_cross_entropy_backward(context, x, second, &own->upstream, NULL, y, NULL);
    default:
        return opfnn_dot(context, x, second, NULL, y, NULL);
    }
}

void candidate_run(void *prepared) {
    const call *own = prepared;
    if (own->c->op >= RMS_NORM) {
        if (run_row_op(own) != OPF_OK)
            abort();
    } else if (own->c->op == BIAS_ADD)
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
