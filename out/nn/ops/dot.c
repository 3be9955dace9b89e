/* Generated from nn/dot.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/dot.h"

enum { attr_T };
enum { input_a, input_b };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_I8};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "a", .type_attr = attr_T},
    {.name = "b", .dtype = OPF_F32, .broadcast = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "y", .dtype = OPF_F32, .per_row = true},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_a, 1, error));
    OPF_TRY(opf_require_outer_axes(call, input_b, error));
    opf_infer_per_row(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_dot_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_rows, opfnn_dot_kernels);

const opf_op opfnn_dot_op = {
    .abi = 2,
    .name = "Dot",
    .summary = "Each row of a times the matching row of b. With one row in b, a matrix times a "
               "vector.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_dot_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_ROWS,
    .in_place = true,
    .yields = true,
    .primary = input_a,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opfnn_dot(opf_context *context, const opf_tensor *a, const opf_tensor *b,
                     const opfnn_dot_attrs *attrs, const opf_tensor *y, opf_error *error) {
    const opf_tensor *const inputs[] = {a, b};
    const opf_tensor *const outputs[] = {y};
    return opf_run_typed(&opfnn_dot_op, context, inputs, attrs, outputs, error);
}
