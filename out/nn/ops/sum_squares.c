/* Generated from nn/sum_squares.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/sum_squares.h"

enum { attr_T };
enum { input_x };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "total", .dtype = OPF_F32, .single = true},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    (void)call;
    (void)error;
    results[0].rank = 0;
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_sum_squares_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_reduce, opfnn_sum_squares_kernels);

const opf_op opfnn_sum_squares_op = {
    .abi = 2,
    .name = "SumSquares",
    .summary = "The sum of the squares of all elements, as for a gradient's global norm.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_sum_squares_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_REDUCE,
    .in_place = true,
    .yields = true,
    .primary = input_x,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opfnn_sum_squares(opf_context *context, const opf_tensor *x,
                             const opfnn_sum_squares_attrs *attrs, const opf_tensor *total,
                             opf_error *error) {
    const opf_tensor *const inputs[] = {x};
    const opf_tensor *const outputs[] = {total};
    return opf_run_typed(&opfnn_sum_squares_op, context, inputs, attrs, outputs, error);
}
