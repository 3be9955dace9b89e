#include "ir/filter.h"

#include "ir/kernel.h"

#include <string.h>

typedef struct {
    bool is_wanted, in_all_types;
    Strings types;
} Wish;

static Attr *first_type_attr(Op *op) {
    for (int i = 0; i < op->attr_count; i++)
        if (op->attrs[i].kind == ATTR_TYPE)
            return &op->attrs[i];
    return NULL;
}

/* `list` points at the colon. */
static void read_types(Op *op, const char *filter, const char *list, Wish *wish) {
    const Attr *attr = first_type_attr(op);
    if (!attr) {
        report_error(NOWHERE, "--only %s: %s has no type attribute", filter, op->name);
        return;
    }
    while (*list++) {
        const char *type = copy_string(list, strcspn(list, ","));
        if (!strings_have(attr->values, type))
            report_unknown(NOWHERE, type, attr->values, "--only %s: %s has no type '%s'", filter,
                           op->name, type);
        PUSH(wish->types, type);
        list += strlen(type);
    }
}

static void keep_variants(Op *op, const Attr *attr, Strings types) {
    size_t kept = 0;
    for (size_t i = 0; i < op->variants.count; i++)
        if (strings_have(types, op->variants.items[i].values[attr->index]))
            op->variants.items[kept++] = op->variants.items[i];
    op->variants.count = kept;
}

static void keep_types(Op *op, Strings types) {
    Attr *attr = first_type_attr(op);
    if (!attr)
        return;
    Strings kept = {0}; /* a backward op may share the list */
    for (size_t i = 0; i < attr->values.count; i++)
        if (strings_have(types, attr->values.items[i]))
            PUSH(kept, attr->values.items[i]);
    attr->values = kept;
    if (attr->default_value && !strings_have(types, attr->default_value->string))
        attr->default_value = NULL;

    keep_variants(op, attr, types);
    for (PassKind kind = 0; kind < PASS_COUNT; kind++)
        if (op->passes[kind])
            keep_variants(op->passes[kind], attr, types);
}

Ops filter_ops(Ops ops, Strings filters) {
    if (filters.count == 0)
        return ops;
    Strings names = {0};
    for (size_t i = 0; i < ops.count; i++)
        PUSH(names, ops.items[i]->name);
    Wish *wishes = arena_alloc(ops.count * sizeof(Wish));
    for (size_t i = 0; i < filters.count; i++) {
        const char *filter = filters.items[i], *colon = filter + strcspn(filter, ":");
        const char *name = copy_string(filter, (size_t)(colon - filter));
        int index = strings_find(names, name);
        if (index < 0 || (size_t)index >= ops.count) {
            report_unknown(NOWHERE, name, names, "--only %s: there is no op '%s'", filter, name);
            continue;
        }
        wishes[index].is_wanted = true;
        if (*colon)
            read_types(ops.items[index], filter, colon, &wishes[index]);
        else
            wishes[index].in_all_types = true;
    }
    Ops wanted = {0};
    for (size_t i = 0; i < ops.count; i++) {
        if (!wishes[i].is_wanted)
            continue;
        if (!wishes[i].in_all_types)
            keep_types(ops.items[i], wishes[i].types);
        PUSH(wanted, ops.items[i]);
    }
    return wanted;
}
