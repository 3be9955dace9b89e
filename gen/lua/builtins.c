#include "lua/builtins.h"

#include "lua/ordering.h"

#include <lualib.h>
#include <stdio.h>
#include <string.h>

#define WITHHELD                                                                               \
    WORDS("io", "os", "load", "loadfile", "dofile", "debug", "coroutine", "package", "xpcall", \
          "collectgarbage", "warn", "_G")

/* Calls the standard function that the running one replaces. */
static int call_original(lua_State *L) {
    return lua_tocfunction(L, lua_upvalueindex(1))(L);
}

/* Replaces a value that would print as its address by the name of its type. */
static void hide_address(lua_State *L, int index) {
    if (lua_type(L, index) < LUA_TTABLE)
        return;
    if (luaL_getmetafield(L, index, "__tostring") != LUA_TNIL) {
        lua_pop(L, 1);
        return;
    }
    lua_pushstring(L, luaL_typename(L, index));
    lua_replace(L, index);
}

static int safe_tostring(lua_State *L) {
    hide_address(L, 1);
    return call_original(L);
}

static int safe_format(lua_State *L) {
    const char *pattern = luaL_checkstring(L, 1);
    const char *end = pattern + lua_rawlen(L, 1);
    int argument = 1;
    for (const char *c = pattern; c < end; c++) {
        if (*c != '%' || *++c == '%')
            continue;
        argument++;
        c += strspn(c, "-+ #.0123456789");
        if (*c == 'p')
            sandbox_error(L, NULL, "'%%p' is not available: addresses differ between runs");
        if (*c == 's' && argument <= lua_gettop(L))
            hide_address(L, argument);
    }
    return call_original(L);
}

static int print_to_stderr(lua_State *L) {
    for (int i = 1, count = lua_gettop(L); i <= count; i++) {
        hide_address(L, i);
        size_t length = 0;
        const char *text = luaL_tolstring(L, i, &length);
        sandbox_charge(L, length);
        fprintf(stderr, "%s%s", i > 1 ? "\t" : "", text);
        lua_pop(L, 1);
    }
    sandbox_charge(L, 1000); /* keeps an endless loop from flooding the terminal */
    fputc('\n', stderr);
    return 0;
}

static int safe_pcall(lua_State *L) {
    luaL_checkany(L, 1);
    int status = lua_pcall(L, lua_gettop(L) - 1, LUA_MULTRET, 0);
    if (status != LUA_OK && sandbox_exhausted(L, status))
        return lua_error(L);
    if (status != LUA_OK)
        sandbox_charge(L, 1000); /* an error's message stays in the arena */
    luaL_checkstack(L, 1, NULL);
    lua_pushboolean(L, status == LUA_OK);
    lua_insert(L, 1);
    return lua_gettop(L);
}

static int safe_setmetatable(lua_State *L) {
    static const char *const refused[] = {"__gc", "__mode"};
    for (size_t i = 0; i < COUNT_OF(refused) && lua_istable(L, 2); i++) {
        lua_pushstring(L, refused[i]);
        if (lua_rawget(L, 2) != LUA_TNIL)
            sandbox_error(L, refused[i],
                          "%s is not available: it depends on when garbage is collected",
                          refused[i]);
        lua_pop(L, 1);
    }
    return call_original(L);
}

/* In the table on top of the stack; the old function becomes the new one's upvalue. */
static void replace(lua_State *L, const char *name, lua_CFunction function) {
    lua_getfield(L, -1, name);
    lua_pushcclosure(L, function, 1);
    lua_setfield(L, -2, name);
}

static void withhold(lua_State *L, Strings names) {
    for (size_t i = 0; i < names.count; i++) {
        lua_pushnil(L);
        lua_setfield(L, -2, names.items[i]);
    }
}

