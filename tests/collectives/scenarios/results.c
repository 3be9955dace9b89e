/* What calls that succeed give. */
#include "collectives/scenario.h"
#include "core/hash.h"
#include "support/numbers.h"
#include "support/oracle.h"

#include <inttypes.h>
#include <math.h>
#include <unistd.h>

static void oracle(player *self) {
    size_t count = 0;
    oracle_case *cases = oracle_read(&count);
    CHECK(self, cases && count > 0);
    for (const oracle_case *test = cases; test < cases + count; test++) {
        if (strcmp(test->op, "CollectiveReduce") != 0 || test->ranks != self->size)
            continue;
        opf_tensor *result = NULL;
        const opf_status status =
            oracle_execute(test, self->rank, self->context, CPU, &result, &self->error);
        CHECK(self, status == (test->expected ? OPF_OK : OPF_INVALID_ARGUMENT));
        CHECK_OK(self, test->expected ? oracle_compare(test, result, &self->error)
                                      : opf_group_reset(self->group, 120, &self->error));
        opf_tensor_free(result);
        if (self->rank == 0)
            printf("oracle case: %s\n", test->name);
    }
    free(cases);
}

/* ---- Against plain C */

/* Sums of these depend on their order. */
static float value_at(int rank, int64_t index) {
    const uint32_t bits = (uint32_t)(index * 8 + rank) * 2654435761U;
    return (float)(int32_t)bits / (float)(1U << (bits >> 8 & 15));
}

static void sum_with_bias_and_residual(player *self, int64_t rows, int64_t channels) {
    const int64_t length = rows * channels;
    float *input = must_calloc((size_t)(2 * length + channels + 1), sizeof *input);
    float *residual = input + length, *bias = residual + length + 1;
    for (int64_t i = 0; i < length; i++) {
        input[i] = value_at(self->rank, i);
        residual[i] = value_at(0, ~i);
        bias[i % channels] = value_at(1, ~(i % channels));
    }
    opf_collective_reduce_bias_add_attrs attrs = OPF_COLLECTIVE_REDUCE_BIAS_ADD_ATTRS_INIT;
    attrs.group_size = self->size;
    const opf_tensor *part = TENSOR(input, OPF_F32, rows, channels);
    const opf_tensor *stream = TENSOR(residual, OPF_F32, rows, channels);
    CHECK_OK(self,
             opf_collective_reduce_bias_add(self->context, part, TENSOR(bias, OPF_F32, channels),
                                            stream, &attrs, stream, &self->error));
    CHECK(self, residual[length] == 0);
    for (int64_t i = 0; i < length; i++)
        CHECK(self, input[i] == value_at(self->rank, i));
    CHECK_OK(self, sum(self, OPF_F32, length, input));
    for (int64_t i = 0; i < length; i++) {
        float wanted = value_at(0, i);
        for (int rank = 1; rank < self->size; rank++)
            wanted += value_at(rank, i);
        CHECK(self, input[i] == wanted);
        CHECK(self, residual[i] == wanted + bias[i % channels] + value_at(0, ~i));
    }
    free(input);
}

/* On both sides of where the mail leaves the stamp's line, one step ends, and a chunk ends. */
static void sums_in_rank_order(player *self) {
    const int64_t shapes[][2] = {{0, 3},    {1, 8},    {3, 3},     {1, 1536},  {1, 1537}, {64, 128},
                                 {2731, 3}, {4, 8192}, {3, 10923}, {65537, 1}, {391, 769}};
    for (size_t i = 0; i < COUNT(shapes); i++)
        sum_with_bias_and_residual(self, shapes[i][0], shapes[i][1]);
}

static void count_and_run_tasks(void *count, size_t tasks, opf_task *task, void *argument) {
    *(size_t *)count += tasks;
    while (tasks > 0)
        task(argument, --tasks);
}

/* The outputs are also large enough to be streamed. */
static void a_rank_uses_its_threads(player *self) {
    size_t tasks = 0;
    CHECK_OK(self, opf_context_set_threads(self->context, 2 + self->rank, &self->error));
    sum_with_bias_and_residual(self, 2053, 769);
    CHECK_OK(self, opf_context_set_parallel_for(self->context, count_and_run_tasks, &tasks,
                                                &self->error));
    sum_with_bias_and_residual(self, 2053, 769);
    CHECK(self, tasks > 1);
}

/* Every rank prints a hash of all its results, which the driver compares across transports. */
static void random_shapes(player *self) {
    const opf_dtype types[] = {OPF_F16, OPF_BF16, OPF_F32, OPF_F64, OPF_I32, OPF_I64};
    uint64_t shared = (uint64_t)self->size, own = 100 + (uint64_t)self->rank, hash = 0;
    for (int call = 0; call < (is_long_run() ? 600 : 36); call++) {
        const opf_dtype dtype = types[call % COUNT(types)];
        const int64_t rows = (int64_t)(random_next(&shared) % 10);
        const int64_t columns = (int64_t)(random_next(&shared) % (2U << random_next(&shared) % 14));
        const size_t length = (size_t)(rows * columns), size = opf_dtype_size(dtype);
        char *input = must_calloc(length, size), *output = must_calloc(length, size);
        if (random_next(&shared) % 2)
            fill_with_specials(dtype, input, length, &own);
        else
            fill_with_small_integers(dtype, input, length, 1000, &own);
        opf_collective_reduce_attrs attrs = sum_attrs(self);
        attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_MIN + (int)(random_next(&shared) % 4);
        attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID + (int)(random_next(&shared) % 2);
        CHECK_OK(self,
                 opf_collective_reduce(self->context, TENSOR(input, dtype, rows, columns), &attrs,
                                       TENSOR(output, dtype, rows, columns), &self->error));
        for (size_t i = 0; is_float(dtype) && i < length; i++)
            if (isnan(element_get(dtype, output, i).real)) /* its sign and payload are free */
                element_set(dtype, output, i, (number){.real = NAN});
        hash = opf_hash_bytes(hash, output, length * size);
        free(input);
        free(output);
    }
    printf("bits on %d: %016" PRIx64 "\n", self->size, hash);
}

