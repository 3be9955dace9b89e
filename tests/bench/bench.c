/* Times BiasAdd beside memcpy and BiasAddGrad beside a plain read, on one thread, through the
 * public API. Usage: bench OUT.tsv */
#include "timing.h"

#include <inttypes.h>
#include <stdio.h>

enum { BATCHES = 15 };

typedef struct shape {
    bool channels_first;
    int rank;
    int64_t sizes[4];
} shape;

static const shape shapes[] = {
    {false, 4, {32, 56, 56, 64}}, {false, 4, {8, 224, 224, 3}}, {false, 4, {1, 7, 7, 512}},
    {false, 2, {512, 768}},       {false, 2, {1, 4096}},        {false, 2, {65536, 10}},
    {true, 4, {32, 64, 56, 56}},  {true, 4, {8, 3, 224, 224}},  {true, 4, {32, 512, 7, 7}},
    {true, 4, {1, 256, 14, 14}},
};

static const struct {
    const char *name;
    void (*ours)(void *), (*limit)(void *);
} ops[] = {{"BiasAdd", run_bias_add, run_memcpy},
           {"BiasAddGrad", run_bias_add_grad, run_plain_read}};

static void measure(FILE *table, size_t op, opf_dtype dtype, const shape *s) {
    workload work = workload_new(dtype, s->channels_first, s->rank, s->sizes, 1);
    candidate pair[] = {{"opforge", ops[op].ours, &work, 0, 0},
                        {"limit", ops[op].limit, &work, 0, 0}};
    time_in_turn(pair, 2, BATCHES);
    workload_free(&work);

    char sizes[96];
    for (int axis = 0, length = 0; axis < s->rank; axis++)
        length += sprintf(sizes + length, "%s%" PRId64, axis ? "x" : "", s->sizes[axis]);
    const char *layout = s->channels_first ? "NCHW" : "NHWC", *type = opf_dtype_name(dtype);
    for (size_t i = 0; i < 2; i++)
        fprintf(table, "%s\t%s\t%s\t%s\t1\t%s\t%.0f\n", ops[op].name, type, layout, sizes,
                pair[i].name, pair[i].ns);
    printf("%-12s%-6s%-6s%-13s%10.2f%10.2f%8.2f%7.0f%%\n", ops[op].name, type, layout, sizes,
           pair[0].ns / 1e3, pair[1].ns / 1e3, pair[0].ns / pair[1].ns, pair[0].spread * 100);
}

int main(int argc, char **argv) {
    FILE *table = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!table) {
        fputs("Usage: bench OUT.tsv\n", stderr);
        return 2;
    }
    const char *isa = NULL;
    opf_error error;
    must(opf_cpu_isa(&isa, &error), &error);
    printf("One thread, %s. The limit is memcpy for BiasAdd and a plain read for BiasAddGrad.\n",
           isa);
    printf("%-37s%10s%10s%8s%8s\n", "", "ours, us", "limit, us", "ratio", "spread");
    fputs("op\tdtype\tlayout\tshape\tthreads\timpl\tns\n", table);
    const opf_dtype dtypes[] = {OPF_F32, OPF_BF16, OPF_F16};
    for (size_t op = 0; op < sizeof ops / sizeof *ops; op++)
        for (size_t dtype = 0; dtype < sizeof dtypes / sizeof *dtypes; dtype++)
            for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
                measure(table, op, dtypes[dtype], &shapes[i]);
    return fclose(table) != 0;
}
