/* assign-devices: gives each core of each replica of a cluster a device, and that device's host. */
#include "graph/passes/hosts.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define NAME(device) opf_device_name_phrase(device).text

static int compare_devices(const void *left, const void *right) {
    const opf_device_name *a = left, *b = right;
    return a->task != b->task ? (a->task > b->task) - (a->task < b->task)
                              : (a->id > b->id) - (a->id < b->id);
}

static opf_device_names devices_of_type(opf_graph *graph, const char *type) {
    opf_device_names found = {0};
    OPF_FOR_EACH(device, graph->devices)
        if (opf_device_name_is(device, type))
            OPF_APPEND_TO(&graph->arena, found, *device);
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, compare_devices);
    return found;
}

static void check_tasks(const opf_graph *graph, const opf_node *cluster, opf_device_names all) {
    const opf_device_name *first = all.items;
    size_t per_task = 0, in_task = 0;
    for (size_t i = 0; i < all.count; i++) {
        const opf_device_name *device = &all.items[i];
        if (strcmp(device->job, first->job) != 0 || device->replica != first->replica)
            opf_ir_refuse(graph, cluster->position,
                          "\"%s\" and \"%s\" differ in job or replica, but must be of one",
                          NAME(first), NAME(device));
        in_task++;
        if (i + 1 < all.count && device[1].task == device->task)
            continue;
        if (per_task && in_task != per_task)
            opf_ir_refuse(graph, cluster->position,
                          "task %d has %zu %s devices, but task %d has %zu, and all must have "
                          "as many",
                          device->task, in_task, device->type, first->task, per_task);
        per_task = in_task;
        in_task = 0;
    }
}

/* What a device_assignment counts: the GPUs, or the CPUs if there are none, by task and id. */
static opf_device_names candidates(opf_graph *graph, const opf_node *cluster) {
    opf_device_names all = devices_of_type(graph, "GPU");
    if (!all.count)
        all = devices_of_type(graph, "CPU");
    if (!all.count)
        opf_ir_refuse(graph, cluster->position,
                      "the cluster needs a GPU or CPU, but the graph's devices line lists none");
    check_tasks(graph, cluster, all);
    return all;
}

static const opf_device_name *host_of(const opf_graph *graph, const opf_node *cluster,
                                      const opf_device_name *device) {
    opf_device_name wanted = *device;
    memcpy(wanted.type, "CPU", sizeof "CPU");
    wanted.id = 0;
    const opf_device_name *host = opf_device_name_resolve(&graph->devices, &wanted);
    if (!host)
        opf_ir_refuse(graph, cluster->position,
                      "\"%s\" has no host: the graph's devices line lacks \"%s\"", NAME(device),
                      NAME(&wanted));
    return host;
}

/* The device of each core, replica after replica. */
static opf_device_names choose_devices(opf_graph *graph, const opf_node *cluster,
                                       opf_device_names all) {
    const opf_node *replicate = opf_ir_replicate_around(cluster);
    const opf_int_list given = cluster->body->assignment;
    const int replicas = replicate ? replicate->body->replicas : 1;
    const int cores = cluster->body->cores ? cluster->body->cores : 1;
    const size_t count = (size_t)replicas * (size_t)cores;
    if (given.count ? given.count != count : count > all.count)
        opf_ir_refuse(graph, cluster->position,
                      "%d replicas of %d cores need %zu devices, but %s %zu", replicas, cores,
                      count, given.count ? "device_assignment lists" : "there are only",
                      given.count ? given.count : all.count);
    opf_device_names chosen = {0};
    for (size_t i = 0; i < count; i++) {
        const int64_t index = given.count ? given.items[i] : (int64_t)i;
        if (index < 0 || index >= all.count)
            opf_ir_refuse(graph, cluster->position,
                          "device_assignment[%zu] is %" PRId64
                          ", but the %s devices run from 0 to %u",
                          i, index, all.items[0].type, all.count - 1);
        for (size_t k = 0; k < i && given.count; k++)
            if (given.items[k] == index)
                opf_ir_refuse(graph, cluster->position,
                              "device_assignment uses %" PRId64 " (\"%s\") twice", index,
                              NAME(&all.items[index]));
        OPF_APPEND_TO(&graph->arena, chosen, all.items[index]);
    }
    return chosen;
}

/* The first CPU:0, unless the job "chief" has one. */
static const opf_device_name *default_host(const opf_graph *graph, const opf_node *cluster) {
    opf_device_name wanted = {"chief", "CPU", OPF_UNSET_PART, OPF_UNSET_PART, 0};
    const opf_device_name *host = opf_device_name_resolve(&graph->devices, &wanted);
    wanted.job[0] = '\0';
    host = host ? host : opf_device_name_resolve(&graph->devices, &wanted);
    if (!host)
        opf_ir_refuse(graph, cluster->position,
                      "the cluster's @host ops need a host, but the graph's devices line lists no "
                      "CPU:0");
    return host;
}

static const opf_device_name *host_for(opf_graph *graph, const opf_node *cluster) {
    if (cluster->body->hosts.count)
        return &cluster->body->hosts.items[0];
    if (cluster->on && cluster->on->kind == OPF_ON_NAMED) {
        const opf_device_name *device =
            opf_device_name_resolve(&graph->devices, &cluster->on->name);
        return host_of(graph, cluster, device ? device : &cluster->on->name);
    }
    const opf_device_name any_gpu = {"", "GPU", OPF_UNSET_PART, OPF_UNSET_PART, OPF_UNSET_PART};
    if (!opf_device_name_resolve(&graph->devices, &any_gpu))
        return default_host(graph, cluster);
    return host_of(graph, cluster,
                   choose_devices(graph, cluster, candidates(graph, cluster)).items);
}

opf_node *opf_ir_new_host_launch(opf_graph *graph, const opf_node *cluster) {
    opf_node *launch = opf_ir_new_node(graph, OPF_IR_LAUNCH, cluster->position);
    launch->on = opf_ir_replicate_around(cluster)
                     ? &opf_ir_on_host
                     : opf_ir_new_place(graph, host_for(graph, cluster));
    return launch;
}

static bool same_devices(opf_device_names a, opf_device_names b) {
    bool same = a.count == b.count;
    for (size_t i = 0; same && i < a.count; i++)
        same = opf_device_names_equal(&a.items[i], &b.items[i]);
    return same;
}

static void assign_block(opf_graph *graph, opf_ir_block *block, void *argument) {
    opf_device_names *all = argument;
    for (const opf_node *node = block->first; node; node = node->next) {
        if (node->kind != OPF_IR_CLUSTER || node->on || node->body->devices.count)
            continue;
        if (!all->count)
            *all = candidates(graph, node);
        const opf_node *replicate = opf_ir_replicate_around(node);
        opf_ir_block *holder = replicate ? replicate->body : node->body;
        const opf_device_names chosen = choose_devices(graph, node, *all);
        if (holder->devices.count && !same_devices(holder->devices, chosen))
            opf_ir_refuse(graph, node->position,
                          "this cluster asks for other devices than its replicate already has");
        if (holder->devices.count)
            continue;
        holder->devices = chosen;
        OPF_FOR_EACH(device, chosen)
            OPF_APPEND_TO(&graph->arena, holder->hosts, *host_of(graph, node, device));
    }
}

void opf_pass_assign_devices(opf_graph *graph, const char *argument) {
    (void)argument;
    opf_ir_each_block(graph, assign_block, &(opf_device_names){0});
}
