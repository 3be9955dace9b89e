/* prune: merges equal pure nodes of a block, and removes the pure nodes that nothing needs. */
#include "graph/passes.h"

#include <string.h>

#define ADD_TO_KEY(key, variable) opf_text_add_bytes(key, &(variable), sizeof(__typeof__(variable)))

static void describe_attrs(opf_text_buffer *key, const opf_node *node) {
    for (size_t i = 0; i < node->op->attr_count; i++) {
        const opf_attr_value *value = &node->attrs[i];
        if (node->op->attrs[i].kind == OPF_ATTR_STRING) {
            opf_text_add_bytes(key, value->string, strlen(value->string) + 1);
        } else if (node->op->attrs[i].kind == OPF_ATTR_INTS) {
            ADD_TO_KEY(key, value->list.count);
            opf_text_add_bytes(key, value->list.items, value->list.count * sizeof(int64_t));
        } else {
            ADD_TO_KEY(key, value->integer);
        }
    }
}

/* Bytes that are equal just when two nodes of a block compute the same thing in the same place. */
static void describe(opf_text_buffer *key, const opf_node *node) {
    const void *action = node->op ? (const void *)node->op : node->callee;
    key->length = 0;
    ADD_TO_KEY(key, action);
    ADD_TO_KEY(key, node->inputs.count);
    OPF_FOR_EACH(input, node->inputs) {
        const opf_tensor *type = &(*input)->type;
        const uint32_t identity = (*input)->block ? (*input)->index : UINT32_MAX - type->dtype;
        ADD_TO_KEY(key, identity);
        if ((*input)->block)
            continue;
        ADD_TO_KEY(key, type->shape[0]);
        opf_text_add_bytes(key, type->data,
                           opf_tensor_elements(type) * opf_dtype_size(type->dtype));
    }
    if (node->op)
        describe_attrs(key, node);
    if (node->on)
        opf_text_format(key, "%d %d %s", (int)node->on->kind, node->on->core,
                        opf_device_name_phrase(&node->on->name).text);
    opf_text_add(key, node->for_host ? "@" : "");
}

static bool can_merge(const opf_node *node) {
    return !node->body && !node->effects.count && !node->after.count && !node->is_pinned &&
           !opf_ir_is_op(node, "Placeholder");
}

static void merge_into(const opf_node *kept, opf_node *twin) {
    for (size_t i = 0; i < twin->results.count; i++)
        opf_ir_replace(twin->results.items[i], kept->results.items[i]);
    opf_ir_remove(twin);
}

/* Returns the first node of the block that is equal to this one. */
static opf_node *first_like(opf_hash_table *seen, opf_text_buffer *key, opf_node *node) {
    describe(key, node);
    void **first = opf_hash_place(key->arena, seen, key->data, key->length);
    if (!*first)
        *first = node;
    return *first;
}

/* Equal nodes share their first input, and most values have one reader. So the first reader waits
 * in the value's scratch until there is a second, and the table stays small enough for the cache.
 */
static void merge_equal(opf_graph *graph, opf_ir_block *block, void *argument) {
    (void)graph;
    opf_text_buffer *key = argument;
    opf_hash_table seen = {0};
    for (opf_node *node = block->first; node; node = node->next) {
        opf_ir_forward(node);
        node->mark = false; /* for remove_dead */
        if (!can_merge(node))
            continue;
        if (node->inputs.count && node->inputs.items[0]->block == block) {
            opf_value *input = node->inputs.items[0];
            if (++input->tally == 1) {
                input->scratch = node;
                continue;
            }
            if (input->tally == 2)
                first_like(&seen, key, input->scratch);
        }
        const opf_node *first = first_like(&seen, key, node);
        if (first != node)
            merge_into(first, node);
    }
}

static bool always_holds(const opf_node *node) {
    const char *condition = opf_ir_is_op(node, "Assert") ? node->inputs.items[0]->type.data : NULL;
    return condition && *condition;
}

static bool is_needed(const opf_node *node) {
    OPF_FOR_EACH(result, node->results)
        if ((*result)->uses)
            return true;
    return node->mark || (node->effects.count && !always_holds(node));
}

static void drop_use(opf_value **use, void *argument) {
    (void)argument;
    (*use)->uses--;
}

/* A node's mark says that a control edge of a node that stays names it. */
static void remove_dead(opf_ir_block *block) {
    for (opf_node *node = block->last; node; node = node->previous) {
        opf_ir_look_ahead(node, -1);
        if (!is_needed(node)) {
            opf_ir_each_use(node, drop_use, NULL);
            opf_ir_remove(node);
            continue;
        }
        OPF_FOR_EACH(earlier, node->after)
            (*earlier)->mark = true;
        if (node->body)
            remove_dead(node->body);
    }
}

void opf_pass_prune(opf_graph *graph, const char *argument) {
    (void)argument;
    opf_ir_each_block(graph, merge_equal, &(opf_text_buffer){.arena = &graph->arena});
    opf_ir_settle(graph);
    OPF_FOR_EACH(function, graph->functions)
        remove_dead(&(*function)->body);
}
