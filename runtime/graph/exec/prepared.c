/* The public functions on prepared functions. */
#include "graph/exec/plan.h"

#include <stdlib.h>

typedef struct request {
    opf_prepared *prepared;
    opf_arena scratch;
    const opf_graph *graph;
    const char *name;
    const opf_device *devices;
    size_t device_count;
    const opf_tensor *const *inputs;
    size_t input_count;
} request;

static void plan(void *argument) {
    request *asked = argument;
    opf_prepared *prepared = asked->prepared;
    const opf_function *function = opf_ir_require_function(asked->graph, asked->name);
    prepared->name = opf_arena_string(&prepared->arena, function->name);
    prepared->source = opf_arena_string(&prepared->arena, asked->graph->source);
    opf_plan_function(prepared, &asked->scratch, function, asked->devices, asked->device_count,
                      asked->inputs, asked->input_count);
    prepared->output_types = OPF_NEW_IN(&prepared->arena, opf_tensor, prepared->outputs.count);
    for (size_t i = 0; i < prepared->outputs.count; i++)
        prepared->output_types[i] = prepared->outputs.items[i]->tensor;
}

static opf_status prepare(opf_context *context, request asked, opf_prepared **prepared,
                          opf_error *error) {
    if (!prepared)
        return OPF_REFUSE(error, "the pointer to receive the prepared function is NULL");
    *prepared = NULL;
    asked.prepared = calloc(1, sizeof *asked.prepared);
    if (!asked.prepared)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "out of memory for a prepared function");
    asked.prepared->context = context;
    opf_status status = opf_attempt(plan, &asked, error);
    opf_arena_free(&asked.scratch);
    if (status == OPF_OK)
        status = opf_plan_make_groups(asked.prepared, error);
    if (status == OPF_OK)
        status = opf_plan_start_threads(asked.prepared, error);
    if (status == OPF_OK)
        *prepared = asked.prepared;
    else
        opf_prepared_free(asked.prepared);
    return status;
}

opf_status opf_function_prepare(opf_context *context, const opf_graph *graph, const char *name,
                                const opf_tensor *const *inputs, size_t input_count,
                                opf_prepared **prepared, opf_error *error) {
    const request asked = {
        .graph = graph, .name = name, .inputs = inputs, .input_count = input_count};
    return prepare(context, asked, prepared, error);
}

opf_status opf_function_prepare_parallel(const opf_device *devices, size_t device_count,
                                         const opf_graph *graph, const char *name,
                                         const opf_tensor *const *inputs, size_t input_count,
                                         opf_prepared **prepared, opf_error *error) {
    if (prepared)
        *prepared = NULL;
    if (!devices || device_count < 1 || device_count > OPF_MAX_REPLICAS)
        return OPF_REFUSE(error, "a parallel device has 1 to %d devices, but was given %zu",
                          OPF_MAX_REPLICAS, devices ? device_count : 0);
    const opf_device_ops *ops = NULL;
    for (size_t i = 0; i < device_count; i++)
        OPF_TRY(opf_device_find(devices[i], &ops, error));
    const request asked = {.graph = graph,
                           .name = name,
                           .devices = devices,
                           .device_count = device_count,
                           .inputs = inputs,
                           .input_count = input_count};
    return prepare(NULL, asked, prepared, error);
}

const opf_tensor *opf_prepared_output(const opf_prepared *prepared, size_t index) {
    return prepared && index < prepared->outputs.count ? &prepared->output_types[index] : NULL;
}

static opf_status bind(const opf_prepared *prepared, const char *name, const opf_tensor *given,
                       opf_plan_slot *slot, opf_error *error) {
    const opf_tensor *wanted = &slot->tensor;
    opf_view view;
    OPF_TRY(opf_view_of(prepared->name, name, given, &view, error));
    if (given->dtype != wanted->dtype || !opf_shape_is(given, wanted->rank, wanted->shape) ||
        !opf_same_device(given->device, wanted->device))
        return OPF_REFUSE(error, "%s: %s is %s on %s, but was prepared as %s on %s", prepared->name,
                          name, opf_ir_type_phrase(given).text,
                          opf_device_phrase(given->device).text, opf_ir_type_phrase(wanted).text,
                          opf_device_phrase(wanted->device).text);
    if (!opf_view_is_dense(&view))
        return OPF_REFUSE(error, "%s: %s must be dense", prepared->name, name);
    opf_slot_bind(slot, given->data);
    return OPF_OK;
}

