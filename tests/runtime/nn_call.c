#include "runtime/nn_call.h"

#include "opforge/nn/ops.h"
#include "support/check.h"
#include "support/numbers.h"

char *nn_address(const nn_operand *o, size_t row, size_t column) {
    return o->buffer.data +
           (row * o->row_step + column * o->column_step) * opf_dtype_size(o->tensor.dtype);
}

double nn_get(const nn_operand *o, size_t row, size_t column) {
    const number held = element_get(o->tensor.dtype, nn_address(o, row, column), 0);
    return is_float(o->tensor.dtype) ? held.real : (double)(int64_t)held.integer;
}

void nn_set(const nn_operand *o, size_t row, size_t column, double value) {
    element_set(o->tensor.dtype, nn_address(o, row, column), 0,
                number_convert((number){.real = value}, OPF_F64, o->tensor.dtype));
}

static void make_operand(const nn_call *call, const opf_operand_info *info, nn_operand *o) {
    const opf_dtype dtype = info->dtype ? info->dtype
                            : info->type_attr == 0
                                ? call->type
                                : call->op->attrs[info->type_attr].types[call->second_choice];
    const bool has_rows = !info->per_channel && !info->single;
    const bool has_columns = !info->per_row && !info->single;
    const size_t length = has_columns ? call->columns : 1, size = opf_dtype_size(dtype);
    *o = (nn_operand){.shape = {(int64_t)call->rows, (int64_t)call->columns},
                      .strides = {(int64_t)(length + call->gap), 1},
                      .row_step = has_rows ? length + call->gap : 0,
                      .column_step = has_columns};
    o->buffer = guarded_new(((call->rows - 1) * o->row_step + length) * size, size,
                            call->is_unaligned ? AT_ODD_OFFSET : AFTER_GUARD_PAGE);
    o->tensor =
        opf_tensor_wrap(o->buffer.data, dtype, has_rows + has_columns, o->shape + !has_rows);
    o->tensor.strides = has_rows && call->gap ? o->strides : NULL;
}

static void fill_row(const nn_call *call, size_t input, size_t row) {
    const nn_operand *o = &call->inputs[input];
    const size_t name = o->row_step ? call->first_row + row : 0;
    uint64_t random = name << 32 | input << 28;
    if (call->op->inputs[input].per_row) {
        nn_set(o, row, 0, (double)(random_next(&random) % (call->columns + !call->columns)));
        return;
    }
    for (size_t column = 0; column < (o->column_step ? call->columns : 1); column++) {
        const uint64_t bits = random_next(&random);
        /* Small values among the large make even the sums of bf16 values round. */
        const double value = (double)(int64_t)bits * (bits % 4 ? 0x1p-61 : 0x1p-71);
        nn_set(o, row, column, value + (name % 3 == 2 ? 100 : 0));
    }
}

nn_call *nn_call_new(nn_call wanted) {
    nn_call *call = must_calloc(1, sizeof *call);
    *call = wanted;
    ASSERT_OK(opf_library_register(&opfnn_library, &error));
    ASSERT_OK(opf_op_find(call->name, &call->op, &error));
    for (size_t i = 0; i < call->op->input_count; i++) {
        make_operand(call, &call->op->inputs[i], &call->inputs[i]);
        for (size_t row = 0; row < (call->inputs[i].row_step ? call->rows : 1); row++)
            fill_row(call, i, row);
    }
    for (size_t i = 0; i < call->op->output_count; i++)
        make_operand(call, &call->op->outputs[i], &call->outputs[i]);
    return call;
}

void nn_call_free(nn_call *call) {
    for (size_t i = 0; i < call->op->input_count; i++)
        guarded_free(&call->inputs[i].buffer);
    for (size_t i = 0; i < call->op->output_count; i++) {
        assert_true(guarded_is_intact(&call->outputs[i].buffer));
        guarded_free(&call->outputs[i].buffer);
    }
    free(call);
}

static opf_status execute(const nn_call *call, opf_eager *eager, opf_error *error) {
    const opf_tensor *outputs[OPF_MAX_OUTPUTS];
    for (size_t i = 0; i < call->op->input_count; i++)
        OPF_TRY(opf_eager_add_input(eager, &call->inputs[i].tensor, error));
    for (size_t i = 0; i < call->op->output_count; i++)
        outputs[i] = &call->outputs[i].tensor;
    if (call->attr)
        OPF_TRY(opf_eager_set_attr(eager, call->attr, call->attr_value, error));
    return opf_eager_execute_into(eager, outputs, call->op->output_count, error);
}

opf_status nn_call_run(const nn_call *call, opf_context *context, opf_error *error) {
    opf_eager *eager = NULL;
    OPF_TRY(opf_eager_new(context, call->name, &eager, error));
    const opf_status status = execute(call, eager, error);
    opf_eager_free(eager);
    return status;
}

void assert_same_rows(const nn_call *part, const nn_call *whole) {
    for (size_t i = 0; i < part->op->output_count; i++) {
        const nn_operand *a = &part->outputs[i], *b = &whole->outputs[i];
        const size_t bytes = (a->column_step ? part->columns : 1) * opf_dtype_size(a->tensor.dtype);
        const bool has_same_sums = part->rows == whole->rows && part->first_row == whole->first_row;
        for (size_t row = 0; row < part->rows && (a->row_step || has_same_sums); row++)
            if (memcmp(nn_address(a, row, 0),
                       nn_address(b, part->first_row + row - whole->first_row, 0), bytes) != 0)
                FAIL("%s in %s: row %zu of %s differs between [%zu,%zu] and [%zu,%zu]", part->name,
                     opf_dtype_name(part->type), part->first_row + row, part->op->outputs[i].name,
                     part->rows, part->columns, whole->rows, whole->columns);
    }
}
