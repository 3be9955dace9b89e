/* Taking OPF_KERNEL apart. */
#ifndef OPF_CPU_LOOPS_LISTS_H
#define OPF_CPU_LOOPS_LISTS_H

#define OPF_JOIN(a, b) OPF_JOIN_EXPANDED(a, b)
#define OPF_JOIN_EXPANDED(a, b) a##b
#define OPF_ITEMS(...) __VA_ARGS__

#define OPF_ITEM(place, ...) OPF_ITEM_##place(__VA_ARGS__, )
#define OPF_ITEM_0(a, ...) a
#define OPF_ITEM_1(a, b, ...) b
#define OPF_ITEM_2(a, b, c, ...) c
#define OPF_ITEM_3(a, b, c, d, ...) d
#define OPF_ITEM_4(a, b, c, d, e, ...) e
#define OPF_ITEM_5(a, b, c, d, e, f, ...) f
#define OPF_ITEM_6(a, b, c, d, e, f, g, ...) g

/* OPF_EACH(USE, (f, A(1), B(2))) is USE_A(1) USE_B(2), and then USE_ many times, which must stand
 * for nothing. */
// clang-format off
#define OPF_EACH(use, stage) OPF_EACH_PADDED(use, OPF_ITEMS stage)
#define OPF_EACH_OUTPUT(use, outputs) OPF_EACH_PADDED(use, , OPF_ITEMS outputs)
#define OPF_EACH_PADDED(use, ...) OPF_EACH_OF(use, __VA_ARGS__,,,,,,,,,,,,,,,,,,,,,,,,,,,)
#define OPF_EACH_OF(U, first, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, \
                    x, y, z, ...)                                                                  \
    U##_##a U##_##b U##_##c U##_##d U##_##e U##_##f U##_##g U##_##h U##_##i U##_##j U##_##k U##_##l \
    U##_##m U##_##n U##_##o U##_##p U##_##q U##_##r U##_##s U##_##t U##_##u U##_##v U##_##w U##_##x \
    U##_##y U##_##z
// clang-format on
#define OPF_MOST_LEAVES 26

#define OPF_FUNCTION_OF(stage) OPF_ITEM(0, OPF_ITEMS stage)

/* The first item, called with the rest. */
#define OPF_CALL(...) OPF_CALL_EXPANDED(__VA_ARGS__)
#define OPF_CALL_EXPANDED(function, ...) function(__VA_ARGS__)

#endif
