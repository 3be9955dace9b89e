/* Runs the steps of a prepared function on its lanes. */
#include "collectives/group.h"
#include "core/process.h"
#include "cpu/thread_count.h"
#include "graph/exec/plan.h"

#include <string.h>
#include <unistd.h>

/* Added to a lane's progress when it gives no more signals in this run. */
#define ENDED (UINT32_C(1) << 31)

static opf_status launch(opf_plan_step *step, opf_error *error) {
    const opf_op *op = step->op;
    opf_call call;
    call.op = op;
    call.context = step->context;
    call.inputs = step->operands;
    call.input_count = step->input_count;
    call.outputs = step->operands + step->input_count;
    call.state = &step->state;
    for (size_t i = 0; i < op->attr_count; i++)
        call.attrs[i] = step->attrs[i];
    if (step->kind == OPF_STEP_CHECKED)
        return opf_call_run(&call, error);
    call.variant = step->variant;
    call.device = step->device;
    for (size_t i = 0; i < step->input_count; i++)
        call.input_views[i] = opf_step_slot(step, i)->view;
    for (size_t i = 0; i < step->output_count; i++)
        call.output_views[i] = opf_step_slot(step, step->input_count + i)->view;
    return step->device_ops->launch(&call, error);
}

static void advance(opf_event *event, uint32_t amount) {
    atomic_fetch_add(&event->word, amount);
    opf_event_wake(event);
}

/* Returns false if the lane ended without giving that many signals. Every lane ends. */
static bool await(opf_plan_moment moment) {
    opf_event *progress = &moment.lane->progress;
    uint32_t word = atomic_load(&progress->word);
    while (word < moment.signals)
        word = opf_event_wait(progress, word, UINT32_MAX, OPF_UNTIL_DONE);
    return (word & ~ENDED) >= moment.signals;
}

static opf_status take_step(opf_plan_lane *lane, opf_plan_step *step, opf_error *error) {
    if (step->op)
        return launch(step, error);
    if (step->kind == OPF_STEP_COPY)
        return opf_tensor_copy(step->context, step->operands[0], step->operands[1], error);
    if (step->kind == OPF_STEP_SYNC)
        return opf_sync(step->context, error);
    if (step->syncs)
        OPF_TRY(opf_sync(step->context, error));
    if (step->kind == OPF_STEP_SIGNAL)
        advance(&lane->progress, 1);
    else if (!await(step->awaited))
        return OPF_FAIL(error, OPF_CANCELLED, "another device failed");
    return OPF_OK;
}

/* A collective that fails has told its own group, or found that the ranks disagree, which leaves
 * the caller's group usable. */
static void fail(opf_plan_lane *lane, const opf_plan_step *step, opf_status status) {
    const opf_prepared *prepared = lane->prepared;
    opf_error *error = &lane->error;
    opf_error_set(error, status, "%s%s",
                  opf_ir_position_phrase(prepared->source, step->position).text, error->message);
    OPF_FOR_EACH(team, prepared->teams)
        OPF_FOR_EACH(group, (*team)->groups)
            if ((*team)->size)
                opf_group_abort(group->members[0], error->message);
    if (!step->op || !step->op->collective || prepared->teams.count > 1 ||
        prepared->callers_team->groups.count > 1)
        opf_plan_abort_callers_groups(prepared, error->message);
}

static void run_lane(opf_plan_lane *lane) {
    lane->error.status = OPF_OK;
    lane->error.message[0] = '\0';
    for (opf_plan_step *step = lane->first; step; step = step->next) {
        const opf_status status = take_step(lane, step, &lane->error);
        if (status != OPF_OK) {
            fail(lane, step, status);
            return;
        }
    }
}

static void *serve(void *argument) {
    opf_plan_lane *lane = argument;
    opf_prepared *prepared = lane->prepared;
    for (uint32_t runs = 0;; runs++) {
        while (opf_event_wait(&prepared->runs, runs, UINT32_MAX, OPF_UNTIL_DONE) == runs)
            continue;
        if (prepared->is_closing)
            return NULL;
        fesetenv(&prepared->float_mode);
        run_lane(lane);
        advance(&lane->progress, ENDED);
    }
}

opf_status opf_plan_start_threads(opf_prepared *prepared, opf_error *error) {
    prepared->process = getpid();
    int failure = 0;
    while (!failure && prepared->threads_started + 1 < prepared->lanes.count) {
        opf_plan_lane *lane = prepared->lanes.items[prepared->threads_started + 1];
        failure = opf_thread_start(&lane->thread, serve, lane);
        prepared->threads_started += !failure;
        if (!failure)
            opf_unbind_thread(lane->thread);
    }
    if (failure)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "%s: cannot start a thread: %s",
                        prepared->name, strerror(failure));
    return OPF_OK;
}

void opf_plan_stop_threads(opf_prepared *prepared) {
    if (!prepared->threads_started || prepared->process != getpid())
        return;
    prepared->is_closing = true;
    advance(&prepared->runs, 1);
    for (size_t i = 1; i <= prepared->threads_started; i++)
        pthread_join(prepared->lanes.items[i]->thread, NULL);
}

static void run_all_lanes(opf_prepared *prepared) {
    opf_plan_lane *own = prepared->lanes.items[0];
    OPF_FOR_EACH(lane, prepared->lanes)
        atomic_store(&(*lane)->progress.word, 0);
    fegetenv(&prepared->float_mode);
    advance(&prepared->runs, 1);
    run_lane(own);
    advance(&own->progress, ENDED);
    OPF_FOR_EACH(lane, prepared->lanes)
        await((opf_plan_moment){*lane, ENDED});
}

/* After a failure, no queued work may go on using the caller's tensors, or the buffers. */
static void drain(const opf_prepared *prepared) {
    OPF_FOR_EACH(team, prepared->teams)
        OPF_FOR_EACH(seat, (*team)->seats)
            opf_sync(seat->context, NULL);
    opf_sync(prepared->context, NULL);
}

static opf_status get_ready(opf_prepared *prepared, opf_error *error) {
    if (prepared->threads_started && prepared->process != opf_own_process_id())
        return OPF_FAIL(error, OPF_FAILED_PRECONDITION,
                        "%s was prepared before a fork, which its threads did not survive",
                        prepared->name);
    OPF_FOR_EACH(group, prepared->callers_team->groups) {
        opf_group *membership = opf_context_group(prepared->context, group->key);
        if (membership)
            OPF_TRY(opf_group_check_process(prepared->name, membership, error));
    }
    return prepared->needs_groups ? opf_plan_make_groups(prepared, error)
                                  : opf_plan_lend_callers_groups(prepared, error);
}

opf_status opf_plan_run(opf_prepared *prepared, opf_error *error) {
    opf_error why;
    if (get_ready(prepared, &why) != OPF_OK) {
        opf_plan_abort_callers_groups(prepared, why.message);
        return OPF_FAIL(error, why.status, "%s", why.message);
    }
    if (prepared->threads_started)
        run_all_lanes(prepared);
    else
        run_lane(prepared->lanes.items[0]);

    const opf_error *cause = NULL;
    OPF_FOR_EACH(lane, prepared->lanes) {
        const opf_error *own = &(*lane)->error;
        if (own->status != OPF_OK &&
            (!cause || (cause->status == OPF_CANCELLED && own->status != OPF_CANCELLED)))
            cause = own;
    }
    if (!cause)
        return OPF_OK;
    drain(prepared);
    prepared->needs_groups = true;
    if (error)
        *error = *cause;
    return cause->status;
}
