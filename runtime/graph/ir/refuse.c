/* Messages about a graph, and the checks that its entry points share. */
#include "graph/ir.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

opf_phrase opf_ir_position_phrase(const char *source, opf_ir_position position) {
    enum { LONGEST = 160 };
    opf_phrase phrase = {""};
    if (!source || !position.line)
        return phrase;
    const char *tail = source + (strlen(source) > LONGEST ? strlen(source) - LONGEST : 0);
    while ((*tail & 0xC0) == 0x80) /* never split a UTF-8 character */
        tail++;
    opf_phrase_add(&phrase, "%s%s:%u:%u: ", tail > source ? "..." : "", tail, position.line,
                   position.column);
    return phrase;
}

opf_phrase opf_ir_type_phrase(const opf_tensor *type) {
    opf_phrase phrase = {""};
    opf_phrase_add(&phrase, "%s%s", opf_dtype_name(type->dtype), opf_shape_of(type).text);
    return phrase;
}

opf_phrase opf_ir_functions_phrase(const opf_graph *graph) {
    opf_phrase names = {""};
    OPF_FOR_EACH(function, graph->functions)
        if (*function != graph->unfinished)
            opf_phrase_add_item(&names, (*function)->name);
    return names.text[0] ? names : (opf_phrase){"none"};
}

void opf_ir_pass_on(const opf_graph *graph, opf_ir_position position, const opf_error *why) {
    opf_give_up(why->status, "%s%s", opf_ir_position_phrase(graph->source, position).text,
                why->message);
}

void opf_ir_refuse(const opf_graph *graph, opf_ir_position position, const char *format, ...) {
    opf_error why = {.status = OPF_INVALID_ARGUMENT};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(why.message, sizeof why.message, format, arguments);
    va_end(arguments);
    opf_ir_pass_on(graph, position, &why);
}

void opf_ir_require_whole(const opf_graph *graph) {
    OPF_INSIST(graph, "the graph is NULL");
    if (graph->unfinished)
        opf_give_up(OPF_FAILED_PRECONDITION, "function %s is unfinished: call opf_function_end",
                    graph->unfinished->name);
}

const opf_function *opf_ir_require_function(const opf_graph *graph, const char *name) {
    opf_ir_require_whole(graph);
    OPF_INSIST(name, "the function's name is NULL");
    const opf_function *found = opf_hash_find(&graph->by_name, name, strlen(name));
    if (found)
        return found;
    opf_give_up(OPF_NOT_FOUND, "unknown function '%s'; the graph has %s", name,
                opf_ir_functions_phrase(graph).text);
}

void opf_ir_check_name(const opf_graph *graph, opf_ir_position position, const char *name,
                       size_t length) {
    bool fits = length > 0 && length <= OPF_MAX_GRAPH_NAME;
    for (size_t i = 0; fits && i < length; i++)
        fits = (name[i] >= 'a' && name[i] <= 'z') || (name[i] >= 'A' && name[i] <= 'Z') ||
               name[i] == '_' || (i > 0 && name[i] >= '0' && name[i] <= '9');
    if (!fits)
        opf_ir_refuse(graph, position,
                      "'%.*s' is no name: a name is 1 to %d ASCII letters, digits and underscores, "
                      "and does not start with a digit",
                      length < 60 ? (int)length : 60, name, OPF_MAX_GRAPH_NAME);
}
