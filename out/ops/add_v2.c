/* Generated from specs/add_v2.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/add_v2.h"

enum { attr_T };
enum { input_x, input_y };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_I16, OPF_I32,
                                      OPF_I64, OPF_U8, OPF_U16, OPF_U32, OPF_U64, OPF_C64,
                                      OPF_C128};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
    {.name = "y", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "z", .type_attr = attr_T},
};

static const opf_fusion_node graph_1[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_INPUT, .index = input_y},
    [3] = {OPF_FUSION_APPLY, .word = "add", .args = {1, 2}},
};
static const opf_fusion_graph graphs[] = {{graph_1, OPF_COUNT(graph_1)}};
static const opf_fusion_info fusion = {.graphs = graphs, .graph_count = OPF_COUNT(graphs)};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_same_shape(call, input_y, error));
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_add_v2_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opf_add_v2_kernels);

const opf_op opf_add_v2_op = {
    .abi = 2,
    .name = "AddV2",
    .summary = "Adds two tensors of one shape, element by element.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_add_v2_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_AGNOSTIC},
    .pattern = OPF_MAP,
    .in_place = true,
    .primary = input_x,
    .selectors = 1U << attr_T,
    .verify = verify,
    .checks = &checks,
    .fusion = &fusion,
    .cpu = &the_cpu_op,
};

opf_status opf_add_v2(opf_context *context, const opf_tensor *x, const opf_tensor *y,
                      const opf_add_v2_attrs *attrs, const opf_tensor *z, opf_error *error) {
    const opf_tensor *const inputs[] = {x, y};
    const opf_tensor *const outputs[] = {z};
    return opf_run_typed(&opf_add_v2_op, context, inputs, attrs, outputs, error);
}
