/* On which device and lane a node runs. */
#include "graph/exec/plan.h"

static const opf_device cpu = {OPF_CPU, 0};

/* Every task's devices are taken to be this process's: each CPU is the CPU, and GPU:N is cuda:N. */
static opf_device device_named(const opf_graph *graph, const opf_plan_site *site,
                               const opf_device_name *pattern) {
    const opf_device_names *listed = &graph->devices;
    const opf_device_name *name =
        listed->count ? opf_device_name_resolve(listed, pattern) : pattern;
    if (!name)
        opf_ir_refuse(graph, site->position, "no device in the graph's devices line matches \"%s\"",
                      opf_device_name_phrase(pattern).text);
    if (!pattern->type[0])
        return site->device;
    if (opf_device_name_is(name, "CPU"))
        return cpu;
    if (!opf_device_name_is(name, "GPU"))
        opf_ir_refuse(graph, site->position,
                      "\"%s\" cannot run here: the types that can are CPU and GPU",
                      opf_device_name_phrase(name).text);
    return (opf_device){OPF_CUDA, name->id == OPF_UNSET_PART ? 0 : name->id};
}

opf_plan_site opf_plan_site_of(const opf_graph *graph, const opf_plan_site *outer,
                               const opf_node *node) {
    opf_plan_site site = *outer;
    const opf_ir_place *on = node->for_host ? &opf_ir_on_host : node->on;
    site.position = node->position;
    site.has_cores |= node->kind == OPF_IR_CLUSTER || node->kind == OPF_IR_REPLICATE;
    if (node->kind == OPF_IR_CLUSTER && node->body->devices.count) {
        site.cores = node->body->devices.items;
        site.core_count = node->body->devices.count;
    }
    if (on && on->kind == OPF_ON_HOST) {
        site.device = cpu;
    } else if (on && on->kind == OPF_ON_NAMED) {
        site.device = device_named(graph, &site, &on->name);
    } else if (site.cores && (on || node->kind == OPF_IR_CLUSTER)) {
        const int core = on ? on->core : 0;
        if ((size_t)core >= site.core_count)
            opf_ir_refuse(graph, site.position, "there is no core %d: cores_per_replica is %zu",
                          core, site.core_count);
        site.device = device_named(graph, &site, &site.cores[core]);
    } else if (on && on->core > 0 && !site.has_cores) {
        /* Not for the verifier, since a cluster may call this function. */
        opf_ir_refuse(graph, site.position,
                      "there is no core %d outside a cluster or replicate: put this in one, or "
                      "name a device, as in on \"/gpu:%d\"",
                      on->core, on->core);
    }
    return site;
}

opf_plan_site *opf_plan_fork(opf_arena *scratch, const opf_plan_site *site, size_t count) {
    opf_plan_site *sites = OPF_NEW_IN(scratch, opf_plan_site, count);
    const opf_plan_moment start = count > 1 ? opf_plan_signal(site) : (opf_plan_moment){NULL, 0};
    for (size_t i = 0; i < count; i++) {
        sites[i] = *site;
        if (i == 0)
            continue;
        sites[i].lane = opf_plan_take_lane(site);
        opf_plan_wait(&sites[i], start);
    }
    return sites;
}

void opf_plan_join(const opf_plan_site *sites, size_t count) {
    for (size_t i = 1; i < count; i++) {
        opf_plan_wait(&sites[0], opf_plan_signal(&sites[i]));
        sites[i].lane->is_taken = false;
    }
}

opf_plan_site *opf_plan_fork_replicas(opf_arena *scratch, const opf_plan_site *site, size_t count) {
    opf_plan_team *team = opf_plan_new_team(site->prepared, (int)count);
    opf_plan_site *sites = opf_plan_fork(scratch, site, count);
    for (size_t i = 0; i < count; i++) {
        sites[i].team = team;
        sites[i].rank = (int)i;
    }
    return sites;
}
