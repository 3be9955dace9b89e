#include "spec/reserved.h"

#include "support/text.h"

#include <string.h>

/* Each word has a space on both sides. Keywords that start with an underscore need no entry. */
static const char keywords[] =
    " alignas alignof and and_eq asm auto bitand bitor bool break case catch char char8_t char16_t"
    " char32_t class co_await co_return co_yield compl concept const const_cast consteval"
    " constexpr constinit continue contract_assert decltype default delete do double dynamic_cast"
    " else enum explicit export extern false float for friend goto if inline int long mutable"
    " namespace new noexcept not not_eq nullptr operator or or_eq private protected public"
    " register reinterpret_cast requires restrict return short signed sizeof static static_assert"
    " static_cast struct switch template this thread_local throw true try typedef typeid typename"
    " typeof typeof_unqual union unsigned using virtual void volatile wchar_t while xor xor_eq ";

static const char library_names[] =
    " BUFSIZ CHAR_BIT EDOM EINVAL ENOMEM EOF ERANGE EXIT_FAILURE EXIT_SUCCESS FILE HUGE_VAL"
    " HUGE_VALF HUGE_VALL I INFINITY M_E M_LN2 M_LN10 M_LOG2E M_LOG10E M_PI M_PI_2 M_PI_4 M_SQRT2"
    " M_SQRT1_2 NAN NDEBUG NULL assert complex errno i386 imaginary linux math_errhandling"
    " max_align_t noreturn nullptr_t offsetof ptrdiff_t size_t ssize_t stderr stdin stdout unix"
    " va_arg va_copy va_end va_list va_start ";

static const char limit_prefixes[] =
    " CHAR SCHAR UCHAR SHRT USHRT LONG ULONG LLONG ULLONG SIZE SSIZE"
    " PTRDIFF WCHAR WINT SIG_ATOMIC RAND PATH NAME ";

static bool is_listed(const char *list, const char *name, size_t length) {
    return strstr(list, format(" %.*s ", (int)length, name)) != NULL;
}

/* The families that the C standard keeps for <stdint.h>, <limits.h> and <float.h>. */
static bool is_in_reserved_family(const char *name) {
    if ((starts_with(name, "int") || starts_with(name, "uint")) && ends_with(name, "_t"))
        return true;
    if (starts_with(name, "FLT_") || starts_with(name, "DBL_") || starts_with(name, "LDBL_"))
        return true;
    const char *suffix = strrchr(name, '_');
    if (!suffix || !strings_have(WORDS("_MIN", "_MAX", "_WIDTH", "_C"), suffix))
        return false;
    return starts_with(name, "INT") || starts_with(name, "UINT") ||
           is_listed(limit_prefixes, name, (size_t)(suffix - name));
}

const char *reserved_as(const char *name) {
    if (is_listed(keywords, name, strlen(name)))
        return "a keyword of C or C++";
    if (is_listed(library_names, name, strlen(name)) || is_in_reserved_family(name))
        return "a macro or type of the C library";
    return NULL;
}
