#include "core/passes.h"

#include "core/sizes.h"
#include "core/walk.h"

enum { MOST_OPERANDS = OPF_MAX_INPUTS + OPF_MAX_OUTPUTS };

/* What all the passes of a call share. */
typedef struct course {
    const opf_call *call;
    opf_dtype compute;
    bool on_planes, reduces;
    int rank;                    /* of a pass's primary */
    size_t rows, channels, sums; /* sums is the length of the temporary */
    char *scratch;
} course;

/* A call, and all that it points to. Operands are numbered with the inputs first. */
typedef struct pass {
    opf_op op;
    opf_call call;
    opf_operand_info infos[MOST_OPERANDS];
    opf_tensor tensors[MOST_OPERANDS];
    const opf_tensor *pointers[MOST_OPERANDS];
    int64_t joined_shapes[MOST_OPERANDS][3];
    int64_t joined_strides[MOST_OPERANDS][3];
    int64_t channel_shape[OPF_MAX_RANK], part_strides[2][OPF_MAX_RANK];
    opf_column_terms parts[OPF_MAX_OUTPUTS];
    size_t part_count;
} pass;

static bool has_broadcast_input(const opf_op *op) {
    bool found = false;
    for (size_t i = 0; i < op->input_count; i++)
        found |= op->inputs[i].broadcast;
    return found;
}

static course course_of(const opf_call *call, opf_dtype compute) {
    const opf_tensor *primary = opf_primary_of(call);
    course c = {.call = call, .compute = compute};
    const int axis = opf_call_channel_axis(call);
    bool has_channels = false;
    for (size_t i = 0; i < call->op->input_count; i++)
        has_channels |= call->op->inputs[i].per_channel;
    c.reduces = call->op->backward->passes[OPF_PASS_FINISH] > 0;
    c.on_planes = has_channels && axis < primary->rank - 1;
    c.rank = primary->rank + !primary->rank;
    if (c.on_planes && !has_broadcast_input(call->op)) {
        c.on_planes = !opf_channels_are_last(call);
        c.rank = c.on_planes ? 3 : 2;
    }
    c.rows = 1;
    for (int outer = 0; outer < c.rank - 1; outer++)
        c.rows *= (size_t)primary->shape[outer];
    c.channels = has_channels ? (size_t)primary->shape[axis] : 1;
    c.sums = c.reduces ? c.channels : 0;
    return c;
}

/* ---- Scratch: the temporary, and then each sum's parts */

static bool has_parts(const course *c, const opf_operand_info *output) {
    return output->single || (output->per_channel && c->on_planes);
}

static size_t room_for(const course *c, size_t count) {
    return opf_round_up(count * opf_dtype_size(c->compute), OPF_SCRATCH_ALIGNMENT);
}

/* The total's parts lie where the first output's will. */
static size_t parts_offset(const course *c, size_t output) {
    size_t earlier = 0;
    for (size_t i = 0; i < output; i++)
        earlier += has_parts(c, &c->call->op->outputs[i]);
    return room_for(c, c->sums) + earlier * room_for(c, c->rows + 1);
}

opf_status opf_plan_passes(const opf_call *call, opf_dtype compute, size_t *bytes,
                           opf_error *error) {
    const course c = course_of(call, compute);
    const opf_tensor *primary = opf_primary_of(call);
    if (c.rank < primary->rank && opf_tensor_elements(primary) &&
        opf_least_outer_rank(call) >= c.rank)
        return OPF_REFUSE(error, "%s: in NCHW, %s must be dense in every operand of the shape %s",
                          call->op->name,
                          c.on_planes ? "the axes after the channel axis"
                                      : "with planes of one element, the channel axis",
                          opf_shape_of(primary).text);
    const size_t of_outputs = parts_offset(&c, call->op->output_count);
    const size_t of_total = c.reduces ? parts_offset(&c, 0) + room_for(&c, c.rows) : 0;
    *bytes = of_outputs > of_total ? of_outputs : of_total;
    return OPF_OK;
}

/* ---- Operands */

