#include "cpu/race.h"

#include "core/wait.h"

#include <math.h>

enum {
    /* In the first half of a heat, which is not timed, the caches fill and the workers wake. */
    HEAT_BYTES = 16 << 20,
    LEAST_HEAT_CALLS = 4,
    /* A winner that keeps winning is questioned less often. */
    LEAST_REST = 64,
    MOST_REST = 256,
    FIRST_PLACES = 80,
    PLACES_PER_KIND = 16
};

opf_lap opf_race_next(opf_race *race, int ways, uint32_t heat_calls) {
    /* The winner runs first and last, or caches that are still filling would favour the others. */
    const uint32_t trial_calls = (uint32_t)(ways + 1) * heat_calls;
    if (race->calls == trial_calls) {
        const bool repeats = race->rest && race->leader == race->winner;
        race->rest = repeats ? (uint16_t)opf_lesser((size_t)race->rest * 4, MOST_REST) : LEAST_REST;
        race->winner = race->leader;
    } else if (race->calls == trial_calls + race->rest * heat_calls) {
        race->calls = 0;
    }
    if (race->calls == 0)
        race->best_cost = INFINITY;
    const uint32_t call = race->calls++;
    if (call >= trial_calls) /* a lap of the kind that had this place may have named the winner */
        return (opf_lap){.way = race->winner < ways ? race->winner : 0};
    return (opf_lap){.way = (int)(race->winner + call / heat_calls) % ways,
                     .race = call % heat_calls >= heat_calls / 2 ? race : NULL};
}

/* A way's best call counts, since whatever disturbs a call only slows it. */
void opf_race_record(const opf_lap *lap, float cost) {
    if (cost < lap->race->best_cost) {
        lap->race->best_cost = cost;
        lap->race->leader = (uint8_t)lap->way;
    }
}

/* If all its places are taken, a kind takes another each time, until the busy ones have settled. */
static opf_race *race_of(uint32_t kind) {
    /* Few, because they come out of every thread's stack. */
    static _Thread_local opf_race races[FIRST_PLACES + PLACES_PER_KIND - 1];
    static _Thread_local uint32_t evictions;
    opf_race *first = &races[(uint64_t)kind * FIRST_PLACES >> 32], *race = first;
    while (race < first + PLACES_PER_KIND && race->kind != kind && race->calls)
        race++;
    if (race == first + PLACES_PER_KIND)
        race = first + evictions++ % PLACES_PER_KIND;
    if (race->kind != kind)
        *race = (opf_race){.kind = kind};
    return race;
}

opf_lap opf_lap_begin(const opf_call *call, size_t bytes, unsigned detail, int ways) {
    const size_t size_class = 63 - (size_t)__builtin_clzll(bytes);
    const uint64_t parts[] = {
        (uintptr_t)call->op, call->variant, opf_context_threads(call->context),
        size_class,          detail,        (uint64_t)ways};
    uint64_t kind = 0;
    for (size_t i = 0; i < OPF_COUNT(parts); i++)
        kind = (kind ^ kind >> 32 ^ parts[i]) * 0x9E3779B97F4A7C15;
    opf_lap lap = opf_race_next(race_of((uint32_t)(kind >> 32)), ways,
                                LEAST_HEAT_CALLS + ((size_t)HEAT_BYTES >> size_class) / 2);
    lap.bytes = bytes;
    lap.start = lap.race ? opf_now() : 0;
    return lap;
}

opf_lap opf_traffic_lap_begin(const opf_call *call, size_t bytes, unsigned detail,
                              const opf_traffic *ways, int count, opf_traffic *chosen) {
    enum { TRAFFIC = 0x100 }; /* in the detail of no other race */
    const bool may_stream = ways[0].stores != OPF_STORES_CACHED;
    const opf_lap lap = opf_lap_begin(call, bytes, TRAFFIC | detail << 1 | may_stream, count);
    *chosen = ways[lap.way];
    if (opf_settled_tuning.stores != OPF_TIMED && may_stream)
        chosen->stores = opf_settled_tuning.stores;
    if (opf_settled_tuning.fetch != OPF_TIMED)
        chosen->fetch = opf_settled_tuning.fetch;
    return lap;
}

void opf_lap_record(const opf_lap *lap) {
    opf_race_record(lap, (float)((opf_now() - lap->start) / (double)lap->bytes));
}
