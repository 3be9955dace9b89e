/* The functions that the eager API knows by name. */
#include "core/callable.h"
#include "core/process.h"
#include "graph/passes.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

typedef struct registered {
    struct registered *next;
    opf_graph *graph;
    const opf_function *function;
    atomic_size_t holders; /* the list, and each opf_eager */
} registered;

static registered *everyone;
static opf_forkable_lock listing;

/* The link that points to the function, or the one at the end. The caller holds the lock. */
static registered **link_to(const char *name) {
    registered **link = &everyone;
    while (*link && strcmp((*link)->function->name, name) != 0)
        link = &(*link)->next;
    return link;
}

static void let_go(registered *entry) {
    if (!entry || atomic_fetch_sub(&entry->holders, 1) > 1)
        return;
    opf_graph_free(entry->graph);
    free(entry);
}

struct opf_callable {
    registered *entry;
    opf_context *context;
    opf_arena arena;
    OPF_LIST_OF(const opf_tensor *) inputs;
    const opf_tensor *adding;
    opf_prepared *prepared; /* by the first execute: the inputs cannot change after it */
};

static opf_status open_function(opf_context *context, const char *name, opf_callable **callable,
                                opf_error *error) {
    opf_forkable_lock_take(&listing);
    registered *entry = *link_to(name);
    if (entry)
        atomic_fetch_add(&entry->holders, 1);
    opf_forkable_lock_release(&listing);
    if (!entry)
        return OPF_OK;
    *callable = malloc(sizeof **callable);
    if (!*callable) {
        let_go(entry);
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_eager_new: out of memory");
    }
    **callable = (opf_callable){.entry = entry, .context = context};
    return OPF_OK;
}

static void close_function(opf_callable *callable) {
    opf_prepared_free(callable->prepared);
    opf_arena_free(&callable->arena);
    let_go(callable->entry);
    free(callable);
}

static void hold_input(void *argument) {
    opf_callable *callable = argument;
    opf_tensor *held = opf_arena_copy(&callable->arena, callable->adding, sizeof *held);
    const size_t bytes = (size_t)held->rank * sizeof(int64_t);
    held->shape = opf_arena_copy(&callable->arena, held->shape, bytes);
    if (held->strides)
        held->strides = opf_arena_copy(&callable->arena, held->strides, bytes);
    OPF_APPEND_TO(&callable->arena, callable->inputs, held);
}

static opf_status add_input(opf_callable *callable, const opf_tensor *input, opf_error *error) {
    const opf_function *function = callable->entry->function;
    const opf_ir_values *parameters = &function->body.parameters;
    if (callable->inputs.count == parameters->count)
        return OPF_REFUSE(error, "%s: it has %u parameter%s, but was given one more",
                          function->name, parameters->count, parameters->count == 1 ? "" : "s");
    size_t elements = 0;
    OPF_TRY(opf_check_description(function->name, parameters->items[callable->inputs.count]->name,
                                  input, &elements, error));
    callable->adding = input;
    return opf_attempt(hold_input, callable, error);
}

static opf_status prepare_once(opf_callable *callable, opf_error *error) {
    if (callable->prepared)
        return OPF_OK;
    return opf_function_prepare(callable->context, callable->entry->graph,
                                callable->entry->function->name, callable->inputs.items,
                                callable->inputs.count, &callable->prepared, error);
}

static opf_status execute_into(opf_callable *callable, const opf_tensor *const *outputs,
                               size_t count, opf_error *error) {
    OPF_TRY(prepare_once(callable, error));
    return opf_prepared_run(callable->prepared, callable->inputs.items, callable->inputs.count,
                            outputs, count, error);
}

static opf_status execute(opf_callable *callable, opf_tensor **results, size_t *count,
                          opf_error *error) {
    const opf_function *function = callable->entry->function;
    const size_t needed = function->body.returned.count, room = results ? *count : 0;
    if (room < needed)
        return OPF_REFUSE(error, "%s: it has %zu output%s, but was given room for %zu",
                          function->name, needed, needed == 1 ? "" : "s", room);
    opf_status status = prepare_once(callable, error);
    size_t made = 0;
    for (; status == OPF_OK && made < needed; made++) {
        const opf_tensor *type = opf_prepared_output(callable->prepared, made);
        status = opf_tensor_new(type->device, type->dtype, type->rank, type->shape, &results[made],
                                error);
    }
    if (status == OPF_OK)
        status = execute_into(callable, (const opf_tensor *const *)results, needed, error);
    for (; status != OPF_OK && made > 0; results[made] = NULL)
        opf_tensor_free(results[--made]);
    if (status == OPF_OK)
        *count = needed;
    return status;
}

static const opf_callable_ops for_eager = {open_function, add_input, execute, execute_into,
                                           close_function};

typedef struct search {
    registered *entry;
    const char *name;
} search;

static void find_function(void *argument) {
    const search *wanted = argument;
    wanted->entry->function = opf_ir_require_function(wanted->entry->graph, wanted->name);
}

static opf_status enlist(registered *entry, opf_error *error) {
    const char *name = entry->function->name;
    const opf_op *op = NULL;
    if (opf_op_find(name, &op, NULL) == OPF_OK && !op->yields)
        return OPF_FAIL(error, OPF_ALREADY_EXISTS, "there is already an op called %s", name);
    opf_eager_use_functions(&for_eager);
    opf_forkable_lock_take(&listing);
    registered **link = link_to(name);
    const bool is_taken = *link != NULL;
    if (!is_taken)
        *link = entry;
    opf_forkable_lock_release(&listing);
    if (is_taken)
        return OPF_FAIL(error, OPF_ALREADY_EXISTS, "a function called %s is registered already",
                        name);
    return OPF_OK;
}

opf_status opf_function_register(const opf_graph *graph, const char *name, opf_error *error) {
    registered *entry = calloc(1, sizeof *entry);
    if (!entry)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "opf_function_register: out of memory");
    atomic_init(&entry->holders, 1);
    opf_status status = opf_graph_duplicate(graph, &entry->graph, error);
    if (status == OPF_OK)
        status = opf_attempt(find_function, &(search){entry, name}, error);
    if (status == OPF_OK)
        status = enlist(entry, error);
    if (status != OPF_OK)
        let_go(entry);
    return status;
}

opf_status opf_function_unregister(const char *name, opf_error *error) {
    if (!name)
        return OPF_REFUSE(error, "opf_function_unregister: name is NULL");
    opf_forkable_lock_take(&listing);
    registered **link = link_to(name), *entry = *link;
    if (entry)
        *link = entry->next;
    opf_phrase names = {""};
    for (const registered *each = everyone; !entry && each; each = each->next)
        opf_phrase_add_item(&names, each->function->name);
    opf_forkable_lock_release(&listing);
    if (!entry)
        return OPF_FAIL(error, OPF_NOT_FOUND, "no function called %s is registered; there are %s",
                        name, names.text[0] ? names.text : "none");
    let_go(entry);
    return OPF_OK;
}
