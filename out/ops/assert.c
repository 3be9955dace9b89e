/* Generated from specs/assert.lua by templates/op.c.in. Edit those, then run `ninja`. */
#include "cpu/typed.h"

#include "opforge/ops/assert.h"

enum { attr_summarize };
enum { input_condition, input_data };


static const opf_attr_info the_attrs[] = {
    {.name = "summarize", .kind = OPF_ATTR_INT, .initial.integer = 3, .has_min = true,
     .min.integer = 0, .offset = offsetof(opf_assert_attrs, summarize)},
};

static const opf_operand_info the_inputs[] = {
    {.name = "condition", .dtype = OPF_BOOL, .on_host = true},
    {.name = "data", .any_type = true, .on_host = true, .variadic = true},
};

static const opf_effect_info the_effects[] = {
    {.resource = "AssertOrdering", .writes = true, .per_device = false},
    {.resource = "CollectiveReduceOrdering", .writes = false, .per_device = false},
    {.resource = "NcclAllReduceOrdering", .writes = false, .per_device = false},
};

OPF_PER_OP opf_status verify(const opf_call *call, opf_result_shape *results, opf_error *error) {
    (void)results;
    OPF_TRY(opf_require_rank(call, input_condition, 0, error));
    return OPF_OK;
}

OPF_DEFINE_CHECKS(checks, opf_assert_op);

opf_status opf_assert_cpu(const opf_call *call, opf_error *error);
static const opf_cpu_op the_cpu_op = {.run = opf_assert_cpu};

const opf_op opf_assert_op = {
    .abi = 2,
    .name = "Assert",
    .summary = "Fails unless condition is true, showing the first elements of each data tensor.",
    .attrs = the_attrs,
    .attr_count = OPF_COUNT(the_attrs),
    .attrs_size = sizeof(opf_assert_attrs),
    .inputs = the_inputs,
    .input_count = OPF_COUNT(the_inputs),
    .effects = the_effects,
    .effect_count = OPF_COUNT(the_effects),
    .layout = {.kind = OPF_LAYOUT_FIXED},
    .pattern = OPF_NATIVE,
    .primary = input_condition,
    .selectors = 0,
    .verify = verify,
    .checks = &checks,
    .cpu = &the_cpu_op,
};

opf_status opf_assert(opf_context *context, const opf_tensor *condition,
                      const opf_tensor *const *data, size_t data_count,
                      const opf_assert_attrs *attrs, opf_error *error) {
    const opf_tensor *const inputs[] = {condition, NULL};
    return opf_call_typed_open(&opf_assert_op, context, inputs, data, data_count, attrs, NULL,
                               error);
}
