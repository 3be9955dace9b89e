#include "ir/variants.h"

#include "ir/phases.h"
#include "ir/probe.h"
#include "ir/ranks.h"
#include "ir/stores.h"
#include "spec/check.h"

typedef struct {
    Place place;
    bool reaches_result;
} Comparison;

typedef struct {
    lua_State *L;
    Op *op;
    LIST(Place) blamed;
    LIST(Comparison) comparisons;
    bool stopped;
} Tracer;

static bool same_place(Place a, Place b) {
    return a.source == b.source && a.line == b.line && a.offset == b.offset;
}

/* One mistake shows in many variants, in words that differ by type: the first stands for all. */
static void report_once(Tracer *tracer, Diagnostic diagnostic) {
    for (size_t i = 0; i < tracer->blamed.count; i++)
        if (same_place(tracer->blamed.items[i], diagnostic.place))
            return;
    PUSH(tracer->blamed, diagnostic.place);
    report(diagnostic);
}

/* The widest operand of each kind; NULL where there is none. */
static void find_widest(Op *op, const Variant *variant, const Dtype *widest[KIND_BOOL + 1]) {
    for (int i = 0; i < operand_count(op); i++) {
        const Dtype *dtype = operand_dtype(operand_at(op, i), variant);
        if (!widest[dtype->kind] || dtype->bytes > widest[dtype->kind]->bytes)
            widest[dtype->kind] = dtype;
    }
}

static const Dtype *compute_type(Op *op, const Variant *variant) {
    const Dtype *widest[KIND_BOOL + 1] = {0};
    find_widest(op, variant, widest);
    if (widest[KIND_COMPLEX])
        return widest[KIND_COMPLEX];
    if (widest[KIND_FLOAT])
        return dtype_named(widest[KIND_FLOAT]->bytes == 8 ? "f64" : "f32");
    if (widest[KIND_INT])
        return widest[KIND_INT];
    return widest[KIND_UINT] ? widest[KIND_UINT] : dtype_named("u8");
}

static const char *mixing_problem(const Dtype *dtype, const Dtype *compute) {
    if (dtype == compute)
        return NULL;
    if (compute->kind == KIND_COMPLEX)
        return "a complex type mixes with no other";
    if (compute->kind == KIND_INT && dtype->kind == KIND_UINT && dtype->bytes >= compute->bytes)
        return "signed and unsigned types mix only if the signed one is wider";
    return NULL;
}

static bool check_types(Tracer *tracer, Variant *variant) {
    Op *op = tracer->op;
    variant->compute = compute_type(op, variant);
    for (int i = 0; i < operand_count(op); i++) {
        const Operand *operand = operand_at(op, i);
        const Dtype *dtype = operand_dtype(operand, variant);
        const char *problem = mixing_problem(dtype, variant->compute);
        if (problem) {
            report_once(tracer, (Diagnostic){.place = operand->place,
                                             .message = format(
                                                 "'%s' is %s in a kernel that computes in %s: %s",
                                                 operand->name, dtype->name, variant->compute->name,
                                                 problem)});
            return false;
        }
    }
    return true;
}

static bool read_init(Tracer *tracer, const Dtype *compute, Constant *init) {
    const Op *op = tracer->op;
    *init = (Constant){op->init->is_integer, op->init->integer, op->init->number, false};
    const char *problem = constant_problem(init, compute, op->source, op->init->place);
    if (problem)
        report_once(tracer, (Diagnostic){.place = op->init->place, .message = problem});
    return !problem;
}

static void note_comparisons(Tracer *tracer, const Recorder *recorder) {
    for (int node = 0; node < recorder->count; node++) {
        const Place place = recorder->places[node];
        if (!place.source)
            continue;
        size_t i = 0;
        while (i < tracer->comparisons.count &&
               !same_place(tracer->comparisons.items[i].place, place))
            i++;
        if (i == tracer->comparisons.count)
            PUSH(tracer->comparisons, (Comparison){place, false});
        tracer->comparisons.items[i].reaches_result |= recorder->kept[node] > 0;
    }
}

/* Reports a failure and goes on, so that the other functions can show their faults too. */
static Expression trace_function(Tracer *tracer, const Variant *variant, Stage stage,
                                 const Constant *identity) {
    static Recorder recorder; /* too large for the stack */
    if (tracer->stopped)
        return (Expression){0};
    Call call = {.L = tracer->L,
                 .op = tracer->op,
                 .variant = variant,
                 .stage = stage,
                 .recorder = &recorder};
    if (trace(&call) && probe_branches(&call) &&
        (!identity || probe_merge_laws(&call, *identity))) {
        note_comparisons(tracer, &recorder);
        return call.traced;
    }
    report_once(tracer, call.failure);
    tracer->stopped = sandbox_exhausted(tracer->L, LUA_OK);
    return (Expression){0};
}