typedef struct operand {
    opf_operand_info info;
    opf_tensor tensor;
    opf_view view;
} operand;

static operand input_of(const opf_call *call, size_t i) {
    return (operand){call->op->inputs[i], *call->inputs[i], call->input_views[i]};
}

static operand output_of(const opf_call *call, size_t i) {
    return (operand){call->op->outputs[i], *call->outputs[i], call->output_views[i]};
}

static operand in_scratch(const course *c, size_t offset, size_t count, int rank,
                          const int64_t *shape) {
    operand o = {.info.name = "workspace",
                 .tensor = {c->scratch + offset, c->compute, rank, shape, NULL, c->call->device}};
    opf_view_densely(&o.tensor, count, &o.view);
    return o;
}

static operand temporary_as_row(const course *c, const pass *p) {
    return in_scratch(c, 0, c->sums, 1, p->channel_shape);
}

/* The op's last input is the gradient of such a sum. */
static operand temporary(const course *c, const pass *p) {
    const opf_operand_info *like = &c->call->op->inputs[c->call->op->input_count - 1];
    operand o = in_scratch(c, 0, c->sums, like->per_channel, p->channel_shape);
    o.info.per_channel = like->per_channel;
    o.info.single = like->single;
    return o;
}

static size_t next_number(const pass *p) {
    return p->op.input_count + p->op.output_count;
}

static void add(pass *p, operand o, bool is_output) {
    const size_t number = next_number(p);
    p->infos[number] = o.info;
    p->tensors[number] = o.tensor;
    p->pointers[number] = &p->tensors[number];
    if (is_output)
        p->call.output_views[p->op.output_count++] = o.view;
    else
        p->call.input_views[p->op.input_count++] = o.view;
}

/* Joins the axes of a plane, or gives a tensor of rank 0 one. */
static operand with_rows(const course *c, pass *p, operand o) {
    if (!opf_is_per_element(&o.info) || o.info.broadcast || o.tensor.rank == c->rank)
        return o;
    int64_t *shape = p->joined_shapes[next_number(p)], *strides = p->joined_strides[next_number(p)];
    const int last = c->rank - 1;
    shape[last] = strides[last] = 1;
    for (int axis = last; axis < o.tensor.rank; axis++)
        shape[last] *= o.tensor.shape[axis];
    for (int axis = 0; axis < last; axis++) {
        shape[axis] = o.tensor.shape[axis];
        strides[axis] = o.tensor.strides ? o.tensor.strides[axis] : 0;
    }
    o.tensor.rank = c->rank;
    o.tensor.shape = shape;
    o.tensor.strides = o.tensor.strides ? strides : NULL;
    return o;
}

static void add_input(const course *c, pass *p, operand o) {
    if (o.info.per_channel && c->on_planes) {
        o.info.per_channel = false;
        o.info.per_row = o.info.broadcast = true;
        o.tensor.rank = c->rank - 2;
        o.tensor.shape = p->channel_shape;
        o.tensor.strides = NULL;
    }
    add(p, with_rows(c, p, o), false);
}

/* The parts of one channel's sum make a column, in the order of their rows. */
static void add_parts(const course *c, pass *p, operand sum, size_t offset, size_t more_rows) {
    const int64_t *shape = p->tensors[p->op.primary].shape;
    const bool by_channel = sum.info.per_channel;
    int64_t *strides = p->part_strides[by_channel], stride = by_channel ? (int64_t)c->channels : 1;
    size_t rows = 1;
    for (int axis = c->rank - 2; axis >= 0; axis--) {
        const bool is_column = by_channel && axis == 1;
        strides[axis] = is_column ? 1 : stride * (int64_t)rows;
        rows *= is_column ? 1 : (size_t)shape[axis];
    }
    operand parts = in_scratch(c, offset, c->rows, c->rank - 1, shape);
    parts.info.per_row = true;
    parts.tensor.strides = strides;
    add(p, parts, true);
    p->parts[p->part_count++] =
        (opf_column_terms){parts.view.data, rows + more_rows, (size_t)stride,
                           c->compute,      sum.tensor.dtype, sum.view.data};
}

