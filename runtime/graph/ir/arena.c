#include "graph/ir/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CHUNK_BYTES = 64 * 1024, ALIGNMENT = sizeof(int64_t) };

/* A large graph spends much of its time on faults of fresh pages and misses of the TLB. So an arena
 * that has grown to LARGE_BYTES goes on in huge pages. */
enum { HUGE_PAGE = 2 << 20, LARGE_BYTES = 4 * HUGE_PAGE, LARGE_CHUNK_BYTES = 4 * HUGE_PAGE };

typedef struct opf_arena_chunk {
    struct opf_arena_chunk *next;
    size_t mapped; /* its size, or 0 if it is from calloc */
    int64_t data[];
} chunk;

static chunk *map_chunk(size_t size) {
    size = (size + HUGE_PAGE - 1) / HUGE_PAGE * HUGE_PAGE;
    char *area =
        mmap(NULL, size + HUGE_PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (area == MAP_FAILED)
        return NULL;
    const size_t skipped = -(uintptr_t)area % HUGE_PAGE;
    if (skipped)
        munmap(area, skipped);
    munmap(area + skipped + size, HUGE_PAGE - skipped);
    chunk *mapped = (chunk *)(area + skipped);
    madvise(mapped, size, MADV_HUGEPAGE); /* if it is refused, small pages serve */
    mapped->mapped = size;
    return mapped;
}

static char *add_chunk(opf_arena *arena, size_t bytes) {
    const size_t size = sizeof(chunk) + bytes;
    chunk *added = size < HUGE_PAGE ? calloc(1, size) : map_chunk(size);
    if (!added)
        opf_give_up(OPF_RESOURCE_EXHAUSTED, "out of memory for %zu bytes of a graph", bytes);
    added->next = arena->chunks;
    arena->chunks = added;
    arena->size += size;
    return (char *)added->data;
}

void *opf_arena_take(opf_arena *arena, size_t count, size_t size) {
    ptrdiff_t wanted = 0;
    if (__builtin_mul_overflow(count, size, &wanted))
        opf_give_up(OPF_RESOURCE_EXHAUSTED, "out of memory for %zu parts of a graph", count);
    const size_t bytes = ((size_t)wanted + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    if (bytes > arena->left || !arena->next) {
        const size_t room =
            arena->size < LARGE_BYTES ? CHUNK_BYTES : LARGE_CHUNK_BYTES - sizeof(chunk);
        if (bytes > room / 4)
            return add_chunk(arena, bytes);
        arena->next = add_chunk(arena, room);
        arena->left = room;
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
        if (each->mapped)
            munmap(each, each->mapped);
        else
            free(each);
    }
    *arena = (opf_arena){0};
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
