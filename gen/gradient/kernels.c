#include "gradient/kernels.h"

#include "gradient/reverse.h"
#include "ir/phases.h"
#include "ir/stores.h"

/* One variant's kernel in the making. */
typedef struct {
    Algebra *algebra;
    const Op *op; /* the backward op, or one of its passes */
    const Variant *variant;
    const char *problem;
} Derivation;

typedef void Deriver(Derivation *derivation, int *results);

static bool is_along_row(const Operand *operand) {
    return operand->role == ROLE_ELEMENT || operand->role == ROLE_CHANNEL;
}

static int read_input(const Derivation *derivation, int index) {
    const Operand *input = &derivation->op->inputs[index];
    return make_input(derivation->algebra, index,
                      operand_dtype(input, derivation->variant)->kind == KIND_BOOL,
                      is_along_row(input));
}

/* A reduce's sum, or that sum's gradient. */
static int read_temporary(const Derivation *derivation) {
    return read_input(derivation, derivation->op->input_count - 1);
}

/* Asks for the gradients that the op stores, and starts from none. */
static Reversal reversal_of(const Derivation *derivation, const Expression *forward) {
    const Op *op = derivation->op;
    Reversal reversal = {.forward = forward};
    for (int i = 0; i < op->input_count; i++)
        reversal.leaves[i] = read_input(derivation, i);
    for (int i = 0; i < op->output_count; i++)
        if (op->outputs[i].gradient_of)
            reversal.is_wanted[op->outputs[i].gradient_of->index] = true;
    for (int i = 0; i < MAX_OUTPUTS; i++)
        reversal.upstream[i] = NO_NODE;
    return reversal;
}

static void start_from_outputs(const Derivation *derivation, Reversal *reversal) {
    const Op *op = derivation->op;
    for (const Operand *input = op->inputs; input < op->inputs + op->input_count; input++) {
        if (!input->gradient_of)
            continue;
        reversal->upstream[input->gradient_of->index] = read_input(derivation, input->index);
        /* A reduce's finish sees its one value as a row of one. */
        reversal->is_along_row[input->gradient_of->index] =
            is_along_row(input) || op->forward->pattern->reduces;
    }
}

static void run(Derivation *derivation, Reversal *reversal, int *results) {
    const char *word = reverse(derivation->algebra, reversal);
    if (word)
        derivation->problem = format("the word '%s' has no rule for its derivative", word);
    for (int i = 0; results && i < derivation->op->output_count; i++) {
        const Operand *of = derivation->op->outputs[i].gradient_of;
        results[i] = reversal->gradients[of ? of->index : MERGED_LEAF];
    }
}

static void derive_map(Derivation *derivation, int *results) {
    Reversal reversal = reversal_of(derivation, &derivation->variant->written);
    start_from_outputs(derivation, &reversal);
    run(derivation, &reversal, results);
}

/* ---- A reduce, which is taken back through its finish and then its term */

static int through_finish(Derivation *derivation, int merged, int *results) {
    Reversal reversal = reversal_of(derivation, &derivation->variant->written);
    reversal.leaves[MERGED_LEAF] = merged;
    reversal.is_wanted[MERGED_LEAF] = true;
    start_from_outputs(derivation, &reversal);
    run(derivation, &reversal, results);
    return reversal.gradients[MERGED_LEAF];
}

static void through_term(Derivation *derivation, int upstream, int *results) {
    const Expression *finish = &derivation->variant->written;
    Reversal reversal = reversal_of(derivation, &derivation->variant->written_term);
    reversal.upstream[0] = upstream;
    reversal.is_along_row[0] = true;
    reversal.upstream_is_masked = expression_has(finish, NODE_WHERE) ||
                                  expression_has(finish, NODE_MIN) ||
                                  expression_has(finish, NODE_MAX);
    run(derivation, &reversal, results);
}

static void derive_total(Derivation *derivation, int *results) {
    Reversal reversal = reversal_of(derivation, &derivation->variant->written_term);
    run(derivation, &reversal, NULL);
    const int term = reversal.results[0];
    results[0] =
        is_along_row(&derivation->op->outputs[0]) ? term : MAKE(derivation->algebra, ROW_SUM, term);
}

static void derive_finish(Derivation *derivation, int *results) {
    through_finish(derivation, read_temporary(derivation), results);
}

static void derive_term(Derivation *derivation, int *results) {
    through_term(derivation, read_temporary(derivation), results);
}

/* If the finish is linear, nothing reads the sum, for which any node can then stand. */
static void derive_linear_reduce(Derivation *derivation, int *results) {
    const int unread = read_input(derivation, derivation->op->primary->index);
    through_term(derivation, through_finish(derivation, unread, NULL), results);
}

/* ---- Variants */

static const char *derive_variant(const Op *op, Variant *variant, Deriver *deriver) {
    Derivation derivation = {algebra_begin(), op, variant, NULL};
    int results[MAX_OUTPUTS] = {0};
    deriver(&derivation, results);
    variant->traced = algebra_slice(derivation.algebra, results, op->output_count);
    if (derivation.algebra->is_full || variant->traced.node_count > MAX_NODES)
        return format("it would have more than the limit of %d nodes", MAX_NODES);
    kernel_call(&variant->kernel, op, &variant->traced, NULL, variant->kernel.outputs);
    variant->kernel.output_count = op->output_count;
    leave_casts_to_stores(variant, op);
    return derivation.problem;
}

