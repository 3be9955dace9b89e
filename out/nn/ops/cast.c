/* Generated from nn/cast.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/nn/ops/cast.h"

enum { attr_T, attr_DstT };
enum { input_x };

static const opf_dtype choices_T[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_F8E4M3,
                                      OPF_F8E5M2};
static const opf_dtype choices_DstT[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I8, OPF_I32,
                                         OPF_I64, OPF_F8E4M3, OPF_F8E5M2};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "DstT", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_DstT,
     .choice_count = OPF_COUNT(choices_DstT)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "x", .type_attr = attr_T},
};

static const opf_operand_info the_outputs[] = {
    {.name = "y", .type_attr = attr_DstT},
};

static const opf_fusion_node graph_1[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast f16", .args = {1}},
};

static const opf_fusion_node graph_2[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast bf16", .args = {1}},
};

static const opf_fusion_node graph_3[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast f32", .args = {1}},
};

static const opf_fusion_node graph_4[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast f64", .args = {1}},
};

static const opf_fusion_node graph_5[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast i8", .args = {1}},
};

static const opf_fusion_node graph_6[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast i32", .args = {1}},
};

static const opf_fusion_node graph_7[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast i64", .args = {1}},
};

static const opf_fusion_node graph_8[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast f8e4m3", .args = {1}},
};

static const opf_fusion_node graph_9[] = {
    [1] = {OPF_FUSION_INPUT, .index = input_x},
    [2] = {OPF_FUSION_APPLY, .word = "cast f8e5m2", .args = {1}},
};
static const opf_fusion_graph graphs[] = {{graph_1, OPF_COUNT(graph_1)},
                                          {graph_2, OPF_COUNT(graph_2)},
                                          {graph_3, OPF_COUNT(graph_3)},
                                          {graph_4, OPF_COUNT(graph_4)},
                                          {graph_5, OPF_COUNT(graph_5)},
                                          {graph_6, OPF_COUNT(graph_6)},
                                          {graph_7, OPF_COUNT(graph_7)},
                                          {graph_8, OPF_COUNT(graph_8)},
                                          {graph_9, OPF_COUNT(graph_9)},
                                          {graph_1, OPF_COUNT(graph_1)},
                                          {graph_2, OPF_COUNT(graph_2)},
                                          {graph_3, OPF_COUNT(graph_3)},
                                          {graph_4, OPF_COUNT(graph_4)},
                                          {graph_5, OPF_COUNT(graph_5)},
                                          {graph_6, OPF_COUNT(graph_6)},
                                          {graph_7, OPF_COUNT(graph_7)},
                                          {graph_8, OPF_COUNT(graph_8)},
                                          {graph_9, OPF_COUNT(graph_9)},
                                          {graph_1, OPF_COUNT(graph_1)},
                                          {graph_2, OPF_COUNT(graph_2)},
                                          {graph_3, OPF_COUNT(graph_3)},
                                          {graph_4, OPF_COUNT(graph_4)},
                                          {graph_5, OPF_COUNT(graph_5)},
                                          {graph_6, OPF_COUNT(graph_6)},
                                          {graph_7, OPF_COUNT(graph_7)},
                                          {graph_8, OPF_COUNT(graph_8)},
                                          {graph_9, OPF_COUNT(graph_9)},
                                          {graph_1, OPF_COUNT(graph_1)},
                                          {graph_2, OPF_COUNT(graph_2)},
                                          {graph_3, OPF_COUNT(graph_3)},
                                          {graph_4, OPF_COUNT(graph_4)},
                                          {graph_5, OPF_COUNT(graph_5)},
                                          {graph_6, OPF_COUNT(graph_6)},
                                          {graph_7, OPF_COUNT(graph_7)},
                                          {graph_8, OPF_COUNT(graph_8)},
                                          {graph_9, OPF_COUNT(graph_9)},
                                          {graph_1, OPF_COUNT(graph_1)},
                                          {graph_2, OPF_COUNT(graph_2)},
                                          {graph_3, OPF_COUNT(graph_3)},
                                          {graph_4, OPF_COUNT(graph_4)},
                                          {graph_5, OPF_COUNT(graph_5)},
                                          {graph_6, OPF_COUNT(graph_6)},
                                          {graph_7, OPF_COUNT(graph_7)},
                                          {graph_8, OPF_COUNT(graph_8)},
                                          {graph_9, OPF_COUNT(graph_9)},
                                          {graph_1, OPF_COUNT(graph_1)},
                                          {graph_2, OPF_COUNT(graph_2)},
                                          {graph_3, OPF_COUNT(graph_3)},
                                          {graph_4, OPF_COUNT(graph_4)},
                                          {graph_5, OPF_COUNT(graph_5)},
                                          {graph_6, OPF_COUNT(graph_6)},
                                          {graph_7, OPF_COUNT(graph_7)},
                                          {graph_8, OPF_COUNT(graph_8)},
                                          {graph_9, OPF_COUNT(graph_9)},
                                          {graph_1, OPF_COUNT(graph_1)},
                                          {graph_2, OPF_COUNT(graph_2)},
                                          {graph_3, OPF_COUNT(graph_3)},
                                          {graph_4, OPF_COUNT(graph_4)},
                                          {graph_5, OPF_COUNT(graph_5)},
                                          {graph_6, OPF_COUNT(graph_6)},
                                          {graph_7, OPF_COUNT(graph_7)},
                                          {graph_8, OPF_COUNT(graph_8)},
                                          {graph_9, OPF_COUNT(graph_9)}};
static const opf_fusion_info fusion = {.graphs = graphs, .graph_count = OPF_COUNT(graphs)};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    (void)error;
    opf_infer_same_shape(call, &results[0]);
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opfnn_cast_op);

OPF_DEFINE_CPU_OP(the_cpu_op, opf_cpu_map, opfnn_cast_kernels);

const opf_op opfnn_cast_op = {
    .abi = 2,
    .name = "Cast",
    .summary = "Converts x to the type DstT, rounding to nearest even.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opfnn_cast_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .layout = {.kind = OPF_LAYOUT_AGNOSTIC},
    .pattern = OPF_MAP,
    .in_place = true,
    .yields = true,
    .primary = input_x,
    .selectors = 1U << attr_T | 1U << attr_DstT,
    .verify = verify,
    .checks = &checks,
    .fusion = &fusion,
    .cpu = &the_cpu_op,
};

opf_status opfnn_cast(opf_context *context, const opf_tensor *x, const opfnn_cast_attrs *attrs,
                      const opf_tensor *y, opf_error *error) {
    const opf_tensor *const inputs[] = {x};
    const opf_tensor *const outputs[] = {y};
    return opf_run_typed(&opfnn_cast_op, context, inputs, attrs, outputs, error);
}
