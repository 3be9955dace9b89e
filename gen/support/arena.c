#include "support/arena.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* One allocation per block, so that sanitizers see each object's bounds. */
typedef struct Block {
    struct Block *next;
    max_align_t data[];
} Block;

static Block *blocks;

void *arena_alloc(size_t bytes) {
    Block *block = calloc(1, sizeof(Block) + bytes);
    if (!block) {
        fputs("opforge-gen: error: out of memory\n", stderr);
        exit(1);
    }
    block->next = blocks;
    blocks = block;
    return block->data;
}

void *arena_reserve(void *items, size_t needed, size_t *room, size_t item_bytes) {
    if (items && needed <= *room)
        return items;
    size_t larger = needed > 2 * *room ? needed : 2 * *room;
    void *copy = arena_alloc(larger * item_bytes);
    if (items)
        memcpy(copy, items, *room * item_bytes);
    *room = larger;
    return copy;
}

void arena_release(void) {
    while (blocks) {
        Block *next = blocks->next;
        free(blocks);
        blocks = next;
    }
}
