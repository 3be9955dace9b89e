/* One rank of a greedy Llama decoder, which llama.py starts as `llama RANK`. Rank 0 prints each new
 * token on a line, and at the end the seconds of the prompt and of the rest, and the logits' hash.
 */
#include "decoder.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <time.h>

/* Its address is NULL if the op library was built without CUDA. */
extern const opf_library opf_library_llama_ops, opf_library_llama_ops_cuda __attribute__((weak));

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec * 1e-9;
}

/* The ranks take the GPUs in turn, from the one that was named. */
static void open_device(place *here) {
    char name[32] = "";
    sscanf(job_text("device"), "%31s", name);
    CHECK(opf_device_parse(name, &here->device, &error));
    if (here->device.type == OPF_CUDA) {
        int gpus = 0;
        CHECK(opf_device_count(OPF_CUDA, &gpus, &error));
        if (here->device.index < gpus)
            here->device.index = (here->device.index + here->rank) % gpus;
        if (!&opf_library_llama_ops_cuda)
            fail("--device is %s, but this program was built without CUDA", name);
        CHECK(opf_library_register(&opf_library_llama_ops, &error));
        CHECK(opf_library_register(&opf_library_llama_ops_cuda, &error));
    }
    CHECK(opf_context_new(here->device, &here->context, &error));
    CHECK(opf_context_set_threads(here->context, (int)job_integer("threads"), &error));
}

/* A list in the job is its length, and then its items. */
static int64_t *read_list(const char *name, int64_t *length) {
    char *rest = NULL;
    *length = strtoll(job_text(name), &rest, 10);
    int64_t *items = zeroed((size_t)*length + 1, sizeof *items);
    for (int64_t i = 0; i < *length; i++)
        items[i] = strtoll(rest, &rest, 10);
    return items;
}

/* FNV-1a, on words of 32 bits. */
static uint64_t add_to_hash(uint64_t hash, const float *logits, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        uint32_t bits = 0;
        memcpy(&bits, &logits[i], sizeof bits);
        hash = (hash ^ bits) * 0x100000001B3;
    }
    return hash;
}

static void generate(const place *here, const weights *w, opf_group *group) {
    int64_t prompt_length = 0, stop_count = 0, token = 0;
    int64_t *prompt = read_list("prompt", &prompt_length), *stops = read_list("stops", &stop_count);
    const int64_t wanted = job_integer("tokens");
    const size_t vocabulary = (size_t)w->vocabulary;
    const int file = here->rank == 0 ? (int)job_integer("logits") : -1;
    FILE *saved = file < 0 ? NULL : fdopen(file, "wb");
    float *logits = zeroed(vocabulary, sizeof *logits);
    decoder *d = new_decoder(here, w, prompt_length + wanted - 1);
    CHECK(opf_group_barrier(group, 0, &error));

    double seconds[2] = {0, 0};
    uint64_t hash = 0xCBF29CE484222325;
    bool stops_here = false;
    for (int64_t made = 0; made < wanted && !stops_here; made++) {
        const double start = now();
        token = made ? decode(d, LIST(token), 1) : decode(d, prompt, prompt_length);
        seconds[made > 0] += now() - start;
        for (int64_t i = 0; i < stop_count; i++)
            stops_here |= token == stops[i];
        if (here->rank > 0)
            continue;
        printf("%" PRId64 "\n", token);
        fflush(stdout);
        read_logits(d, logits);
        hash = add_to_hash(hash, logits, w->vocabulary);
        if (file >= 0 && (!saved || fwrite(logits, sizeof *logits, vocabulary, saved) < vocabulary))
            fail("cannot write the logits");
    }
    if (saved && fclose(saved) != 0)
        fail("cannot write the logits");
    if (here->rank == 0)
        printf("%.9f %.9f %016" PRIx64 "\n", seconds[0], seconds[1], hash);
    free_decoder(d);
    free(logits);
    free(stops);
    free(prompt);
}

int main(int argc, char **argv) {
    if (argc != 2)
        fail("this is one rank of the decoder; run llama.py");
    read_job();
    place here = {.rank = (int)strtol(argv[1], NULL, 10), .ranks = (int)job_integer("ranks")};

    /* Once the ranks have met, one that fails cannot leave the others waiting. */
    opf_group *group = NULL;
    CHECK(opf_group_new_shm("llama", here.rank, here.ranks, &group, &error));
    CHECK(opf_group_join(group, 60, &error));
    CHECK(opf_context_new((opf_device){OPF_CPU, 0}, &here.host, &error));
    CHECK(opf_context_set_group(here.host, 0, group, &error));
    open_device(&here);

    const weights w = load_weights(&here);
    generate(&here, &w, group);
    free_weights(&w);
    opf_context_free(here.context);
    opf_context_free(here.host);
    opf_group_free(group);
    return 0;
}
