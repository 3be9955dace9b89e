#include "ir/replaces.h"

#include "ir/kernel.h"

#include <stdio.h>

enum { MAX_CHAIN = 8 };

#define FUSABLE "a map with one output and no effects, and no input that is broadcast or of rank 0"

static bool is_fusable(const Op *op) {
    return is_element_wise(op) && !has_repeating_inputs(op) && op->output_count == 1 &&
           op->effects.count == 0;
}

void check_replaces(Op *op) {
    const Value *chain = value_field(op->body, "replaces");
    if (!chain || !expect_list(chain, "replaces"))
        return;
    if (!is_fusable(op))
        report_error(chain->place, "only " FUSABLE " can replace other ops");
    if (chain->items.count < 2 || chain->items.count > MAX_CHAIN)
        report_error(chain->place, "replaces lists %zu ops, but a chain has 2 to %d",
                     chain->items.count, MAX_CHAIN);
    for (size_t i = 0; i < chain->items.count; i++) {
        const Value *item = chain->items.items[i];
        const char *name = expect_text(item, "an op in replaces");
        if (name && !is_word(name))
            report_error(item->place, "'%s' is no op's name, which is letters and digits", name);
        else if (name && equal(name, op->name))
            report_error(item->place, "an op cannot replace itself");
        else if (name)
            PUSH(op->replaces, name);
    }
}

static void check_link(Ops ops, const Op *fused, size_t link) {
    const char *name = fused->replaces.items[link];
    for (size_t i = 0; i < ops.count; i++) {
        if (!equal(ops.items[i]->name, name))
            continue;
        if (!is_fusable(ops.items[i]))
            report_error(value_field(fused->body, "replaces")->items.items[link]->place,
                         "%s cannot be part of a chain, since it is not " FUSABLE, name);
        return;
    }
    fprintf(stderr, "%s: note: %s replaces %s, which must then come from another library\n",
            fused->source->label, fused->name, name);
}

void check_chains(Ops ops) {
    for (size_t i = 0; i < ops.count; i++) {
        report_about(ops.items[i]->name);
        for (size_t link = 0; link < ops.items[i]->replaces.count; link++)
            check_link(ops, ops.items[i], link);
    }
    report_about(NULL);
}
