#include "graph/ir/verify.h"

#include <string.h>

static void pair_transfer(const opf_graph *graph, opf_node *send, const opf_node *recv) {
    if (send->block == recv->block)
        opf_ir_refuse(graph, recv->position, "%s is sent and received by the same branch",
                      recv->target);
    if (send->inputs.count != recv->results.count)
        opf_ir_refuse(graph, recv->position, "%s carries %u values, but %u are received",
                      recv->target, send->inputs.count, recv->results.count);
    for (size_t i = 0; i < send->inputs.count; i++) {
        const opf_tensor *sent = &send->inputs.items[i]->type, *got = &recv->results.items[i]->type;
        if (!opf_ir_types_fit(sent, got))
            opf_ir_refuse(graph, recv->position, "%s carries %s, but it is received as %s",
                          recv->target, opf_ir_type_phrase(sent).text,
                          opf_ir_type_phrase(got).text);
    }
    send->receiver = recv;
}

void opf_ir_verify_channels(opf_graph *graph, const opf_ir_block *branches) {
    opf_hash_table ends[2] = {{0}, {0}}; /* the sends, and the receives */
    opf_ir_nodes transfers = {0};
    for (const opf_node *branch = branches->first; branch; branch = branch->next)
        for (opf_node *node = branch->body->first; node; node = node->next)
            if (node->kind == OPF_IR_SEND || node->kind == OPF_IR_RECV)
                OPF_APPEND_TO(&graph->arena, transfers, node);
    OPF_FOR_EACH(each, transfers) {
        opf_node *node = *each;
        void **end = opf_hash_place(&graph->arena, &ends[node->kind == OPF_IR_RECV], node->target,
                                    strlen(node->target));
        if (*end)
            opf_ir_refuse(graph, node->position, "%s has a second %s, but a channel is used once",
                          node->target, opf_ir_title(node));
        *end = node;
    }
    OPF_FOR_EACH(each, transfers) {
        opf_node *node = *each;
        const bool sends = node->kind == OPF_IR_SEND;
        const opf_node *other = opf_hash_find(&ends[sends], node->target, strlen(node->target));
        if (!other)
            opf_ir_refuse(graph, node->position, "%s has no %s in this parallel_execute",
                          node->target, sends ? "recv" : "send");
        if (sends)
            pair_transfer(graph, node, other);
    }
}
