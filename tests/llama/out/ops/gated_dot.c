/* Generated from specs/gated_dot.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "llama_ops/ops/gated_dot.h"

enum { attr_T };
enum { input_gate, input_up, input_x };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "gate", .type_attr = attr_T},
    {.name = "up", .type_attr = attr_T},
    {.name = "x", .dtype = OPF_F32, .broadcast = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "y", .dtype = OPF_F32, .per_row = true},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_gate, 1, error));
    OPF_TRY(opf_require_same_shape(call, input_up, error));
    OPF_TRY(opf_require_outer_axes(call, input_x, error));
    opf_infer_per_row(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_gated_dot_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_rows, opf_gated_dot_kernels);

const opf_op opf_gated_dot_op = {
    .abi = 2,
    .name = "GatedDot",
    .summary = "SwiGLU of Dot(gate, x) and Dot(up, x), with the bits of those three calls.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_gated_dot_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ROWS,
    .in_place = true,
    .primary = input_gate,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opf_gated_dot(opf_context *context, const opf_tensor *gate, const opf_tensor *up,
                         const opf_tensor *x, const opf_gated_dot_attrs *attrs, const opf_tensor *y,
                         opf_error *error) {
    const opf_tensor *const inputs[] = {gate, up, x};
    const opf_tensor *const outputs[] = {y};
    return opf_run_typed(&opf_gated_dot_op, context, inputs, attrs, outputs, error);
}
