/* The shapes and strides of a trial's operands. */
#include "runtime/trial_state.h"

#include "support/check.h"

bool can_be_channels_first(const opf_op *op, const trace *variant) {
    const char *selected = variant->selected[op->layout.attr];
    return op->layout.channels_first && (!selected || strcmp(selected, "NCHW") == 0);
}

bool can_be_channels_last(const opf_op *op, const trace *variant) {
    const char *selected = variant->selected[op->layout.attr];
    return !op->layout.channels_first || (op->attrs[op->layout.attr].choice_count > 1 &&
                                          !(selected && strcmp(selected, "NHWC") != 0));
}

void choose_shape(trial_state *s) {
    const trial *t = s->t;
    if (t->channels_first) {
        s->axes = 3;
        memcpy(s->sizes, (size_t[]){t->outer, t->channels, t->plane}, 3 * sizeof(size_t));
        return;
    }
    const size_t groups = t->outer % 2 ? 1 : 2;
    const size_t sizes[MAX_TRIAL_AXES] = {groups, t->outer / groups, t->plane, t->channels};
    const int least = t->variant->min_rank > 1 ? t->variant->min_rank : 1;
    int first = 0;
    while (MAX_TRIAL_AXES - first > least && sizes[first] == 1 && random_next(&s->random) % 4)
        first++;
    s->axes = MAX_TRIAL_AXES - first;
    memcpy(s->sizes, sizes + first, (size_t)s->axes * sizeof *sizes);
}

/* Which of the primary's axes an operand has, and how many distinct elements along each. */
typedef struct extents {
    int first, end;
    size_t sizes[MAX_TRIAL_AXES];
} extents;

static extents choose_extents(const trial_state *s, operand *o, bool may_repeat, bool is_broadcast,
                              uint64_t *random) {
    const int row_axis = s->axes - 1, channel_axis = s->t->channels_first ? 1 : row_axis;
    const int ends[] = {
        [PER_ELEMENT] = s->axes, [PER_CHANNEL] = channel_axis + 1, [PER_ROW] = row_axis};
    extents own = {.first = o->role == PER_CHANNEL ? channel_axis : 0};
    own.end = o->role == SINGLE ? 0 : ends[o->role];
    for (int axis = own.first; axis < own.end; axis++) {
        const uint64_t choice = random_next(random) % 6;
        const bool is_outer = o->role != PER_CHANNEL && axis < row_axis;
        const bool is_one = is_outer && is_broadcast && choice < 3;
        const bool is_expanded = is_outer && may_repeat && choice == 5 && s->sizes[axis] > 1;
        own.sizes[axis] = is_one || is_expanded ? 1 : s->sizes[axis];
        o->shape[axis] = is_one ? 1 : (int64_t)s->sizes[axis];
        o->repeats |= own.sizes[axis] != s->sizes[axis];
    }
    while (is_broadcast && own.first < row_axis && o->shape[own.first] == 1 &&
           random_next(random) % 3) {
        own.first++;
        o->repeats = true;
    }
    return own;
}

/* One gap spoils the rows' alignment, and the other keeps it. */
static void choose_strides(const trial_state *s, operand *o, const extents *own, uint64_t *random) {
    static const size_t gaps[] = {0, 0, 5, 16};
    const bool is_view = s->t->as_views && o->role != PER_CHANNEL;
    const int outer_end = o->role == PER_ROW ? own->end : own->end - 1;
    int order[MAX_TRIAL_AXES] = {0, 1, 2, 3};
    const bool is_permuted = is_view && random_next(random) % 2;
    for (int axis = own->first + 1; is_permuted && axis < outer_end; axis++) {
        const int other = own->first + (int)(random_next(random) % (size_t)(axis - own->first + 1));
        order[axis] = order[other];
        order[other] = axis;
    }
    size_t stride = 1;
    for (int place = MAX_TRIAL_AXES - 1; place >= own->first; place--) {
        if (place >= own->end)
            continue;
        const int axis = order[place];
        if (is_view && place < outer_end)
            stride += gaps[random_next(random) % COUNT(gaps)];
        o->strides[axis] = (size_t)o->shape[axis] == own->sizes[axis] ? (int64_t)stride : 0;
        stride *= own->sizes[axis] + !own->sizes[axis];
    }
}

static void find_places(operand *o, const extents *own) {
    o->count = 1;
    for (int axis = own->end - 1; axis >= own->first; axis--) {
        o->steps[axis] = own->sizes[axis] > 1 ? o->count : 0;
        o->count *= own->sizes[axis];
    }
    o->places = must_calloc(o->count, sizeof *o->places);
    for (int axis = own->end - 1; o->count && axis >= own->first; axis--)
        for (size_t step = o->steps[axis], i = step; i < step * own->sizes[axis]; i++)
            o->places[i] = o->places[i - step] + (size_t)o->strides[axis];
}

void lay_out(const trial_state *s, operand *o, const opf_operand_info *info, opf_dtype dtype,
             size_t number) {
    uint64_t random = s->t->seed + 1 + number;
    *o = (operand){.role = info->per_channel ? PER_CHANNEL
                           : info->per_row   ? PER_ROW
                           : info->single    ? SINGLE
                                             : PER_ELEMENT};
    const bool may_repeat = s->t->as_views && number < s->op->input_count;
    const extents own = choose_extents(s, o, may_repeat, info->broadcast, &random);
    choose_strides(s, o, &own, &random);
    find_places(o, &own);

    const size_t size = o->size = opf_dtype_size(dtype);
    const size_t extent = o->count ? o->places[o->count - 1] + 1 : 0;
    o->values = must_calloc(o->count, size);
    o->buffer = guarded_new(extent * size, is_complex(dtype) ? size / 2 : size, s->t->where);
    o->tensor = opf_tensor_wrap(o->buffer.data, dtype, own.end - own.first, o->shape + own.first);
    o->tensor.strides = s->t->as_views ? o->strides + own.first : NULL;
}