static bool overlap(const opf_plan_slot *a, const opf_plan_slot *b) {
    return opf_same_device(a->tensor.device, b->tensor.device) &&
           opf_views_overlap(&a->view, &b->view);
}

static opf_status bind_output(const opf_prepared *prepared, size_t index, const opf_tensor *given,
                              opf_error *error) {
    opf_plan_slot *slot = prepared->outputs.items[index];
    if (bind(prepared, "an output", given, slot, NULL) != OPF_OK) {
        opf_phrase name = {""}; /* too slow to spell in every run */
        opf_phrase_add(&name, "output %zu", index);
        return bind(prepared, name.text, given, slot, error);
    }
    for (size_t i = 0; i < prepared->inputs.count; i++)
        if (overlap(slot, prepared->inputs.items[i]))
            return OPF_REFUSE(error, "%s: output %zu overlaps %s, but must lie apart from it",
                              prepared->name, index, prepared->input_names[i]);
    for (size_t i = 0; i < index; i++)
        if (overlap(slot, prepared->outputs.items[i]))
            return OPF_REFUSE(error, "%s: output %zu overlaps output %zu, but they must lie apart",
                              prepared->name, index, i);
    return OPF_OK;
}

static opf_status bind_all(const opf_prepared *prepared, const opf_tensor *const *inputs,
                           size_t input_count, const opf_tensor *const *outputs,
                           size_t output_count, opf_error *error) {
    if (input_count != prepared->inputs.count || output_count != prepared->outputs.count)
        return OPF_REFUSE(error, "%s: it has %u inputs and %u outputs, but was given %zu and %zu",
                          prepared->name, prepared->inputs.count, prepared->outputs.count,
                          input_count, output_count);
    for (size_t i = 0; i < input_count; i++)
        OPF_TRY(
            bind(prepared, prepared->input_names[i], inputs[i], prepared->inputs.items[i], error));
    for (size_t i = 0; i < output_count; i++)
        OPF_TRY(bind_output(prepared, i, outputs[i], error));
    return OPF_OK;
}

opf_status opf_prepared_run(opf_prepared *prepared, const opf_tensor *const *inputs,
                            size_t input_count, const opf_tensor *const *outputs,
                            size_t output_count, opf_error *error) {
    if (!prepared)
        return OPF_REFUSE(error, "the opf_prepared is NULL");
    if (atomic_exchange_explicit(&prepared->is_running, true, memory_order_acquire))
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s is running already: prepare it once for each thread", prepared->name);
    opf_error why;
    opf_status status = bind_all(prepared, inputs, inputs ? input_count : 0, outputs,
                                 outputs ? output_count : 0, &why);
    if (status == OPF_OK) {
        status = opf_plan_run(prepared, error);
    } else {
        opf_plan_abort_callers_groups(prepared, why.message);
        opf_error_set(error, status, "%s", why.message);
    }
    atomic_store_explicit(&prepared->is_running, false, memory_order_release);
    return status;
}

void opf_prepared_free(opf_prepared *prepared) {
    if (!prepared)
        return;
    opf_plan_stop_threads(prepared);
    if (prepared->context) /* the last run may still be queued there */
        opf_sync(prepared->context, NULL);
    OPF_FOR_EACH(team, prepared->teams) {
        OPF_FOR_EACH(group, (*team)->groups)
            for (int rank = 0; rank < (*team)->size; rank++)
                opf_group_free(group->members[rank]);
        OPF_FOR_EACH(seat, (*team)->seats)
            opf_context_free(seat->context);
    }
    OPF_FOR_EACH(tensor, prepared->memory)
        opf_tensor_free(*tensor);
    opf_arena_free(&prepared->arena);
    free(prepared);
}
