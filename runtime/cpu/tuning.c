#include "cpu/tuning.h"

#include "core/attr.h"
#include "cpu/parallel.h"

#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A server reports a cache that all its cores, or guests, share. One call gets no more than this. */
#define MOST_CACHE_BYTES ((size_t)32 << 20)

opf_tuning opf_settled_tuning;

/* The kernel's figure is for the cache that a core can reach; sysconf's may be the whole chip's. */
static size_t largest_cache(const char *cpu_folder) {
    size_t largest = 0;
    for (int index = 0;; index++) {
        char path[PATH_MAX], text[32];
        snprintf(path, sizeof path, "%s/cache/index%d/size", cpu_folder, index);
        FILE *file = fopen(path, "re");
        if (!file)
            return largest;
        const size_t bytes = fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) << 10 : 0;
        largest = bytes > largest ? bytes : largest;
        fclose(file);
    }
}

opf_tuning opf_tuning_of_cpu(const char *cpu_folder) {
    const size_t reported = largest_cache(cpu_folder);
    const size_t cache = reported ? opf_lesser(reported, MOST_CACHE_BYTES) : MOST_CACHE_BYTES;
    /* The rest of the program needs some of it too. */
    return (opf_tuning){.large_bytes = cache / 4 * 3, .stores = OPF_TIMED, .middling = OPF_TIMED};
}

static bool force(opf_tuning *tuning, const char *setting) {
    const struct {
        const char *text;
        int *choice, way;
    } settings[] = {{"stores=streamed", &tuning->stores, OPF_STORES_STREAMED},
                    {"stores=cached", &tuning->stores, OPF_STORES_CACHED},
                    {"stores=turns", &tuning->stores, OPF_STORES_IN_TURNS},
                    {"middling=shared", &tuning->middling, OPF_MIDDLING_SHARED},
                    {"middling=alone", &tuning->middling, OPF_MIDDLING_ALONE}};
    for (size_t i = 0; i < OPF_COUNT(settings); i++) {
        if (strcmp(setting, settings[i].text) == 0) {
            *settings[i].choice = settings[i].way;
            return true;
        }
    }
    static const char large[] = "large=";
    int64_t bytes = 0;
    const char *end = strncmp(setting, large, strlen(large)) == 0
                          ? opf_read_int(setting + strlen(large), &bytes)
                          : NULL;
    if (!end || *end || bytes < 1)
        return false;
    tuning->large_bytes = (size_t)bytes;
    return true;
}

opf_status opf_force_tuning(opf_tuning *tuning, const char *text, opf_error *error) {
    while (*(text += strspn(text, ", "))) {
        const size_t length = strcspn(text, ", ");
        opf_phrase setting = {""};
        opf_phrase_add(&setting, "%.*s", (int)length, text);
        if (!force(tuning, setting.text))
            return OPF_REFUSE(error,
                              "OPF_TUNING has '%s', but takes only large=BYTES, "
                              "stores=streamed|cached|turns and middling=shared|alone",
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
}

opf_status opf_settle_tuning(opf_error *error) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, settle);
    if (refusal.status != OPF_OK && error)
        *error = refusal;
    return refusal.status;
}
