#include "collectives/scenario.h"

#include <unistd.h>

void check_failed(const player *self, const char *file, int line, const char *condition) {
    printf("%s:%d: rank %d of %d: failed: %s\n  the last error: %s\n", file, line, self->rank,
           self->size, condition, self->error.message);
    fflush(stdout);
    _exit(1);
}

static bool is_among(const char *name, char *const *names) {
    while (*names && strcmp(*names, name) != 0)
        names++;
    return *names != NULL;
}

void for_each_scenario(int size, char *const *names, void (*play)(const scenario *, void *),
                       void *argument) {
    const scenario *const lists[] = {results, sharded, failures, on_request};
    for (size_t i = 0; i < COUNT(lists); i++)
        for (const scenario *each = lists[i]; each->name; each++)
            if ((each->size == 0 || each->size == size) &&
                (is_among(each->name, names) || (lists[i] != on_request && is_among("all", names))))
                play(each, argument);
}

void play_as(opf_group *group, opf_group *spare, const scenario *what) {
    player self = {opf_group_rank(group), opf_group_size(group), group, NULL, {OPF_OK, "(none)"}};
    CHECK_OK(&self, opf_group_join(group, 120, &self.error));
    CHECK_OK(&self, opf_context_new(CPU, &self.context, &self.error));
    CHECK_OK(&self, opf_context_set_group(self.context, 0, group, &self.error));
    CHECK_OK(&self, opf_group_join(spare, 120, &self.error));
    CHECK_OK(&self, opf_context_set_group(self.context, SPARE_KEY, spare, &self.error));
    what->play(&self);
    opf_group_free(spare);
    opf_context_free(self.context);
    opf_group_free(self.group);
    if (self.rank == 0)
        printf("passed: %s on %d\n", what->name, self.size);
    fflush(stdout);
}

opf_collective_reduce_attrs sum_attrs(const player *self) {
    opf_collective_reduce_attrs attrs = OPF_COLLECTIVE_REDUCE_ATTRS_INIT;
    attrs.group_size = self->size;
    attrs.merge_op = OPF_COLLECTIVE_REDUCE_MERGE_OP_ADD;
    attrs.final_op = OPF_COLLECTIVE_REDUCE_FINAL_OP_ID;
    attrs.timeout_seconds = 120;
    return attrs;
}

opf_status reduce(player *self, const opf_collective_reduce_attrs *attrs, opf_dtype dtype,
                  int64_t length, void *data) {
    const opf_tensor *tensor = TENSOR(data, dtype, length);
    return opf_collective_reduce(self->context, tensor, attrs, tensor, &self->error);
}

opf_status sum(player *self, opf_dtype dtype, int64_t length, void *data) {
    const opf_collective_reduce_attrs attrs = sum_attrs(self);
    return reduce(self, &attrs, dtype, length, data);
}
