#include "cuda/calls.h"

bool next_choices(recipe *how) {
    for (size_t i = how->op->attr_count; i-- > 0; how->choices[i] = 0)
        if (++how->choices[i] < how->op->attrs[i].choice_count)
            return true;
    return false;
}

/* The ops that only serve graphs have nothing to compare. */
static bool computes_tensors(const opf_op *op) {
    return op->input_count && op->output_count;
}

const char *layout_of(const recipe *how) {
    const opf_layout_info *layout = &how->op->layout;
    return layout->kind == OPF_LAYOUT_SENSITIVE
               ? how->op->attrs[layout->attr].names[how->choices[layout->attr]]
               : "-";
}

static opf_status set_attr(opf_eager *eager, const recipe *how, size_t index, opf_error *error) {
    const opf_attr_info *attr = &how->op->attrs[index];
    const opf_collective_info *roles = how->op->collective;
    if (attr->kind == OPF_ATTR_TYPE)
        return opf_eager_set_type(eager, attr->name, attr->types[how->choices[index]], error);
    if (attr->kind == OPF_ATTR_ENUM)
        return opf_eager_set_attr(eager, attr->name, attr->names[how->choices[index]], error);
    if (roles && roles->size == (int)index)
        return opf_eager_set_int(eager, attr->name, how->ranks, error);
    if (roles && roles->timeout == (int)index)
        return opf_eager_set_float(eager, attr->name, 30, error);
    if (!attr->required)
        return OPF_OK;
    if (attr->kind == OPF_ATTR_INT)
        return opf_eager_set_int(eager, attr->name, attr->has_min ? attr->min.integer : 0, error);
    if (attr->kind == OPF_ATTR_FLOAT)
        return opf_eager_set_float(eager, attr->name, attr->has_min ? attr->min.real : 0.75, error);
    return opf_eager_set_attr(eager, attr->name, "[]", error); /* a list, or a string */
}

/* A host input says what to do, and so is known by its name. */
static opf_status make_host_input(const recipe *how, const char *name, opf_dtype dtype,
                                  const int64_t *shape, opf_tensor **input, opf_error *error) {
    const int64_t to_nchw[] = {0, 3, 1, 2}, ring[] = {0, 1, 1, 2 % how->ranks, 2, 0};
    const bool is_pairs = strcmp(name, "source_target_pairs") == 0;
    const int64_t *values = is_pairs                     ? ring
                            : strcmp(name, "perm") == 0  ? to_nchw
                            : strcmp(name, "shape") == 0 ? shape
                                                         : NULL;
    if (!values)
        return OPF_REFUSE(error, "tests/cuda/calls.c has no value for the host input %s", name);
    OPF_TRY(opf_tensor_new(CPU, dtype, 1 + is_pairs, (int64_t[]){is_pairs ? how->ranks : 4, 2},
                           input, error));
    for (size_t i = 0; i < opf_tensor_elements(*input); i++)
        element_set(dtype, (*input)->data, i, (number){.integer = (uint64_t)values[i]});
    return OPF_OK;
}

/* Returns the rank. A broadcast input lacks the first axis, and has 1 for the next. */
static int shape_of_input(const opf_operand_info *info, const int64_t *primary, int64_t channels,
                          int64_t shape[4]) {
    const int rank = info->single ? 0 : info->per_channel ? 1 : 4 - info->per_row - info->broadcast;
    for (int axis = 0; axis < rank; axis++)
        shape[axis] = info->per_channel ? channels : primary[axis + info->broadcast];
    if (info->broadcast)
        shape[0] = 1;
    return rank;
}

/* Seeded fractions, repeated, since filling much on the host is slow. Integers are all large. */
static void fill_in_bulk(const opf_tensor *input, uint64_t seed) {
    const size_t count = opf_tensor_elements(input), size = opf_dtype_size(input->dtype);
    size_t done = count < 65521 ? count : 65521;
    char *first = must_calloc(done + 1, size), *data = input->data;
    if (is_float(input->dtype) && input->rank > 0)
        fill_with_fractions(input->dtype, first, done, &seed);
    else
        memset(first, 0x3C, done * size);
    ASSERT_CUDA(cudaMemcpyAsync(data, first, done * size, cudaMemcpyHostToDevice, NULL));
    for (; done < count; done *= 2)
        ASSERT_CUDA(cudaMemcpyAsync(data + done * size, data,
                                    (done < count - done ? done : count - done) * size,
                                    cudaMemcpyDeviceToDevice, NULL));
    ASSERT_CUDA(cudaStreamSynchronize(NULL));
    free(first);
}

