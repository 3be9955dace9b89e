#include "emit/render.h"

#include "emit/export.h"
#include "emit/runtime_names.h"
#include "emit/template.h"
#include "ir/kernel.h"
#include "lua/builtins.h"
#include "lua/modules.h"
#include "support/files.h"

#include <errno.h>

/* Tables in the registry. */
#define GLOBALS "template globals"
#define COMPILED "templates by name"
#define CLAIMED "output paths" /* true for a file, false for a folder */

typedef struct {
    Modules modules;
    const char *folder;
    const char *name; /* of the top-level template that is running */
    const Source *source;
    int seconds;
    Outputs outputs;
    bool has_file;    /* the last output is this template's */
    Place file_place; /* where it was started */
    size_t bytes;
} Renderer;

static Renderer *renderer_of(lua_State *L) {
    return lua_touserdata(L, lua_upvalueindex(1));
}

static void put(lua_State *L, Renderer *renderer, const char *bytes, size_t length) {
    if (!renderer->has_file) {
        if (strspn(bytes, " \t\n") < length)
            sandbox_error(L, NULL, "there is text before the first file(path)");
        return;
    }
    if (renderer->bytes + length > MAX_OUTPUT_BYTES)
        sandbox_error(L, NULL, "the output is larger than the limit of %d MiB",
                      MAX_OUTPUT_BYTES >> 20);
    renderer->bytes += length;
    text_append(&renderer->outputs.items[renderer->outputs.count - 1].content, bytes, length);
}

static void check_inserted(lua_State *L, int index) {
    if (lua_type(L, index) == LUA_TSTRING || lua_isinteger(L, index))
        return;
    const char *found = lua_isnumber(L, index) ? "float" : luaL_typename(L, index);
    sandbox_error(L, NULL, "$(%s) must give a string or an integer, not %s%s",
                  lua_tostring(L, index - 1), lua_isnil(L, index) ? "" : "a ", found);
}

/* See template_load for the arguments. */
static int emit(lua_State *L) {
    Renderer *renderer = renderer_of(L);
    const char *indentation = luaL_checkstring(L, 1);
    bool at_line_start = false;
    for (int i = 1; i <= lua_gettop(L); i++) {
        if (i % 3 == 2)
            continue;
        check_inserted(L, i);
        size_t left = 0;
        for (const char *text = lua_tolstring(L, i, &left); left > 0;) {
            if (at_line_start && *text != '\n')
                put(L, renderer, indentation, strspn(indentation, " \t"));
            const char *newline = memchr(text, '\n', left);
            size_t length = newline ? (size_t)(newline - text) + 1 : left;
            put(L, renderer, text, length);
            at_line_start = newline != NULL;
            text += length;
            left -= length;
        }
    }
    return 0;
}

static void finish_file(lua_State *L, Renderer *renderer) {
    if (!renderer->has_file)
        return;
    const Output *output = &renderer->outputs.items[renderer->outputs.count - 1];
    if (!is_marked(&output->content))
        sandbox_raise(
            L, NULL,
            (Diagnostic){.place = renderer->file_place,
                         .message = format("the first line of %s must contain \"" GENERATED_MARK
                                           "\", which marks it as the generator's",
                                           output->path)});
    renderer->has_file = false;
}

static void claim_path(lua_State *L, const char *path) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, CLAIMED);
    for (const char *part = path; !equal(part, "."); part = path_folder(part)) {
        bool is_file = part == path;
        if (lua_getfield(L, -1, part) != LUA_TNIL) {
            if (is_file != (bool)lua_toboolean(L, -1))
                sandbox_error(L, NULL, "%s would be both a file and a folder", part);
            if (is_file)
                sandbox_error(L, NULL, "%s is generated twice", path);
        }
        lua_pushboolean(L, is_file);
        lua_setfield(L, -3, part);
        lua_pop(L, 1);
    }
    lua_pop(L, 1);
}

static const char *check_path(lua_State *L, const char *function) {
    size_t length = 0;
    const char *path = luaL_checklstring(L, 1, &length);
    if (!is_utf8_text(path, length) || !path_stays_inside(path))
        sandbox_error(L, NULL, "%s needs a plain relative path without '..', not '%s'", function,
                      path);
    sandbox_charge(L, 100 + length);
    return path;
}

static int start_file(lua_State *L) {
    Renderer *renderer = renderer_of(L);
    const char *path = check_path(L, "file");
    if (equal(path, MANIFEST_NAME) || starts_with(path, MANIFEST_NAME "/"))
        sandbox_error(L, NULL, MANIFEST_NAME " is written by the generator itself");
    if (strstr(path, OWN_PREFIX))
        sandbox_error(L, NULL, "the generator keeps names with " OWN_PREFIX " for itself");
    finish_file(L, renderer);
    claim_path(L, path);
    PUSH(renderer->outputs, (Output){.path = format("%s", path)});
    renderer->has_file = true;
    renderer->file_place = sandbox_caller(L);
    return 0;
}

static void push_method(lua_State *L, Renderer *renderer, lua_CFunction function) {
    lua_pushlightuserdata(L, renderer);
    lua_pushcclosure(L, function, 1);
}

