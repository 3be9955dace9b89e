/* `opforge ops` and `opforge devices`. */
#include "cli/command.h"
#include "core/attr.h"
#include "core/device.h"

#include <stdio.h>

static void print_operands(const opf_op *op, const opf_operand_info *operands, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const opf_operand_info *operand = &operands[i];
        const char *type = operand->any_type ? "any" : opf_dtype_name(operand->dtype);
        printf("%s%s%s%s: %s%s%s%s", i ? ", " : "", operand->name, operand->optional ? "?" : "",
               operand->variadic ? "..." : "", type ? type : op->attrs[operand->type_attr].name,
               operand->per_row  ? " per row"
               : operand->single ? " of rank 0"
                                 : "",
               operand->broadcast ? " that broadcasts" : "",
               operand->on_host ? " on the host" : "");
    }
}

static void print_attr(const opf_attr_info *attr) {
    static const char *const kinds[] = {[OPF_ATTR_INT] = "int",
                                        [OPF_ATTR_FLOAT] = "float",
                                        [OPF_ATTR_STRING] = "string",
                                        [OPF_ATTR_INTS] = "list of int"};
    printf("    %s: %s", attr->name,
           attr->choice_count ? opf_attr_choices(attr).text : kinds[attr->kind]);
    if (!attr->required)
        printf(" (default %s)", opf_attr_phrase(attr, attr->initial).text);
    putchar('\n');
}

static void print_layout(const opf_op *op) {
    const opf_layout_info *layout = &op->layout;
    if (layout->kind != OPF_LAYOUT_SENSITIVE) {
        printf("    layout: %s\n", layout->kind == OPF_LAYOUT_AGNOSTIC ? "agnostic" : "fixed");
        return;
    }
    const opf_attr_info *attr = &op->attrs[layout->attr];
    printf("    layout: by %s", attr->name);
    if (layout->on_gpu)
        printf(", %s on a GPU", attr->names[layout->on_gpu - 1]);
    putchar('\n');
}

static void print_op(const opf_op *op) {
    printf("%s (", op->name);
    print_operands(op, op->inputs, op->input_count);
    printf(") -> (");
    print_operands(op, op->outputs, op->output_count);
    printf(")\n    %s\n", op->summary);
    for (size_t i = 0; i < op->attr_count; i++)
        print_attr(&op->attrs[i]);
    print_layout(op);
    printf("    effects:%s", op->effect_count ? "" : " none");
    for (size_t i = 0; i < op->effect_count; i++)
        printf("%s %s %s%s", i ? "," : "", op->effects[i].writes ? "writes" : "reads",
               op->effects[i].resource, op->effects[i].per_device ? " (per device)" : "");
    putchar('\n');
}

int command_ops(int argc, char **argv) {
    if (argc > 0)
        return usage_error("ops takes no arguments, but was given '%s'", argv[0]);
    for (size_t i = 0; opf_op_at(i); i++)
        print_op(opf_op_at(i));
    return 0;
}

static opf_status print_devices(opf_device_type type, opf_error *error) {
    int count = 0;
    OPF_TRY(opf_device_count(type, &count, error));
    for (opf_device device = {type, 0}; device.index < count; device.index++) {
        char text[256];
        OPF_TRY(opf_device_describe(device, text, sizeof text, error));
        printf("%-8s%s\n", opf_device_phrase(device).text, text);
    }
    return OPF_OK;
}

int command_devices(int argc, char **argv) {
    if (argc > 0)
        return usage_error("devices takes no arguments, but was given '%s'", argv[0]);
    opf_error error;
    const opf_status status = print_devices(OPF_CPU, &error);
    if (status == OPF_OK && print_devices(OPF_CUDA, &error) != OPF_OK)
        fprintf(stderr, "no GPU: %s\n", error.message);
    return exit_status(status, &error);
}
