/* The passes of a backward op, and their sums over rows in the order of core/column_order.h. */
#include "core/column_order.h"
#include "core/passes.h"
#include "core/workspace.h"
#include "cpu/rows.h"
#include "cpu/vec/element.h"

/* ---- Kernels that sum their columns. A share is some adjacent groups, and has its own stack. */

typedef struct summing {
    opf_rows_plan p;
    size_t group_rows, groups, slot_bytes, share_bytes;
} summing;

static size_t first_group(const summing *s, size_t share) {
    return opf_piece_start(s->groups, s->p.shares, share);
}

static char *first_slot(const summing *s, size_t share) {
    return s->p.scratch + share * s->share_bytes + s->p.scratch_bytes + OPF_CACHE_LINE;
}

static void run_shares(const void *job, size_t begin, size_t end) {
    const summing *s = job;
    for (size_t share = begin; share < end; share++) {
        char *scratch = s->p.scratch + share * s->share_bytes;
        const size_t first = first_group(s, share) * s->group_rows;
        const size_t last = opf_lesser(first_group(s, share + 1) * s->group_rows, s->p.walk.rows);
        *opf_sum_stack_in(&s->p, scratch) =
            (opf_sum_stack){first_slot(s, share), s->slot_bytes, first, first, last, s->group_rows};
        opf_run_rows(&s->p, first, last, scratch);
    }
}

/* The next subtree that the shares have left. */
typedef struct cursor {
    size_t share;
    char *slot;
} cursor;

static char *join_groups(const summing *s, cursor *next, size_t first, size_t count) {
    const size_t end = first_group(s, next->share + 1);
    char *sums = next->slot;
    if (first + count > end) {
        sums = join_groups(s, next, first, count / 2);
        if (first + count / 2 < s->groups)
            s->p.kernels->on_rows.sums->add(
                sums, join_groups(s, next, first + count / 2, count / 2), s->slot_bytes);
    } else if (first + count == end) {
        next->slot = first_slot(s, ++next->share);
    } else {
        next->slot += s->slot_bytes;
    }
    return sums;
}

static void store_sums(const summing *s, const char *sums) {
    enum { WIDEST_VECTOR = 128 };
    const opf_call *call = s->p.call;
    const size_t outputs = call->op->output_count;
    char padded[OPF_MAX_OUTPUTS][WIDEST_VECTOR];
    void *to[OPF_MAX_OUTPUTS];
    for (size_t i = 0; i < outputs; i++)
        to[i] = s->p.pads ? padded[i] : call->output_views[i].data;
    s->p.kernels->on_rows.sums->store(to, sums, s->p.walk.columns);
    for (size_t i = 0; s->p.pads && i < outputs; i++)
        if (call->op->outputs[i].per_channel)
            memcpy(call->output_views[i].data, padded[i],
                   s->p.walk.columns * call->output_views[i].element_size);
}

static void plan_shares(summing *s, size_t work) {
    opf_rows_plan *p = &s->p;
    s->group_rows = opf_group_rows(p->walk.rows, p->walk.columns);
    s->groups = opf_divide_up(p->walk.rows, s->group_rows);
    s->slot_bytes = p->kernels->on_rows.sums->count * p->kept_pitch * p->kernels->sum_size;
    p->shares = opf_lesser(opf_threads_for(p->call->context, work), s->groups);
    /* From a share's first group the subtrees grow, and towards its last they shrink. */
    const size_t most_groups = opf_divide_up(s->groups, p->shares);
    const size_t slots = opf_lesser(most_groups, 2 * opf_bits_to_reach(most_groups) + 1);
    s->share_bytes =
        p->scratch_bytes + OPF_CACHE_LINE + opf_round_up(slots * s->slot_bytes, OPF_CACHE_LINE);
}

static void clear_sums(const opf_call *call) {
    for (size_t i = 0; i < call->op->output_count; i++) {
        const opf_view *view = &call->output_views[i];
        if (call->op->outputs[i].per_channel && view->elements)
            memset(view->data, 0, view->elements * view->element_size);
    }
}