static opf_status make_input(const recipe *how, size_t index, int rank, opf_device device,
                             opf_tensor **input, opf_error *error) {
    const opf_operand_info *info = &how->op->inputs[index];
    const int64_t *nchw = how->nchw, nhwc[] = {nchw[0], nchw[2], nchw[3], nchw[1]};
    const int64_t *shape = strcmp(layout_of(how), "NCHW") == 0 ? nchw : nhwc;
    const opf_dtype dtype =
        info->dtype      ? info->dtype
        : info->any_type ? OPF_F32
                         : how->op->attrs[info->type_attr].types[how->choices[info->type_attr]];
    if (info->on_host)
        return make_host_input(how, info->name, dtype, shape, input, error);
    int64_t own[4];
    const int own_rank = shape_of_input(info, shape, nchw[1], own);
    OPF_TRY(opf_tensor_new(how->data == BULK ? device : CPU, dtype, own_rank, own, input, error));
    const size_t count = opf_tensor_elements(*input);
    uint64_t seed = index + (index == how->op->primary ? 100 * (uint64_t)rank : 0);
    if (how->data == BULK) {
        fill_in_bulk(*input, seed);
        return OPF_OK;
    }
    const bool is_special = how->data == SPECIALS || dtype == OPF_BOOL;
    (is_special ? fill_with_specials : fill_with_fractions)(dtype, (*input)->data, count, &seed);
    /* An integer for each row is likely to be a column. */
    const bool is_column = info->per_row && !is_special && !is_float(dtype) && !is_complex(dtype);
    for (size_t i = 0; is_column && i < count; i++)
        element_set(dtype, (*input)->data, i,
                    (number){.integer = random_next(&seed) % (uint64_t)(nchw[1] + 1)});
    opf_tensor *on_cpu = *input;
    *input = copy_of(NULL, on_cpu, device);
    opf_tensor_free(on_cpu);
    return OPF_OK;
}

opf_status call_make(made_call *call, const recipe *how, opf_device device, opf_error *error) {
    const opf_op *op = how->op;
    *call = (made_call){.all = team_new_on(device, how->ranks), .op = op};
    for (int rank = 0; rank < how->ranks; rank++) {
        rank_call *own = &call->of_rank[rank];
        OPF_TRY(opf_eager_new(call->all->contexts[rank], op->name, &own->eager, error));
        for (size_t i = 0; i < op->attr_count; i++)
            OPF_TRY(set_attr(own->eager, how, i, error));
        for (size_t i = 0; i < op->input_count; i++) {
            OPF_TRY(make_input(how, i, rank, device, &own->inputs[i], error));
            OPF_TRY(opf_eager_add_input(own->eager, own->inputs[i], error));
        }
    }
    return OPF_OK;
}

void call_as_rank(team *all, int rank, void *argument) {
    made_call *call = argument;
    rank_call *own = &call->of_rank[rank];
    size_t count = call->op->output_count;
    if (own->outputs[0])
        opf_eager_execute_into(own->eager, (const opf_tensor *const *)own->outputs, count,
                               &all->errors[rank]);
    else
        opf_eager_execute(own->eager, own->outputs, &count, &all->errors[rank]);
}

/* A lone rank stays on this thread, which may be capturing. */
opf_status call_run(made_call *call, opf_error *error) {
    team *all = call->all;
    if (all->size > 1)
        team_run(all, call_as_rank, call);
    else
        call_as_rank(all, 0, call);
    for (int rank = 0; rank < all->size; rank++)
        if (all->errors[rank].status != OPF_OK)
            return (*error = all->errors[rank]).status;
    return OPF_OK;
}

void call_free(made_call *call) {
    for (int rank = 0; rank < call->all->size; rank++) {
        opf_eager_free(call->of_rank[rank].eager);
        free_tensors(call->of_rank[rank].inputs, OPF_MAX_INPUTS);
        free_tensors(call->of_rank[rank].outputs, OPF_MAX_OUTPUTS);
    }
    team_free(call->all);
}

int run_for_each_op(size_t first, void (*test)(void **state)) {
    size_t end = first, count = 0;
    while (opf_op_at(end))
        end++;
    struct CMUnitTest *tests = must_calloc(end, sizeof *tests);
    for (size_t i = first; i < end; i++)
        if (computes_tensors(opf_op_at(i)))
            tests[count++] =
                (struct CMUnitTest){opf_op_at(i)->name, test, NULL, NULL, (void *)opf_op_at(i)};
    const int failed = count ? RUN_TESTS(tests, count) : 1;
    free(tests);
    return failed;
}
