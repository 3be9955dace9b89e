#include "lua/diagnostics.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum { MAX_SHOWN = 20, MAX_QUOTED_BYTES = 200 };

static const char *current_op;
static Strings shown;
static size_t errors;
static bool overflowed;

void report_about(const char *op_name) {
    current_op = op_name;
}

size_t error_count(void) {
    return errors;
}

bool too_many_errors(void) {
    return overflowed;
}

static bool continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

static const char *line_start(Place place) {
    const char *text = place.source->text;
    for (int line = 1; line < place.line && text; line++) {
        text = strchr(text, '\n');
        text = text ? text + 1 : NULL;
    }
    return text;
}

static void add_caret(Text *out, const char *line, const char *caret, const char *end) {
    text_add(out, "      | ");
    for (const char *c = line; c < end; c++) {
        if (continues_character(*c))
            continue;
        if (c < caret)
            text_add(out, *c == '\t' ? "\t" : " ");
        else
            text_add(out, c == caret ? "^" : "~");
    }
}

/* Returns whether a caret was drawn; its line is then left open for a hint. */
static bool add_quote(Text *out, Place place) {
    const char *start = place.source && place.line > 0 ? line_start(place) : NULL;
    if (!start || !*start)
        return false;
    const char *end = start + strcspn(start, "\n");
    const char *caret = place.length > 0 ? place.source->text + place.offset : start;
    if (end - start > MAX_QUOTED_BYTES && caret - start > MAX_QUOTED_BYTES / 2)
        start = caret - MAX_QUOTED_BYTES / 2;
    if (end - start > MAX_QUOTED_BYTES)
        end = start + MAX_QUOTED_BYTES;
    while (continues_character(*start))
        start++;
    while (continues_character(*end))
        end++;
    text_add(out, format("%5d | %.*s\n", place.line, (int)(end - start), start));
    if (place.length > 0)
        add_caret(out, start, caret, caret + place.length < end ? caret + place.length : end);
    return place.length > 0;
}

static const char *describe(Place place) {
    if (!place.source)
        return "opforge-gen";
    return place.line > 0 ? format("%s:%d", place.source->path, place.line) : place.source->path;
}

static const char *render(Diagnostic diagnostic) {
    Text out = {0};
    text_add(&out,
             format("%s: error: %s%s%s\n", describe(diagnostic.place), current_op ? current_op : "",
                    current_op ? ": " : "", diagnostic.message));
    if (add_quote(&out, diagnostic.place))
        text_add(&out, diagnostic.hint ? format(" %s\n", diagnostic.hint) : "\n");
    else if (diagnostic.hint)
        text_add(&out, format("      = %s\n", diagnostic.hint));
    if (diagnostic.choices)
        text_add(&out, format("      = valid choices: %s\n", diagnostic.choices));
    if (diagnostic.origin.source) {
        text_add(&out, format("%s: note: raised here\n", describe(diagnostic.origin)));
        if (add_quote(&out, diagnostic.origin))
            text_add(&out, "\n");
    }
    for (size_t i = 0; i < out.length; i++)
        if (iscntrl((unsigned char)out.bytes[i]) && out.bytes[i] != '\n' && out.bytes[i] != '\t')
            out.bytes[i] = '?';
    return text_string(&out);
}

void report(Diagnostic diagnostic) {
    errors++;
    if (overflowed)
        return;
    const char *text = render(diagnostic);
    if (strings_have(shown, text))
        return;
    if (shown.count == MAX_SHOWN) {
        fprintf(stderr, "opforge-gen: stopping after %d errors\n", MAX_SHOWN);
        overflowed = true;
        return;
    }
    PUSH(shown, text);
    fputs(text, stderr);
}

void report_error(Place place, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    report((Diagnostic){.place = place, .message = vformat(pattern, args)});
    va_end(args);
}

const char *did_you_mean(const char *word, Strings choices) {
    const char *closest = closest_word(word, choices);
    return closest ? format("did you mean '%s'?", closest) : NULL;
}

Diagnostic with_choices(Diagnostic diagnostic, const char *word, Strings choices) {
    diagnostic.hint = did_you_mean(word, choices);
    diagnostic.choices = choices.count > 0 ? strings_join(choices, ", ") : NULL;
    return diagnostic;
}

void report_unknown(Place place, const char *word, Strings choices, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    Diagnostic diagnostic = {.place = place, .message = vformat(pattern, args)};
    va_end(args);
    report(with_choices(diagnostic, word, choices));
}