static opf_status run_pass(const opf_pass_device *device, const opf_call *call, opf_error *error) {
    (void)device;
    int level = 0;
    OPF_TRY(opf_isa_level(&level, error));
    if (!call->op->cpu->tables[0][call->variant].on_rows.sums ||
        call->input_views[call->op->primary].elements == 0) {
        OPF_TRY(opf_cpu_rows(call, error));
        clear_sums(call);
        return OPF_OK;
    }
    summing s;
    s.p.call = call;
    opf_walk_init(&s.p.walk, call, opf_primary_of(call)->rank - 1);
    opf_plan_batches(&s.p, level);
    const opf_lap middling = opf_middling_lap_begin(call, s.p.work, 0);
    const size_t work = middling.way == OPF_MIDDLING_ALONE ? 0 : s.p.work;
    plan_shares(&s, work);
    s.p.scratch = opf_workspace_take(call->context, s.p.shares * s.share_bytes);
    if (!s.p.scratch)
        return opf_lack_workspace(call->op->name, s.p.shares * s.share_bytes, error);

    const opf_lap traffic = opf_plan_row_traffic(&s.p);
    opf_parallel_ranges(call->context, s.p.shares, work, run_shares, &s);
    cursor next = {0, first_slot(&s, 0)};
    store_sums(&s, join_groups(&s, &next, 0, (size_t)1 << opf_bits_to_reach(s.groups)));
    opf_lap_end(&traffic);
    opf_lap_end(&middling);
    opf_workspace_return(call->context, s.p.scratch);
    return OPF_OK;
}

/* ---- Sums of what the rows have stored, which is little beside what they have read */

#define DEFINE_SUM_OF_COLUMN(name, type)                                                        \
    static type name(const type *terms, size_t rows, size_t columns) {                          \
        if (rows <= 2)                                                                          \
            return rows == 2 ? terms[0] + terms[columns] : rows ? terms[0] : 0;                 \
        const size_t left = (size_t)1 << (opf_bits_to_reach(rows) - 1);                         \
        return name(terms, left, columns) + name(terms + left * columns, rows - left, columns); \
    }

DEFINE_SUM_OF_COLUMN(sum_of_floats, float)
DEFINE_SUM_OF_COLUMN(sum_of_doubles, double)

static opf_status sum_terms(const opf_pass_device *device, const opf_column_terms *m,
                            opf_error *error) {
    (void)device, (void)error;
    for (size_t i = 0; i < m->columns; i++) {
        const double sum = m->compute == OPF_F32
                               ? sum_of_floats((const float *)m->terms + i, m->rows, m->columns)
                               : sum_of_doubles((const double *)m->terms + i, m->rows, m->columns);
        if (m->dtype == OPF_F64)
            ((double *)m->sums)[i] = sum;
        else if (m->dtype == OPF_F32)
            ((float *)m->sums)[i] = (float)sum;
        else
            ((uint16_t *)m->sums)[i] = m->dtype == OPF_F16 ? opf_f16_put(sum) : opf_bf16_put(sum);
    }
    return OPF_OK;
}

opf_status opf_cpu_passes(const opf_call *call, opf_error *error) {
    const bool is_f32 = call->op->cpu->tables[0][call->variant].sum_size == sizeof(float);
    const opf_pass_device cpu = {run_pass, sum_terms, is_f32 ? OPF_F32 : OPF_F64};
    size_t bytes = 0;
    OPF_TRY(opf_plan_passes(call, cpu.compute, &bytes, error));
    char *scratch = bytes ? opf_workspace_take(call->context, bytes) : NULL;
    if (bytes && !scratch)
        return opf_lack_workspace(call->op->name, bytes, error);
    const opf_status status = opf_run_passes(call, &cpu, scratch, error);
    if (scratch)
        opf_workspace_return(call->context, scratch);
    return status;
}