/* Spells out the op's pattern as a graph. Nothing after this asks which pattern that was. */
static void trace_variant(Tracer *tracer, Variant *variant) {
    const Op *op = tracer->op;
    Kernel *kernel = &variant->kernel;
    Reduction reduction = {.over = op->over, .has_init = op->init != NULL};
    if (!check_types(tracer, variant) ||
        (op->init && !read_init(tracer, variant->compute, &reduction.init)))
        return;
    sandbox_watch(op->source, SPEC_CPU_SECONDS);
    const bool reduces = op->pattern->reduces;
    if (reduces) {
        variant->written_term = trace_function(tracer, variant, STAGE_TERM, NULL);
        reduction.merge = without_stops(
            trace_function(tracer, variant, STAGE_MERGE, op->init ? &reduction.init : NULL));
    }
    variant->written = trace_function(tracer, variant, reduces ? STAGE_FINISH : STAGE_MAP, NULL);
    const Expression term = without_stops(variant->written_term);
    const Expression last = without_stops(variant->written);
    if (tracer->blamed.count > 0)
        return;
    int value = 0;
    if (reduces) {
        kernel_call(kernel, op, &term, NULL, &value);
        value = kernel_reduce(kernel, value, reduction);
    }
    kernel_call(kernel, op, &last, &value, kernel->outputs);
    kernel->output_count = op->output_count;
    variant->traced = last;
    for (const Operand *output = op->outputs; output < op->outputs + op->output_count; output++) {
        const char *problem = store_problem(variant, output);
        if (problem)
            report_once(tracer, (Diagnostic){.place = output->place, .message = problem});
    }
    leave_casts_to_stores(variant, op);
}

static int count_selectors(const Op *op) {
    int count = 0;
    for (int i = 0; i < op->attr_count; i++)
        count += op->attrs[i].is_selector;
    return count;
}

/* Returns 0 beyond the limits. */
static size_t count_variants(const Op *op) {
    Strings names = {0};
    double count = 1;
    for (const Attr *attr = op->attrs; attr < op->attrs + op->attr_count; attr++) {
        if (attr->is_selector) {
            PUSH(names, attr->name);
            count *= (double)attr->values.count;
        }
    }
    if (names.count > MAX_SELECTORS)
        report_error(op->kernel->place,
                     "%zu attributes select the kernel (%s), but the limit is %d", names.count,
                     strings_join(names, ", "), MAX_SELECTORS);
    else if (count > MAX_VARIANTS)
        report_error(op->kernel->place, "the values of %s make %.0f variants, but the limit is %d",
                     strings_join(names, ", "), count, MAX_VARIANTS);
    else
        return (size_t)count;
    return 0;
}

/* An enum that is no selector yet has its first value, for the call that first reads it. */
static Variant nth_variant(const Op *op, size_t number) {
    Variant variant = {0};
    for (int i = op->attr_count - 1; i >= 0; i--) {
        const Attr *attr = &op->attrs[i];
        if (attr->values.count == 0)
            continue;
        size_t choices = attr->is_selector ? attr->values.count : 1;
        variant.values[i] = attr->values.items[number % choices];
        number /= choices;
    }
    return variant;
}

/* Returns false if a new selector turned up, so that the variants must be counted again. */
static bool trace_variants(Tracer *tracer) {
    Op *op = tracer->op;
    int selectors = count_selectors(op);
    size_t count = count_variants(op);
    op->variants.count = 0;
    for (size_t number = 0; number < count && !tracer->stopped; number++) {
        Variant variant = nth_variant(op, number);
        trace_variant(tracer, &variant);
        if (count_selectors(op) != selectors)
            return false;
        PUSH(op->variants, variant);
    }
    return true;
}

static bool is_read(const Op *op, const Operand *input) {
    for (size_t i = 0; i < op->variants.count; i++)
        if (variant_reads(&op->variants.items[i], NODE_INPUT, input->index))
            return true;
    return false;
}