static const char *derive_variants(Op *op, Deriver *deriver) {
    static const Pattern as_map = {.name = "map"}, as_rows = {.name = "rows", .has_rows = true};
    const char *problem = NULL;
    for (size_t i = 0; i < op->variants.count && !problem; i++)
        problem = derive_variant(op, &op->variants.items[i], deriver);
    op->pattern = is_on_rows(op) ? &as_rows : &as_map;
    return problem ? problem : cut_kernels_on_rows(op);
}

/* ---- Passes */

static Operand temporary(Op *op, const char *name, Role role) {
    return (Operand){.name = unused_name(op, name),
                     .has_compute_type = true,
                     .role = role,
                     .min_rank = NO_RANK,
                     .rank = NO_RANK};
}

static void add_input(Op *pass, Operand input, bool on_planes) {
    input.index = pass->input_count++;
    input.role = on_planes && input.role == ROLE_CHANNEL ? ROLE_ROW : input.role;
    pass->inputs[input.index] = input;
}

/* The kernel sums the columns. For any other sum it stores each row's part. */
static void add_output(Op *pass, Operand output, bool on_planes) {
    output.index = pass->output_count++;
    output.is_output = true;
    output.is_summed = output.role == ROLE_SINGLE || output.role == ROLE_CHANNEL;
    if (output.role == ROLE_SINGLE || (on_planes && output.role == ROLE_CHANNEL)) {
        output.role = ROLE_ROW;
        output.has_compute_type = true;
    }
    pass->outputs[output.index] = output;
}

static bool is_on_planes(PassKind kind) {
    return kind == PASS_PLANES || kind == PASS_TOTAL_OF_PLANES;
}

static Op *new_pass(Op *op, PassKind kind) {
    Op *pass = op->passes[kind] = arena_alloc(sizeof(Op));
    *pass = (Op){.name = op->name,
                 .c_name =
                     kind == PASS_ROWS ? op->c_name : format("%s_%s", op->c_name, pass_names[kind]),
                 .source = op->source,
                 .body = op->body,
                 .attr_count = op->attr_count,
                 .primary = &pass->inputs[op->primary->index],
                 .devices = op->devices,
                 .forward = op->forward,
                 .runs_in_passes = true};
    for (int i = 0; i < op->attr_count; i++)
        pass->attrs[i] = op->attrs[i];
    for (int i = 0; i < op->input_count; i++)
        add_input(pass, op->inputs[i], is_on_planes(kind));
    for (size_t i = 0; i < op->variants.count; i++)
        PUSH(pass->variants, op->variants.items[i]);
    return pass;
}

static Role role_of_sum(const Op *op) {
    return op->forward->over == OVER_ALL ? ROLE_SINGLE : ROLE_CHANNEL;
}

static const char *add_main_pass(Op *op, PassKind kind) {
    const bool reduces = op->forward->pattern->reduces;
    Op *pass = new_pass(op, kind);
    if (reduces)
        add_input(pass, temporary(op, "merged_grad", role_of_sum(op)), is_on_planes(kind));
    for (int i = 0; i < op->output_count; i++)
        if (!reduces || op->outputs[i].role != ROLE_CHANNEL)
            add_output(pass, op->outputs[i], is_on_planes(kind));
    if (pass->output_count > 0)
        return derive_variants(pass, reduces ? derive_term : derive_map);
    op->passes[kind] = NULL;
    return NULL;
}

static const char *add_total_pass(Op *op, PassKind kind) {
    Op *pass = new_pass(op, kind);
    add_output(pass, temporary(op, "merged", role_of_sum(op)), is_on_planes(kind));
    return derive_variants(pass, derive_total);
}

static const char *add_finish_pass(Op *op) {
    Op *pass = new_pass(op, PASS_FINISH);
    add_input(pass, temporary(op, "merged", ROLE_ELEMENT), false);
    for (int i = 0; i < op->output_count; i++) {
        Operand output = op->outputs[i];
        output.role = output.role == ROLE_CHANNEL ? ROLE_ELEMENT : output.role;
        if (op->outputs[i].role != ROLE_ELEMENT)
            add_output(pass, output, false);
    }
    add_output(pass, temporary(op, "merged_grad", ROLE_ELEMENT), false);
    return derive_variants(pass, derive_finish);
}

static bool reads_temporary(const Op *pass) {
    for (size_t i = 0; pass && i < pass->variants.count; i++)
        if (variant_reads(&pass->variants.items[i], NODE_INPUT, pass->input_count - 1))
            return true;
    return false;
}

static bool sums_over_rows(const Op *op) {
    for (int i = 0; i < op->output_count; i++)
        if (op->outputs[i].role == ROLE_CHANNEL || op->outputs[i].role == ROLE_SINGLE)
            return true;
    return false;
}

const char *derive_kernels(Op *op) {
    const bool reduces = op->forward->pattern->reduces;
    const char *problem = reduces ? add_finish_pass(op) : NULL;
    const bool needs_total = reads_temporary(op->passes[PASS_FINISH]);
    if (problem)
        return problem;
    if (!needs_total && !sums_over_rows(op)) {
        op->passes[PASS_FINISH] = NULL;
        return derive_variants(op, reduces ? derive_linear_reduce : derive_map);
    }
    const Attr *layout = op->forward->layout.attr;
    const bool has_planes =
        layout && strings_have(layout->values, "NCHW") && has_role(op, ROLE_CHANNEL);
    op->runs_in_passes = true;
    for (int form = 0; form <= has_planes && !problem; form++) {
        problem = add_main_pass(op, form ? PASS_PLANES : PASS_ROWS);
        if (needs_total && !problem)
            problem = add_total_pass(op, form ? PASS_TOTAL_OF_PLANES : PASS_TOTAL);
    }
    op->pattern = op->passes[reduces ? PASS_FINISH : PASS_ROWS]->pattern;
    return problem;
}
