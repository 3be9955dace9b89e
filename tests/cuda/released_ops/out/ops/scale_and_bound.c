/* Generated from specs/ops.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "released_ops/ops/scale_and_bound.h"

#include "core/checks.h"
#include "core/verify.h"
#include "cpu/kernel.h"

enum { attr_T, attr_data_format, attr_bound };
enum { input_x, input_scale };

static const opf_dtype choices_T[] = {OPF_BF16};
static const char *const choices_data_format[] = {"NHWC", "NCHW"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "data_format", .kind = OPF_ATTR_ENUM,
     .initial.integer = OPF_SCALE_AND_BOUND_DATA_FORMAT_NHWC, .names = choices_data_format,
     .choice_count = OPF_COUNT(choices_data_format),
     .offset = offsetof(opf_scale_and_bound_attrs, data_format)},
    {.name = "bound", .kind = OPF_ATTR_FLOAT, .initial.real = 0.5,
     .offset = offsetof(opf_scale_and_bound_attrs, bound)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T, .follows_layout = true},
    {.name = "scale", .type_attr = attr_T, .per_channel = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "y", .type_attr = attr_T, .follows_layout = true},
};

static const char *const formulas[] = {"input 0;input 1;mul 0 1;scalar 2;min 2 3;"};
static const opf_fusion_info fusion = {.formulas = formulas, .formula_count = OPF_COUNT(formulas)};

static opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_x, 2, error));
    OPF_TRY(opf_require_per_channel(call, input_scale, error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_scale_and_bound_op);

OPF_DEFINE_CPU_OP(on_cpu, opf_cpu_map, opf_scale_and_bound_kernels);

const opf_op opf_scale_and_bound_op = {
    .abi = 2,
    .name = "ScaleAndBound",
    .summary = "A map with a per-channel input and a scalar.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_scale_and_bound_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_SENSITIVE, .attr = attr_data_format,
               .channels_first = OPF_SCALE_AND_BOUND_DATA_FORMAT_NCHW},
    .pattern = OPF_MAP,
    .in_place = true,
    .primary = input_x,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .fusion = &fusion,
    .cpu = &on_cpu,
};

opf_status opf_scale_and_bound(opf_context *context, const opf_tensor *x, const opf_tensor *scale,
                               const opf_scale_and_bound_attrs *attrs, const opf_tensor *y,
                               opf_error *error) {
    const opf_tensor *const inputs[] = {x, scale};
    const opf_tensor *const outputs[] = {y};
    return opf_call_typed(&opf_scale_and_bound_op, context, inputs, attrs, outputs, error);
}
