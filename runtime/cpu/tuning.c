#include "cpu/tuning.h"

#include "core/attr.h"
#include "cpu/parallel.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A server reports a cache that all its cores, or guests, share. One call gets no more than this.
 */
#define MOST_CACHE_BYTES ((size_t)32 << 20)
#define LEAST_L1_BYTES ((size_t)32 << 10)
#define USUAL_L2_BYTES ((size_t)1 << 20)

opf_tuning opf_settled_tuning;
bool opf_cpu_converts_bf16;

/* 0 if there is no such cache. Linux counts from the L1 data cache up. Its figure is for the cache
 * that one core can reach, where sysconf's may be the whole chip's. */
static size_t cache_bytes(const char *cpu_folder, int index) {
    char path[256], text[32];
    snprintf(path, sizeof path, "%s/cache/index%d/size", cpu_folder, index);
    FILE *file = fopen(path, "re");
    if (!file)
        return 0;
    const size_t bytes = fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) << 10 : 0;
    fclose(file);
    return bytes;
}

opf_tuning opf_tuning_of_cpu(const char *cpu_folder) {
    const size_t first = cache_bytes(cpu_folder, 0), second = cache_bytes(cpu_folder, 2);
    size_t last = MOST_CACHE_BYTES;
    for (size_t index = 2, bytes; (bytes = cache_bytes(cpu_folder, (int)index)); index++)
        last = opf_lesser(bytes, MOST_CACHE_BYTES);
    return (opf_tuning){.small_bytes = first ? first : LEAST_L1_BYTES,
                        .large_bytes = last / 4 * 3, /* the rest of the program needs some too */
                        .stores = OPF_TIMED,
                        .middling = OPF_TIMED,
                        .fetch = OPF_TIMED,
                        .converts_bf16 = true,
                        .near_bytes = second ? second : USUAL_L2_BYTES};
}

static bool read_bytes(const char *setting, const char *prefix, size_t *bytes) {
    int64_t number = 0;
    const size_t length = strlen(prefix);
    const char *end =
        strncmp(setting, prefix, length) == 0 ? opf_read_int(setting + length, &number) : NULL;
    if (!end || *end || number < 1)
        return false;
    *bytes = (size_t)number;
    return true;
}

static bool force(opf_tuning *tuning, const char *setting) {
    const struct {
        const char *text;
        int *choice, way;
    } settings[] = {{"stores=streamed", &tuning->stores, OPF_STORES_STREAMED},
                    {"stores=cached", &tuning->stores, OPF_STORES_CACHED},
                    {"stores=turns", &tuning->stores, OPF_STORES_IN_TURNS},
                    {"middling=shared", &tuning->middling, OPF_MIDDLING_SHARED},
                    {"middling=alone", &tuning->middling, OPF_MIDDLING_ALONE},
                    {"fetch=late", &tuning->fetch, OPF_FETCH_LATE},
                    {"fetch=early", &tuning->fetch, OPF_FETCH_EARLY},
                    {"fetch=steady", &tuning->fetch, OPF_FETCH_STEADY},
                    {"bf16=software", &tuning->converts_bf16, false}};
    for (size_t i = 0; i < OPF_COUNT(settings); i++) {
        if (strcmp(setting, settings[i].text) == 0) {
            *settings[i].choice = settings[i].way;
            return true;
        }
    }
    return read_bytes(setting, "small=", &tuning->small_bytes) ||
           read_bytes(setting, "near=", &tuning->near_bytes) ||
           read_bytes(setting, "large=", &tuning->large_bytes);
}

opf_status opf_force_tuning(opf_tuning *tuning, const char *text, opf_error *error) {
    while (*(text += strspn(text, ", "))) {
        const size_t length = strcspn(text, ", ");
        opf_phrase setting = {""};
        opf_phrase_add(&setting, "%.*s", (int)length, text);
        if (!force(tuning, setting.text))
            return OPF_REFUSE(
                error,
                "OPF_TUNING has '%s', but takes only small=BYTES, near=BYTES, large=BYTES, "
                "stores=streamed|cached|turns, middling=shared|alone, fetch=late|early|steady "
                "and bf16=software",
                setting.text);
        text += length;
    }
    return OPF_OK;
}

static opf_error refusal;

static void settle(void) {
    const char *forced = getenv("OPF_TUNING");
    opf_settled_tuning = opf_tuning_of_cpu("/sys/devices/system/cpu/cpu0");
    opf_force_tuning(&opf_settled_tuning, forced ? forced : "", &refusal);
    opf_cpu_converts_bf16 = opf_settled_tuning.converts_bf16 && opf_cpu_has_bf16_conversion();
}

opf_status opf_settle_tuning(opf_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, settle);
    if (refusal.status != OPF_OK && error)
        *error = refusal;
    return refusal.status;
}
