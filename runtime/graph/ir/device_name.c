#include "graph/ir/device_name.h"

#include <limits.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

static bool skip(const char **text, const char *prefix) {
    const bool found = strncmp(*text, prefix, strlen(prefix)) == 0;
    *text += found ? strlen(prefix) : 0;
    return found;
}

/* Each reader returns what is wrong, or NULL. */
static const char *read_word(const char **text, char *word, size_t room) {
    if (skip(text, "*"))
        return NULL;
    const size_t length = strspn(*text, LETTERS "0123456789_");
    if (strspn(*text, LETTERS) == 0)
        return "a job or type must start with a letter";
    if (length >= room)
        return "a job may have 64 characters, and a type 32";
    memcpy(word, *text, length);
    *text += length;
    return NULL;
}

static const char *read_number(const char **text, int *number) {
    if (skip(text, "*"))
        return NULL;
    if (**text < '0' || **text > '9')
        return "a replica, task or id must be a number or *";
    int64_t value = 0;
    for (; **text >= '0' && **text <= '9' && value <= INT_MAX; ++*text)
        value = value * 10 + (**text - '0');
    *number = (int)value;
    return value > INT_MAX ? "a number may be 2147483647 at most" : NULL;
}

static const char *read_device(const char **text, opf_device_name *name) {
    if (skip(text, "/device:")) {
        const char *problem = read_word(text, name->type, sizeof name->type);
        return !problem && skip(text, ":") ? read_number(text, &name->id) : problem;
    }
    const bool is_cpu = skip(text, "/cpu:") || skip(text, "/CPU:");
    if (!is_cpu && !skip(text, "/gpu:") && !skip(text, "/GPU:"))
        return "its parts must be /job:NAME, /replica:N, /task:N, /device:TYPE:N, /cpu:N or /gpu:N";
    memcpy(name->type, is_cpu ? "CPU" : "GPU", sizeof "CPU");
    return read_number(text, &name->id);
}

static const char *read_part(const char **text, opf_device_name *name, int *part) {
    if (*part = 0, skip(text, "/job:"))
        return read_word(text, name->job, sizeof name->job);
    if (*part = 1, skip(text, "/replica:"))
        return read_number(text, &name->replica);
    if (*part = 2, skip(text, "/task:"))
        return read_number(text, &name->task);
    *part = 3;
    return read_device(text, name);
}

opf_status opf_device_name_parse(const char *text, opf_device_name *name, opf_error *error) {
    *name = (opf_device_name){"", "", OPF_UNSET_PART, OPF_UNSET_PART, OPF_UNSET_PART};
    unsigned seen = 0;
    for (const char *rest = strcmp(text, "/") == 0 ? "" : text; *rest;) {
        int part = 0;
        const char *problem = read_part(&rest, name, &part);
        if (!problem && seen >> part & 1)
            problem = "each part may be given only once";
        if (problem)
            return OPF_REFUSE(error, "\"%.200s\" is no device name: %s", text, problem);
        seen |= 1U << part;
    }
    return OPF_OK;
}

opf_phrase opf_device_name_phrase(const opf_device_name *name) {
    opf_phrase phrase = {""};
    if (name->job[0])
        opf_phrase_add(&phrase, "/job:%s", name->job);
    if (name->replica != OPF_UNSET_PART)
        opf_phrase_add(&phrase, "/replica:%d", name->replica);
    if (name->task != OPF_UNSET_PART)
        opf_phrase_add(&phrase, "/task:%d", name->task);
    if (name->id != OPF_UNSET_PART)
        opf_phrase_add(&phrase, "/device:%s:%d", name->type[0] ? name->type : "*", name->id);
    else if (name->type[0])
        opf_phrase_add(&phrase, "/device:%s:*", name->type);
    return phrase;
}

bool opf_device_name_is(const opf_device_name *name, const char *type) {
    return strcmp(name->type, type) == 0;
}

static bool matches(const opf_device_name *pattern, const opf_device_name *device) {
    return (pattern->id == OPF_UNSET_PART || pattern->id == device->id) &&
           (pattern->task == OPF_UNSET_PART || pattern->task == device->task) &&
           (pattern->replica == OPF_UNSET_PART || pattern->replica == device->replica) &&
           (!pattern->type[0] || opf_device_name_is(device, pattern->type)) &&
           (!pattern->job[0] || strcmp(pattern->job, device->job) == 0);
}

bool opf_device_names_equal(const opf_device_name *a, const opf_device_name *b) {
    return matches(a, b) && matches(b, a);
}

const opf_device_name *opf_device_name_resolve(const opf_device_names *devices,
                                               const opf_device_name *pattern) {
    OPF_FOR_EACH(device, *devices)
        if (matches(pattern, device))
            return device;
    return NULL;
}
