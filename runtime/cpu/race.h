/* Finding the fastest way to run a kind of call, by timing the calls that the program makes anyway.
 * Each way gets a heat of a few calls. The winner then runs untimed, until the next trial. */
#ifndef OPF_CPU_RACE_H
#define OPF_CPU_RACE_H

#include "core/call.h"
#include "cpu/parallel.h"
#include "cpu/tuning.h"

typedef struct opf_race {
    uint32_t kind;
    uint32_t calls; /* since the trial began */
    uint16_t rest;  /* how many heats the winner runs before the next trial */
    uint8_t winner, leader;
    float best_cost; /* the leader's, in this trial */
} opf_race;

/* One call's part in a race. */
typedef struct opf_lap {
    int way;
    opf_race *race; /* NULL unless the call is timed */
    double start;
    size_t bytes;
} opf_lap;

/* The schedule alone. Until a trial has ended, way 0 counts as the winner. */
opf_lap opf_race_next(opf_race *race, int ways, uint32_t heat_calls);
void opf_race_record(const opf_lap *lap, float cost);

/* Calls are of one kind if they agree in variant, threads and detail, and about in bytes. Each
 * thread keeps its own races. */
opf_lap opf_lap_begin(const opf_call *call, size_t bytes, unsigned detail, int ways);
void opf_lap_record(const opf_lap *lap);

static inline void opf_lap_end(const opf_lap *lap) {
    if (lap->race)
        opf_lap_record(lap);
}

static inline bool opf_is_in_place(const opf_call *call, size_t output) {
    for (size_t input = 0; input < call->op->input_count; input++)
        if (call->input_views[input].data == call->output_views[output].data)
            return true;
    return false;
}

/* How a call goes through memory: an OPF_STORES_ and an OPF_FETCH_. */
typedef struct opf_traffic {
    int stores, fetch;
} opf_traffic;

/* Sets `chosen` to the one of the ways that this call is to take, or to what is forced. If the
 * first does not stream, nothing makes the call do so. */
opf_lap opf_traffic_lap_begin(const opf_call *call, size_t bytes, unsigned detail,
                              const opf_traffic *ways, int count, opf_traffic *chosen);

/* Streaming or asking ahead saves waiting for an output's lines, unless they have just been read.
 */
static inline bool opf_has_output_in_place(const opf_call *call) {
    for (size_t output = 0; output < call->op->output_count; output++)
        if (opf_is_in_place(call, output))
            return true;
    return false;
}

/* Handing a call to threads costs from a fraction of a microsecond to tens, according to where the
 * cores lie and whether they sleep. Calls below this size take about as long. */
#define OPF_MIDDLING_BYTES ((size_t)4 << 20)

/* Its way is OPF_MIDDLING_ALONE if the call should keep to its own thread. */
static inline opf_lap opf_middling_lap_begin(const opf_call *call, size_t bytes, unsigned detail) {
    if (bytes < 2 * OPF_BYTES_PER_THREAD || bytes >= OPF_MIDDLING_BYTES ||
        opf_context_threads(call->context) == 1 || (call->context && call->context->parallel_for))
        return (opf_lap){.way = OPF_MIDDLING_SHARED};
    if (opf_settled_tuning.middling != OPF_TIMED)
        return (opf_lap){.way = opf_settled_tuning.middling};
    return opf_lap_begin(call, bytes, detail, OPF_MIDDLING_WAYS);
}

#endif
