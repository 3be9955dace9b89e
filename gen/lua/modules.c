#include "lua/modules.h"

#include "lua/builtins.h"
#include "support/files.h"

#include <string.h>
#include <unistd.h>

const Source *modules_read(lua_State *L, const Modules *modules, const char *folder,
                           const char *name) {
    const char *path = path_join(folder, name);
    const char *label = modules->label ? modules->label : path_last_component(folder);
    const char *problem = NULL;
    const bool is_template = modules->label && !ends_with(name, ".lua");
    const Source *source = source_read(path, path_join(label, name), is_template, &problem);
    if (!source)
        sandbox_error(L, NULL, "cannot read %s: %s", path, problem);
    return source;
}

static bool is_running(lua_State *L, const Source *source) {
    Place place;
    bool is_main_chunk = false;
    for (int level = 0; sandbox_frame(L, level, &place, &is_main_chunk); level++)
        if (is_main_chunk && place.source == source)
            return true;
    return false;
}

/* The registry maps a finished source to a list that holds its result, which may be nil. */
bool modules_finished(lua_State *L, const Source *source) {
    bool finished = lua_rawgetp(L, LUA_REGISTRYINDEX, source) != LUA_TNIL;
    lua_pop(L, 1);
    return finished;
}

void modules_run(lua_State *L, Modules *modules, const Source *source) {
    if (!modules_finished(L, source)) {
        if (is_running(L, source))
            sandbox_error(L, "require", "%s requires itself, directly or through other files",
                          source->path);
        lua_newtable(L);
        sandbox_load(L, source, source->text);
        modules->push_globals(L, modules, source);
        builtins_push_environment(L, -1);
        lua_setupvalue(L, -3, 1);
        lua_pop(L, 1);
        lua_call(L, 0, 1);
        lua_rawseti(L, -2, 1);
        lua_rawsetp(L, LUA_REGISTRYINDEX, source);
    }
    lua_rawgetp(L, LUA_REGISTRYINDEX, source);
    lua_rawgeti(L, -1, 1);
    lua_remove(L, -2);
}

static int require(lua_State *L) {
    Modules *modules = lua_touserdata(L, lua_upvalueindex(1));
    const char *name = luaL_checkstring(L, 1);
    sandbox_charge(L, 100 + strlen(name));
    char *file = format("%s.lua", name);
    for (size_t i = 0; name[i]; i++)
        if (name[i] == '.')
            file[i] = '/';
    if (!*name || ends_with(name, ".") || strchr(name, '/') || !path_stays_inside(file))
        sandbox_error(L, name, "'%s' is not a module name: write require \"a.b\" for a/b.lua",
                      name);
    for (size_t i = 0; i < modules->folders.count; i++) {
        const char *folder = modules->folders.items[i];
        if (access(path_join(folder, file), F_OK) == 0) {
            const Source *user = sandbox_caller(L).source;
            const Source *module = modules_read(L, modules, folder, file);
            modules_run(L, modules, module);
            if (user)
                source_note_required(user, module);
            return 1;
        }
    }
    sandbox_error(L, name, "no module '%s': there is no %s in %s", name, file,
                  strings_join(modules->folders, " or "));
}

void modules_push_require(lua_State *L, Modules *modules) {
    lua_pushlightuserdata(L, modules);
    lua_pushcclosure(L, require, 1);
}
