/* opforge-gen: load, check and trace the specs, render the templates in memory, and only then
 * write. setlocale is never called, so numbers, case and order are those of the C locale
 * everywhere. */
#include "depfile.h"
#include "emit/changes.h"
#include "emit/lock.h"
#include "emit/render.h"
#include "emit/review.h"
#include "emit/writer.h"
#include "gradient/backward.h"
#include "ir/arithmetic.h"
#include "ir/filter.h"
#include "ir/replaces.h"
#include "ir/variants.h"
#include "ir/words.h"
#include "lua/builtins.h"
#include "options.h"
#include "spec/check.h"
#include "spec/loader.h"
#include "spec/names.h"

enum { EXIT_OK, EXIT_REFUSED, EXIT_USAGE };
enum { SPEC_MEMORY_MIB = 256 };

/* Returns the backward op, if there is one. */
static Op *complete_op(lua_State *L, Op *op) {
    const size_t errors = error_count();
    if (!check_op(op))
        return NULL;
    trace_op(L, op);
    check_replaces(op);
    return error_count() == errors ? backward_of(op) : NULL;
}

/* `sent` holds the backward ops that have asked for some library, in this run. */
static Ops read_ops(const Library *library, Ops *sent) {
    lua_State *L = sandbox_open(SPEC_MEMORY_MIB);
    builtins_open(L);
    arithmetic_open(L);
    Ops declared = load_specs(L, library->specs, words_add), ops = {0};
    for (size_t i = 0; i < declared.count && !too_many_errors(); i++) {
        Op *op = declared.items[i];
        report_about(op->name);
        Op *backward = complete_op(L, op);
        report_about(NULL);
        PUSH(ops, op);
        if (backward && op->gradient_library)
            PUSH(*sent, backward);
        else if (backward)
            PUSH(ops, backward);
    }
    for (size_t i = 0; i < sent->count; i++)
        if (equal(sent->items[i]->forward->gradient_library, library->name))
            PUSH(ops, sent->items[i]);
    sandbox_close(L);
    sort_ops(ops);
    check_generated_names(ops);
    if (error_count() == 0)
        check_chains(ops);
    return ops;
}

static bool has_op(Ops ops, const Op *op) {
    for (size_t i = 0; i < ops.count; i++)
        if (ops.items[i] == op)
            return true;
    return false;
}

/* The outputs of each library. A name after --only means the first op that has it. */
static Outputs *render_libraries(const Options *options) {
    const size_t count = options->libraries.count;
    Ops *declared = arena_alloc(count * sizeof(Ops)), all = {0}, sent = {0};
    for (size_t i = 0; i < count && error_count() == 0; i++) {
        declared[i] = read_ops(&options->libraries.items[i], &sent);
        for (size_t k = 0; k < declared[i].count; k++)
            PUSH(all, declared[i].items[k]);
    }
    const Ops wanted = error_count() == 0 ? filter_ops(all, options->only) : all;
    Outputs *outputs = arena_alloc(count * sizeof(Outputs));
    for (size_t i = 0; i < count && error_count() == 0; i++) {
        Ops ops = {0};
        for (size_t k = 0; k < wanted.count; k++)
            if (has_op(declared[i], wanted.items[k]))
                PUSH(ops, wanted.items[k]);
        outputs[i] = render_templates(options->templates, ops, &options->libraries.items[i]);
        add_manifest(&outputs[i]);
    }
    return outputs;
}

/* As a caller sees the libraries: of two files with one path, the earlier. */
static Outputs merged(const Outputs *outputs, size_t count) {
    Outputs all = {0};
    Strings earlier = {0};
    for (const Outputs *each = outputs; each < outputs + count; each++) {
        for (size_t i = 0; i < each->count; i++)
            if (!strings_have(earlier, each->items[i].path))
                PUSH(all, each->items[i]);
        for (size_t i = 0; i < each->count; i++)
            PUSH(earlier, each->items[i].path);
    }
    return all;
}

static bool generate(const Options *options) {
    const Library *libraries = options->libraries.items;
    const size_t count = options->libraries.count;
    /* Before the specs are read, so that the run that writes last has read last. */
    if (!only_looks(options) && !lock_folder(libraries[0].out, TO_WRITE))
        return false;
    const Outputs *outputs = render_libraries(options);
    if (error_count() > 0)
        return false;
    if (!only_looks(options)) {
        remove_stamp(options);
        for (size_t i = 0; i < count; i++)
            if (!write_outputs(libraries[i].out, outputs[i]))
                return false;
        return write_depfile_and_stamp(options, outputs);
    }
    for (size_t i = 0; i < count && options->diff; i++)
        print_review(libraries[i].out, outputs[i]);
    for (size_t i = 0; i < count && options->check; i++)
        check_outputs(libraries[i].out, outputs[i]);
    if (options->compatible)
        check_compatible(options->compatible, merged(outputs, count));
    return error_count() == 0;
}

int main(int argc, char **argv) {
    Options options = {0};
    OptionsResult parsed = parse_options(argc, argv, &options);
    int status = parsed == OPTIONS_WRONG ? EXIT_USAGE : EXIT_OK;
    if (parsed == OPTIONS_RUN && !generate(&options))
        status = EXIT_REFUSED;
    arena_release();
    return status;
}
