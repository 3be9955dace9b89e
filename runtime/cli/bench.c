/* `opforge bench`: any op beside the memory's limit, for each type and layout in its table. */
#include "cli/command.h"
#include "cli/flags.h"
#include "cli/npy.h"
#include "cli/timing.h"
#include "core/attr.h"
#include "core/view.h"
#include "opforge/eager.h"
#include "opforge/group.h"

#include <getopt.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_RANKS = 64, MAX_SETTINGS = 64 };

typedef struct request {
    const opf_op *op;
    int rank;
    int64_t shape[OPF_MAX_RANK];
    opf_dtype dtype; /* or every type */
    npy_guests guests;
    int threads, ranks;
    char *settings[MAX_SETTINGS][2];
    size_t setting_count;
    char **files; /* or made-up inputs of that shape */
    size_t file_count;
} request;

/* A local op's call, or one rank's. */
typedef struct caller {
    pthread_t thread;
    opf_context *context;
    opf_group *group;
    opf_eager *eager;
    opf_tensor *inputs[OPF_MAX_INPUTS], *outputs[OPF_MAX_OUTPUTS];
    size_t output_count;
    opf_error error;
} caller;

/* ---- Setting up */

/* What --attr makes of the operand's type, or OPF_NO_DTYPE. */
static opf_dtype chosen_type(const request *r, const opf_operand_info *operand) {
    for (size_t i = r->setting_count; !operand->dtype && !operand->any_type && i-- > 0;)
        if (strcmp(r->settings[i][0], r->op->attrs[operand->type_attr].name) == 0)
            return opf_dtype_from_name(r->settings[i][1]);
    return OPF_NO_DTYPE;
}

static opf_dtype type_for(const request *r, const opf_operand_info *operand, opf_dtype wanted) {
    if (operand->dtype || chosen_type(r, operand))
        return operand->dtype ? operand->dtype : chosen_type(r, operand);
    const opf_attr_info *attr = &r->op->attrs[operand->type_attr];
    for (size_t i = 0; i < attr->choice_count; i++)
        if (attr->types[i] == wanted)
            return wanted;
    return attr->required ? attr->types[0] : (opf_dtype)attr->initial.integer;
}

/* The part of the primary's shape that an input has. One that broadcasts is a single row. */
static opf_tensor describe_input(const request *r, const opf_operand_info *info, opf_dtype dtype,
                                 const char *layout) {
    const int last = r->rank - 1, channel = strcmp(layout, "NCHW") == 0 && last > 0 ? 1 : last;
    if (info->single || info->per_row)
        return opf_tensor_wrap(NULL, dtype, info->single ? 0 : last, r->shape);
    if (info->per_channel || info->broadcast)
        return opf_tensor_wrap(NULL, dtype, 1, &r->shape[info->per_channel ? channel : last]);
    return opf_tensor_wrap(NULL, dtype, r->rank, r->shape);
}

static opf_status make_input(const request *r, size_t index, opf_dtype dtype, const char *layout,
                             opf_tensor **input, opf_error *error) {
    const opf_operand_info *info = opf_input_info(r->op, index);
    if (r->file_count)
        return npy_read(r->files[index],
                        guests_for_input(r->guests, r->op, index, chosen_type(r, info)), input,
                        error);
    const opf_tensor like = describe_input(r, info, type_for(r, info, dtype), layout);
    OPF_TRY(opf_tensor_new(like.device, like.dtype, like.rank, like.shape, input, error));
    const size_t elements = opf_tensor_elements(*input);
    /* An ordinary number in every type. */
    memset((*input)->data, 0x3C, elements * opf_dtype_size(like.dtype));
    /* An integer for each row is most likely a column or a length. */
    const int64_t last_column = r->shape[r->rank - 1] - 1;
    for (size_t i = 0; info->per_row && i < elements; i++) {
        if (like.dtype == OPF_I32)
            ((int32_t *)(*input)->data)[i] = (int32_t)last_column;
        else if (like.dtype == OPF_I64)
            ((int64_t *)(*input)->data)[i] = last_column;
    }
    return OPF_OK;
}

static opf_status set_up(const request *r, opf_dtype dtype, const char *layout, caller *c,
                         opf_error *error) {
    const opf_op *op = r->op;
    OPF_TRY(opf_context_new((opf_device){OPF_CPU, 0}, &c->context, error));
    OPF_TRY(opf_context_set_threads(c->context, r->threads, error));
    OPF_TRY(opf_context_set_group(c->context, 0, c->group, error));
    OPF_TRY(opf_eager_new(c->context, op->name, &c->eager, error));
    if (op->collective)
        OPF_TRY(opf_eager_set_int(c->eager, op->attrs[op->collective->size].name, r->ranks, error));
    if (op->layout.kind == OPF_LAYOUT_SENSITIVE)
        OPF_TRY(opf_eager_set_attr(c->eager, op->attrs[op->layout.attr].name, layout, error));
    for (size_t i = 0; !r->file_count && i < op->output_count; i++)
        if (!op->outputs[i].dtype)
            OPF_TRY(opf_eager_set_type(c->eager, op->attrs[op->outputs[i].type_attr].name,
                                       type_for(r, &op->outputs[i], dtype), error));
    for (size_t i = 0; i < r->setting_count; i++)
        OPF_TRY(opf_eager_set_attr(c->eager, r->settings[i][0], r->settings[i][1], error));
    for (size_t i = 0; i < (r->file_count ? r->file_count : op->input_count); i++) {
        OPF_TRY(make_input(r, i, dtype, layout, &c->inputs[i], error));
        OPF_TRY(opf_eager_add_input(c->eager, c->inputs[i], error));
    }
    return OPF_OK;
}

