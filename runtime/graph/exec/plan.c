/* Turns a function into steps. It reads the graph and never changes it. */
#include "graph/exec/plan.h"

#include <string.h>

static const opf_device cpu = {OPF_CPU, 0};

/* One call of a function. */
typedef struct frame {
    const opf_graph *graph;
    opf_arena *scratch;
    void **known; /* by index: a value's slot, or the moment at which a recv's values were sent */
} frame;

#define REFUSE(f, site, ...) opf_ir_refuse((f)->graph, (site)->position, __VA_ARGS__)

static opf_plan_slot *slot_of(const frame *f, const opf_plan_site *site, const opf_value *value) {
    if (value->block)
        return f->known[value->index];
    opf_plan_slot *slot = opf_plan_new_constant(site, &value->type, cpu);
    memcpy(slot->tensor.data, value->type.data, slot->view.elements * slot->view.element_size);
    return slot;
}

static void add_outputs(const frame *f, const opf_plan_site *site, const opf_node *node,
                        const opf_result_shape *results, opf_plan_slot **slots) {
    for (size_t i = 0; i < node->results.count; i++) {
        const opf_value *value = node->results.items[i];
        const opf_tensor type =
            opf_tensor_wrap(NULL, results[i].dtype, results[i].rank, results[i].sizes);
        if (!opf_shape_is_known(type.rank, type.shape))
            REFUSE(f, site,
                   "%s: %s is %s, but its sizes must follow from attributes, constants, and "
                   "parameters in CPU memory",
                   node->op->name, node->op->outputs[i].name, opf_ir_type_phrase(&type).text);
        f->known[value->index] = slots[i] = opf_ir_is_constant(node)
                                                ? opf_plan_new_constant(site, &type, cpu)
                                                : opf_plan_new_slot(site, &type, site->device);
    }
}

static void plan_op(const frame *f, const opf_plan_site *site, const opf_node *node) {
    const opf_op *op = node->op;
    const size_t inputs = node->inputs.count;
    if (opf_ir_is_op(node, "Placeholder")) {
        const char *name = node->results.items[0]->name;
        REFUSE(f, site, "the Placeholder %s%swas not fed: only a function's parameters are",
               name ? name : "", name ? " " : "");
    }
    opf_plan_slot *slots[OPF_MAX_INPUTS + OPF_MAX_OUTPUTS] = {NULL};
    const opf_tensor *tensors[OPF_MAX_INPUTS + OPF_MAX_OUTPUTS];
    bool uses_device = op->output_count > 0, may_change_shape = false;
    for (size_t i = 0; i < inputs; i++) {
        const bool on_host = opf_input_info(op, i)->on_host;
        slots[i] = opf_plan_bring(site, slot_of(f, site, node->inputs.items[i]),
                                  on_host ? cpu : site->device);
        tensors[i] = &slots[i]->tensor;
        uses_device |= !on_host;
        may_change_shape |= on_host && op->output_count && slots[i]->kind != OPF_SLOT_CONSTANT;
    }
    opf_result_shape results[OPF_MAX_OUTPUTS];
    opf_call call;
    opf_error why;
    opf_ir_start_call(node, tensors, &call);
    opf_plan_check(site, opf_call_verify(&call, results, &why), &why);
    add_outputs(f, site, node, results, slots + inputs);
    if (opf_ir_is_constant(node)) {
        for (size_t i = 0; i < node->results.count; i++)
            tensors[i] = &slots[i]->tensor;
        call.outputs = tensors;
        opf_plan_check(site, opf_call_run(&call, &why), &why);
        return;
    }
    const opf_device device = uses_device ? site->device : cpu;
    const opf_collective_info *roles = op->collective;
    const int64_t key = roles && roles->key != OPF_NO_ATTR ? call.attrs[roles->key].integer : 0;
    opf_plan_group *group = roles ? opf_plan_begin_turn(site, key) : NULL;
    opf_plan_step *step =
        opf_plan_add_step(site, may_change_shape ? OPF_STEP_CHECKED : OPF_STEP_LAUNCH,
                          opf_plan_context(site, device), slots, inputs, node->results.count);
    step->op = op;
    step->attrs = opf_ir_copy_attrs(&site->prepared->arena, op, call.attrs);
    step->variant = call.variant;
    step->device = device;
    opf_plan_check(site, opf_device_find(device, &step->device_ops, &why), &why);
    if (group)
        opf_plan_end_turn(site, group);
}

static void define(const frame *f, const opf_plan_site *site, const opf_value *declared,
                   opf_plan_slot *slot) {
    if (!opf_ir_types_fit(&slot->tensor, &declared->type))
        REFUSE(f, site, "%s is declared as %s, but is given %s",
               declared->name ? declared->name : "a value",
               opf_ir_type_phrase(&declared->type).text, opf_ir_type_phrase(&slot->tensor).text);
    f->known[declared->index] = slot;
}

