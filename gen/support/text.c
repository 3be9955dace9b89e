#include "support/text.h"

#include <ctype.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void text_append(Text *text, const char *bytes, size_t length) {
    text->bytes = arena_reserve(text->bytes, text->length + length + 1, &text->room, 1);
    memcpy(text->bytes + text->length, bytes, length);
    text->length += length;
    text->bytes[text->length] = '\0';
}

void text_add(Text *text, const char *string) {
    text_append(text, string, strlen(string));
}

const char *text_string(const Text *text) {
    return text->bytes ? text->bytes : "";
}

char *copy_string(const char *bytes, size_t length) {
    return memcpy(arena_alloc(length + 1), bytes, length);
}

char *vformat(const char *pattern, va_list args) {
    va_list again;
    va_copy(again, args);
    /* NOLINTNEXTLINE(clang-analyzer-valist.Uninitialized): it loses track of va_copy */
    int length = vsnprintf(NULL, 0, pattern, again);
    va_end(again);
    size_t bytes = length < 0 ? 1 : (size_t)length + 1;
    char *string = arena_alloc(bytes);
    vsnprintf(string, bytes, pattern, args);
    return string;
}

char *format(const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    char *string = vformat(pattern, args);
    va_end(args);
    return string;
}

static char *convert_case(const char *string, int (*convert)(int)) {
    char *copy = copy_string(string, strlen(string));
    for (char *c = copy; *c; c++)
        *c = (char)convert((unsigned char)*c);
    return copy;
}

char *lower_case(const char *string) {
    return convert_case(string, tolower);
}

char *upper_case(const char *string) {
    return convert_case(string, toupper);
}

bool equal(const char *a, const char *b) {
    return strcmp(a, b) == 0;
}

bool starts_with(const char *string, const char *prefix) {
    return strncmp(string, prefix, strlen(prefix)) == 0;
}

bool ends_with(const char *string, const char *suffix) {
    size_t length = strlen(string), tail = strlen(suffix);
    return length >= tail && equal(string + length - tail, suffix);
}

bool is_word_char(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

bool is_word(const char *string) {
    const char *end = string;
    while (is_word_char(*end))
        end++;
    return end != string && *end == '\0';
}

bool is_utf8_text(const char *bytes, size_t length) {
    static const uint32_t lowest[] = {1, 0x80, 0x800, 0x10000};
    for (size_t i = 0; i < length;) {
        uint32_t code = (unsigned char)bytes[i++];
        if ((code >= 0x80 && code < 0xC0) || code >= 0xF8)
            return false;
        size_t more = (size_t)(code >= 0xC0) + (code >= 0xE0) + (code >= 0xF0);
        if (more > 0)
            code &= 0x3FU >> more;
        for (size_t k = 0; k < more; k++, i++) {
            if (i == length || (bytes[i] & 0xC0) != 0x80)
                return false;
            code = code << 6 | (uint32_t)(bytes[i] & 0x3F);
        }
        if (code < lowest[more] || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF))
            return false;
    }
    return true;
}

int strings_find(Strings strings, const char *string) {
    for (size_t i = 0; i < strings.count; i++)
        if (equal(strings.items[i], string))
            return (int)i;
    return -1;
}

bool strings_have(Strings strings, const char *string) {
    return strings_find(strings, string) >= 0;
}

static int compare_strings(const void *a, const void *b) {
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

bool sorted_strings_have(Strings strings, const char *string) {
    return strings.count > 0 &&
           bsearch(&string, strings.items, strings.count, sizeof(string), compare_strings);
}

void strings_sort_unique(Strings *strings) {
    if (strings->count == 0)
        return;
    qsort(strings->items, strings->count, sizeof(*strings->items), compare_strings);
    size_t kept = 1;
    for (size_t i = 1; i < strings->count; i++)
        if (!equal(strings->items[i], strings->items[kept - 1]))
            strings->items[kept++] = strings->items[i];
    strings->count = kept;
}

const char *strings_join(Strings strings, const char *separator) {
    Text text = {0};
    for (size_t i = 0; i < strings.count; i++) {
        text_add(&text, i > 0 ? separator : "");
        text_add(&text, strings.items[i]);
    }
    return text_string(&text);
}

enum { LONGEST_SUGGESTION = 64 };

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool same_letter(char a, char b) {
    return tolower((unsigned char)a) == tolower((unsigned char)b);
}

/* Edits between two words, ignoring case; a swap of neighbours is one edit. */
static size_t edit_distance(const char *a, const char *b) {
    size_t rows = strlen(a), columns = strlen(b);
    if (rows > LONGEST_SUGGESTION || columns > LONGEST_SUGGESTION)
        return SIZE_MAX;
    size_t cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1] = {{0}};
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            if (i == 0 || j == 0) {
                cost[i][j] = i + j;
                continue;
            }
            size_t best = smaller(cost[i - 1][j], cost[i][j - 1]) + 1;
            best = smaller(best, cost[i - 1][j - 1] + !same_letter(a[i - 1], b[j - 1]));
            if (i > 1 && j > 1 && same_letter(a[i - 1], b[j - 2]) &&
                same_letter(a[i - 2], b[j - 1]))
                best = smaller(best, cost[i - 2][j - 2] + 1);
            cost[i][j] = best;
        }
    }
    return cost[rows][columns];
}

const char *closest_word(const char *word, Strings choices) {
    const char *closest = NULL;
    size_t too_far = (strlen(word) + 1) / 3 + 1;
    for (size_t i = 0; i < choices.count; i++) {
        size_t distance = edit_distance(word, choices.items[i]);
        if (distance < too_far) {
            too_far = distance;
            closest = choices.items[i];
        }
    }
    return closest;
}
