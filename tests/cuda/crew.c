#include "cuda/crew.h"

opf_collective_reduce_attrs sum_attrs(int size) {
    opf_collective_reduce_attrs attrs = OPF_COLLECTIVE_REDUCE_ATTRS_INIT;
    attrs.group_size = size;
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
    attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
    attrs.timeout_seconds = 60;
    return attrs;
}

crew *crew_new(int size, const int *gpus) {
    crew *own = must_calloc(1, sizeof *own);
    own->all = must_calloc(1, sizeof *own->all);
    own->all->size = size;
    for (int rank = 0; rank < size; rank++) {
        own->lanes[rank] = lane_new(gpus[rank]);
        own->all->contexts[rank] = own->lanes[rank].context;
        own->gpus[rank] = gpus[rank];
    }
    return own;
}

void crew_use_groups(crew *own) {
    for (int rank = 0; rank < own->all->size; rank++)
        ASSERT_OK(
            opf_context_set_group(own->all->contexts[rank], 0, own->all->groups[rank], &error));
}

crew *peers_new(int size, const int *gpus) {
    crew *own = crew_new(size, gpus);
    ASSERT_OK(opf_group_new_threads(size, own->all->groups, &error));
    crew_use_groups(own);
    return own;
}

static void square_and_reduce(team *all, int rank, void *argument) {
    const crew *own = argument;
    opf_context *context = all->contexts[rank];
    const opf_tensor *input = own->inputs[rank];
    opf_error *error = &all->errors[rank];
    if (opf_mul(context, input, input, NULL, input, error) == OPF_OK)
        opf_collective_reduce(context, input, &own->attrs[rank], own->outputs[rank], error);
}

static void free_tensors_of(crew *own) {
    for (int rank = 0; rank < own->all->size; rank++)
        FREE_TENSORS(own->inputs[rank], own->outputs[rank]);
    opf_tensor_free(own->wanted);
}

void crew_load(crew *own, opf_dtype dtype, int64_t length, opf_collective_reduce_attrs attrs) {
    crew on_cpu = {.all = team_new(own->all->size)};
    free_tensors_of(own);
    for (int rank = 0; rank < own->all->size; rank++) {
        on_cpu.attrs[rank] = own->attrs[rank] = attrs;
        on_cpu.inputs[rank] = seeded((uint64_t)(length + rank), dtype, SHAPE(length));
        on_cpu.outputs[rank] = seeded(0, dtype, SHAPE(length));
        own->inputs[rank] = copy_of(NULL, on_cpu.inputs[rank], GPU(own->gpus[rank]));
        own->outputs[rank] = copy_of(NULL, on_cpu.outputs[rank], GPU(own->gpus[rank]));
    }
    team_run(on_cpu.all, square_and_reduce, &on_cpu);
    assert_team_succeeded(on_cpu.all);
    own->wanted = copy_of(NULL, on_cpu.outputs[0], CPU);
    free_tensors_of(&on_cpu);
    team_free(on_cpu.all);
}

void crew_reduce(team *all, int rank, void *argument) {
    const crew *own = argument;
    const opf_tensor *input = own->inputs[rank];
    square_and_reduce(all, rank, argument);
    if (all->errors[rank].status == OPF_OK)
        opf_mul(all->contexts[rank], input, input, NULL, input, &all->errors[rank]);
}

/* The last rank's stream is waited for first, so that nothing else brings the others along. */
void crew_run_and_check(crew *own) {
    team_run(own->all, crew_reduce, own);
    assert_team_succeeded(own->all);
    for (int rank = own->all->size; rank-- > 0;)
        assert_holds(own->all->contexts[rank], own->outputs[rank], own->wanted);
}

typedef struct shuffle {
    const crew *own;
    int64_t pair_count;
    bool in_place;
} shuffle;

/* Squares before and after, as crew_reduce does. */
static void square_and_permute(team *all, int rank, void *argument) {
    const shuffle *how = argument;
    const opf_tensor *input = how->own->inputs[rank], *output = how->own->outputs[rank];
    const opf_tensor *sent = how->in_place ? output : input;
    opf_context *context = all->contexts[rank];
    opf_error *error = &all->errors[rank];
    int32_t pairs[] = {0, 1 % all->size, 1, 2 % all->size, 2, 0};
    opf_collective_permute_attrs attrs = OPF_COLLECTIVE_PERMUTE_ATTRS_INIT;
    attrs.group_size = all->size;
    attrs.timeout_seconds = 60;
    if (opf_mul(context, input, input, NULL, sent, error) == OPF_OK &&
        opf_collective_permute(context, sent, TENSOR(pairs, OPF_I32, how->pair_count, 2), &attrs,
                               output, error) == OPF_OK)
        opf_mul(context, input, input, NULL, input, error);
}

void crew_permute_and_check(crew *own) {
    for (int way = 0; way < 5; way++) {
        const int64_t length = way < 4 ? 1003 : 0;
        const int size = own->all->size;
        shuffle how = {own, size - 1 + way % 2, way >= 2};
        crew_load(own, OPF_F32, length, sum_attrs(own->all->size));
        team_run(own->all, square_and_permute, &how);
        assert_team_succeeded(own->all);
        for (int rank = own->all->size; rank-- > 0;) {
            const bool is_target = rank > 0 || how.pair_count == size;
            opf_tensor *wanted =
                seeded((uint64_t)(length + (rank + size - 1) % size), OPF_F32, SHAPE(length));
            float *values = wanted->data;
            for (int64_t i = 0; i < length; i++)
                values[i] = is_target ? values[i] * values[i] : 0;
            assert_holds(own->all->contexts[rank], own->outputs[rank], wanted);
            opf_tensor_free(wanted);
        }
    }
}

void crew_free(crew *own) {
    for (int rank = 0; rank < own->all->size; rank++) {
        opf_group_free(own->all->groups[rank]);
        lane_free(&own->lanes[rank]);
    }
    free_tensors_of(own);
    free(own->all);
    free(own);
}
