#include "core/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

const char *opf_version(void) {
    return OPF_VERSION;
}

const char *opf_status_name(opf_status status) {
    static const char *const names[] = {
        [OPF_OK] = "ok",
        [OPF_INVALID_ARGUMENT] = "invalid argument",
        [OPF_NOT_FOUND] = "not found",
        [OPF_ALREADY_EXISTS] = "already exists",
        [OPF_UNIMPLEMENTED] = "unimplemented",
        [OPF_UNAVAILABLE] = "unavailable",
        [OPF_RESOURCE_EXHAUSTED] = "resource exhausted",
        [OPF_DEADLINE_EXCEEDED] = "deadline exceeded",
        [OPF_CANCELLED] = "cancelled",
        [OPF_FAILED_PRECONDITION] = "failed precondition",
        [OPF_INTERNAL] = "internal error",
    };
    return (size_t)status < OPF_COUNT(names) ? names[status] : "unknown status";
}

static void append(char *text, size_t size, const char *format, va_list arguments) {
    const size_t used = strlen(text);
    const int wanted = vsnprintf(text + used, size - used, format, arguments);
    if (wanted < 0 || (size_t)wanted < size - used)
        return;
    size_t cut = size - sizeof "...";
    while (cut > 0 && (text[cut] & 0xC0) == 0x80) /* never split a UTF-8 character */
        cut--;
    memcpy(text + cut, "...", sizeof "...");
}

void opf_error_set(opf_error *error, opf_status status, const char *format, ...) {
    if (!error)
        return;
    opf_error fresh = {status, ""}; /* an argument may be the old message */
    va_list arguments;
    va_start(arguments, format);
    append(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
}

void opf_phrase_add(opf_phrase *phrase, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    append(phrase->text, sizeof phrase->text, format, arguments);
    va_end(arguments);
}

void opf_phrase_add_item(opf_phrase *phrase, const char *item) {
    opf_phrase_add(phrase, "%s%s", phrase->text[0] ? ", " : "", item);
}
