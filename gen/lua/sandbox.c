#include "lua/sandbox.h"

#include "lua/locate.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

enum { HOOK_PERIOD = 1000, MAX_FRAMES_SEARCHED = 200 };

typedef struct {
    size_t memory_used, memory_limit;
    int64_t instructions_left, instruction_limit;
    bool running; /* outside a run a failed allocation would abort Lua, so no limit holds there */
    bool out_of_memory;
    Diagnostic raised; /* the details of the last sandbox_raise */
    const char *raised_word;
    Diagnostic failure;
} Sandbox;

static Sandbox *sandbox_of(lua_State *L) {
    void *sandbox = NULL;
    lua_getallocf(L, &sandbox);
    return sandbox;
}

static void *allocate(void *context, void *block, size_t old_size, size_t new_size) {
    Sandbox *sandbox = context;
    size_t held = block ? old_size : 0;
    size_t others = sandbox->memory_used - held;
    if (new_size == 0) {
        free(block);
        sandbox->memory_used = others;
        return NULL;
    }
    if (sandbox->running && new_size > held && others + new_size > sandbox->memory_limit)
        return NULL;
    void *resized = realloc(block, new_size);
    if (resized)
        sandbox->memory_used = others + new_size;
    return resized;
}

void sandbox_charge(lua_State *L, size_t instructions) {
    Sandbox *sandbox = sandbox_of(L);
    sandbox->instructions_left -= (int64_t)instructions;
    if (sandbox->running && sandbox->instructions_left < 0)
        sandbox_error(L, NULL,
                      "stopped at the limit of %lld instructions: is there an endless loop?",
                      (long long)sandbox->instruction_limit);
}

static void count_instructions(lua_State *L, lua_Debug *event) {
    (void)event;
    sandbox_charge(L, HOOK_PERIOD);
}

bool sandbox_exhausted(lua_State *L, int status) {
    Sandbox *sandbox = sandbox_of(L);
    if (status == LUA_ERRMEM)
        sandbox->out_of_memory = true;
    return sandbox->out_of_memory || sandbox->instructions_left < 0;
}

lua_State *sandbox_open(size_t memory_mib) {
    Sandbox *sandbox = arena_alloc(sizeof(Sandbox));
    sandbox->memory_limit = memory_mib << 20;
    lua_State *L = lua_newstate(allocate, sandbox);
    if (!L) {
        report_error(NOWHERE, "out of memory");
        exit(1);
    }
    return L;
}

void sandbox_close(lua_State *L) {
    sandbox_watch(NULL, 0);
    lua_close(L);
}

static const char *volatile timeout_message;

static void on_timeout(int signal_number) {
    (void)signal_number;
    ssize_t written = write(STDERR_FILENO, timeout_message, strlen(timeout_message));
    (void)written;
    _exit(1); /* nothing has been written to the output folder yet */
}

void sandbox_watch(const Source *source, int seconds) {
    if (seconds > 0) {
        timeout_message = format("%s: error: stopped at the limit of %d seconds of CPU time: is "
                                 "there an endless loop, or a very slow string pattern?\n",
                                 source->path, seconds);
        struct sigaction action = {.sa_handler = on_timeout};
        sigaction(SIGVTALRM, &action, NULL);
    }
    struct itimerval timer = {.it_value.tv_sec = seconds};
    setitimer(ITIMER_VIRTUAL, &timer, NULL);
}

static bool nests_too_deeply(lua_State *L, const char *code, size_t length) {
    const bool overflows = luaL_loadbufferx(L, code, length, "=", "t") != LUA_OK &&
                           lua_isstring(L, -1) && equal(lua_tostring(L, -1), "C stack overflow");
    lua_pop(L, 1);
    return overflows;
}

/* Lua names no line for this, so it is given ever shorter beginnings of the code. */
static int line_nested_too_deeply(lua_State *L, const char *code) {
    size_t fine = 0, too_deep = strlen(code);
    while (too_deep - fine > 1) {
        const size_t middle = fine + (too_deep - fine) / 2;
        *(nests_too_deeply(L, code, middle) ? &too_deep : &fine) = middle;
    }
    int line = 1;
    for (size_t i = 0; i < fine; i++)
        line += code[i] == '\n';
    return line;
}

/* A chunk is named "<id>", as Lua would shorten a long path. */
void sandbox_load(lua_State *L, const Source *source, const char *code) {
    if (luaL_loadbufferx(L, code, strlen(code), format("=<%d>", source->id), "t") == LUA_OK)
        return;
    if (!nests_too_deeply(L, code, strlen(code)))
        lua_error(L);
    sandbox_raise(L, NULL,
                  (Diagnostic){.place = {.source = source, .line = line_nested_too_deeply(L, code)},
                               .message = "this is nested beyond Lua's limit of about 200 levels",
                               .hint = "give the inner parts names, with local"});
}

