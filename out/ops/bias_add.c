/* Generated from specs/bias_add.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/bias_add.h"

enum { attr_T, attr_data_format };
enum { input_value, input_bias };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_I16, OPF_I32,
                                      OPF_I64, OPF_U8, OPF_U16, OPF_U32, OPF_U64, OPF_C64,
                                      OPF_C128};
static const char *const choices_data_format[] = {"NHWC", "NCHW"};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "data_format", .kind = OPF_ATTR_ENUM, .initial.integer = OPF_BIAS_ADD_DATA_FORMAT_NHWC,
     .names = choices_data_format, .choice_count = OPF_COUNT(choices_data_format),
     .offset = offsetof(opf_bias_add_attrs, data_format)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "value", .type_attr = attr_T, .follows_layout = true},
    {.name = "bias", .type_attr = attr_T, .per_channel = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "output", .type_attr = attr_T, .follows_layout = true},
};

static const opf_fusion_node graph_1[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_value},
    [2] = {OPF_FUSION_INPUT, .index = input_bias},
    [3] = {OPF_FUSION_APPLY, .word = "add", .args = {1, 2}},
};
static const opf_fusion_graph graphs[] = {{graph_1, OPF_COUNT(graph_1)}};
static const opf_fusion_info fusion = {.graphs = graphs, .graph_count = OPF_COUNT(graphs)};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_min_rank(call, input_value, 2, error));
    OPF_TRY(opf_require_per_channel(call, input_bias, error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_bias_add_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opf_bias_add_kernels);

const opf_op opf_bias_add_op = {
    .abi = 2,
    .name = "BiasAdd",
    .summary = "Adds bias to value along the channel axis.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_bias_add_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_SENSITIVE, .attr = attr_data_format,
               .channels_first = OPF_BIAS_ADD_DATA_FORMAT_NCHW,
               .on_gpu = OPF_BIAS_ADD_DATA_FORMAT_NHWC},
    .pattern = OPF_MAP,
    .in_place = true,
    .primary = input_value,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .fusion = &fusion,
    .cpu = &the_cpu_op,
};

opf_status opf_bias_add(opf_context *context, const opf_tensor *value, const opf_tensor *bias,
                        const opf_bias_add_attrs *attrs, const opf_tensor *output,
                        opf_error *error) {
    const opf_tensor *const inputs[] = {value, bias};
    const opf_tensor *const outputs[] = {output};
    return opf_run_typed(&opf_bias_add_op, context, inputs, attrs, outputs, error);
}
