/* Generated from nn/rope.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/rope_backward.h"

enum { attr_T };
enum { input_left, input_right, input_cosine, input_sine, input_new_left_grad,
       input_new_right_grad };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "left", .type_attr = attr_T},
    {.name = "right", .type_attr = attr_T},
    {.name = "cosine", .dtype = OPF_F32, .broadcast = true},
    {.name = "sine", .dtype = OPF_F32, .broadcast = true},
    {.name = "new_left_grad", .type_attr = attr_T, .gradient_of = 1},
    {.name = "new_right_grad", .type_attr = attr_T, .gradient_of = 2},
};

static const opf_operand_info the_outputs[] = {
    {.name = "left_grad", .type_attr = attr_T, .gradient_of = 1},
    {.name = "right_grad", .type_attr = attr_T, .gradient_of = 2},
};

static const opf_backward_info backward = {
    .forward = "Rope",
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_same_shape(call, input_right, error));
    OPF_TRY(opf_require_outer_axes(call, input_cosine, error));
    OPF_TRY(opf_require_outer_axes(call, input_sine, error));
    OPF_TRY(opf_require_same_shape(call, input_new_left_grad, error));
    OPF_TRY(opf_require_same_shape(call, input_new_right_grad, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_same_shape(call, &results[1]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_rope_backward_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opfnn_rope_backward_kernels);

const opf_op opfnn_rope_backward_op = {
    .abi = 2,
    .name = "RopeBackward",
    .summary = "The gradients of Rope's left and right, derived from its spec.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_rope_backward_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_MAP,
    .in_place = true,
    .yields = true,
    .primary = input_left,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
    .is_backward = true,
    .backward = &backward,
};

opf_status opfnn_rope_backward(opf_context *context, const opf_tensor *left,
                               const opf_tensor *right, const opf_tensor *cosine,
                               const opf_tensor *sine, const opf_tensor *new_left_grad,
                               const opf_tensor *new_right_grad,
                               const opfnn_rope_backward_attrs *attrs, const opf_tensor *left_grad,
                               const opf_tensor *right_grad, opf_error *error) {
    const opf_tensor *const inputs[] = {left, right, cosine, sine, new_left_grad, new_right_grad};
    const opf_tensor *const outputs[] = {left_grad, right_grad};
    return opf_run_typed(&opfnn_rope_backward_op, context, inputs, attrs, outputs, error);
}