const Source *sandbox_source(const lua_Debug *function) {
    if (!starts_with(function->source, "=<"))
        return NULL;
    return source_by_id((int)strtol(function->source + 2, NULL, 10));
}

bool sandbox_frame(lua_State *L, int level, Place *place, bool *is_main_chunk) {
    lua_Debug frame;
    if (level > MAX_FRAMES_SEARCHED || !lua_getstack(L, level, &frame))
        return false;
    lua_getinfo(L, "Sl", &frame);
    *place = (Place){.source = sandbox_source(&frame), .line = frame.currentline};
    if (is_main_chunk)
        *is_main_chunk = equal(frame.what, "main");
    return true;
}

static Place innermost_line(lua_State *L, bool of_template) {
    Place place;
    for (int level = 0; sandbox_frame(L, level, &place, NULL); level++)
        if (place.source && (place.source->is_template || !of_template))
            return place;
    return NOWHERE;
}

Place sandbox_caller(lua_State *L) {
    return innermost_line(L, false);
}

void sandbox_raise(lua_State *L, const char *word, Diagnostic diagnostic) {
    Sandbox *sandbox = sandbox_of(L);
    sandbox->raised = diagnostic;
    sandbox->raised_word = word ? copy_string(word, strlen(word)) : NULL;
    lua_pushstring(L, diagnostic.message);
    lua_error(L);
    abort(); /* lua_error does not return, but is not declared so */
}

void sandbox_error(lua_State *L, const char *word, const char *pattern, ...) {
    va_list args;
    va_start(args, pattern);
    const char *message = vformat(pattern, args);
    va_end(args);
    sandbox_raise(L, word, (Diagnostic){.message = message});
}

/* Moves the "<id>:line: " that Lua puts before a message into the place. */
static Diagnostic parse_message(const char *message) {
    Diagnostic diagnostic = {0};
    while (*message == '<') {
        char *end = NULL;
        const Source *source = source_by_id((int)strtol(message + 1, &end, 10));
        if (!source || !starts_with(end, ">:"))
            break;
        int line = (int)strtol(end + 2, &end, 10);
        if (!starts_with(end, ": "))
            break;
        diagnostic.place = (Place){.source = source, .line = line};
        message = end + 2;
    }
    diagnostic.message = copy_string(message, strlen(message));
    if (strstr(message, " near '<\\")) /* Lua's way to show a byte that is not printable ASCII */
        diagnostic.hint = "outside strings and comments, Lua takes only ASCII: look for a "
                          "no-break space, a curly quote or an accent";
    return diagnostic;
}

/* The message handler: it runs while the failing functions are still on the stack. */
static int describe_failure(lua_State *L) {
    Sandbox *sandbox = sandbox_of(L);
    const char *message =
        lua_isstring(L, 1) ? lua_tostring(L, 1)
                           : format("error() was given a %s, not a message", luaL_typename(L, 1));
    bool ours = sandbox->raised.message && equal(message, sandbox->raised.message);
    Diagnostic failure = ours ? sandbox->raised : parse_message(message);
    if (!failure.place.source)
        failure.place = sandbox_caller(L);
    if (ours && sandbox->raised_word)
        failure.place = place_of_word(failure.place, sandbox->raised_word);

    Place template_line = innermost_line(L, true);
    if (template_line.source && failure.place.source && !failure.place.source->is_template) {
        failure.origin = failure.place;
        failure.place = template_line;
    }
    sandbox->failure = failure;
    return 1;
}

bool sandbox_run(lua_State *L, lua_CFunction function, void *context, int64_t instructions,
                 Place fallback, Diagnostic *failure) {
    Sandbox *sandbox = sandbox_of(L);
    int top = lua_gettop(L);
    lua_pushcfunction(L, describe_failure);
    lua_pushcfunction(L, function);
    lua_pushlightuserdata(L, context);
    lua_sethook(L, count_instructions, LUA_MASKCOUNT, HOOK_PERIOD);
    sandbox->instructions_left = sandbox->instruction_limit = instructions;
    sandbox->out_of_memory = false;
    sandbox->failure = (Diagnostic){.message = "stack overflow"}; /* if the handler cannot run */
    sandbox->running = true;
    int status = lua_pcall(L, 1, 0, top + 1);
    sandbox->running = false;
    lua_settop(L, top);
    if (status == LUA_OK)
        return true;

    *failure = sandbox->failure;
    if (sandbox_exhausted(L, status) && sandbox->out_of_memory) {
        *failure = (Diagnostic){.message = format("stopped at the limit of %zu MiB of memory",
                                                  sandbox->memory_limit >> 20)};
        lua_gc(L, LUA_GCCOLLECT);
    }
    if (!failure->place.source)
        failure->place = fallback;
    return false;
}