/* `vars` is the stack index of a table of extra globals, or 0. */
static void run_template(lua_State *L, Renderer *renderer, const char *name, int vars) {
    luaL_getsubtable(L, LUA_REGISTRYINDEX, COMPILED);
    if (lua_getfield(L, -1, name) == LUA_TNIL) {
        lua_pop(L, 1);
        template_load(L, modules_read(L, &renderer->modules, renderer->folder, name));
        lua_pushvalue(L, -1);
        lua_setfield(L, -3, name);
    }
    push_method(L, renderer, emit);
    lua_getfield(L, LUA_REGISTRYINDEX, GLOBALS);
    builtins_push_environment(L, -1);
    lua_remove(L, -2);
    if (vars)
        copy_fields(L, vars, -1);
    lua_call(L, 2, 0);
    lua_pop(L, 1);
}

static int include(lua_State *L) {
    const char *name = check_path(L, "include");
    bool has_vars = !lua_isnoneornil(L, 2);
    if (has_vars)
        luaL_checktype(L, 2, LUA_TTABLE);
    run_template(L, renderer_of(L), name, has_vars ? 2 : 0);
    return 0;
}

static int run_top_level(lua_State *L) {
    Renderer *renderer = lua_touserdata(L, 1);
    renderer->source = modules_read(L, &renderer->modules, renderer->folder, renderer->name);
    sandbox_watch(renderer->source, renderer->seconds);
    lua_getfield(L, LUA_REGISTRYINDEX, GLOBALS);
    lua_pushstring(L, renderer->source->label);
    lua_setfield(L, -2, "template");
    run_template(L, renderer, renderer->name, 0);
    finish_file(L, renderer);
    return 0;
}

static void push_module_globals(lua_State *L, Modules *modules, const Source *source) {
    (void)modules;
    (void)source;
    lua_getfield(L, LUA_REGISTRYINDEX, GLOBALS);
}

static void define_globals(lua_State *L, Renderer *renderer, Ops ops, const Library *library) {
    builtins_push_globals(L);
    push_ops(L, ops);
    lua_setfield(L, -2, "ops");
    push_dtypes(L);
    lua_setfield(L, -2, "dtypes");
    lua_pushstring(L, library->name);
    lua_setfield(L, -2, "library");
    lua_pushstring(L, library->prefix);
    lua_setfield(L, -2, "c_prefix");
    lua_pushstring(L, library_symbol(library));
    lua_setfield(L, -2, "library_symbol");
    lua_pushstring(L, library->headers);
    lua_setfield(L, -2, "header_folder");
    push_runtime_names(L, library_symbol(library));
    lua_setfield(L, -2, "runtime_names");
    push_method(L, renderer, start_file);
    lua_setfield(L, -2, "file");
    push_method(L, renderer, include);
    lua_setfield(L, -2, "include");
    modules_push_require(L, &renderer->modules);
    lua_setfield(L, -2, "require");
    lua_setfield(L, LUA_REGISTRYINDEX, GLOBALS);
}

/* The limits grow with the model, so that a large library of ops is no endless loop. */
static size_t op_size(const Op *op) {
    size_t size = 1000;
    for (size_t k = 0; k < op->variants.count; k++) {
        const Kernel *kernel = &op->variants.items[k].kernel;
        size += 100 + kernel->nodes.count;
        for (size_t r = 0; r < kernel->reductions.count; r++)
            size += (size_t)kernel->reductions.items[r].merge.node_count;
    }
    for (PassKind kind = 0; kind < PASS_COUNT; kind++)
        size += op->passes[kind] ? op_size(op->passes[kind]) : 0;
    return size;
}

Outputs render_templates(const char *folder, Ops ops, const Library *library) {
    Strings names = {0};
    if (!list_folder(folder, "*.in", &names))
        report_error(NOWHERE, "cannot read the template folder %s: %s", folder, strerror(errno));
    else if (names.count == 0)
        report_error(NOWHERE, "there are no templates (*.in) in %s", folder);

    size_t size = 0;
    for (size_t i = 0; i < ops.count; i++)
        size += op_size(ops.items[i]);
    int64_t instructions = 50000000 + 2000 * (int64_t)size;
    Renderer renderer = {.modules = {.folders = WORDS(folder),
                                     .label = "templates",
                                     .push_globals = push_module_globals},
                         .folder = folder,
                         .seconds = (int)(instructions / 5000000)};
    lua_State *L = sandbox_open(256 + size / 1024);
    builtins_open(L);
    define_globals(L, &renderer, ops, library);
    for (size_t i = 0; i < names.count && !too_many_errors(); i++) {
        renderer.name = names.items[i];
        renderer.source = NULL;
        renderer.has_file = false;
        Diagnostic failure;
        if (sandbox_run(L, run_top_level, &renderer, instructions, NOWHERE, &failure))
            continue;
        if (!failure.place.source)
            failure.place.source = renderer.source;
        report(failure);
    }
    sandbox_close(L);
    return renderer.outputs;
}
