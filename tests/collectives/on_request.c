/* Scenarios that are slow, need a process for each rank, or end it. */
#include "collectives/scenario.h"
#include "support/numbers.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

typedef struct usage {
    size_t heap, resident, descriptors;
} usage;

static usage measure(player *self) {
    const struct mallinfo2 heap = mallinfo2();
    usage now = {.heap = heap.uordblks + heap.hblkhd};
    char line[128];
    FILE *pages = fopen("/proc/self/statm", "r");
    CHECK(self, pages && fgets(line, sizeof line, pages) && strchr(line, ' '));
    now.resident = strtoul(strchr(line, ' '), NULL, 10) * (size_t)getpagesize();
    fclose(pages);
    DIR *descriptors = opendir("/proc/self/fd");
    CHECK(self, descriptors);
    while (readdir(descriptors))
        now.descriptors++;
    closedir(descriptors);
    return now;
}

/* Ranks that are threads would count each other's measuring. */
static usage measure_in_turn(player *self) {
    usage now = {0};
    for (int rank = 0; rank <= self->size; rank++) {
        CHECK_OK(self, sum(self, OPF_I32, 1, &(int32_t){0}));
        if (rank == self->rank)
            now = measure(self);
    }
    return now;
}

static void make_mixed_calls(player *self, int calls) {
    uint64_t shared = 3;
    for (int call = 0; call < calls; call++) {
        const uint64_t limit = call % 1000 == 0 ? 600000 : call % 20 == 0 ? 20000 : 100;
        CHECK_OK(self, checked_sum(self, (int64_t)(random_next(&shared) % limit), call, 120));
    }
}

/* The slack is for MPI's own pools; a byte lost for each call of the long run would pass it. */
static void soak(player *self) {
    CHECK_OK(self, checked_sum(self, 600000, 0, 120));
    make_mixed_calls(self, 5000);
    const usage before = measure_in_turn(self);
    make_mixed_calls(self, is_long_run() ? 1000000 : 20000);
    const usage after = measure_in_turn(self);
    printf("heap %zu to %zu, resident %zu to %zu\n", before.heap, after.heap, before.resident,
           after.resident);
    CHECK(self, after.descriptors == before.descriptors);
    CHECK(self, after.heap <= before.heap + (512 << 10));
    CHECK(self, after.resident <= before.resident + (8 << 20));
}

/* All but the last block are one piece of memory, mapped again and again. */
static uint16_t *map_mostly_repeated(player *self, size_t blocks, size_t block) {
    const int memory = memfd_create("repeated", 0), access = PROT_READ | PROT_WRITE;
    char *all =
        mmap(NULL, blocks * block, access, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    CHECK(self, memory >= 0 && ftruncate(memory, (off_t)block) == 0 && all != MAP_FAILED);
    for (size_t i = 0; i + 1 < blocks; i++)
        CHECK(self, mmap(all + i * block, block, access, MAP_SHARED | MAP_FIXED | MAP_POPULATE,
                         memory, 0) != MAP_FAILED);
    close(memory);
    return (uint16_t *)all;
}

static void more_than_2_to_the_31_elements(player *self) {
    const size_t block = 4 << 20, blocks = 1025;
    const int64_t length = (INT64_C(1) << 31) + 3;
    const uint16_t one = 0x3F80, two = 0x4000;
    uint16_t *data = map_mostly_repeated(self, blocks, block);
    data[length - 1] = data[length] = one;
    CHECK_OK(self, sum(self, OPF_BF16, length, data));
    CHECK(self, data[2] == 0 && data[length - 2] == 0 && data[length - 1] == two);
    CHECK(self, data[length] == one);
    munmap(data, blocks * block);
}

/* The survivors print their errors and return. */
static void lose_rank_one(player *self, int signal_number) {
    CHECK_OK(self, checked_sum(self, 1024, 0, 120));
    if (self->rank == 1)
        raise(signal_number);
    CHECK(self, checked_sum(self, 1024, 1, 1) != OPF_OK);
    printf("%s\n", self->error.message);
}

static void rank_one_stops(player *self) {
    lose_rank_one(self, SIGSTOP);
}

static void rank_one_is_killed(player *self) {
    lose_rank_one(self, SIGKILL);
}

/* It frees nothing, and under MPI lives on until the other rank ends. */
static void rank_one_exits(player *self) {
    if (self->rank == 1)
        exit(0);
    CHECK_FAILS(self, checked_sum(self, 1024, 0, 120), OPF_CANCELLED, "rank 1 has left the group");
}

static void say_if_memory_is_shared(player *self) {
    char line[512];
    bool is_shared = false;
    FILE *maps = fopen("/proc/self/maps", "r");
    CHECK(self, maps);
    while (fgets(line, sizeof line, maps))
        is_shared |= strstr(line, "memfd:opforge") != NULL;
    fclose(maps);
    printf("shared memory: %s\n", is_shared ? "yes" : "no");
}

const scenario on_request[] = {
    SCENARIO(soak, 0),
    SCENARIO(more_than_2_to_the_31_elements, 2),
    SCENARIO(rank_one_stops, 0),
    SCENARIO(rank_one_is_killed, 0),
    SCENARIO(rank_one_exits, 2),
    SCENARIO(say_if_memory_is_shared, 0),
    {NULL, NULL, 0},
};