static void plan_block(const frame *f, const opf_plan_site *site, const opf_ir_block *block);

static frame frame_for(const opf_function *function, opf_arena *scratch) {
    return (frame){function->graph, scratch, OPF_NEW_IN(scratch, void *, function->index_count)};
}

/* Gives the node the results of one of its replicas; any node but a replicate has just one. */
static void take_results(const frame *f, const opf_plan_site *site, const opf_node *node,
                         const frame *inner, const opf_ir_block *body, size_t replica) {
    const size_t replicas = body->replicas ? (size_t)body->replicas : 1;
    for (size_t i = 0; i < body->returned.count; i++)
        f->known[node->results.items[i * replicas + replica]->index] =
            slot_of(inner, site, body->returned.items[i]);
}

static void plan_call(const frame *f, const opf_plan_site *site, const opf_node *node) {
    const opf_ir_block *body = &node->callee->body;
    const frame inner = frame_for(node->callee, f->scratch);
    for (size_t i = 0; i < node->inputs.count; i++)
        define(&inner, site, body->parameters.items[i], slot_of(f, site, node->inputs.items[i]));
    plan_block(&inner, site, body);
    take_results(f, site, node, &inner, body, 0);
}

static void plan_replicate(const frame *f, const opf_plan_site *site, const opf_node *node) {
    const opf_ir_block *body = node->body;
    const size_t replicas = (size_t)body->replicas;
    opf_plan_site *sites = opf_plan_fork_replicas(f->scratch, site, replicas);
    for (size_t replica = 0; replica < replicas; replica++) {
        opf_plan_site *own = &sites[replica];
        own->core_count = body->devices.count / replicas;
        own->cores = own->core_count ? &body->devices.items[replica * own->core_count] : NULL;
        for (size_t i = 0; i < body->parameters.count; i++)
            f->known[body->parameters.items[i]->index] =
                slot_of(f, own, node->inputs.items[i * replicas + replica]);
        plan_block(f, own, body);
        take_results(f, own, node, f, body, replica);
    }
    opf_plan_join(sites, replicas);
}

static void plan_send(const frame *f, const opf_plan_site *site, const opf_node *node) {
    for (size_t i = 0; i < node->inputs.count; i++)
        define(f, site, node->receiver->results.items[i], slot_of(f, site, node->inputs.items[i]));
    const opf_plan_moment sent = opf_plan_signal(site);
    f->known[node->receiver->index] = opf_arena_copy(f->scratch, &sent, sizeof sent);
}

static void plan_node(const frame *f, const opf_plan_site *outer, const opf_node *node);

/* Plans a branch up to a recv whose send is not planned yet, and returns that or NULL. */
static const opf_node *plan_branch(const frame *f, const opf_plan_site *site,
                                   const opf_node *node) {
    for (; node && (node->kind != OPF_IR_RECV || f->known[node->index]); node = node->next)
        plan_node(f, site, node);
    return node;
}

static void plan_parallel(const frame *f, const opf_plan_site *site, const opf_node *node) {
    const opf_node *branches[OPF_MAX_REPLICAS], *next[OPF_MAX_REPLICAS];
    size_t count = 0;
    for (const opf_node *branch = node->body->first; branch; branch = branch->next)
        branches[count++] = branch;
    opf_plan_site *sites = opf_plan_fork(f->scratch, site, count);
    for (size_t i = 0; i < count; i++) {
        sites[i] = opf_plan_site_of(f->graph, &sites[i], branches[i]);
        sites[i].in_branch = true;
        next[i] = branches[i]->body->first;
    }
    for (bool has_moved = true; has_moved;) {
        has_moved = false;
        for (size_t i = 0; i < count; i++) {
            const opf_node *stop = plan_branch(f, &sites[i], next[i]);
            has_moved |= stop != next[i];
            next[i] = stop;
        }
    }
    for (size_t i = 0; i < count; i++)
        if (next[i])
            opf_ir_refuse(f->graph, next[i]->position,
                          "%s would never arrive: the branches wait for each other",
                          next[i]->target);
    for (size_t i = 0; i < count; i++)
        take_results(f, &sites[i], branches[i], f, branches[i]->body, 0);
    opf_plan_join(sites, count);
    take_results(f, site, node, f, node->body, 0);
}

