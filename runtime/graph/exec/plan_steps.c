/* Adding steps, and the lanes and contexts that they need. */
#include "graph/exec/plan.h"

void opf_plan_check(const opf_plan_site *site, opf_status status, const opf_error *why) {
    if (status != OPF_OK)
        opf_give_up(status, "%s%s",
                    opf_ir_position_phrase(site->prepared->source, site->position).text,
                    why->message);
}

opf_plan_team *opf_plan_new_team(opf_prepared *prepared, int size) {
    opf_plan_team *team = OPF_NEW_IN(&prepared->arena, opf_plan_team, 1);
    team->size = size;
    OPF_APPEND_TO(&prepared->arena, prepared->teams, team);
    return team;
}

opf_plan_lane *opf_plan_take_lane(const opf_plan_site *site) {
    opf_prepared *prepared = site->prepared;
    OPF_FOR_EACH(each, prepared->lanes) {
        if ((*each)->parent == site->lane && !(*each)->is_taken) {
            (*each)->is_taken = true;
            return *each;
        }
    }
    if (prepared->lanes.count == OPF_MAX_LANES)
        opf_give_up(OPF_RESOURCE_EXHAUSTED, "%s needs more threads than the limit of %d",
                    prepared->name, OPF_MAX_LANES);
    opf_plan_lane *lane = OPF_NEW_IN(&prepared->arena, opf_plan_lane, 1);
    lane->prepared = prepared;
    lane->parent = site->lane;
    lane->is_taken = true;
    OPF_APPEND_TO(&prepared->arena, prepared->lanes, lane);
    return lane;
}

opf_context *opf_plan_context(const opf_plan_site *site, opf_device device) {
    opf_context *callers = site->prepared->context;
    if (!site->team->size && !site->lane->parent &&
        opf_same_device(device, callers ? callers->device : (opf_device){OPF_CPU, 0}))
        return callers;
    OPF_FOR_EACH(seat, site->team->seats)
        if (seat->lane == site->lane && opf_same_device(seat->context->device, device))
            return seat->context;
    OPF_APPEND_TO(&site->prepared->arena, site->team->seats,
                  (opf_plan_seat){site->lane, site->rank, NULL});
    opf_context **context = &site->team->seats.items[site->team->seats.count - 1].context;
    opf_error why;
    opf_plan_check(site, opf_context_new(device, context, &why), &why);
    if (callers) {
        (*context)->threads = callers->threads;
        (*context)->parallel_for = callers->parallel_for;
        (*context)->parallel_for_user = callers->parallel_for_user;
    }
    return *context;
}

opf_plan_step *opf_plan_add_step(const opf_plan_site *site, opf_step_kind kind,
                                 opf_context *context, opf_plan_slot *const *operands,
                                 size_t inputs, size_t outputs) {
    opf_arena *arena = &site->prepared->arena;
    opf_plan_lane *lane = site->lane;
    if (lane->busy && lane->busy != context) /* only its own stream keeps order with queued work */
        opf_plan_add_step(site, OPF_STEP_SYNC, lane->busy, NULL, 0, 0);
    const bool queues = kind == OPF_STEP_LAUNCH || kind == OPF_STEP_CHECKED;
    if (kind == OPF_STEP_SYNC || queues)
        lane->busy = queues && context && context->device.type != OPF_CPU ? context : NULL;

    opf_plan_step *step = OPF_NEW_IN(arena, opf_plan_step, 1);
    *step = (opf_plan_step){.kind = kind,
                            .input_count = (uint16_t)inputs,
                            .output_count = (uint16_t)outputs,
                            .operands = OPF_NEW_IN(arena, const opf_tensor *, inputs + outputs),
                            .context = context,
                            .position = site->position};
    for (size_t i = 0; i < inputs + outputs; i++) {
        step->operands[i] = &operands[i]->tensor;
        operands[i]->is_shared |= operands[i]->maker != lane;
        operands[i]->last_user = step;
    }
    *(lane->last ? &lane->last->next : &lane->first) = step;
    lane->last = step;
    return step;
}

opf_plan_moment opf_plan_signal(const opf_plan_site *site) {
    opf_plan_add_step(site, OPF_STEP_SIGNAL, NULL, NULL, 0, 0);
    return (opf_plan_moment){site->lane, ++site->lane->signals};
}

void opf_plan_wait(const opf_plan_site *site, opf_plan_moment moment) {
    opf_plan_add_step(site, OPF_STEP_WAIT, NULL, NULL, 0, 0)->awaited = moment;
}

void opf_plan_copy(const opf_plan_site *site, opf_plan_slot *from, opf_plan_slot *to) {
    const opf_device device = (from->tensor.device.type == OPF_CPU ? to : from)->tensor.device;
    opf_plan_add_step(site, OPF_STEP_COPY, opf_plan_context(site, device),
                      (opf_plan_slot *[]){from, to}, 1, 1);
}

opf_plan_slot *opf_plan_bring(const opf_plan_site *site, opf_plan_slot *slot, opf_device device) {
    const bool is_constant = slot->kind == OPF_SLOT_CONSTANT;
    for (opf_plan_slot *copy = slot; copy; copy = copy->next_copy)
        if (opf_same_device(copy->tensor.device, device) &&
            (copy == slot || is_constant || copy->maker == site->lane))
            return copy;
    opf_plan_slot *copy =
        (is_constant ? opf_plan_new_constant : opf_plan_new_slot)(site, &slot->tensor, device);
    copy->next_copy = slot->next_copy;
    slot->next_copy = copy;
    opf_error why;
    if (is_constant)
        opf_plan_check(
            site,
            opf_tensor_copy(opf_plan_context(site, device), &slot->tensor, &copy->tensor, &why),
            &why);
    else
        opf_plan_copy(site, slot, copy);
    return copy;
}
