/* opforge-gen: load, check and trace the specs, render the templates in memory, and only then
 * write. setlocale is never called, so numbers, case and order are those of the C locale
 * everywhere. */
#include "depfile.h"
#include "emit/changes.h"
#include "emit/lock.h"
#include "emit/render.h"
#include "emit/review.h"
#include "emit/writer.h"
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

static Ops read_ops(Strings paths) {
    lua_State *L = sandbox_open(SPEC_MEMORY_MIB);
    builtins_open(L);
    arithmetic_open(L);
    Ops declared = load_specs(L, paths, words_add), ops = {0};
    for (size_t i = 0; i < declared.count && !too_many_errors(); i++) {
        Op *op = declared.items[i];
        report_about(op->name);
        if (check_op(op)) {
            trace_op(L, op);
            check_replaces(op);
        }
        report_about(NULL);
        PUSH(ops, op);
    }
    sandbox_close(L);
    sort_ops(ops);
    check_generated_names(ops);
    if (error_count() == 0)
        check_chains(ops);
    return ops;
}

static bool generate(const Options *options) {
    /* Before the specs are read, so that the run that writes last has read last. */
    if (!only_looks(options) && !lock_folder(options->out, TO_WRITE))
        return false;
    Ops ops = read_ops(options->specs);
    if (error_count() > 0)
        return false;
    ops = filter_ops(ops, options->only);
    if (error_count() > 0)
        return false;
    Outputs outputs = render_templates(options->templates, ops, options->library);
    if (error_count() > 0)
        return false;
    add_manifest(&outputs);
    if (!only_looks(options)) {
        remove_stamp(options);
        return write_outputs(options->out, outputs) && write_depfile_and_stamp(options, outputs);
    }
    if (options->diff)
        print_review(options->out, outputs);
    if (options->check)
        check_outputs(options->out, outputs);
    if (options->compatible)
        check_compatible(options->compatible, outputs);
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
