/* Generated from specs/transpose.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/transpose.h"

enum { attr_T, attr_Tperm };
enum { input_x, input_perm };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_I16, OPF_I32,
                                      OPF_I64, OPF_U8, OPF_U16, OPF_U32, OPF_U64, OPF_C64, OPF_C128,
                                      OPF_BOOL, OPF_F8E4M3, OPF_F8E5M2};
static const opf_dtype choices_Tperm[] = {OPF_I32, OPF_I64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "Tperm", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_Tperm,
     .choice_count = OPF_COUNT(choices_Tperm)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
    {.name = "perm", .type_attr = attr_Tperm, .on_host = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "y", .type_attr = attr_T},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_rank(call, input_perm, 1, error));
    OPF_TRY(opf_infer_permuted(call, opf_input_values(call, input_perm), &results[0], error));
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_transpose_op);

opf_status opf_transpose_cpu(const opf_call *call, opf_error *error);
static const opf_cpu_op the_cpu_op = {.run = opf_transpose_cpu};

const opf_op opf_transpose_op = {
    .abi = 2,
    .name = "Transpose",
    .summary = "Permutes the axes: axis i of y is axis perm[i] of x.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_transpose_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_NATIVE,
    .primary = input_x,
    .selectors = 0,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opf_transpose(opf_context *context, const opf_tensor *x, const opf_tensor *perm,
                         const opf_transpose_attrs *attrs, const opf_tensor *y, opf_error *error) {
    const opf_tensor *const inputs[] = {x, perm};
    const opf_tensor *const outputs[] = {y};
    return opf_run_typed(&opf_transpose_op, context, inputs, attrs, outputs, error);
}
