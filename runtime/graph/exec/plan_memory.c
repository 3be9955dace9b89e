/* Slots, and their memory. A lane's temporaries take turns in as few buffers as they can. */
#include "graph/exec/plan.h"

enum { ALIGNMENT = 64, SIZE_CLASSES = 64 };

opf_plan_slot *opf_plan_new_slot(const opf_plan_site *site, const opf_tensor *type,
                                 opf_device device) {
    opf_arena *arena = &site->prepared->arena;
    size_t elements = 0;
    opf_error why;
    opf_plan_check(
        site, opf_check_description(site->prepared->name, "a value", type, &elements, &why), &why);
    opf_plan_slot *slot = OPF_NEW_IN(arena, opf_plan_slot, 1);
    const int64_t *shape = opf_arena_copy(arena, type->shape, (size_t)type->rank * sizeof(int64_t));
    slot->tensor = (opf_tensor){NULL, type->dtype, type->rank, shape, NULL, device};
    slot->view = (opf_view){NULL, opf_dtype_size(type->dtype), elements, elements, elements};
    slot->maker = site->lane;
    return slot;
}

static opf_status allocate(opf_prepared *prepared, opf_device device, size_t bytes, void **data,
                           opf_error *error) {
    OPF_APPEND_TO(&prepared->arena, prepared->memory, NULL);
    opf_tensor **owned = &prepared->memory.items[prepared->memory.count - 1];
    OPF_TRY(opf_tensor_new(device, OPF_U8, 1, &(int64_t){(int64_t)bytes}, owned, error));
    *data = (*owned)->data;
    return OPF_OK;
}

static size_t bytes_of(const opf_plan_slot *slot) {
    return slot->view.elements * slot->view.element_size;
}

opf_plan_slot *opf_plan_new_constant(const opf_plan_site *site, const opf_tensor *type,
                                     opf_device device) {
    opf_plan_slot *slot = opf_plan_new_slot(site, type, device);
    void *data = NULL;
    opf_error why;
    opf_plan_check(site, allocate(site->prepared, device, bytes_of(slot), &data, &why), &why);
    slot->kind = OPF_SLOT_CONSTANT;
    opf_slot_bind(slot, data);
    return slot;
}

typedef struct opf_plan_buffer {
    struct pool *pool;
    struct opf_plan_buffer *next, *next_free;
    const opf_plan_slot *tenant;
    size_t bytes, offset;
} buffer;

/* The buffers of one lane on one device. Free ones are listed by the logarithm of their size. */
typedef struct pool {
    struct pool *next;
    opf_device device;
    buffer *buffers, *free[SIZE_CLASSES];
    void *data;
} pool;

static int class_of(size_t bytes) {
    return SIZE_CLASSES - 1 - __builtin_clzll(bytes | 1);
}

static pool *pool_for(opf_arena *scratch, pool **pools, opf_device device) {
    while (*pools && !opf_same_device((*pools)->device, device))
        pools = &(*pools)->next;
    if (!*pools) {
        *pools = OPF_NEW_IN(scratch, pool, 1);
        (*pools)->device = device;
    }
    return *pools;
}

/* The nearest free buffer in size, larger ones first. It may yet grow: none has memory so far. */
static buffer *take_buffer(opf_arena *scratch, pool *from, const opf_plan_slot *slot) {
    const int wanted = class_of(bytes_of(slot));
    int found = wanted;
    while (found < SIZE_CLASSES && !from->free[found] && !slot->is_shared)
        found++;
    if (found == SIZE_CLASSES)
        for (found = wanted; found > 0 && !from->free[found];)
            found--;
    buffer *taken = from->free[found];
    if (taken) {
        from->free[found] = taken->next_free;
        return taken;
    }
    taken = OPF_NEW_IN(scratch, buffer, 1);
    *taken = (buffer){.pool = from, .next = from->buffers};
    return from->buffers = taken;
}

static bool ends_at(const opf_plan_slot *slot, const opf_plan_step *step) {
    return slot->buffer && slot->buffer->tenant == slot && slot->last_user == step &&
           !slot->is_shared;
}

static buffer *buffer_in_place(const opf_plan_step *step, size_t output) {
    const opf_plan_slot *result = opf_step_slot(step, step->input_count + output);
    for (size_t i = 0; step->op && step->op->in_place && i < step->input_count; i++) {
        const opf_plan_slot *input = opf_step_slot(step, i);
        const opf_operand_info *info = opf_input_info(step->op, i);
        bool fits = ends_at(input, step) && !info->on_host &&
                    input->view.elements == result->view.elements &&
                    input->view.element_size == result->view.element_size;
        for (size_t k = 0; k < step->input_count; k++) /* one value may be several operands */
            fits &= opf_step_slot(step, k) != input ||
                    opf_have_same_extent(opf_input_info(step->op, k), &step->op->outputs[output]);
        if (fits)
            return input->buffer;
    }
    return NULL;
}

static void assign_step(opf_arena *scratch, pool **pools, const opf_plan_step *step) {
    for (size_t i = 0; i < step->output_count; i++) {
        opf_plan_slot *slot = opf_step_slot(step, step->input_count + i);
        if (slot->kind != OPF_SLOT_TEMPORARY)
            continue;
        slot->buffer = buffer_in_place(step, i);
        if (!slot->buffer)
            slot->buffer =
                take_buffer(scratch, pool_for(scratch, pools, slot->tensor.device), slot);
        slot->buffer->tenant = slot;
        if (bytes_of(slot) > slot->buffer->bytes)
            slot->buffer->bytes = bytes_of(slot);
    }
    for (size_t i = 0; i < (size_t)step->input_count + step->output_count; i++) {
        const opf_plan_slot *slot = opf_step_slot(step, i);
        if (!ends_at(slot, step))
            continue;
        buffer *freed = slot->buffer, **list = &freed->pool->free[class_of(freed->bytes)];
        freed->tenant = NULL;
        freed->next_free = *list;
        *list = freed;
    }
}

static void allocate_pool(opf_prepared *prepared, pool *all) {
    ptrdiff_t total = 0;
    for (buffer *each = all->buffers; each; each = each->next) {
        each->offset = (size_t)total;
        if (__builtin_add_overflow(total, (each->bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT,
                                   &total))
            opf_give_up(OPF_RESOURCE_EXHAUSTED, "%s: its values pass 2^63 bytes", prepared->name);
    }
    opf_error why;
    if (allocate(prepared, all->device, (size_t)total, &all->data, &why) != OPF_OK)
        opf_give_up(why.status, "%s: %s", prepared->name, why.message);
}

void opf_plan_assign_memory(opf_prepared *prepared, opf_arena *scratch) {
    OPF_FOR_EACH(lane, prepared->lanes) {
        pool *pools = NULL;
        for (const opf_plan_step *step = (*lane)->first; step; step = step->next)
            assign_step(scratch, &pools, step);
        for (pool *each = pools; each; each = each->next)
            allocate_pool(prepared, each);
        for (const opf_plan_step *step = (*lane)->first; step; step = step->next) {
            for (size_t i = 0; i < step->output_count; i++) {
                opf_plan_slot *slot = opf_step_slot(step, step->input_count + i);
                if (slot->buffer)
                    opf_slot_bind(slot, (char *)slot->buffer->pool->data + slot->buffer->offset);
            }
        }
    }
}
