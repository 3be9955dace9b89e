/* Usage: mpirun PROGRAM MILLISECONDS kind:dtype:count...
 * Times MPI's collectives, in turns with ours and a bare hand-over in the same processes. Built
 * with -O3 -march=native, which vectorises the operation for bf16.
 */
#include "bare.h"

#include <mpi.h>
#include <stdint.h>
#include <string.h>

static float widen(uint16_t half) {
    const uint32_t bits = (uint32_t)half << 16;
    float value = 0;
    memcpy(&value, &bits, sizeof value);
    return value;
}

/* Rounds to nearest even, and spends nothing on NaN. */
static void add_bf16(void *in, void *in_out, int *count, MPI_Datatype *type) {
    (void)type;
    const uint16_t *restrict a = in;
    uint16_t *restrict b = in_out;
    for (int i = 0, end = *count; i < end; i++) {
        const float total = widen(a[i]) + widen(b[i]);
        uint32_t bits = 0;
        memcpy(&bits, &total, sizeof bits);
        b[i] = (uint16_t)((bits + 0x7FFF + (bits >> 16 & 1)) >> 16);
    }
}

static MPI_Op for_bf16;
static int size;

static void run(void *unused, const message *m) {
    (void)unused;
    MPI_Datatype type = m->is_bf16 ? MPI_UINT16_T : MPI_FLOAT;
    MPI_Op add = m->is_bf16 ? for_bf16 : MPI_SUM;
    const int count = (int)m->count;
    if (m->kind == SUM)
        MPI_Allreduce(m->input, m->output, count, type, add, MPI_COMM_WORLD);
    else if (m->kind == GATHER)
        MPI_Allgather(m->input, count / size, type, m->output, count / size, type, MPI_COMM_WORLD);
    else if (m->kind == SCATTER)
        MPI_Reduce_scatter_block(m->input, m->output, count / size, type, add, MPI_COMM_WORLD);
    else
        MPI_Bcast(m->input, count, type, m->root, MPI_COMM_WORLD);
}

static MPI_Win window;

static flag *shared_flags(int rank) {
    MPI_Aint bytes = rank ? 0 : (MPI_Aint)(size * sizeof(flag) + _Alignof(flag));
    char *start = NULL;
    MPI_Win_allocate_shared(bytes, 1, MPI_INFO_NULL, MPI_COMM_WORLD, &start, &window);
    MPI_Win_shared_query(window, 0, &bytes, &(int){0}, &start);
    flag *flags = (flag *)(start + -(uintptr_t)start % _Alignof(flag));
    memset(&flags[rank], 0, sizeof *flags);
    MPI_Barrier(MPI_COMM_WORLD);
    return flags;
}

int main(int argc, char **argv) {
    int rank = 0;
    if (argc < 3)
        return 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Op_create(add_bf16, 1, &for_bf16);
    static const contender all[] = {
        {"mpi", run, 0}, {"opforge", any_kind, 0}, {"handover", hand_over, NO_SUM}, {0}};
    bare_rank own = {.rank = rank, .size = size, .flags = shared_flags(rank)};
    caller *ours = &own.calls;
    must(opf_group_new_shm("bench", OPF_FROM_LAUNCHER, OPF_FROM_LAUNCHER, &ours->group,
                           &ours->error),
         ours);
    join(ours);
    time_contenders(all, &own, rank, size, argv + 1);
    leave(ours);
    MPI_Win_free(&window);
    MPI_Finalize();
    return 0;
}
