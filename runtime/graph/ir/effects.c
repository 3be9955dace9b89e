#include "graph/ir/effects.h"

#include <string.h>

enum { COPIES = 64 };
#define EVERY_COPY UINT64_MAX

/* Keeps sends and receives in order, and alive. No spec can name it. */
static const char channels[] = "(channels)";

/* The bit of the device that a place resolves to. Devices may share one, which only adds order. */
static uint64_t copies_at(const opf_graph *graph, const opf_ir_place *place) {
    if (!place || place->kind != OPF_ON_NAMED || !place->name.type[0])
        return EVERY_COPY;
    if (graph->devices.count == 0) {
        const unsigned id = place->name.id == OPF_UNSET_PART ? 0 : (unsigned)place->name.id;
        return (uint64_t)1 << (2 * id + opf_device_name_is(&place->name, "GPU")) % COPIES;
    }
    const opf_device_name *device = opf_device_name_resolve(&graph->devices, &place->name);
    return device ? (uint64_t)1 << (device - graph->devices.items) % COPIES : EVERY_COPY;
}

static void add_effect(opf_arena *arena, opf_ir_effects *effects, opf_ir_effect added) {
    OPF_FOR_EACH(effect, *effects) {
        if (strcmp(effect->resource, added.resource) == 0) {
            effect->reads |= added.reads;
            effect->writes |= added.writes;
            return;
        }
    }
    OPF_APPEND_TO(arena, *effects, added);
}

static void add_to_block(opf_arena *arena, const opf_node *node) {
    opf_ir_block *block = node->block;
    const bool closes_channels = block->owner && block->owner->kind == OPF_IR_PARALLEL;
    OPF_FOR_EACH(effect, node->effects)
        if (!closes_channels || effect->resource != channels)
            add_effect(arena, &block->effects, *effect);
}

void opf_ir_find_effects(opf_graph *graph, opf_node *node) {
    node->effects = (opf_ir_effects){0};
    if (node->body)
        node->effects = node->body->effects;
    else if (node->kind == OPF_IR_CALL)
        node->effects = node->callee->body.effects;
    else if (!node->op)
        add_effect(&graph->arena, &node->effects, (opf_ir_effect){channels, 0, EVERY_COPY});
    for (size_t i = 0; node->op && i < node->op->effect_count; i++) {
        const opf_effect_info *info = &node->op->effects[i];
        const uint64_t copies = info->per_device ? copies_at(graph, node->where) : EVERY_COPY;
        add_effect(
            &graph->arena, &node->effects,
            (opf_ir_effect){info->resource, info->writes ? 0 : copies, info->writes ? copies : 0});
    }
    add_to_block(&graph->arena, node);
}

typedef struct history {
    opf_node *write;    /* the last */
    opf_ir_nodes reads; /* since then */
} history;

typedef struct resource {
    uint64_t told_apart; /* the copies that some node treats differently from the rest */
    history *histories;  /* one for each of those, and one for the rest */
} resource;

typedef struct ordering {
    opf_arena *arena;
    opf_hash_table resources;
    opf_hash_table edges; /* from a node's index to the last node that follows it */
} ordering;

static resource *resource_of(ordering *order, const opf_ir_effect *effect) {
    void **place =
        opf_hash_place(order->arena, &order->resources, effect->resource, strlen(effect->resource));
    if (!*place)
        *place = OPF_NEW_IN(order->arena, resource, 1);
    return *place;
}

static void follow(ordering *order, opf_node *node, opf_ir_nodes *list, opf_node *earlier) {
    if (!earlier)
        return;
    void **last =
        opf_hash_place(order->arena, &order->edges, &earlier->index, sizeof earlier->index);
    if (*last != node)
        OPF_APPEND_TO(order->arena, *list, earlier);
    *last = node;
}

static void record(ordering *order, opf_node *node, opf_ir_nodes *list,
                   const opf_ir_effect *effect) {
    resource *used = resource_of(order, effect);
    const uint64_t rest = ~used->told_apart;
    uint64_t copies = used->told_apart | (rest & -rest);
    if (!used->histories)
        used->histories = OPF_NEW_IN(order->arena, history, (size_t)__builtin_popcountll(copies));
    for (history *past = used->histories; copies; copies &= copies - 1, past++) {
        const uint64_t copy = copies & -copies;
        if (effect->writes & copy) {
            OPF_FOR_EACH(read, past->reads)
                follow(order, node, list, *read);
            follow(order, node, list, past->reads.count ? NULL : past->write);
            past->write = node;
            past->reads.count = 0;
        } else if (effect->reads & copy) {
            follow(order, node, list, past->write);
            OPF_APPEND_TO(order->arena, past->reads, node);
        }
    }
}

opf_ir_nodes *opf_ir_predecessors(opf_arena *arena, const opf_ir_block *block) {
    ordering order = {.arena = arena};
    size_t count = 0;
    for (const opf_node *node = block->first; node; node = node->next, count++)
        OPF_FOR_EACH(effect, node->effects)
            resource_of(&order, effect)->told_apart |=
                (effect->reads == EVERY_COPY ? 0 : effect->reads) |
                (effect->writes == EVERY_COPY ? 0 : effect->writes);
    opf_ir_nodes *lists = OPF_NEW_IN(arena, opf_ir_nodes, count), *list = lists;
    if (block->owner && block->owner->kind == OPF_IR_PARALLEL) /* only transfers order branches */
        return lists;
    for (opf_node *node = block->first; node; node = node->next, list++) {
        OPF_FOR_EACH(earlier, node->after)
            follow(&order, node, list, *earlier);
        OPF_FOR_EACH(effect, node->effects)
            record(&order, node, list, effect);
    }
    return lists;
}
