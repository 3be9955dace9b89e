/* Buffers that make any access outside them fail: by a fault, or by damaging a canary. */
#ifndef TESTS_SUPPORT_GUARDED_H
#define TESTS_SUPPORT_GUARDED_H

#include <stdbool.h>
#include <stddef.h>

typedef enum placement {
    BEFORE_GUARD_PAGE,
    AFTER_GUARD_PAGE,
    AT_ODD_OFFSET, /* aligned for one element, and for nothing wider */
    PLACEMENT_COUNT
} placement;

typedef struct guarded {
    char *data;
    size_t bytes;
    char *first_page, *end; /* the accessible pages */
} guarded;

#define CANARY 0xA5

/* Every byte, of the data too, starts as CANARY. */
guarded guarded_new(size_t bytes, size_t alignment, placement where);
bool guarded_is_intact(const guarded *buffer);
void guarded_free(guarded *buffer);

#endif
