/* Sums a vector over processes of one host. Start it once for each rank, in any order:
 *
 *     all_reduce RANK SIZE
 *
 * or without arguments under torchrun, mpirun or srun. */
#include <opforge.h>

#include <stdio.h>
#include <stdlib.h>

static opf_status sum(opf_context *context, opf_group *group, opf_error *error) {
    const int rank = opf_group_rank(group);
    float values[] = {1, (float)rank};
    const int64_t shape[] = {2};
    const opf_tensor tensor = {.data = values, .dtype = OPF_F32, .rank = 1, .shape = shape};

    opf_collective_reduce_attrs attrs = OPF_COLLECTIVE_REDUCE_ATTRS_INIT;
    attrs.group_size = opf_group_size(group);
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
    attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
    attrs.timeout_seconds = 30;
    const opf_status status = opf_collective_reduce(context, &tensor, &attrs, &tensor, error);
    if (status == OPF_OK)
        printf("rank %d has [%g, %g]\n", rank, values[0], values[1]);
    return status;
}

int main(int argc, char **argv) {
    const int rank = argc == 3 ? (int)strtol(argv[1], NULL, 10) : OPF_FROM_LAUNCHER;
    const int size = argc == 3 ? (int)strtol(argv[2], NULL, 10) : OPF_FROM_LAUNCHER;
    opf_group *group = NULL;
    opf_context *context = NULL;
    opf_error error;
    const bool failed = opf_group_new_shm("example", rank, size, &group, &error) ||
                        opf_group_join(group, 30, &error) ||
                        opf_context_new((opf_device){OPF_CPU, 0}, &context, &error) ||
                        opf_context_set_group(context, 0, group, &error) ||
                        sum(context, group, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.message);
    opf_context_free(context);
    opf_group_free(group);
    return failed;
}
