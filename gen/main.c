/* opforge-gen: load and check the specs, render the templates in memory, and only then write.
 * setlocale is never called, so numbers, case and order are those of the C locale everywhere. */
#include "depfile.h"
#include "filter.h"
#include "loader.h"
#include "options.h"
#include "render.h"
#include "review.h"
#include "writer.h"

enum { EXIT_OK, EXIT_REFUSED, EXIT_USAGE };

static bool generate(const Options *options) {
    Ops ops = load_specs(options->specs);
    if (error_count() > 0)
        return false;
    ops = filter_ops(ops, options->only);
    if (error_count() > 0)
        return false;
    Outputs outputs = render_templates(options->templates, ops, options->library);
    if (error_count() > 0)
        return false;
    add_manifest(&outputs);
    if (!only_looks(options))
        return write_outputs(options->out, outputs) && write_depfile_and_stamp(options, outputs);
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
