/* Generated from specs/gelu.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/gelu.h"

enum { attr_T };
enum { input_features };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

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
    [2] = {OPF_FUSION_APPLY, .word = "mul", .args = {1, 1}},
    [3] = {OPF_FUSION_REAL, .real = 0.035677408136300125},
    [4] = {OPF_FUSION_REAL, .real = 0.7978845608028654},
    [5] = {OPF_FUSION_APPLY, .word = "fma", .args = {2, 3, 4}},
    [6] = {OPF_FUSION_APPLY, .word = "mul", .args = {1, 5}},
    [7] = {OPF_FUSION_INTEGER, .integer = -100},
    [8] = {OPF_FUSION_APPLY, .word = "max", .args = {1, 7}},
    [9] = {OPF_FUSION_REAL, .real = 0.5},
    [10] = {OPF_FUSION_APPLY, .word = "mul", .args = {9, 8}},
    [11] = {OPF_FUSION_APPLY, .word = "tanh", .args = {6}},
    [12] = {OPF_FUSION_INTEGER, .integer = 1},
    [13] = {OPF_FUSION_APPLY, .word = "add", .args = {12, 11}},
    [14] = {OPF_FUSION_APPLY, .word = "mul", .args = {10, 13}},
};
static const opf_fusion_graph graphs[] = {{graph_1, OPF_COUNT(graph_1)}};
static const opf_fusion_info fusion = {.graphs = graphs, .graph_count = OPF_COUNT(graphs)};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    (void)error;
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_gelu_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opf_gelu_kernels);

const opf_op opf_gelu_op = {
    .abi = 2,
    .name = "Gelu",
    .summary = "The Gaussian error linear unit, in its tanh form.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_gelu_attrs),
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

opf_status opf_gelu(opf_context *context, const opf_tensor *features, const opf_gelu_attrs *attrs,
                    const opf_tensor *activations, opf_error *error) {
    const opf_tensor *const inputs[] = {features};
    const opf_tensor *const outputs[] = {activations};
    return opf_run_typed(&opf_gelu_op, context, inputs, attrs, outputs, error);
}