static void plan_node(const frame *f, const opf_plan_site *outer, const opf_node *node) {
    const opf_plan_site site = opf_plan_site_of(f->graph, outer, node);
    switch (node->kind) {
    case OPF_IR_OP:
        plan_op(f, &site, node);
        break;
    case OPF_IR_CALL:
        plan_call(f, &site, node);
        break;
    case OPF_IR_SEND:
        plan_send(f, &site, node);
        break;
    case OPF_IR_RECV:
        opf_plan_wait(&site, *(const opf_plan_moment *)f->known[node->index]);
        f->known[node->index] = NULL; /* for the next replica */
        break;
    case OPF_IR_REPLICATE:
        plan_replicate(f, &site, node);
        break;
    case OPF_IR_PARALLEL:
        plan_parallel(f, &site, node);
        break;
    default:
        plan_block(f, &site, node->body);
        take_results(f, &site, node, f, node->body, 0);
    }
}

static void plan_block(const frame *f, const opf_plan_site *site, const opf_ir_block *block) {
    for (const opf_node *node = block->first; node; node = node->next)
        plan_node(f, site, node);
}

static opf_plan_slot *new_input(const opf_plan_site *site, const char *name,
                                const opf_tensor *given) {
    opf_prepared *prepared = site->prepared;
    size_t elements = 0;
    opf_view view;
    opf_error why;
    if (opf_check_description(prepared->name, name, given, &elements, &why) != OPF_OK ||
        (given->data && opf_view_of(prepared->name, name, given, &view, &why) != OPF_OK))
        opf_give_up_with(&why);
    OPF_INSIST(!given->data || opf_view_is_dense(&view), "%s: %s must be dense", prepared->name,
               name);
    opf_plan_slot *slot = opf_plan_new_slot(site, given, given->device);
    slot->kind = OPF_SLOT_CALLERS;
    opf_slot_bind(slot, given->data);
    prepared->input_names[prepared->inputs.count] = opf_arena_string(&prepared->arena, name);
    OPF_APPEND_TO(&prepared->arena, prepared->inputs, slot);
    return slot;
}

/* A result is made straight in the caller's tensor, unless it is elsewhere already. */
static void add_output(const opf_plan_site *site, opf_plan_slot *result) {
    opf_plan_slot *output = result;
    if (result->kind != OPF_SLOT_TEMPORARY ||
        !opf_same_device(result->tensor.device, site->device)) {
        output = opf_plan_new_slot(site, &result->tensor, site->device);
        opf_plan_copy(site, result, output);
    }
    output->kind = OPF_SLOT_CALLERS;
    OPF_APPEND_TO(&site->prepared->arena, site->prepared->outputs, output);
}

static void plan_instance(opf_arena *scratch, const opf_plan_site *site,
                          const opf_function *function, const opf_tensor *const *inputs) {
    const opf_ir_block *body = &function->body;
    const frame f = frame_for(function, scratch);
    for (size_t i = 0; i < body->parameters.count; i++) {
        const opf_value *parameter = body->parameters.items[i];
        define(&f, site, parameter, new_input(site, parameter->name, inputs[i]));
    }
    plan_block(&f, site, body);
    OPF_FOR_EACH(value, body->returned)
        add_output(site, slot_of(&f, site, *value));
}

void opf_plan_function(opf_prepared *prepared, opf_arena *scratch, const opf_function *function,
                       const opf_device *devices, size_t device_count,
                       const opf_tensor *const *inputs, size_t input_count) {
    const size_t each = function->body.parameters.count;
    OPF_INSIST(input_count == each * (devices ? device_count : 1) && (inputs || !input_count),
               "%s: it has %zu parameter%s%s, but was given %zu", function->name, each,
               each == 1 ? "" : "s", devices ? " on each device" : "", inputs ? input_count : 0);
    OPF_INSIST(!devices || !function->has_replicas,
               "%s holds a replicate, so it cannot run on a parallel device", function->name);
    prepared->input_names = OPF_NEW_IN(&prepared->arena, const char *, input_count);
    opf_plan_site site = {.prepared = prepared, .position = function->position};
    site.team = prepared->callers_team = opf_plan_new_team(prepared, 0);
    site.lane = opf_plan_take_lane(&site);
    site.device = prepared->context ? prepared->context->device : cpu;
    opf_context *callers_gpu = site.device.type == OPF_CPU ? NULL : prepared->context;
    site.lane->busy = callers_gpu; /* the inputs may still be in the making */
    if (devices) {
        opf_plan_site *sites = opf_plan_fork_replicas(scratch, &site, device_count);
        for (size_t i = 0; i < device_count; i++) {
            sites[i].device = devices[i];
            plan_instance(scratch, &sites[i], function, each ? inputs + i * each : NULL);
        }
        opf_plan_join(sites, device_count);
    } else {
        plan_instance(scratch, &site, function, inputs);
    }
    if (site.lane->busy && site.lane->busy != callers_gpu)
        opf_plan_add_step(&site, OPF_STEP_SYNC, site.lane->busy, NULL, 0, 0);
    opf_plan_assign_memory(prepared, scratch);
}