/* Whether a u64 kernel reads the attribute, and none that has negative numbers. */
static bool is_read_as_u64(const Op *op, const Attr *attr) {
    bool found = false;
    for (size_t i = 0; i < op->variants.count; i++) {
        const Variant *variant = &op->variants.items[i];
        if (!variant_reads(variant, NODE_SCALAR, attr->index))
            continue;
        if (variant->compute->kind != KIND_UINT)
            return false;
        found |= is_u64(variant->compute);
    }
    return found;
}

static bool is_unsigned_value(const Op *op, const Value *value) {
    return !value || value->integer >= 0 || is_written_unsigned(op->source, value->integer);
}

static bool is_leaf(const Node *node, const Attr *attr) {
    return node->op == NODE_SCALAR && node->index == attr->index;
}

/* Whether the attribute is only ever added, subtracted or multiplied, which gives the same bits
 * whether it is taken as signed or not. */
static bool only_wraps(const Kernel *kernel, const Attr *attr) {
    const Node *nodes = kernel->nodes.items;
    size_t uses = 0, wrapping_uses = 0;
    for (const Node *node = nodes; node < nodes + kernel->nodes.count; node++) {
        for (int k = 0; k < operations[node->op].arity; k++) {
            const bool is_use = is_leaf(&nodes[node->args[k]], attr);
            uses += is_use;
            wrapping_uses += is_use && operations[node->op].flags & WRAPS;
        }
    }
    for (int i = 0; i < kernel->output_count; i++)
        uses += is_leaf(&nodes[kernel->outputs[i]], attr);
    for (size_t i = 0; i < kernel->reductions.count; i++) {
        const Expression *merge = &kernel->reductions.items[i].merge;
        for (int k = 0; k < merge->node_count; k++)
            uses += is_leaf(&merge->nodes[k], attr);
    }
    return uses == wrapping_uses;
}

static void classify_int_attrs(Op *op) {
    for (Attr *attr = op->attrs; attr < op->attrs + op->attr_count; attr++) {
        bool is_read = false;
        attr->wraps = attr->kind == ATTR_INT;
        for (size_t i = 0; i < op->variants.count; i++) {
            is_read |= variant_reads(&op->variants.items[i], NODE_SCALAR, attr->index);
            attr->wraps &= only_wraps(&op->variants.items[i].kernel, attr);
        }
        attr->wraps &= is_read;
        attr->is_unsigned = attr->kind == ATTR_INT && (!attr->max || attr->max->integer < 0) &&
                            is_unsigned_value(op, attr->min) && is_unsigned_value(op, attr->max) &&
                            is_unsigned_value(op, attr->default_value) && is_read_as_u64(op, attr);
        for (int role = 0; role < GROUP_ROLE_COUNT; role++)
            attr->is_unsigned &= op->group[role] != attr;
    }
}

/* Only the trace shows that an all_reduce needs rows. */
static void require_rows(Op *op) {
    const char *why = "a finish with row words, several outputs or an output of another type works "
                      "on rows";
    const Value *layout = value_field(op->body, "layout");
    if (layout)
        report_error(layout->key_place, "%s, so the op takes no layout", why);
    if (op->primary->rank == 0)
        report_error(op->primary->place, "%s, so '%s' cannot have rank 0", why, op->primary->name);
    else if (op->primary->rank == NO_RANK && op->primary->min_rank < 1)
        op->primary->min_rank = 1;
}

void trace_op(lua_State *L, Op *op) {
    if (is_native(op))
        return;
    size_t errors = error_count();
    for (int i = 0; i < op->attr_count; i++)
        op->attrs[i].is_selector = op->attrs[i].kind == ATTR_TYPE;
    Tracer tracer = {.L = L, .op = op};
    while (!trace_variants(&tracer))
        continue;
    if (error_count() > errors)
        return;

    classify_int_attrs(op);
    const char *problem = cut_kernels_on_rows(op);
    if (problem)
        report_error(stage_place(op, STAGE_MAP), "%s", problem);
    if (finishes_on_rows(op))
        require_rows(op);
    for (size_t i = 0; i < tracer.comparisons.count; i++)
        if (!tracer.comparisons.items[i].reaches_result)
            report_error(tracer.comparisons.items[i].place,
                         "this comparison never reaches the result: 'if', 'and' and 'or' cannot "
                         "branch on data, so use where(condition, a, b)");
    for (const Operand *input = op->inputs; input < op->inputs + op->input_count; input++)
        if (input != op->primary && !is_read(op, input))
            report_error(input->place, "the kernel never reads the input '%s'", input->name);
}
