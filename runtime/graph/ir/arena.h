/* Memory that is freed all at once, and the containers that live in it. All start as zeros.
 * Running out of memory ends the attempt. */
#ifndef OPF_GRAPH_IR_ARENA_H
#define OPF_GRAPH_IR_ARENA_H

#include "graph/ir/attempt.h"

#include <stdint.h>

typedef struct opf_arena {
    struct opf_arena_chunk *chunks;
    char *next;
    size_t left, size;
} opf_arena;

/* The memory is zeroed. */
void *opf_arena_take(opf_arena *arena, size_t count, size_t size) __attribute__((returns_nonnull));
void *opf_arena_copy(opf_arena *arena, const void *data, size_t size)
    __attribute__((returns_nonnull));
void opf_arena_free(opf_arena *arena);

/* Both add a NUL. The second gives NULL for NULL. */
char *opf_arena_substring(opf_arena *arena, const char *text, size_t length)
    __attribute__((returns_nonnull));
char *opf_arena_string(opf_arena *arena, const char *text);

#define OPF_NEW_IN(arena, type, count) ((type *)opf_arena_take(arena, count, sizeof(type)))

#define OPF_LIST_OF(type)     \
    struct {                  \
        type *items;          \
        uint32_t count, room; \
    }

/* Returns items, or a copy that has room for one more. */
void *opf_arena_grow(opf_arena *arena, void *items, uint32_t count, uint32_t *room, size_t size)
    __attribute__((returns_nonnull));

#define OPF_APPEND_TO(arena, list, ...)                                                \
    do {                                                                               \
        const __typeof__(*(list).items) appended_ = __VA_ARGS__;                       \
        (list).items = opf_arena_grow(arena, (list).items, (list).count, &(list).room, \
                                      sizeof(__typeof__(appended_)));                  \
        (list).items[(list).count++] = appended_;                                      \
    } while (0)

/* Declares item as a pointer to each item in turn. */
#define OPF_FOR_EACH(item, list)                         \
    for (__typeof__(&*(list).items) item = (list).items; \
         (item) && (item) < (list).items + (list).count; (item)++)

/* A hash table from bytes to a pointer. */
typedef struct opf_hash_table {
    struct opf_hash_entry *entries;
    size_t count, room;
} opf_hash_table;

/* The place of the key's pointer, which is NULL at first, until the next call. Copies the key. */
void **opf_hash_place(opf_arena *arena, opf_hash_table *table, const void *key, size_t size);

/* NULL if the key is absent. */
void *opf_hash_find(const opf_hash_table *table, const void *key, size_t size);

/* Text, or any bytes, always followed by a NUL once something was added. */
typedef struct opf_text_buffer {
    opf_arena *arena;
    char *data;
    size_t length, room;
} opf_text_buffer;

void opf_text_add_bytes(opf_text_buffer *text, const void *bytes, size_t size);
void opf_text_add(opf_text_buffer *text, const char *string);
OPF_PRINTF(2) void opf_text_format(opf_text_buffer *text, const char *format, ...);

#endif
