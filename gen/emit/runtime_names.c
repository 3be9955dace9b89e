#include "emit/runtime_names.h"

/* From list_names.c, and sorted: a name that is both inner and public is public last. */
static const struct {
    const char *identifier;
    bool is_public;
} names[] = {
#include "runtime_names.inc"
};

bool is_public_name(const char *identifier) {
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (names[i].is_public && equal(names[i].identifier, identifier))
            return true;
    return false;
}

static void set_name(lua_State *L, const char *identifier, bool is_public) {
    lua_pushstring(L, is_public ? "public" : "inner");
    lua_setfield(L, -2, identifier);
}

void push_runtime_names(lua_State *L, const char *library_symbol) {
    lua_newtable(L);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        set_name(L, names[i].identifier, names[i].is_public);
    set_name(L, "opf_loadable_libraries", false);
    set_name(L, "opf_library_opforge", true);
    set_name(L, library_symbol, true);
    set_name(L, format("%s_cuda", library_symbol), true);
}
