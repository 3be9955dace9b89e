/* Generated from specs/relu.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/relu.h"

enum { attr_T };
enum { input_features };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_I16, OPF_I32,
                                      OPF_I64, OPF_U8, OPF_U16, OPF_U32, OPF_U64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "features", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "activations", .type_attr = attr_T},
};

static const opf_fusion_node graph_1[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_features},
    [2] = {OPF_FUSION_INTEGER, .integer = 0},
    [3] = {OPF_FUSION_APPLY, .word = "max", .args = {1, 2}},
};
static const opf_fusion_graph graphs[] = {{graph_1, OPF_COUNT(graph_1)}};
static const opf_fusion_info fusion = {.graphs = graphs, .graph_count = OPF_COUNT(graphs),
                                       .only_selects = true};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    (void)error;
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_relu_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opf_relu_kernels);

const opf_op opf_relu_op = {
    .abi = 2,
    .name = "Relu",
    .summary = "Replaces negative elements by zero. NaN stays NaN, and -0 gives +0.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_relu_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_AGNOSTIC},
    .pattern = OPF_MAP,
    .in_place = true,
    .primary = input_features,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .fusion = &fusion,
    .cpu = &the_cpu_op,
};

opf_status opf_relu(opf_context *context, const opf_tensor *features, const opf_relu_attrs *attrs,
                    const opf_tensor *activations, opf_error *error) {
    const opf_tensor *const inputs[] = {features};
    const opf_tensor *const outputs[] = {activations};
    return opf_run_typed(&opf_relu_op, context, inputs, attrs, outputs, error);
}
