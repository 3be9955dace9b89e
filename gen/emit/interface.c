#include "emit/interface.h"

#include <stdlib.h>
#include <string.h>

static bool read_fact(const char *line, Facts *facts) {
    const char *blank = strchr(line, ' '), *colon = strchr(line, ':');
    if (!blank || !colon || colon < blank)
        return false;
    const Fact fact = {copy_string(line, (size_t)(blank - line)),
                       copy_string(blank + 1, (size_t)(colon - blank - 1)),
                       colon + 1 + strspn(colon + 1, " ")};
    if (is_word(fact.op))
        PUSH(*facts, fact);
    return is_word(fact.op);
}

int read_facts(const char *text, Facts *facts) {
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    int first_bad = 0;
    text += starts_with(text, byte_order_mark) ? strlen(byte_order_mark) : 0;
    for (int number = 1; *text; number++) {
        size_t length = strcspn(text, "\n");
        const char *next = text + length + (text[length] == '\n');
        while (length > 0 && strchr(" \t\r", text[length - 1]))
            length--;
        if (length > 0 && *text != '#' && !read_fact(copy_string(text, length), facts) &&
            !first_bad)
            first_bad = number;
        text = next;
    }
    return first_bad;
}

static Strings items_of(const char *value) {
    Strings items = {0};
    while (value && *value) {
        const size_t length = strcspn(value, ",");
        PUSH(items, copy_string(value, length));
        value += length + strspn(value + length, ", ");
    }
    return items;
}

/* The items of the list `value` that the list `other` lacks. */
static Strings items_beyond(const char *value, const char *other) {
    const Strings items = items_of(value), others = items_of(other);
    Strings beyond = {0};
    for (size_t i = 0; i < items.count; i++)
        if (!strings_have(others, items.items[i]))
            PUSH(beyond, items.items[i]);
    return beyond;
}

/* ---- Which changes break callers. A value is NULL on the side that lacks the fact. */

static bool never(const char *before, const char *after) {
    (void)before, (void)after;
    return false;
}

static bool unless_new(const char *before, const char *after) {
    (void)after;
    return before != NULL;
}

static bool unless_gone(const char *before, const char *after) {
    (void)before;
    return after != NULL;
}

static bool if_an_item_goes(const char *before, const char *after) {
    return items_beyond(before, after).count > 0;
}

static bool if_an_item_comes(const char *before, const char *after) {
    return items_beyond(after, before).count > 0;
}

/* Compiled callers hold the enum's numbers and the fields' offsets. */
static bool unless_appended_to(const char *before, const char *after) {
    return before && *before && !(after && starts_with(after, format("%s,", before)));
}

/* A long double holds every 64-bit integer. */
static bool if_raised(const char *before, const char *after) {
    return after && (!before || strtold(after, NULL) > strtold(before, NULL));
}

static bool if_lowered(const char *before, const char *after) {
    return after && (!before || strtold(after, NULL) < strtold(before, NULL));
}

typedef struct {
    const char *key_start;
    bool (*breaks)(const char *before, const char *after);
    bool is_list;
    bool may_limit_an_attribute; /* the rest of the key names it */
} Rule;

/* The first that fits applies. */
static const Rule rules[] = {
    {"types ", if_an_item_goes, true, false},
    {"devices", if_an_item_goes, true, false},
    {"required", if_an_item_comes, true, false},
    {"values ", unless_appended_to, true, false},
    {"attributes", unless_appended_to, true, false},
    {"shape ", unless_gone, false, false},
    {"min rank of ", if_raised, false, false},
    {"min ", if_raised, false, true},
    {"max ", if_lowered, false, true},
    {"layout", never, false, false},
    {"effects", never, false, false},
    {"replaces", never, false, false},
    {"formula ", never, false, false},
    {"", unless_new, false, false},
};

static const char *describe(const Rule *rule, const char *before, const char *after) {
    if (!before || !after)
        return format("%s: %s", before ? "removed" : "added", before ? before : after);
    const Strings gone = items_beyond(before, after), come = items_beyond(after, before);
    const bool shifts =
        rule->breaks == unless_appended_to && come.count > 0 && unless_appended_to(before, after);
    if (!rule->is_list || shifts || (gone.count > 0) == (come.count > 0))
        return format("changed: %s  ->  %s", before, after);
    return format("%s: %s", gone.count > 0 ? "removed" : "added",
                  strings_join(gone.count > 0 ? gone : come, ", "));
}

/* ---- Comparing */

static int compare_ops(const void *left, const void *right) {
    return strcmp(((const Fact *)left)->op, ((const Fact *)right)->op);
}

static int compare_keys(const void *left, const void *right) {
    const int order = compare_ops(left, right);
    return order ? order : strcmp(((const Fact *)left)->key, ((const Fact *)right)->key);
}

static const Fact *find(Facts facts, Fact wanted, int (*compare)(const void *, const void *)) {
    return facts.count ? bsearch(&wanted, facts.items, facts.count, sizeof wanted, compare) : NULL;
}

static const char *value_in(Facts facts, const char *op, const char *key) {
    const Fact *found = find(facts, (Fact){op, key, NULL}, compare_keys);
    return found ? found->value : NULL;
}

static void sort(Facts facts) {
    if (facts.count > 0)
        qsort(facts.items, facts.count, sizeof(Fact), compare_keys);
}

static void compare_fact(Fact fact, Facts before, Facts after, Differences *differences) {
    const char *was = value_in(before, fact.op, fact.key), *is = value_in(after, fact.op, fact.key);
    if (was && is && equal(was, is))
        return;
    const Rule *rule = rules;
    while (!starts_with(fact.key, rule->key_start))
        rule++;
    const bool limits_a_new_attribute =
        rule->may_limit_an_attribute &&
        !value_in(before, fact.op, format("kind %s", fact.key + strlen(rule->key_start)));
    PUSH(*differences, (Difference){fact.op, format("%s %s", fact.key, describe(rule, was, is)),
                                    !limits_a_new_attribute && rule->breaks(was, is)});
}

Differences compare_facts(Facts before, Facts after) {
    Facts all = {0};
    for (size_t i = 0; i < before.count + after.count; i++)
        PUSH(all, i < before.count ? before.items[i] : after.items[i - before.count]);
    sort(before), sort(after), sort(all);

    Differences differences = {0};
    for (size_t i = 0; i < all.count; i++) {
        const Fact fact = all.items[i];
        const bool was = find(before, fact, compare_ops), is = find(after, fact, compare_ops);
        if (i > 0 && (was && is ? compare_keys : compare_ops)(&fact, &all.items[i - 1]) == 0)
            continue;
        if (was && is)
            compare_fact(fact, before, after, &differences);
        else
            PUSH(differences, (Difference){fact.op, was ? "removed" : "added", was});
    }
    return differences;
}
