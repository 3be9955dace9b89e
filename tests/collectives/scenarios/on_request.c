/* Scenarios that are slow, need a process for each rank, or end it. */
#include "collectives/scenario.h"
#include "core/wait.h"
#include "support/numbers.h"

#include <dirent.h>
#include <malloc.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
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
        const int64_t length = (int64_t)(random_next(&shared) % limit);
        CHECK_OK(self, call_kinds[call % CALL_KINDS].call(self, length, call, 120));
    }
}

/* The slack is for MPI's own pools; a byte lost for each call of the long run would pass it. A leak
 * shows in every stretch, and a spare workspace, which threads need only when they meet, in one. */
static void soak(player *self) {
    enum { STRETCHES = 3 };
    for (size_t kind = 0; kind < CALL_KINDS; kind++)
        CHECK_OK(self, call_kinds[kind].call(self, 600000, 0, 120));
    make_mixed_calls(self, 5000);
    usage before = measure_in_turn(self);
    bool was_level = false;
    for (int stretch = 0; stretch < STRETCHES; stretch++) {
        make_mixed_calls(self, is_long_run() ? 1000000 : 10000);
        const usage after = measure_in_turn(self);
        printf("heap %zu to %zu, resident %zu to %zu\n", before.heap, after.heap, before.resident,
               after.resident);
        CHECK(self, after.descriptors == before.descriptors);
        was_level |= after.heap <= before.heap + (512 << 10) &&
                     after.resident <= before.resident + (4 << 20);
        before = after;
    }
    CHECK(self, was_level);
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

/* The survivors print what came of their call, whose kind OPF_TEST_KIND numbers, and return. */
static void lose_rank_one(player *self, int signal_number) {
    const char *number = getenv("OPF_TEST_KIND");
    const call_kind *kind = &call_kinds[number ? strtoul(number, NULL, 10) % CALL_KINDS : 0];
    CHECK_OK(self, checked_sum(self, 1024, 0, 120));
    if (self->rank == 1)
        raise(signal_number);
    const bool succeeded = kind->call(self, 1024, 1, 1) == OPF_OK;
    printf("%s\n", succeeded ? "a wrong success" : self->error.message);
    fflush(stdout);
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

static void act_as_the_child(player *self, int32_t *held) {
    *held = 1000;
    const opf_tensor *tensor = TENSOR(held, OPF_I32, 1);
    opf_collective_permute_attrs attrs = OPF_COLLECTIVE_PERMUTE_ATTRS_INIT;
    attrs.group_size = self->size;
#define CHECK_REFUSED(call) CHECK_FAILS(self, call, OPF_FAILED_PRECONDITION, "through fork")
    CHECK_REFUSED(sum(self, OPF_I32, 1, held));
    CHECK_REFUSED(opf_collective_permute(self->context, tensor,
                                         TENSOR(((int32_t[]){0, 1}), OPF_I32, 1, 2), &attrs, tensor,
                                         &self->error));
    CHECK_REFUSED(opf_group_reset(self->group, 120, &self->error));
    CHECK_REFUSED(opf_group_join(self->group, 120, &self->error));
    CHECK(self, sum(self, OPF_I8, 1, held) == OPF_INVALID_ARGUMENT && *held == 1000);
    opf_group_abort(self->group, "by the child");
    opf_group_free(self->group);
    if (getenv("PMI_SIZE") || getenv("OMPI_COMM_WORLD_SIZE"))
        CHECK_REFUSED(opf_group_new_mpi(NULL, 0, 0, &self->group, &self->error));
}

/* Nothing that the child does, its exit included, may reach the parent's peers. */
static void rank_one_forks(player *self) {
    int32_t held = 0;
    for (int turn = 0; turn < 3; turn++) /* so that the child inherits a remembered call */
        CHECK_OK(self, sum(self, OPF_I32, 1, &held));
    if (self->rank == 1) {
        fflush(stdout);
        const pid_t child = fork();
        if (child == 0) {
            act_as_the_child(self, &held);
            exit(0);
        }
        int status = -1;
        CHECK(self, waitpid(child, &status, 0) == child && status == 0);
    }
    held = self->rank + 1;
    CHECK_OK(self, sum(self, OPF_I32, 1, &held));
    CHECK(self, held == 3);
}

typedef struct interrupter {
    opf_wait_hook hook; /* first */
    opf_group *group;
} interrupter;

static void abort_the_group(opf_wait_hook *hook) {
    opf_group_abort(((interrupter *)hook)->group, "Ctrl-C");
}

/* As a binding does for Ctrl-C. Rank 1 waits in the other group meanwhile. */
static void a_hook_ends_each_wait(player *self) {
    if (self->rank == 0) {
        interrupter own = {{abort_the_group}, self->group};
        opf_wait_set_hook(&own.hook);
        CHECK_FAILS(self, checked_sum(self, 1, 0, 30), OPF_CANCELLED, "Ctrl-C");
        CHECK_FAILS(self, opf_group_reset(self->group, 30, &self->error), OPF_CANCELLED, "aborted");
        opf_wait_set_hook(NULL);
    }
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.group_key = SPARE_KEY;
    CHECK_OK(self, reduce(self, &attrs, OPF_I32, 1, &(int32_t){0}));
    CHECK_OK(self, opf_group_reset(self->group, 120, &self->error));
    CHECK_OK(self, checked_sum(self, 1024, 0, 120));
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
    SCENARIO(rank_one_forks, 2),
    SCENARIO(a_hook_ends_each_wait, 2),
    SCENARIO(say_if_memory_is_shared, 0),
    {NULL, NULL, 0},
};
