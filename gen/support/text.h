/* Strings and lists of strings, all held by the arena. */
#ifndef GEN_SUPPORT_TEXT_H
#define GEN_SUPPORT_TEXT_H

#include "support/arena.h"

#include <stdarg.h>
#include <stdbool.h>

#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

/* A growing string; all zeros is empty. */
typedef struct {
    char *bytes;
    size_t length;
    size_t room;
} Text;

void text_append(Text *text, const char *bytes, size_t length);
void text_add(Text *text, const char *string);
const char *text_string(const Text *text);

char *copy_string(const char *bytes, size_t length);
char *format(const char *pattern, ...) PRINTF_LIKE(1, 2);
char *vformat(const char *pattern, va_list args) PRINTF_LIKE(1, 0);
char *lower_case(const char *string);
char *upper_case(const char *string);

bool equal(const char *a, const char *b);
bool starts_with(const char *string, const char *prefix);
bool ends_with(const char *string, const char *suffix);
bool is_word_char(char c);
bool is_word(const char *string);                    /* [A-Za-z0-9_]+ */
bool is_utf8_text(const char *bytes, size_t length); /* valid, and without NUL */

typedef LIST(const char *) Strings;

#define WORDS(...)                                                                       \
    ((Strings){(const char *[]){__VA_ARGS__}, COUNT_OF(((const char *[]){__VA_ARGS__})), \
               COUNT_OF(((const char *[]){__VA_ARGS__}))})

int strings_find(Strings strings, const char *string); /* -1 if absent */
bool strings_have(Strings strings, const char *string);
bool sorted_strings_have(Strings strings, const char *string);
void strings_sort_unique(Strings *strings);
const char *strings_join(Strings strings, const char *separator);

/* The choice that `word` is most likely a misspelling of, or NULL. */
const char *closest_word(const char *word, Strings choices);

#endif
