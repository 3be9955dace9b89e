#include "graph/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CHUNK_BYTES = 64 * 1024, ALIGNMENT = sizeof(int64_t) };

typedef struct opf_arena_chunk {
    struct opf_arena_chunk *next;
    int64_t data[];
} chunk;

static char *add_chunk(opf_arena *arena, size_t bytes) {
    chunk *added = calloc(1, sizeof *added + bytes);
    if (!added)
        opf_give_up(OPF_RESOURCE_EXHAUSTED, "out of memory for %zu bytes of a graph", bytes);
    added->next = arena->chunks;
    arena->chunks = added;
    return (char *)added->data;
}

void *opf_arena_take(opf_arena *arena, size_t count, size_t size) {
    ptrdiff_t wanted = 0;
    if (__builtin_mul_overflow(count, size, &wanted))
        opf_give_up(OPF_RESOURCE_EXHAUSTED, "out of memory for %zu parts of a graph", count);
    const size_t bytes = ((size_t)wanted + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > CHUNK_BYTES / 4)
        return add_chunk(arena, bytes);
    if (bytes > arena->left || !arena->next) {
        arena->next = add_chunk(arena, CHUNK_BYTES);
        arena->left = CHUNK_BYTES;
    }
    arena->left -= bytes;
    arena->next += bytes;
    return arena->next - bytes;
}

static void *copy_into(size_t room, opf_arena *arena, const void *data, size_t size) {
    void *copy = opf_arena_take(arena, room, 1);
    return size ? memcpy(copy, data, size) : copy;
}

void *opf_arena_copy(opf_arena *arena, const void *data, size_t size) {
    return copy_into(size, arena, data, size);
}

char *opf_arena_substring(opf_arena *arena, const char *text, size_t length) {
    return copy_into(length + 1, arena, text, length);
}

char *opf_arena_string(opf_arena *arena, const char *text) {
    return text ? opf_arena_substring(arena, text, strlen(text)) : NULL;
}

void opf_arena_free(opf_arena *arena) {
    for (chunk *each = arena->chunks, *next = NULL; each; each = next) {
        next = each->next;
        free(each);
    }
    *arena = (opf_arena){NULL, NULL, 0};
}

void *opf_arena_grow(opf_arena *arena, void *items, uint32_t count, uint32_t *room, size_t size) {
    if (count < *room)
        return items;
    items = copy_into((count ? 2 * (size_t)count : 1) * size, arena, items, count * size);
    *room = count ? 2 * count : 1;
    return items;
}

typedef struct opf_hash_entry {
    const void *key; /* NULL if the entry is free */
    void *value;
    uint32_t size, hash;
} entry;

static uint32_t hash_of(const unsigned char *key, size_t size) {
    uint64_t hash = 0xCBF29CE484222325U; /* FNV-1a */
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ key[i]) * 0x100000001B3U;
    return (uint32_t)(hash ^ hash >> 32);
}

static entry *probe(const opf_hash_table *table, const void *key, size_t size, uint32_t hash) {
    for (size_t i = hash;; i++) {
        entry *found = &table->entries[i & (table->room - 1)];
        if (!found->key ||
            (found->hash == hash && found->size == size && memcmp(found->key, key, size) == 0))
            return found;
    }
}

void **opf_hash_place(opf_arena *arena, opf_hash_table *table, const void *key, size_t size) {
    if (2 * table->count >= table->room) {
        const size_t room = table->room ? 2 * table->room : 8;
        const opf_hash_table larger = {OPF_NEW_IN(arena, entry, room), table->count, room};
        for (size_t i = 0; i < table->room; i++) {
            const entry *old = &table->entries[i];
            if (old->key)
                *probe(&larger, old->key, old->size, old->hash) = *old;
        }
        *table = larger;
    }
    const uint32_t hash = hash_of(key, size);
    entry *found = probe(table, key, size, hash);
    if (!found->key) {
        *found = (entry){opf_arena_copy(arena, key, size), NULL, (uint32_t)size, hash};
        table->count++;
    }
    return &found->value;
}

void *opf_hash_find(const opf_hash_table *table, const void *key, size_t size) {
    return table->room ? probe(table, key, size, hash_of(key, size))->value : NULL;
}

static char *extend(opf_text_buffer *text, size_t size) {
    if (text->length + size >= text->room) {
        text->room = 2 * (text->length + size) + 1;
        text->data = copy_into(text->room, text->arena, text->data, text->length);
    }
    text->length += size;
    text->data[text->length] = '\0';
    return text->data + text->length - size;
}

void opf_text_add_bytes(opf_text_buffer *text, const void *bytes, size_t size) {
    char *end = extend(text, size);
    if (size)
        memcpy(end, bytes, size);
}

void opf_text_add(opf_text_buffer *text, const char *string) {
    opf_text_add_bytes(text, string, strlen(string));
}

void opf_text_format(opf_text_buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    const size_t size = (size_t)vsnprintf(NULL, 0, format, arguments);
    va_end(arguments);
    char *end = extend(text, size);
    va_start(arguments, format);
    vsnprintf(end, size + 1, format, arguments);
    va_end(arguments);
}
