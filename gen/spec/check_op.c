#include "spec/check.h"
#include "spec/names.h"

#include <string.h>

static void check_prose(Op *op) {
    const Value *summary = require_field(op->body, "summary", "the op");
    op->summary = expect_text(summary, "summary");
    if (op->summary && op->summary[strspn(op->summary, " \t\n")] == '\0')
        report_error(summary->place, "summary is empty: say in a sentence what the op does");
    op->description = expect_text(value_field(op->body, "description"), "description");
}

static void check_effect(Op *op, const Value *entry) {
    const Value *access = value_field(entry, "access");
    if (!access) {
        report_error(entry->place, "an effect must be reads \"Resource\" or writes \"Resource\"");
        return;
    }
    expect_record(entry, 0, WORDS("access", "resource", "per_device"), "an effect");
    const char *resource = expect_text(require_field(entry, "resource", "an effect"), "a resource");
    if (expect_choice(access, WORDS("reads", "writes"), "access") < 0 || !resource)
        return;
    if (!is_word(resource))
        report_error(entry->place, "the resource name '%s' must be letters, digits and underscores",
                     resource);
    for (size_t i = 0; i < op->effects.count; i++) {
        const Effect *earlier = &op->effects.items[i];
        if (equal(earlier->access, access->string) && equal(earlier->resource, resource))
            report_error(entry->place, "effects lists %s \"%s\" twice", access->string, resource);
    }
    const Value *per_device = value_field(entry, "per_device");
    bool is_per_device = expect_type(per_device, LUA_TBOOLEAN, "per_device") && per_device->boolean;
    PUSH(op->effects, (Effect){access->string, resource, is_per_device});
}

static void check_effects(Op *op) {
    const Value *effects = value_field(op->body, "effects");
    if (!effects)
        report_error(op->place, "the op needs the key 'effects': write effects = {} if it is pure");
    else if (value_field(effects, "access"))
        report_error(effects->place, "effects must be a list: put braces around the effect");
    else if (expect_list(effects, "effects"))
        for (size_t i = 0; i < effects->items.count; i++)
            check_effect(op, effects->items.items[i]);
}

static void check_devices(Op *op) {
    const Value *devices = value_field(op->body, "devices");
    Strings all = DEVICE_NAMES;
    if (!devices) {
        for (size_t i = 0; i < all.count; i++)
            PUSH(op->devices, all.items[i]);
    } else if (expect_list(devices, "devices")) {
        op->devices = expect_choices(devices, all, "devices", "device");
        if (devices->items.count == 0)
            report_unknown(devices->place, "", all, "devices is empty");
    }
}

static bool check_body(Op *op) {
    expect_record(op->body, 0,
                  WORDS("summary", "description", "attrs", "inputs", "outputs", "layout", "effects",
                        "devices", "replaces", "gradient", "kernel"),
                  "the op");
    check_prose(op);
    bool has_attrs = check_attrs(op);
    bool has_shapes = check_operands(op) && check_shapes(op);
    if (has_shapes)
        check_layout(op);
    check_effects(op);
    check_devices(op);
    return check_kernel(op, has_attrs && has_shapes);
}

bool check_op(Op *op) {
    check_op_name(op);
    if (!op->body)
        report_error(op->place, "the op has no table: write op \"%s\" { ... }", op->name);
    return op->body && check_body(op);
}
