/* Generated from nn/quantize_rows.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/quantize_rows.h"

enum { attr_T, attr_Q };
enum { input_x };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32};
static const opf_dtype choices_Q[] = {OPF_I8, OPF_F8E4M3};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "Q", .kind = OPF_ATTR_TYPE, .initial.integer = OPF_I8, .types = choices_Q,
     .choice_count = OPF_COUNT(choices_Q)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "q", .type_attr = attr_Q},
    {.name = "scale", .dtype = OPF_F32, .per_row = true},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_x, 1, error));
    opf_infer_same_shape(call, &results[0]);
    opf_infer_per_row(call, &results[1]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_quantize_rows_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_rows, opfnn_quantize_rows_kernels);

const opf_op opfnn_quantize_rows_op = {
    .abi = 2,
    .name = "QuantizeRows",
    .summary = "Divides each row by a scale of its own, so that its largest value just fits the "
               "type Q.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_quantize_rows_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ROWS,
    .in_place = true,
    .yields = true,
    .primary = input_x,
    .selectors = 1U << attr_T | 1U << attr_Q,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opfnn_quantize_rows(opf_context *context, const opf_tensor *x,
                               const opfnn_quantize_rows_attrs *attrs, const opf_tensor *q,
                               const opf_tensor *scale, opf_error *error) {
    const opf_tensor *const inputs[] = {x};
    const opf_tensor *const outputs[] = {q, scale};
    return opf_run_typed(&opfnn_quantize_rows_op, context, inputs, attrs, outputs, error);
}
