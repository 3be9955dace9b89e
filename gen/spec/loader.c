#include "spec/loader.h"

#include "lua/builtins.h"
#include "lua/locate.h"
#include "lua/modules.h"
#include "spec/check.h"
#include "spec/vocabulary.h"
#include "support/files.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { SPEC_INSTRUCTIONS = 50000000 };

typedef struct {
    Modules modules; /* first, so that its callback can reach the rest */
    void (*add_words)(lua_State *L);
    Ops ops;
    const char *folder, *file; /* the top-level file being loaded */
    const Source *source;
} Loader;

/* A helper may declare ops on behalf of a spec; they belong to the spec. */
static const Source *running_file(lua_State *L, const Loader *loader) {
    Place place;
    bool is_main_chunk = false;
    for (int level = 0; sandbox_frame(L, level, &place, &is_main_chunk); level++)
        if (is_main_chunk)
            return place.source;
    return loader->source;
}

/* The second call in `op "Name" { ... }`. */
static int define_op(lua_State *L) {
    Op *op = lua_touserdata(L, lua_upvalueindex(1));
    if (!lua_istable(L, 1) || op->body)
        sandbox_error(L, "op", "op \"%s\" must be followed by one table", op->name);
    op->body = value_capture(L, 1, locate_op_body(op->place, op->name), op->place);
    lua_settop(L, 1);
    return 1;
}

static int declare_op(lua_State *L) {
    Loader *loader = lua_touserdata(L, lua_upvalueindex(1));
    if (!loader->source)
        sandbox_error(L, "op", "a kernel cannot declare an op");
    if (lua_type(L, 1) != LUA_TSTRING || lua_rawlen(L, 1) == 0)
        sandbox_error(L, "op", "the op's name is missing: write op \"Name\" { ... }");
    size_t length = 0;
    const char *name = lua_tolstring(L, 1, &length);
    if (!is_utf8_text(name, length))
        sandbox_error(L, "op", "the op's name must be valid UTF-8 without NUL");
    sandbox_charge(L, sizeof(Op) + length);
    Op *op = arena_alloc(sizeof(Op));
    op->name = copy_string(name, length);
    op->source = running_file(L, loader);
    op->place = sandbox_caller(L);
    op->place = place_of_word(op->place.source ? op->place : (Place){.source = op->source}, name);
    PUSH(loader->ops, op);
    lua_pushlightuserdata(L, op);
    lua_pushcclosure(L, define_op, 1);
    return 1;
}

static void forget_ops_of(Loader *loader, const Source *source) {
    size_t kept = 0;
    for (size_t i = 0; i < loader->ops.count; i++)
        if (loader->ops.items[i]->source != source)
            loader->ops.items[kept++] = loader->ops.items[i];
    loader->ops.count = kept;
}

static void push_spec_globals(lua_State *L, Modules *modules, const Source *source) {
    Loader *loader = (Loader *)modules;
    if (!loader->source)
        sandbox_error(L, "require",
                      "a kernel cannot load a module: require it at the top of the file");
    forget_ops_of(loader, source); /* a file that failed runs again when it is next asked for */
    builtins_push_globals(L);
    vocabulary_add(L);
    loader->add_words(L);
    modules_push_require(L, modules);
    lua_setfield(L, -2, "require");
    lua_pushlightuserdata(L, loader);
    lua_pushcclosure(L, declare_op, 1);
    lua_setfield(L, -2, "op");
}

static int load_file(lua_State *L) {
    Loader *loader = lua_touserdata(L, 1);
    const Source *source = modules_read(L, &loader->modules, loader->folder, loader->file);
    loader->source = source;
    sandbox_watch(source, SPEC_CPU_SECONDS);
    modules_run(L, &loader->modules, source);
    bool has_purpose = !lua_isnil(L, -1);
    for (size_t i = 0; i < loader->ops.count; i++)
        has_purpose |= loader->ops.items[i]->source == source;
    if (!has_purpose)
        report_error((Place){.source = source, .line = 1},
                     "this file neither declares an op nor returns a value for require");
    return 0;
}

/* The op whose table was being built when its file failed, if any. */
static const char *unfinished_op(const Loader *loader, Place failed_at) {
    const Op *last = loader->ops.count > 0 ? loader->ops.items[loader->ops.count - 1] : NULL;
    return last && !last->body && last->place.source == failed_at.source ? last->name : NULL;
}

static const char *spec_folder(const char *path) {
    const bool is_file = !is_folder(path) && (ends_with(path, ".lua") || access(path, F_OK) == 0);
    return is_file ? path_folder(path) : path;
}

static Strings list_specs(const char *folder) {
    Strings names = {0}, specs = {0};
    if (!list_folder(folder, "*.[lL][uU][aA]", &names))
        report_error(NOWHERE, "cannot read the spec folder %s: %s", folder, strerror(errno));
    for (size_t i = 0; i < names.count; i++) {
        if (ends_with(names.items[i], ".lua"))
            PUSH(specs, names.items[i]);
        else
            fprintf(stderr,
                    "%s: note: skipped, since a spec's name ends in .lua, in small letters\n",
                    path_join(folder, names.items[i]));
    }
    return specs;
}

static void load_path(lua_State *L, Loader *loader, const char *path) {
    const char *folder = spec_folder(path);
    Strings files = {0};
    if (folder != path)
        PUSH(files, path_last_component(path));
    else
        files = list_specs(folder);
    for (size_t i = 0; i < files.count && !too_many_errors(); i++) {
        loader->folder = folder;
        loader->file = files.items[i];
        Diagnostic failure;
        if (!sandbox_run(L, load_file, loader, SPEC_INSTRUCTIONS, NOWHERE, &failure)) {
            if (!failure.place.source)
                failure.place.source = loader->source;
            report_about(unfinished_op(loader, failure.place));
            report(failure);
            report_about(NULL);
        }
        loader->source = NULL;
    }
}

/* Ops of one name stay in the order of their declarations. */
static int compare_ops(const void *left, const void *right) {
    const Op *a = *(Op *const *)left, *b = *(Op *const *)right;
    int order = strcmp(a->name, b->name);
    if (order == 0)
        order = a->source->id - b->source->id;
    return order != 0 ? order : a->place.line - b->place.line;
}

void sort_ops(Ops ops) {
    if (ops.count > 0)
        qsort(ops.items, ops.count, sizeof(Op *), compare_ops);
}

Ops load_specs(lua_State *L, Strings paths, void (*add_words)(lua_State *L)) {
    Strings folders = {0};
    for (size_t i = 0; i < paths.count; i++)
        if (!strings_have(folders, spec_folder(paths.items[i])))
            PUSH(folders, spec_folder(paths.items[i]));
    Loader *loader = arena_alloc(sizeof(Loader)); /* kernels may still call `op` and `require` */
    *loader = (Loader){.modules = {.folders = folders, .push_globals = push_spec_globals},
                       .add_words = add_words};
    for (size_t i = 0; i < paths.count; i++)
        load_path(L, loader, paths.items[i]);

    Ops ops = {0};
    for (size_t i = 0; i < loader->ops.count; i++)
        if (modules_finished(L, loader->ops.items[i]->source))
            PUSH(ops, loader->ops.items[i]);
    return ops;
}
