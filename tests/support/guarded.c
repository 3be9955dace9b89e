#include "support/guarded.h"

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Mapping is slow beside a small test, so freed mappings are kept for the next of their size. */
static guarded spare[64];
static size_t spare_count;

static guarded map_pages(size_t size, size_t page) {
    for (size_t i = 0; i < spare_count; i++) {
        const guarded found = spare[i];
        if ((size_t)(found.end - found.first_page) == size) {
            spare[i] = spare[--spare_count];
            return found;
        }
    }
    char *all = mmap(NULL, size + 2 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (all == MAP_FAILED || mprotect(all + page, size, PROT_READ | PROT_WRITE) != 0)
        abort();
    return (guarded){.first_page = all + page, .end = all + page + size};
}

guarded guarded_new(size_t bytes, size_t alignment, placement where) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), offset = 3 * alignment;
    const size_t size = (bytes + offset + page) / page * page;
    guarded buffer = map_pages(size, page);
    memset(buffer.first_page, CANARY, size);
    buffer.bytes = bytes;
    buffer.data = where == BEFORE_GUARD_PAGE
                      ? buffer.end - bytes
                      : buffer.first_page + (where == AT_ODD_OFFSET) * offset;
    return buffer;
}

static bool is_canary(const char *from, const char *to) {
    return from == to || (*from == (char)CANARY && memcmp(from, from + 1, to - from - 1) == 0);
}

bool guarded_is_intact(const guarded *buffer) {
    return is_canary(buffer->first_page, buffer->data) &&
           is_canary(buffer->data + buffer->bytes, buffer->end);
}

void guarded_free(guarded *buffer) {
    const size_t page = (size_t)sysconf(_SC_PAGESIZE), size = buffer->end - buffer->first_page;
    if (size <= 8 * page && spare_count < sizeof spare / sizeof *spare)
        spare[spare_count++] = *buffer;
    else
        munmap(buffer->first_page - page, size + 2 * page);
}
