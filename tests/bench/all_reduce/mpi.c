/* Usage: mpirun PROGRAM MILLISECONDS dtype:count...
 * Times MPI_Allreduce. Built with -O3 -march=native, which vectorises the operation for bf16. */
#include "timer.h"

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

static void sum(void *for_bf16, const message *m) {
    MPI_Allreduce(m->input, m->output, (int)m->count, m->is_bf16 ? MPI_UINT16_T : MPI_FLOAT,
                  m->is_bf16 ? *(MPI_Op *)for_bf16 : MPI_SUM, MPI_COMM_WORLD);
}

int main(int argc, char **argv) {
    int rank = 0, size = 0;
    MPI_Op for_bf16;
    if (argc < 3)
        return 2;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    MPI_Op_create(add_bf16, 1, &for_bf16);
    time_contenders(&(contender){"mpi", sum, 0}, 1, &for_bf16, rank, size, argv + 1);
    MPI_Finalize();
    return 0;
}
