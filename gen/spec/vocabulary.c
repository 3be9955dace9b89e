#include "spec/vocabulary.h"

#include "lua/builtins.h"
#include "spec/dtypes.h"

typedef struct {
    const char *name;
    const char *tag;   /* the key that holds the word's name */
    const char *field; /* the key that holds its argument; NULL if that is a table of fields */
    int argument_type;
    int max_arguments; /* a second one is a table of options */
    const char *usage;
} Word;

static const Word words[] = {
    {"same_as", "rule", "of", LUA_TSTRING, 1, "same_as \"<operand>\""},
    {"channels_of", "rule", "of", LUA_TSTRING, 1, "channels_of \"<operand>\""},
    {"rows_of", "rule", "of", LUA_TSTRING, 1, "rows_of \"<operand>\""},
    {"permuted", "rule", "of", LUA_TSTRING, 2, "permuted(\"<operand>\", { by = \"perm\" })"},
    {"value_of", "rule", "of", LUA_TSTRING, 1, "value_of \"sizes\""},
    {"gathered", "rule", "of", LUA_TSTRING, 1, "gathered \"<operand>\""},
    {"scattered", "rule", "of", LUA_TSTRING, 1, "scattered \"<operand>\""},
    {"reads", "access", "resource", LUA_TSTRING, 2, "reads \"Resource\""},
    {"writes", "access", "resource", LUA_TSTRING, 2,
     "writes \"Resource\" or writes(\"Resource\", { per_device = true })"},
    {"map", "pattern", "fn", LUA_TFUNCTION, 1, "map(function(v) ... end)"},
    {"rows", "pattern", "fn", LUA_TFUNCTION, 1, "rows(function(v) ... end)"},
    {"reduce", "pattern", NULL, LUA_TTABLE, 1,
     "reduce { init = ..., merge = function(a, b) ... end }"},
    {"all_reduce", "pattern", NULL, LUA_TTABLE, 1, "all_reduce { merge = function(a, b) ... end }"},
    {"native", "pattern", "stem", LUA_TSTRING, 2,
     "native \"stem\" or native(\"stem\", { group = {} })"},
};

static int build_table(lua_State *L) {
    const Word *word = &words[lua_tointeger(L, lua_upvalueindex(1))];
    int arguments = lua_gettop(L);
    if (lua_type(L, 1) != word->argument_type || arguments > word->max_arguments ||
        (arguments == 2 && !lua_istable(L, 2)))
        sandbox_error(L, word->name, "wrong arguments to %s: write %s", word->name, word->usage);
    lua_newtable(L);
    if (lua_istable(L, arguments))
        copy_fields(L, arguments, -1);
    if (word->field) {
        lua_pushvalue(L, 1);
        lua_setfield(L, -2, word->field);
    }
    lua_pushstring(L, word->name);
    lua_setfield(L, -2, word->tag);
    return 1;
}

static int unknown_type_set(lua_State *L) {
    const char *name = luaL_checkstring(L, 2);
    Strings names = {0};
    for (size_t i = 0; i < TYPE_SET_COUNT; i++)
        PUSH(names, type_sets[i].name);
    Diagnostic diagnostic = {.message = format("unknown type set 'types.%s'", name)};
    sandbox_raise(L, name, with_choices(diagnostic, name, names));
}

static void push_type_sets(lua_State *L) {
    lua_newtable(L);
    for (const TypeSet *set = type_sets; set < type_sets + TYPE_SET_COUNT; set++) {
        lua_newtable(L);
        for (int number = set->first; number <= set->last; number++) {
            lua_pushstring(L, dtypes[number - 1].name);
            lua_rawseti(L, -2, number - set->first + 1);
        }
        lua_setfield(L, -2, set->name);
    }
    lua_newtable(L);
    lua_pushcfunction(L, unknown_type_set);
    lua_setfield(L, -2, "__index");
    lua_setmetatable(L, -2);
}

void vocabulary_add(lua_State *L) {
    for (size_t i = 0; i < COUNT_OF(words); i++) {
        lua_pushinteger(L, (lua_Integer)i);
        lua_pushcclosure(L, build_table, 1);
        lua_setfield(L, -2, words[i].name);
    }
    push_type_sets(L);
    lua_setfield(L, -2, "types");
}