static void release(caller *c) {
    for (size_t i = 0; i < OPF_MAX_INPUTS; i++)
        opf_tensor_free(c->inputs[i]);
    for (size_t i = 0; i < OPF_MAX_OUTPUTS; i++)
        opf_tensor_free(c->outputs[i]);
    opf_eager_free(c->eager);
    opf_context_free(c->context);
    opf_group_free(c->group);
}

/* ---- Timing */

static opf_status first_call(caller *c) {
    c->output_count = OPF_MAX_OUTPUTS;
    return opf_eager_execute(c->eager, c->outputs, &c->output_count, &c->error);
}

static void next_call(void *argument) {
    caller *c = argument;
    opf_eager_execute_into(c->eager, (const opf_tensor *const *)c->outputs, c->output_count,
                           &c->error);
}

/* The other ranks keep step with rank 0 until it aborts the group. */
static void *follow(void *argument) {
    caller *c = argument;
    for (first_call(c); c->error.status == OPF_OK;)
        next_call(c);
    return NULL;
}

static size_t bytes_of(opf_tensor *const *tensors, size_t count) {
    size_t bytes = 0;
    for (size_t i = 0; i < count && tensors[i]; i++)
        bytes += opf_tensor_elements(tensors[i]) * opf_dtype_size(tensors[i]->dtype);
    return bytes;
}

static bool writes_little(const opf_op *op) {
    size_t reduced = 0;
    for (size_t i = 0; i < op->output_count; i++)
        reduced += op->outputs[i].per_row || op->outputs[i].single;
    return opf_traits_of(op).reduces_channels || (reduced > 0 && reduced == op->output_count);
}

static opf_status time_first_rank(const request *r, const char *layout, caller *c) {
    OPF_TRY(first_call(c));
    const size_t read = bytes_of(c->inputs, OPF_MAX_INPUTS);
    const bool only_reads = writes_little(r->op);
    const size_t bytes = only_reads ? read : (read + bytes_of(c->outputs, c->output_count)) / 2;
    char *memory = allocate_or_exit(2 * bytes + 128, 1);
    char *from = memory + -(uintptr_t)memory % 64;
    memset(from, 1, bytes); /* untouched pages would all be one page */
    memory_limit limit = {c->context, from, only_reads ? NULL : from + (bytes + 63) / 64 * 64,
                          bytes, 0};
    candidate ours = {next_call, c, 0};
    const double limit_ns = time_beside_limit(&ours, &limit);
    free(memory);
    OPF_TRY(c->error.status);

    const opf_tensor *shown =
        r->file_count || !r->op->input_count ? c->inputs[0] : c->inputs[r->op->primary];
    opf_phrase shape = {""};
    for (int axis = 0; shown && axis < shown->rank; axis++)
        opf_phrase_add(&shape, "%s%lld", axis ? "x" : "", (long long)shown->shape[axis]);
    for (int i = 0; i < 2; i++)
        printf("%s\t%s\t%s\t%s\t%d\t%s\t%.0f\n", r->op->name,
               shown ? opf_dtype_name(shown->dtype) : "-", r->op->collective ? "threads" : layout,
               shape.text[0] ? shape.text : "-", r->op->collective ? r->ranks : r->threads,
               i ? "limit" : "opforge", i ? limit_ns : ours.ns);
    return OPF_OK;
}

static opf_status time_variant(const request *r, opf_dtype dtype, const char *layout,
                               opf_error *error) {
    const int ranks = r->op->collective ? r->ranks : 1;
    caller *callers = allocate_or_exit((size_t)ranks, sizeof *callers);
    opf_group *groups[MAX_RANKS] = {NULL};
    opf_status status = r->op->collective ? opf_group_new_threads(ranks, groups, error) : OPF_OK;
    for (int rank = 0; rank < ranks; rank++) {
        callers[rank].group = groups[rank];
        if (status == OPF_OK)
            status = set_up(r, dtype, layout, &callers[rank], error);
    }
    int started = 1;
    for (; status == OPF_OK && started < ranks; started++) {
        if (pthread_create(&callers[started].thread, NULL, follow, &callers[started]) != 0) {
            status = OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot start rank %d", started);
            break;
        }
    }
    if (status == OPF_OK && (status = time_first_rank(r, layout, &callers[0])) != OPF_OK)
        *error = callers[0].error;
    opf_group_abort(groups[0], "the benchmark is over");
    for (int rank = ranks; rank-- > 0;) {
        if (rank > 0 && rank < started)
            pthread_join(callers[rank].thread, NULL);
        release(&callers[rank]);
    }
    free(callers);
    return status;
}