void builtins_open(lua_State *L) {
    int top = lua_gettop(L);
    luaL_requiref(L, LUA_GNAME, luaopen_base, true);
    withhold(L, WITHHELD);
    replace(L, "pairs", sorted_pairs);
    replace(L, "next", sorted_next);
    replace(L, "tostring", safe_tostring);
    replace(L, "print", print_to_stderr);
    replace(L, "pcall", safe_pcall);
    replace(L, "setmetatable", safe_setmetatable);
    luaL_requiref(L, LUA_STRLIBNAME, luaopen_string, true);
    withhold(L, WORDS("dump"));
    replace(L, "format", safe_format);
    luaL_requiref(L, LUA_TABLIBNAME, luaopen_table, true);
    replace(L, "sort", stable_sort);
    luaL_requiref(L, LUA_MATHLIBNAME, luaopen_math, true);
    withhold(L, WORDS("random", "randomseed"));
    luaL_requiref(L, LUA_UTF8LIBNAME, luaopen_utf8, true);

    /* Strings share one metatable, through which a file could reach all the others. */
    lua_pushliteral(L, "");
    lua_getmetatable(L, -1);
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_settop(L, top);
}

void copy_fields(lua_State *L, int from, int to) {
    from = lua_absindex(L, from);
    to = lua_absindex(L, to);
    for (lua_pushnil(L); lua_next(L, from); lua_rawset(L, to)) {
        lua_pushvalue(L, -2);
        lua_insert(L, -2);
    }
}

void builtins_push_globals(lua_State *L) {
    static const char *const tables[] = {LUA_STRLIBNAME, LUA_TABLIBNAME, LUA_MATHLIBNAME,
                                         LUA_UTF8LIBNAME};
    lua_newtable(L);
    lua_pushglobaltable(L);
    copy_fields(L, -1, -2);
    lua_pop(L, 1);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        lua_newtable(L);
        lua_getglobal(L, tables[i]);
        copy_fields(L, -1, -2);
        lua_pop(L, 1);
        lua_setfield(L, -2, tables[i]);
    }
}

static void add_names(lua_State *L, int table, Strings *names) {
    for (lua_pushnil(L); lua_next(L, table); lua_pop(L, 1))
        if (lua_type(L, -2) == LUA_TSTRING)
            PUSH(*names, lua_tostring(L, -2));
}

/* Lua's own names are well known, and would hide the others. */
static const char *choices_among(lua_State *L, Strings names) {
    Strings choices = {0};
    for (size_t i = 0; i < names.count; i++) {
        if (lua_getglobal(L, names.items[i]) == LUA_TNIL)
            PUSH(choices, names.items[i]);
        lua_pop(L, 1);
    }
    return format("%s, and Lua's own", strings_join(choices, ", "));
}

static int read_global(lua_State *L) {
    lua_pushvalue(L, 2);
    if (lua_rawget(L, lua_upvalueindex(1)) != LUA_TNIL || lua_type(L, 2) != LUA_TSTRING)
        return 1;
    const char *name = lua_tostring(L, 2);
    if (strings_have(WITHHELD, name))
        sandbox_error(
            L, name, "'%s' is not available in the sandbox, which keeps output reproducible", name);
    Strings names = {0};
    add_names(L, 1, &names);
    add_names(L, lua_upvalueindex(1), &names);
    strings_sort_unique(&names);
    sandbox_raise(L, name,
                  (Diagnostic){.message = format("unknown name '%s'", name),
                               .hint = did_you_mean(name, names),
                               .choices = choices_among(L, names)});
}

void builtins_push_environment(lua_State *L, int globals) {
    globals = lua_absindex(L, globals);
    lua_newtable(L);
    lua_newtable(L);
    lua_pushvalue(L, globals);
    lua_pushcclosure(L, read_global, 1);
    lua_setfield(L, -2, "__index");
    lua_pushboolean(L, false);
    lua_setfield(L, -2, "__metatable");
    lua_setmetatable(L, -2);
}
