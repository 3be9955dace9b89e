/* The CPU behind the device interface. */
#include "core/call.h"
#include "cpu/kernel.h"
#include "cpu/parallel.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { HUGE_PAGE_BYTES = 2 << 20 };

static opf_status count_devices(int *count, opf_error *error) {
    (void)error;
    *count = 1;
    return OPF_OK;
}

static opf_status describe(int index, char *text, size_t size, opf_error *error) {
    (void)index;
    const char *isa = NULL;
    OPF_TRY(opf_cpu_isa(&isa, error));
    const size_t threads = opf_context_threads(NULL);
    snprintf(text, size, "%s, %zu thread%s", isa, threads, threads == 1 ? "" : "s");
    return OPF_OK;
}

/* Weights are read faster from huge pages, which Linux often gives only on request. */
static opf_status allocate(int index, size_t bytes, void **data, opf_error *error) {
    (void)index;
    if (posix_memalign(data, OPF_CACHE_LINE, bytes ? bytes : 1) != 0)
        return OPF_FAIL(error, OPF_RESOURCE_EXHAUSTED, "cannot allocate %zu bytes", bytes);
    const size_t before = -(uintptr_t)*data % HUGE_PAGE_BYTES;
    if (bytes >= 2 * HUGE_PAGE_BYTES)
        madvise((char *)*data + before, (bytes - before) / HUGE_PAGE_BYTES * HUGE_PAGE_BYTES,
                MADV_HUGEPAGE);
    return OPF_OK;
}

static void release(int index, void *data) {
    (void)index;
    free(data);
}

static opf_status copy(opf_context *context, const opf_tensor *from, const opf_tensor *to,
                       size_t bytes, opf_error *error) {
    (void)context, (void)error;
    memcpy(to->data, from->data, bytes);
    return OPF_OK;
}

static opf_status wait_for_work(opf_context *context, opf_error *error) {
    (void)context, (void)error;
    return OPF_OK;
}

static opf_status launch(const opf_call *call, opf_error *error) {
    if (!call->op->cpu)
        return OPF_FAIL(error, OPF_UNIMPLEMENTED, "%s: its spec leaves cpu out of its devices",
                        call->op->name);
    return call->op->cpu->run(call, error);
}

const opf_device_ops opf_cpu_device = {.count = count_devices,
                                       .describe = describe,
                                       .allocate = allocate,
                                       .release = release,
                                       .copy = copy,
                                       .sync = wait_for_work,
                                       .launch = launch};
