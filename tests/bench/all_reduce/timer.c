#include "timer.h"

#include <sched.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>

enum { BATCHES = 7, MOST_CONTENDERS = 4, HUGE_PAGE = 2 << 20, PERIOD = 16 };

static const char *const kind_names[KINDS] = {"sum", "gather", "scatter", "broadcast"};

typedef struct bench {
    void *self;
    int rank, size;
    const contender *sum;
    message m;
    size_t bytes, input_bytes, output_bytes;
    uint32_t pattern[PERIOD];
} bench;

static _Noreturn void die(const char *what, const char *detail) {
    fprintf(stderr, "collectives benchmark: %s: %s\n", what, detail);
    exit(1);
}

static double now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

/* Small whole numbers are exact in bf16, which is the upper half of an f32. */
static void fill(const message *m, void *data, size_t count, int first, int step) {
    for (size_t i = 0; i < count; i++) {
        const float value = (float)(first + step * (int)(i % PERIOD));
        uint32_t bits = 0;
        memcpy(&bits, &value, sizeof bits);
        if (m->is_bf16)
            memcpy((uint16_t *)data + i, &(uint16_t){(uint16_t)(bits >> 16)}, sizeof(uint16_t));
        else
            ((uint32_t *)data)[i] = bits;
    }
}

/* Rewrites the input as it is: its values repeat every cache line. */
__attribute__((noinline)) static void produce(const bench *b) {
    char line[64], *input = b->m.input;
    memcpy(line, b->pattern, sizeof line);
    for (size_t at = 0, end = b->input_bytes; at < end; at += sizeof line)
        memcpy(input + at, line, sizeof line);
}

__attribute__((noinline)) static void consume(const bench *b) {
    const uint32_t *output = b->m.output;
    uint32_t seen = 0;
    for (size_t i = 0; i < b->output_bytes / sizeof seen; i++)
        seen ^= output[i];
    __asm__ volatile("" : : "r"(seen));
}

/* Also a barrier. */
static double mean_over_ranks(const bench *b, double value) {
    _Alignas(64) float own = (float)value, total = 0;
    b->sum->run(b->self, &(message){.count = 1, .input = &own, .output = &total});
    return (double)total / b->size;
}

static double time_batch(bench *b, const contender *who, long calls) {
    mean_over_ranks(b, 0);
    const double start = now_ns();
    for (long call = 0; call < calls; call++) {
        b->m.root = call == 0 || b->m.root + 1 == b->size ? 0 : b->m.root + 1;
        produce(b);
        if (who)
            who->run(b->self, &b->m);
        consume(b);
    }
    return mean_over_ranks(b, (now_ns() - start) / (double)calls);
}

/* Rank r's input counts up from r. */
static const char *expected(const bench *b, int ones_added, char *room) {
    const size_t each = b->m.count / (size_t)b->size;
    if (b->m.kind == GATHER)
        for (int rank = 0; rank < b->size; rank++)
            fill(&b->m, room + (size_t)rank * b->input_bytes, each, rank, 1);
    else if (b->m.kind == BROADCAST)
        fill(&b->m, room, b->m.count, b->m.root, 1);
    else
        fill(&b->m, room, b->m.count, b->size * (b->size - 1) / 2 + ones_added, b->size);
    return room + (b->m.kind == SCATTER ? (size_t)b->rank * b->output_bytes : 0);
}

static void check(bench *b, const contender *who, char *room) {
    memset(b->m.output, 0xFF, b->bytes);
    time_batch(b, who, 1);
    if (who->ones_added != NO_SUM &&
        memcmp(b->m.output, expected(b, who->ones_added, room), b->output_bytes) != 0)
        die("a wrong result from", who->name);
}

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void time_message(bench *b, const contender *contenders, size_t count, double batch_ns) {
    /* Five buffers on huge pages, each starting at another place in a small one. */
    const size_t pitch = (b->bytes + sizeof(float) * CHANNELS + 4095) / 4096 * 4096 + 576;
    const size_t room = (5 * pitch / HUGE_PAGE + 1) * HUGE_PAGE;
    char *memory = aligned_alloc(HUGE_PAGE, room);
    if (!memory || count > MOST_CONTENDERS)
        die("cannot time", "out of memory");
    madvise(memory, room, MADV_HUGEPAGE);
    b->m.input = memory;
    b->m.output = b->m.kind == BROADCAST ? memory : memory + pitch;
    b->m.bias = memory + 2 * pitch;
    b->m.residual = memory + 3 * pitch;
    fill(&b->m, b->pattern, b->m.is_bf16 ? 2 * PERIOD : PERIOD, b->rank, 1);
    fill(&b->m, b->m.bias, CHANNELS, 1, 0);
    fill(&b->m, b->m.residual, contenders[1].ones_added > 0 ? b->m.count : 0, 1, 0);

    long calls[MOST_CONTENDERS];
    double samples[MOST_CONTENDERS][BATCHES];
    for (size_t i = 0; i < count; i++) {
        check(b, &contenders[i], memory + 4 * pitch);
        double ns = time_batch(b, &contenders[i], 1);
        if (ns * 64 < batch_ns)
            ns = time_batch(b, &contenders[i], 64);
        calls[i] = 1 + (long)(batch_ns / ns);
    }
    for (int batch = 0; batch < BATCHES; batch++)
        for (size_t i = 0; i < count; i++) {
            const double alone = time_batch(b, NULL, calls[i]);
            samples[i][batch] = time_batch(b, &contenders[i], calls[i]) - alone;
        }
    for (size_t i = 0; i < count && b->rank == 0; i++) {
        qsort(samples[i], BATCHES, sizeof(double), by_value);
        printf("%s %s %s %zu %.1f\n", contenders[i].name, kind_names[b->m.kind],
               b->m.is_bf16 ? "bf16" : "f32", b->m.count, samples[i][BATCHES / 2]);
    }
    free(memory);
}

/* With a core for each rank, each keeps to its own. */
static void pin(int rank, int size) {
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) != 0 || CPU_COUNT(&cores) < size)
        return;
    for (int core = 0, index = 0; core < CPU_SETSIZE; core++)
        if (CPU_ISSET(core, &cores) && index++ != rank)
            CPU_CLR(core, &cores);
    sched_setaffinity(0, sizeof cores, &cores);
}

static message read_message(const char *word) {
    for (kind each = 0; each < KINDS; each++) {
        const char *rest = word + strlen(kind_names[each]);
        if (strncmp(word, kind_names[each], strlen(kind_names[each])) == 0 &&
            (strncmp(rest, ":f32:", 5) == 0 || strncmp(rest, ":bf16:", 6) == 0))
            return (message){each, rest[1] == 'b',
                             .count = strtoul(strrchr(word, ':') + 1, NULL, 10)};
    }
    die("not KIND:f32:COUNT or KIND:bf16:COUNT", word);
}

void time_contenders(const contender *contenders, void *self, int rank, int size,
                     char *const *words) {
    size_t count = 0;
    while (contenders[count].name)
        count++;
    pin(rank, size);
    const double batch_ns = 1e6 * strtod(words[0], NULL);
    while (*++words) {
        bench b = {self, rank, size, contenders, .m = read_message(*words)};
        b.bytes = b.m.count * (b.m.is_bf16 ? 2 : 4);
        b.input_bytes = b.bytes / (size_t)(b.m.kind == GATHER ? size : 1);
        b.output_bytes = b.bytes / (size_t)(b.m.kind == SCATTER ? size : 1);
        time_message(&b, contenders, count, batch_ns);
    }
    fflush(stdout);
}
