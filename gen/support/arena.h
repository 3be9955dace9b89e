/* Memory that lives until the process ends, and lists that grow in it. */
#ifndef GEN_SUPPORT_ARENA_H
#define GEN_SUPPORT_ARENA_H

#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/* A growing array; all zeros is empty. Growth moves the items. */
#define LIST(type)    \
    struct {          \
        type *items;  \
        size_t count; \
        size_t room;  \
    }

/* NOLINTBEGIN(bugprone-sizeof-expression): the items of some lists are pointers */
#define PUSH(list, ...)                                                                      \
    ((list).items =                                                                          \
         arena_reserve((list).items, (list).count + 1, &(list).room, sizeof(*(list).items)), \
     (list).items[(list).count++] = (__VA_ARGS__))
/* NOLINTEND(bugprone-sizeof-expression) */

/* Zeroed memory. Exits if there is none. */
void *arena_alloc(size_t bytes);

/* Returns `items`, or a larger copy of it, with room for `needed` items. */
void *arena_reserve(void *items, size_t needed, size_t *room, size_t item_bytes);

void arena_release(void);

#endif