static opf_status time_layouts(const request *r, opf_dtype dtype, opf_error *error) {
    if (r->op->layout.kind != OPF_LAYOUT_SENSITIVE)
        return time_variant(r, dtype, "-", error);
    const opf_attr_info *attr = opf_op_attr(r->op, r->op->layout.attr);
    for (size_t i = r->setting_count; i-- > 0;)
        if (strcmp(r->settings[i][0], attr->name) == 0)
            return time_variant(r, dtype, r->settings[i][1], error);
    if (r->file_count) /* which fit one layout only */
        return time_variant(r, dtype, opf_attr_phrase(attr, attr->initial).text, error);
    for (size_t i = 0; i < attr->choice_count; i++)
        OPF_TRY(time_variant(r, dtype, attr->names[i], error));
    return OPF_OK;
}

static opf_status time_types(request *r, const char *name, opf_error *error) {
    OPF_TRY(opf_op_find(name, &r->op, error));
    const opf_op *op = r->op;
    if (r->file_count > opf_most_inputs(op))
        return opf_refuse_count(op, true, r->file_count, error);
    if (!opf_traits_of(op).is_generated && op->input_count && !r->file_count)
        return OPF_REFUSE(error, "%s: inputs cannot be made up for it, so give them as .npy files",
                          name);
    const opf_operand_info *primary =
        opf_traits_of(op).is_generated ? &op->inputs[op->primary] : NULL;
    const opf_attr_info *types =
        primary && !primary->dtype && !r->file_count ? &op->attrs[primary->type_attr] : NULL;
    if (types && !r->dtype)
        r->dtype = chosen_type(r, primary);
    if (types && r->dtype)
        OPF_TRY(
            opf_attr_check(op, types, (opf_attr_value){.integer = r->dtype}, &(size_t){0}, error));
    puts("op\tdtype\tlayout\tshape\tthreads\timpl\tns");
    if (!types || r->dtype)
        return time_layouts(r, r->dtype, error);
    for (size_t i = 0; i < types->choice_count; i++)
        OPF_TRY(time_layouts(r, types->types[i], error));
    return OPF_OK;
}

/* ---- Arguments */

static bool parse_shape(const char *text, request *r) {
    char *end = NULL;
    for (r->rank = 0; r->rank < OPF_MAX_RANK && *text >= '0' && *text <= '9'; text = end + 1) {
        r->shape[r->rank++] = strtoll(text, &end, 10);
        if (*end != 'x')
            return *end == '\0';
    }
    return false;
}

static bool parse_count(const char *text, long most, int *count) {
    char *end = NULL;
    const long value = strtol(text, &end, 10);
    *count = (int)value;
    return *end == '\0' && value >= 1 && value <= most;
}

static int take_option(int option, char *value, request *r) {
    if (option == 's' && !parse_shape(value, r))
        return usage_error("--shape is '%s', but must be like 32x56x56x64", value);
    if (option == 'd' && !(r->dtype = opf_dtype_from_name(value)))
        return usage_error("--dtype is '%s', but must be a type such as f32", value);
    r->guests |= npy_guest(r->dtype);
    if (option == 't')
        return flag_threads(value, &r->threads);
    if (option == 'r' && !parse_count(value, MAX_RANKS, &r->ranks))
        return usage_error("--ranks is '%s', but must be from 1 to %d", value, MAX_RANKS);
    if (option != 'a')
        return 0;
    if (!strchr(value, '=') || r->setting_count == MAX_SETTINGS)
        return usage_error("--attr is '%s', but must be NAME=VALUE, at most %d times", value,
                           MAX_SETTINGS);
    r->settings[r->setting_count][0] = strsep(&value, "=");
    r->settings[r->setting_count++][1] = value;
    return 0;
}

int command_bench(int argc, char **argv) {
    static const struct option options[] = {
        {"shape", required_argument, NULL, 's'},   {"dtype", required_argument, NULL, 'd'},
        {"threads", required_argument, NULL, 't'}, {"ranks", required_argument, NULL, 'r'},
        {"attr", required_argument, NULL, 'a'},    {NULL, 0, NULL, 0}};
    request r = {.rank = 4, .shape = {8, 56, 56, 64}, .threads = 1, .ranks = 2};
    char **words = argv - 1; /* getopt skips the first, which is the command's name */
    opterr = 0;
    for (int option; (option = getopt_long(argc + 1, words, "", options, NULL)) != -1;) {
        if (option == '?')
            return usage_error("option '%s' is unknown, or needs a value", words[optind - 1]);
        if (take_option(option, optarg, &r) != 0)
            return EXIT_USAGE;
    }
    if (optind > argc)
        return usage_error("bench needs the name of an op");
    r.files = words + optind + 1;
    r.file_count = (size_t)(argc - optind);
    opf_error error;
    return exit_status(time_types(&r, words[optind], &error), &error);
}
