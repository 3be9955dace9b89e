/* lift-host: moves the @host ops that need nothing from a cluster to a launch before it, and those
 * from which it needs nothing to a launch after it. */
#include "graph/ir/effects.h"
#include "graph/passes/hosts.h"

/* A node's mark. A node that is held cannot go to the tail. */
enum { STAYS, HEAD, TAIL, HELD };

static bool stays_in(const opf_ir_block *body, const opf_node *node) {
    return node && node->block == body && node->mark != HEAD;
}

static void find_head(const opf_ir_block *body, const opf_ir_nodes *predecessors) {
    for (opf_node *node = body->first; node; node = node->next, predecessors++) {
        bool is_free = node->for_host;
        OPF_FOR_EACH(input, node->inputs)
            is_free &= !stays_in(body, (*input)->node);
        OPF_FOR_EACH(earlier, *predecessors)
            is_free &= !stays_in(body, *earlier);
        node->mark = is_free ? HEAD : STAYS;
    }
}

static void hold_source(opf_value **use, void *body) {
    if (stays_in(body, (*use)->node))
        (*use)->node->mark = HELD;
}

static void find_tail(opf_ir_block *body, const opf_ir_nodes *predecessors) {
    for (const opf_node *node = body->first; node; node = node->next)
        predecessors++;
    for (opf_node *node = body->last; node; node = node->previous) {
        predecessors--;
        if (node->for_host && node->mark == STAYS)
            node->mark = TAIL;
        if (node->mark == HEAD || node->mark == TAIL)
            continue;
        opf_ir_each_use(node, hold_source, body);
        OPF_FOR_EACH(earlier, *predecessors)
            if (stays_in(body, *earlier))
                (*earlier)->mark = HELD;
    }
}

/* Returns the launch that now has the nodes with this mark, or NULL if there are none. */
static opf_node *lift(opf_graph *graph, opf_node *cluster, uint32_t mark) {
    opf_node *launch = NULL;
    for (opf_node *node = cluster->body->first, *next = NULL; node; node = next) {
        next = node->next;
        if (node->mark != mark)
            continue;
        if (!launch) {
            launch = opf_ir_new_host_launch(graph, cluster);
            opf_ir_insert(cluster->block, mark == HEAD ? cluster : cluster->next, launch);
        }
        node->for_host = false;
        opf_ir_insert(launch->body, NULL, node);
    }
    return launch;
}

typedef struct parts {
    opf_graph *graph;
    opf_node *regions[3]; /* head, cluster and tail; each may be NULL */
    const opf_node *user; /* the one whose uses are being rewritten */
} parts;

static opf_value *seen_from_outside(const parts *all, opf_value *value) {
    for (size_t i = 0; i < OPF_COUNT(all->regions); i++)
        if (all->regions[i] && all->regions[i] != all->user &&
            value->block == all->regions[i]->body)
            return opf_ir_export(all->graph, value);
    return value;
}

static void import(opf_value **use, void *argument) {
    opf_value *outer = seen_from_outside(argument, *use);
    if (!outer->name)
        outer->name = (*use)->name;
    *use = outer;
}

static void connect_values(parts *all) {
    opf_node *cluster = all->regions[1], *tail = all->regions[2];
    const opf_ir_values results = cluster->results, returned = cluster->body->returned;
    cluster->results = cluster->body->returned = (opf_ir_values){0};
    for (size_t i = 0; i < results.count; i++)
        opf_ir_replace(results.items[i], seen_from_outside(all, returned.items[i]));
    all->user = cluster;
    for (opf_node *node = cluster->body->first; node; node = node->next)
        opf_ir_each_use(node, import, all);
    all->user = tail;
    for (opf_node *node = tail ? tail->body->last : NULL; node; node = node->previous)
        opf_ir_each_use(node, import, all);
}

/* If control edges were cut, or touch the cluster, they chain the regions that it became. */
static void connect_edges(const parts *all, opf_node *cluster) {
    const opf_ir_nodes before = cluster->after;
    bool chains = before.count || cluster->is_pinned;
    for (size_t i = 0; i < OPF_COUNT(all->regions); i++)
        for (opf_node *node = all->regions[i] ? all->regions[i]->body->first : NULL; node;
             node = node->next)
            chains |= opf_ir_drop_outer_edges(node);
    opf_node *previous = NULL;
    for (size_t i = 0; chains && i < OPF_COUNT(all->regions); i++) {
        opf_node *region = all->regions[i];
        if (!region)
            continue;
        region->after = previous ? (opf_ir_nodes){0} : before;
        if (previous)
            OPF_APPEND_TO(&all->graph->arena, region->after, previous);
        previous = region;
    }
    cluster->replacement = previous != cluster ? previous : NULL;
}

static void forward_use(opf_value **use, void *argument) {
    (void)argument;
    while ((*use)->replacement)
        *use = (*use)->replacement;
}

/* Returns the last of the nodes that the cluster became. */
static opf_node *lift_cluster(opf_graph *graph, opf_node *cluster) {
    opf_ir_each_use(cluster, forward_use, NULL);
    const opf_ir_nodes *predecessors = opf_ir_predecessors(&graph->arena, cluster->body);
    find_head(cluster->body, predecessors);
    find_tail(cluster->body, predecessors);
    opf_node *head = lift(graph, cluster, HEAD), *tail = lift(graph, cluster, TAIL);
    if (!head && !tail)
        return cluster;
    parts all = {graph, {head, cluster, tail}, NULL};
    connect_values(&all);
    if (!cluster->body->first) {
        opf_ir_remove(cluster);
        all.regions[1] = NULL;
    }
    connect_edges(&all, cluster);
    return tail ? tail : all.regions[1] ? cluster : head;
}

static void lift_block(opf_graph *graph, opf_ir_block *block, void *argument) {
    (void)argument;
    opf_ir_nodes clusters = {0};
    for (opf_node *node = block->first; node; node = node->next) {
        opf_ir_forward(node);
        if (opf_ir_is_whole_cluster(node)) {
            OPF_APPEND_TO(&graph->arena, clusters, node);
            node = lift_cluster(graph, node);
        }
    }
    /* Every edge that was to move has, and a tail's edge from its own cluster must stay. */
    OPF_FOR_EACH(cluster, clusters)
        (*cluster)->replacement = NULL;
}

void opf_pass_lift_host(opf_graph *graph, const char *argument) {
    (void)argument;
    opf_ir_each_block(graph, lift_block, NULL);
}
