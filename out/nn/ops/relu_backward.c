/* Generated from specs/relu.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/relu_backward.h"

enum { attr_T };
enum { input_features, input_activations_grad };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "features", .type_attr = attr_T},
    {.name = "activations_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_operand_info the_outputs[] = {
    {.name = "features_grad", .type_attr = attr_T, .gradient_of = 1},
};

static const opf_fusion_node graph_1[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_features},
    [2] = {OPF_FUSION_INPUT, .index = input_activations_grad},
    [3] = {OPF_FUSION_INTEGER, .integer = 0},
    [4] = {OPF_FUSION_APPLY, .word = "le", .args = {1, 3}},
    [5] = {OPF_FUSION_APPLY, .word = "where", .args = {4, 3, 2}},
};
static const opf_fusion_graph graphs[] = {{graph_1, OPF_COUNT(graph_1)}};
static const opf_fusion_info fusion = {.graphs = graphs, .graph_count = OPF_COUNT(graphs)};

static const opf_backward_info backward = {
    .forward = "Relu",
    .forward_is_built_in = true,
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_same_shape(call, input_activations_grad, error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_relu_backward_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opfnn_relu_backward_kernels);

const opf_op opfnn_relu_backward_op = {
    .abi = 2,
    .name = "ReluBackward",
    .summary = "The gradient of Relu's features, derived from its spec.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_relu_backward_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_AGNOSTIC},
    .pattern = OPF_MAP,
    .in_place = true,
    .yields = true,
    .primary = input_features,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .fusion = &fusion,
    .cpu = &the_cpu_op,
    .is_backward = true,
    .backward = &backward,
};

opf_status opfnn_relu_backward(opf_context *context, const opf_tensor *features,
                               const opf_tensor *activations_grad,
                               const opfnn_relu_backward_attrs *attrs,
                               const opf_tensor *features_grad, opf_error *error) {
    const opf_tensor *const inputs[] = {features, activations_grad};
    const opf_tensor *const outputs[] = {features_grad};
    return opf_run_typed(&opfnn_relu_backward_op, context, inputs, attrs, outputs, error);
}
