/* Generated from nn/swi_glu.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/swi_glu.h"

enum { attr_T };
enum { input_gate, input_up };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "gate", .type_attr = attr_T},
    {.name = "up", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "y", .type_attr = attr_T},
};

static const opf_fusion_node graph_1[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_gate},
    [2] = {OPF_FUSION_APPLY, .word = "neg", .args = {1}},
    [3] = {OPF_FUSION_APPLY, .word = "exp", .args = {2}},
    [4] = {OPF_FUSION_INTEGER, .integer = 1},
    [5] = {OPF_FUSION_APPLY, .word = "add", .args = {4, 3}},
    [6] = {OPF_FUSION_APPLY, .word = "div", .args = {1, 5}},
    [7] = {OPF_FUSION_INPUT, .index = input_up},
    [8] = {OPF_FUSION_APPLY, .word = "mul", .args = {6, 7}},
};
static const opf_fusion_graph graphs[] = {{graph_1, OPF_COUNT(graph_1)}};
static const opf_fusion_info fusion = {.graphs = graphs, .graph_count = OPF_COUNT(graphs)};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_same_shape(call, input_up, error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_swi_glu_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opfnn_swi_glu_kernels);

const opf_op opfnn_swi_glu_op = {
    .abi = 2,
    .name = "SwiGLU",
    .summary = "Multiplies up by the SiLU of gate, which is gate times its sigmoid.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_swi_glu_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_AGNOSTIC},
    .pattern = OPF_MAP,
    .in_place = true,
    .yields = true,
    .primary = input_gate,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .fusion = &fusion,
    .cpu = &the_cpu_op,
};

opf_status opfnn_swi_glu(opf_context *context, const opf_tensor *gate, const opf_tensor *up,
                         const opfnn_swi_glu_attrs *attrs, const opf_tensor *y, opf_error *error) {
    const opf_tensor *const inputs[] = {gate, up};
    const opf_tensor *const outputs[] = {y};
    return opf_run_typed(&opfnn_swi_glu_op, context, inputs, attrs, outputs, error);
}
