#include "emit/template.h"

#include <string.h>

#define EMIT "opf_emit_"

/* Adds to a Lua string literal that is open. */
static void add_escaped(Text *code, const char *start, const char *end) {
    for (const char *c = start; c < end; c++) {
        if (*c == '"' || *c == '\\')
            text_add(code, "\\");
        text_append(code, c, 1);
    }
}

/* The parenthesis that closes the one at `open`, or NULL if none does before `end`. */
static const char *closing_parenthesis(const char *open, const char *end) {
    int depth = 0;
    for (const char *c = open; c < end;) {
        depth += (*c == '(') - (*c == ')');
        if (depth == 0)
            return c;
        const char *after_string = skip_string(c);
        c = after_string == c ? c + 1 : after_string;
    }
    return NULL;
}

/* Translates the `$(...)` at `start`, and returns its end. */
static const char *add_expression(lua_State *L, Text *code, const char *start, const char *end,
                                  Place line) {
    const char *inside = start + 2, *close = closing_parenthesis(start + 1, end);
    if (!close || inside + strspn(inside, " \t") == close) {
        line.offset = (size_t)(start - line.source->text);
        line.length = 2;
        sandbox_raise(
            L, NULL,
            (Diagnostic){.place = line,
                         .message = close ? "'$()' is empty" : "'$(' is not closed on its line",
                         .hint = "write '$$(' for a literal '$('"});
    }
    text_add(code, "\",\"");
    add_escaped(code, inside, close);
    text_add(code, "\",(");
    text_append(code, inside, (size_t)(close - inside));
    text_add(code, "),\"");
    return close + 1;
}

static void add_line(lua_State *L, Text *code, const char *start, const char *end, Place line) {
    const char *c = start + strspn(start, " \t");
    if (c[0] == '%' && c[1] != '%') {
        text_append(code, c + 1, (size_t)(end - c - 1));
        return;
    }
    text_add(code, EMIT "(\"");
    add_escaped(code, start, c);
    for (c += *c == '%'; c < end;) {
        if (starts_with(c, "$$(")) {
            text_add(code, "$(");
            c += 3;
        } else if (starts_with(c, "$(")) {
            c = add_expression(L, code, c, end, line);
        } else {
            add_escaped(code, c, c + 1);
            c++;
        }
    }
    text_add(code, "\\n\");");
}

void template_load(lua_State *L, const Source *source) {
    Text code = {0};
    text_add(&code, "local " EMIT ", _ENV = ...; ");
    Place line = {.source = source};
    for (const char *start = source->text; *start;) {
        const char *end = start + strcspn(start, "\n");
        if (line.line++ > 0)
            text_add(&code, "\n");
        add_line(L, &code, start, end, line);
        start = *end ? end + 1 : end;
    }
    sandbox_load(L, source, text_string(&code));
}