static uint8_t byte_at(int rank, int64_t index) {
    return (uint8_t)(1 + (index + 31 * rank) % 251);
}

static void permutations(player *self) {
    const int64_t lengths[] = {0, 1, 33, 5000, 131073, 1200001};
    uint64_t shared = (uint64_t)self->size;
    for (size_t call = 0; call < 2 * COUNT(lengths); call++) {
        int32_t pairs[8][2];
        int count = 0, source = -1;
        const int shift = (int)(random_next(&shared) % (uint64_t)self->size);
        for (int from = self->size - 1; from >= 0; from--) {
            if (random_next(&shared) % 4 == 0)
                continue;
            pairs[count][0] = from;
            pairs[count][1] = (self->size + shift - from) % self->size;
            source = pairs[count++][1] == self->rank ? from : source;
        }
        const int64_t length = lengths[call / 2];
        uint8_t *input = must_calloc((size_t)length, 2), *output = input + call % 2 * length;
        for (int64_t i = 0; i < length; i++)
            input[i] = output[i] = byte_at(self->rank, i);
        opf_collective_permute_attrs attrs = OPF_COLLECTIVE_PERMUTE_ATTRS_INIT;
        attrs.group_size = self->size;
        CHECK_OK(self, opf_collective_permute(self->context, TENSOR(input, OPF_U8, length),
                                              TENSOR(pairs, OPF_I32, count, 2), &attrs,
                                              TENSOR(output, OPF_U8, length), &self->error));
        for (int64_t i = 0; i < length; i++)
            CHECK(self, output[i] == (source < 0 ? 0 : byte_at(source, i)));
        free(input);
        CHECK_OK(self, checked_sum(self, 20000, (int)call, 120)); /* through the same buffers */
    }
}

/* ---- Field cases */

static void check_sum_of_fills(player *self, const float *fills, int64_t length, float wanted) {
    float *data = must_calloc((size_t)length, sizeof *data);
    for (int64_t i = 0; i < length; i++)
        data[i] = fills[self->rank];
    CHECK_OK(self, sum(self, OPF_F32, length, data));
    for (int64_t i = 0; i < length; i++)
        CHECK(self, data[i] == wanted);
    free(data);
}

/* pytorch/pytorch#129501: the order differed by rank. */
static void one_order_on_every_rank(player *self) {
    check_sum_of_fills(self, (float[]){1e8F, 1, -1e8F}, 1, 0);
}

/* vllm-project/vllm#57042: it differed by place and length. */
static void one_order_at_every_place(player *self) {
    check_sum_of_fills(self, (float[]){1e8F, 1, -1e8F, 1}, 5, 1);
    check_sum_of_fills(self, (float[]){1e8F, 1, -1e8F, 1}, 300000, 1);
}

/* NVIDIA/nccl#342: the messages together are twice a container's shared memory. */
static void larger_than_the_staging(player *self) {
    check_sum_of_fills(self, (float[]){1, 1, 1, 1}, 8 << 20, 4);
}

/* horovod/horovod#1699: summing in f16 overflows the first; dividing first loses the second. */
static void an_f16_mean_is_rounded_once(player *self) {
    uint16_t data[] = {0x7753 /* 30000 */, 0x0001 /* 2^-24 */};
    opf_collective_reduce_attrs attrs = sum_attrs(self);
    attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_DIV;
    CHECK_OK(self, reduce(self, &attrs, OPF_F16, 2, data));
    CHECK(self, data[0] == 0x7753 && data[1] == 0x0001);
}

/* deepspeedai/DeepSpeed#4048: a quick rank ran into a slow one's last call. */
static void calls_back_to_back_do_not_mix(player *self) {
    for (int32_t call = 0; call < 10000; call++) {
        int32_t held = call;
        if (self->rank == 2 && call % 500 == 0)
            usleep(1000);
        CHECK_OK(self, sum(self, OPF_I32, 1, &held));
        CHECK(self, held == 3 * call);
    }
}

/* open-mpi/ompi#10426: ranks that only spin starve the one that they wait for. The driver confines
 * every test to two cores. */
static void more_ranks_than_cores(player *self) {
    for (int call = 0; call < 1000; call++) {
        int32_t held = self->rank;
        CHECK_OK(self, sum(self, OPF_I32, 1, &held));
        CHECK(self, held == 10);
    }
}

const scenario results[] = {
    SCENARIO(oracle, 0),
    SCENARIO(sums_in_rank_order, 0),
    SCENARIO(a_rank_uses_its_threads, 2),
    SCENARIO(random_shapes, 0),
    SCENARIO(permutations, 0),
    SCENARIO(one_order_on_every_rank, 3),
    SCENARIO(one_order_at_every_place, 4),
    SCENARIO(larger_than_the_staging, 4),
    SCENARIO(an_f16_mean_is_rounded_once, 4),
    SCENARIO(calls_back_to_back_do_not_mix, 3),
    SCENARIO(more_ranks_than_cores, 5),
    {NULL, NULL, 0},
};
