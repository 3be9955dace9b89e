#include "spec/names.h"

#include "spec/reserved.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_NAME_LENGTH = 64 };

/* A word starts at a capital that follows a small letter or digit, or that ends a run of capitals.
 */
static const char *snake_case(const char *name) {
    Text text = {0};
    for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
        if (text.length > 0 && isupper(*c) && (!isupper(c[-1]) || islower(c[1])))
            text_add(&text, "_");
        text_append(&text, (const char *)c, 1);
    }
    return lower_case(text_string(&text));
}

void check_op_name(Op *op) {
    if (!is_word(op->name) || !isupper((unsigned char)op->name[0]) || strchr(op->name, '_'))
        report_error(op->place, "an op's name must be CamelCase letters and digits, as in BiasAdd");
    else if (strlen(op->name) > MAX_NAME_LENGTH)
        report_error(op->place, "the name is longer than the limit of %d characters",
                     MAX_NAME_LENGTH);
    else
        op->c_name = snake_case(op->name);
}

static const char *name_problem(const char *name) {
    if (!is_word(name) || !isalpha((unsigned char)name[0]))
        return "it must start with a letter and hold only ASCII letters, digits and underscores";
    if (strlen(name) > MAX_NAME_LENGTH)
        return format("it is longer than the limit of %d characters", MAX_NAME_LENGTH);
    if (strstr(name, "__") || ends_with(name, "_"))
        return "a double or trailing underscore is reserved";
    if (starts_with(name, "opf_") || starts_with(name, "OPF_"))
        return "the prefixes opf_ and OPF_ are reserved";
    if (equal(name, "struct_size"))
        return "it is a member of every attribute struct";
    const char *owner = reserved_as(name);
    return owner ? format("it is %s", owner) : NULL;
}

const Value *check_member_name(Op *op, const Value *entry, const char *what) {
    const Value *name = value_item(entry, 0);
    if (!name) {
        report_error(entry->place, "an %s must start with its name, as in { \"x\", ... }", what);
        return NULL;
    }
    if (!expect_text(name, format("the name of an %s", what)))
        return NULL;
    if (find_attr(op, name->string) || find_operand(op, name->string)) {
        report_error(name->place,
                     "the name '%s' is used twice: attributes, inputs and outputs must all differ",
                     name->string);
        return NULL;
    }
    const char *problem = name_problem(name->string);
    if (problem)
        report_error(name->place, "'%s' cannot name an %s: %s", name->string, what, problem);
    return name;
}

typedef struct {
    const char *identifier;
    bool is_prefix; /* claims all that starts with it */
    const Op *op;
    Place place;
    size_t order;
} Claim;

typedef LIST(Claim) Claims;

static void claim(Claims *claims, const Op *op, Place place, const char *identifier,
                  bool is_prefix) {
    Claim added = {identifier, is_prefix, op, place, claims->count};
    PUSH(*claims, added);
}

static void claim_op_names(Claims *claims, const Op *op) {
    claim(claims, op, op->place, format("opf_%s", op->c_name), false);
    claim(claims, op, op->place, format("opf_%s_attrs", op->c_name), false);
    claim(claims, op, op->place, upper_case(format("opf_%s_attrs_init", op->c_name)), false);
    claim(claims, op, op->place, format("opf_%s_op", op->c_name), false);
    if (strings_have(op->devices, "cuda"))
        claim(claims, op, op->place, format("opf_%s_on_cuda", op->c_name), false);
    claim(claims, op, op->place, format("opf_%s_kernels_", op->c_name), true);
    for (const Attr *attr = op->attrs; attr < op->attrs + op->attr_count; attr++) {
        if (attr->kind == ATTR_INTS && attr->default_value && attr->default_value->items.count > 0)
            claim(claims, op, attr->place, format("opf_%s_op_default_%s", op->c_name, attr->name),
                  false);
        if (attr->kind != ATTR_ENUM)
            continue;
        const char *type = lower_case(format("opf_%s_%s", op->c_name, attr->name));
        claim(claims, op, attr->place, type, false);
        for (size_t i = 0; i < attr->values.count; i++)
            claim(claims, op, attr->place, upper_case(format("%s_%s", type, attr->values.items[i])),
                  false);
    }
}

/* Several ops may share a stem. */
static void claim_native_names(Claims *claims, const Op *op, Strings *stems) {
    for (size_t i = 0; op->stem && i < op->devices.count; i++) {
        const char *function = format("%s_%s", op->stem, op->devices.items[i]);
        if (strings_have(*stems, function))
            continue;
        PUSH(*stems, function);
        claim(claims, op, op->kernel->place, function, false);
    }
}

static int compare_claims(const void *left, const void *right) {
    const Claim *a = left, *b = right;
    int order = b->identifier[0] - a->identifier[0]; /* functions say more than macros */
    order = order != 0 ? order : strcmp(a->identifier, b->identifier);
    return order != 0 ? order : (a->order > b->order) - (a->order < b->order);
}

static bool covers(const Claim *first, const Claim *second) {
    return first->is_prefix ? starts_with(second->identifier, first->identifier)
                            : equal(first->identifier, second->identifier);
}

/* One message per op: its other collisions nearly always have the same cause. */
static void report_collision(const Claim *first, const Claim *second, Strings *reported) {
    if (strings_have(*reported, second->op->name))
        return;
    PUSH(*reported, second->op->name);
    report_about(second->op->name);
    report_error(second->place, "the generated name %s collides with one generated for %s (%s:%d)",
                 second->identifier, first->op->name, first->place.source->path, first->place.line);
}

void check_generated_names(Ops ops) {
    Claims claims = {0};
    Strings stems = {0};
    for (size_t i = 0; i < ops.count; i++) {
        const Op *op = ops.items[i], *previous = i > 0 ? ops.items[i - 1] : NULL;
        if (previous && equal(previous->name, op->name)) {
            report_about(op->name);
            report_error(op->place, "the op is already declared at %s:%d%s",
                         previous->place.source->path, previous->place.line,
                         op->forward || previous->forward ? ": a gradient key yields this op" : "");
        } else if (op->c_name) {
            claim_op_names(&claims, op);
            claim_native_names(&claims, op, &stems);
        }
    }
    if (claims.count > 0)
        qsort(claims.items, claims.count, sizeof(Claim), compare_claims);
    Strings reported = {0};
    for (size_t i = 0; i < claims.count && !too_many_errors(); i++)
        for (size_t k = i + 1; k < claims.count && covers(&claims.items[i], &claims.items[k]); k++)
            report_collision(&claims.items[i], &claims.items[k], &reported);
    report_about(NULL);
}