static void add_output(const course *c, pass *p, operand o, size_t offset, size_t more_rows) {
    if (has_parts(c, &o.info))
        add_parts(c, p, o, offset, more_rows);
    else
        add(p, with_rows(c, p, o), true);
}

/* ---- Passes */

static void add_total_operands(const course *c, pass *p) {
    for (size_t i = 0; i < c->call->op->input_count; i++)
        add_input(c, p, input_of(c->call, i));
    add_output(c, p, temporary(c, p), parts_offset(c, 0), 0);
}

static void add_finish_operands(const course *c, pass *p) {
    const opf_op *op = c->call->op;
    for (size_t i = 0; i < op->input_count; i++)
        add(p, opf_is_per_element(&op->inputs[i]) ? temporary_as_row(c, p) : input_of(c->call, i),
            false);
    add(p, temporary_as_row(c, p), false);
    for (size_t i = 0; i < op->output_count; i++) {
        operand o = output_of(c->call, i);
        if (opf_is_per_element(&o.info))
            continue;
        if (o.info.single) {
            o = in_scratch(c, parts_offset(c, i) + c->rows * opf_dtype_size(c->compute), 1, 0,
                           NULL);
            o.info.per_row = true;
        }
        o.info.per_channel = false;
        add(p, o, true);
    }
    add(p, temporary_as_row(c, p), true);
}

static void add_main_operands(const course *c, pass *p) {
    const opf_op *op = c->call->op;
    for (size_t i = 0; i < op->input_count; i++)
        add_input(c, p, input_of(c->call, i));
    if (c->reduces)
        add_input(c, p, temporary(c, p));
    for (size_t i = 0; i < op->output_count; i++)
        if (!c->reduces || !op->outputs[i].per_channel)
            add_output(c, p, output_of(c->call, i), parts_offset(c, i), c->reduces);
}

static opf_status run_pass(const course *c, const opf_pass_device *device, opf_pass_kind kind,
                           void (*add_operands)(const course *c, pass *p), opf_error *error) {
    const size_t place = c->call->op->backward->passes[kind];
    if (!place)
        return OPF_OK;
    pass p;
    p.op = *c->call->op;
    p.op.input_count = p.op.output_count = p.part_count = 0;
    p.op.layout = (opf_layout_info){.kind = OPF_LAYOUT_FIXED};
    p.call = *c->call;
    p.call.variant += (place - 1) * opf_variant_count(&p.op);
    for (int axis = 0; axis < c->rank; axis++)
        p.channel_shape[axis] = axis ? 1 : (int64_t)c->channels;
    add_operands(c, &p);
    p.op.inputs = p.infos;
    p.op.outputs = p.infos + p.op.input_count;
    p.call.op = &p.op;
    p.call.input_count = p.op.input_count;
    p.call.inputs = p.pointers;
    p.call.outputs = p.pointers + p.op.input_count;
    OPF_TRY(device->run(device, &p.call, error));
    for (size_t i = 0; i < p.part_count; i++)
        OPF_TRY(device->sum(device, &p.parts[i], error));
    return OPF_OK;
}

opf_status opf_run_passes(const opf_call *call, const opf_pass_device *device, char *scratch,
                          opf_error *error) {
    course c = course_of(call, device->compute);
    c.scratch = scratch;
    /* The commonest case is its own first pass. */
    if (!c.reduces && parts_offset(&c, call->op->output_count) == 0 &&
        c.rank == opf_primary_of(call)->rank && !c.on_planes)
        return device->run(device, call, error);
    OPF_TRY(run_pass(&c, device, c.on_planes ? OPF_PASS_TOTAL_OF_PLANES : OPF_PASS_TOTAL,
                     add_total_operands, error));
    OPF_TRY(run_pass(&c, device, OPF_PASS_FINISH, add_finish_operands, error));
    return run_pass(&c, device, c.on_planes ? OPF_PASS_PLANES : OPF_PASS_ROWS, add_main_operands,
                    error);
}
