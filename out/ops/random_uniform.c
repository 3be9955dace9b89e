/* Generated from specs/random_uniform.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/random_uniform.h"

enum { attr_T, attr_dtype, attr_seed, attr_seed2, attr_first_block };
enum { input_shape };

static const opf_dtype choices_T[] = {OPF_I32, OPF_I64};
static const opf_dtype choices_dtype[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64};

static const opf_attr_info the_attrs[] = {
    {.name = "T", .kind = OPF_ATTR_TYPE, .required = true, .types = choices_T,
     .choice_count = OPF_COUNT(choices_T)},
    {.name = "dtype", .kind = OPF_ATTR_TYPE, .initial.integer = OPF_F32, .types = choices_dtype,
     .choice_count = OPF_COUNT(choices_dtype)},
    {.name = "seed", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opf_random_uniform_attrs, seed)},
    {.name = "seed2", .kind = OPF_ATTR_INT, .initial.integer = 0,
     .offset = offsetof(opf_random_uniform_attrs, seed2)},
    {.name = "first_block", .kind = OPF_ATTR_INT, .initial.integer = 0, .has_min = true,
     .min.integer = 0, .offset = offsetof(opf_random_uniform_attrs, first_block)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "shape", .type_attr = attr_T, .on_host = true},
};

static const opf_operand_info the_outputs[] = {
    {.name = "output", .type_attr = attr_dtype},
};

static const opf_effect_info the_effects[] = {
    {.resource = "RandomGenerator", .writes = true, .per_device = false},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    OPF_TRY(opf_require_rank(call, input_shape, 1, error));
    OPF_TRY(opf_infer_listed(call, opf_input_values(call, input_shape), &results[0], error));
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_random_uniform_op);

opf_status opf_random_uniform_cpu(const opf_call *call, opf_error *error);
static const opf_cpu_op the_cpu_op = {.run = opf_random_uniform_cpu};

const opf_op opf_random_uniform_op = {
    .abi = 2,
    .name = "RandomUniform",
    .summary = "Gives uniform random numbers in [0, 1): TensorFlow's Philox stream, bit for bit.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_random_uniform_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .outputs = the_outputs,
    .output_count = OPF_COUNT(the_outputs),
    .effects = the_effects,
    .effect_count = OPF_COUNT(the_effects),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_NATIVE,
    .primary = input_shape,
    .selectors = 0,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opf_random_uniform(opf_context *context, const opf_tensor *shape,
                              const opf_random_uniform_attrs *attrs, const opf_tensor *output,
                              opf_error *error) {
    const opf_tensor *const inputs[] = {shape};
    const opf_tensor *const outputs[] = {output};
    return opf_run_typed(&opf_random_uniform_op, context, inputs, attrs, outputs, error);
}
