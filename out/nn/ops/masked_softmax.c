/* Generated from nn/masked_softmax.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/masked_softmax.h"

enum { attr_T, attr_scale };
enum { input_x, input_length };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "scale", .kind = OPF_ATTR_FLOAT, .initial.real = 1.0,
     .offset = offsetof(opfnn_masked_softmax_attrs, scale)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
    {.name = "length", .dtype = OPF_I32, .per_row = true, .broadcast = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "y", .type_attr = attr_T},
};

static const opf_dtype column_types[] = {OPF_F32, OPF_F32, OPF_F32, OPF_F64};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_x, 1, error));
    OPF_TRY(opf_require_outer_axes(call, input_length, error));
    OPF_TRY(opf_require_exact_columns(call, column_types[call->variant], error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_masked_softmax_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_rows, opfnn_masked_softmax_kernels);

const opf_op opfnn_masked_softmax_op = {
    .abi = 2,
    .name = "MaskedSoftmax",
    .summary = "The softmax of scale * x over each row's first length columns, and 0 after them.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_masked_softmax_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ROWS,
    .in_place = true,
    .yields = true,
    .primary = input_x,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opfnn_masked_softmax(opf_context *context, const opf_tensor *x, const opf_tensor *length,
                                const opfnn_masked_softmax_attrs *attrs, const opf_tensor *y,
                                opf_error *error) {
    const opf_tensor *const inputs[] = {x, length};
    const opf_tensor *const outputs[] = {y};
    return opf_run_typed(&opfnn_masked_softmax_op, context, inputs, attrs, outputs, error);
}
