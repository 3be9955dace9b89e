/* Generated from nn/swi_glu.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/swi_glu_backward.h"

enum { attr_T };
enum { input_gate, input_up, input_y_grad };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "gate", .type_attr = attr_T},
    {.name = "up", .type_attr = attr_T},
    {.name = "y_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_operand_info the_outputs[] = {
    {.name = "gate_grad", .type_attr = attr_T, .gradient_of = 1},
    {.name = "up_grad", .type_attr = attr_T, .gradient_of = 2},
};

static const opf_backward_info backward = {
    .forward = "SwiGLU",
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_same_shape(call, input_up, error));
    OPF_TRY(opf_require_same_shape(call, input_y_grad, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_same_shape(call, &results[1]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_swi_glu_backward_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opfnn_swi_glu_backward_kernels);

const opf_op opfnn_swi_glu_backward_op = {
    .abi = 2,
    .name = "SwiGLUBackward",
    .summary = "The gradients of SwiGLU's gate and up, derived from its spec.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_swi_glu_backward_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_AGNOSTIC},
    .pattern = OPF_MAP,
    .in_place = true,
    .yields = true,
    .primary = input_gate,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .is_backward = true,
    .backward = &backward,
};

opf_status opfnn_swi_glu_backward(opf_context *context, const opf_tensor *gate,
                                  const opf_tensor *up, const opf_tensor *y_grad,
                                  const opfnn_swi_glu_backward_attrs *attrs,
                                  const opf_tensor *gate_grad, const opf_tensor *up_grad,
                                  opf_error *error) {
    const opf_tensor *const inputs[] = {gate, up, y_grad};
    const opf_tensor *const outputs[] = {gate_grad, up_grad};
    return opf_run_typed(&opfnn_swi_glu_backward_op, context, inputs, attrs, outputs, error);
}
