/* Generated from specs/placeholder.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/placeholder.h"

enum { attr_dtype, attr_shape };

static const opf_dtype choices_dtype[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_I16,
                                          OPF_I32, OPF_I64, OPF_U8, OPF_U16, OPF_U32, OPF_U64,
                                          OPF_C64, OPF_C128, OPF_BOOL, OPF_F8E4M3, OPF_F8E5M2};

static const opf_attr_info the_attrs[] = {
    {.name = "dtype", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_dtype,
     .choice_count = OPF_COUNT(choices_dtype)},
    {.name = "shape", .kind = OPF_ATTR_INTS, .initial.list = {opf_placeholder_op_default_shape, 1},
     .offset = offsetof(opf_placeholder_attrs, shape)},
};

static const opf_operand_info the_outputs[] = {
    {.name = "output", .type_attr = attr_dtype},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_infer_listed(call, opf_attr_values(call, attr_shape), &results[0], error));
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_placeholder_op);

opf_status opf_placeholder_cpu(const opf_call *call, opf_error *error);
static const opf_cpu_op the_cpu_op = {.run = opf_placeholder_cpu};

const opf_op opf_placeholder_op = {
    .abi = 2,
    .name = "Placeholder",
    .summary = "Stands for a value that is fed from outside. Running it is an error.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_placeholder_attrs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_NATIVE,
    .selectors = 0,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opf_placeholder(opf_context *context, const opf_placeholder_attrs *attrs,
                           const opf_tensor *output, opf_error *error) {
    const opf_tensor *const outputs[] = {output};
    return opf_run_typed(&opf_placeholder_op, context, NULL, attrs, outputs, error);
}
