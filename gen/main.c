/* opforge-gen: load and check the specs, render the templates in memory, and only then write.
 * setlocale is never called, so numbers, case and order are those of the C locale everywhere. */
#include "depfile.h"
#include "filter.h"
#include "loader.h"
#include "lock.h"
#include "options.h"
#include "plan.h"
#include "render.h"
#include "review.h"
#include "writer.h"

enum { EXIT_OK, EXIT_REFUSED, EXIT_USAGE };

static bool generate(const Options *options) {
    /* Before the specs are read, so that the run that writes last has read last. */
    if (!only_looks(options) && !lock_folder(options->out, TO_WRITE))
        return false;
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
