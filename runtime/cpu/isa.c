#include "cpu/isa.h"

#include "core/op.h"
#include "cpu/thread_count.h"
#include "cpu/tuning.h"
#include "opforge/device.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#endif

#define NAME(isa, unused) #isa,
static const char *const names[OPF_ISA_LEVELS] = {OPF_FOR_EACH_ISA(NAME, ~)};

#define FMA (1U << 12)
#define OSXSAVE (1U << 27)
#define AVX (1U << 28)
#define F16C (1U << 29)
#define AVX2 (1U << 5)
#define AVX512_F_DQ_BW_VL (1U << 16 | 1U << 17 | 1U << 30 | 1U << 31)
#define AVX512_BF16 (1U << 5)
#define SAVES_YMM 0x06U
#define SAVES_ZMM 0xE0U

static bool has_all(uint64_t bits, uint64_t wanted) {
    return (bits & wanted) == wanted;
}

int opf_x86_level(opf_x86_features features) {
    if (!has_all(features.leaf1_ecx, FMA | OSXSAVE | AVX | F16C) ||
        !has_all(features.leaf7_ebx, AVX2) || !has_all(features.xcr0, SAVES_YMM))
        return 0;
    return has_all(features.leaf7_ebx, AVX512_F_DQ_BW_VL) && has_all(features.xcr0, SAVES_ZMM) ? 2
                                                                                               : 1;
}

static int best_level(void) {
#ifdef __x86_64__
    opf_x86_features features = {0, 0, 0};
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    if (__get_cpuid(1, &eax, &ebx, &ecx, &edx))
        features.leaf1_ecx = ecx;
    if (__get_cpuid_count(7, 0, &eax, &ebx, &ecx, &edx))
        features.leaf7_ebx = ebx;
    if (features.leaf1_ecx & OSXSAVE) { /* without it, xgetbv itself faults */
        __asm__ volatile("xgetbv" : "=a"(eax), "=d"(edx) : "c"(0));
        features.xcr0 = (uint64_t)edx << 32 | eax;
    }
    const int level = opf_x86_level(features);
    return level < OPF_ISA_LEVELS ? level : OPF_ISA_LEVELS - 1;
#else
    return OPF_ISA_LEVELS - 1; /* every AArch64 CPU has all that the NEON kernels use */
#endif
}

bool opf_cpu_has_bf16_conversion(void) {
#ifdef __x86_64__
    unsigned eax = 0, ebx = 0, ecx = 0, edx = 0;
    return __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) && eax & AVX512_BF16;
#else
    return false;
#endif
}

static opf_status choose_level(int *level, opf_error *error) {
    const char *wanted = getenv("OPF_ISA");
    const int best = best_level();
    opf_phrase choices = {""};
    for (*level = 0; *level <= best; ++*level) {
        if (wanted && *wanted ? strcmp(wanted, names[*level]) == 0 : *level == best)
            return OPF_OK;
        opf_phrase_add_item(&choices, names[*level]);
    }
    return OPF_FAIL(error, OPF_UNAVAILABLE, "OPF_ISA is '%s', but this machine can run only %s",
                    wanted, choices.text);
}

int opf_settled_isa_level = -1;

opf_status opf_settle_isa_level(int *level, opf_error *error) {
    OPF_TRY(choose_level(level, error));
    OPF_TRY(opf_settle_tuning(error));
    OPF_TRY(opf_check_thread_variable(error));
    __atomic_store_n(&opf_settled_isa_level, *level, __ATOMIC_RELEASE);
    return OPF_OK;
}

int opf_isa_level_for(int abi) {
    return abi == OPF_LIBRARY_ABI ? __atomic_load_n(&opf_settled_isa_level, __ATOMIC_ACQUIRE) : -1;
}

opf_status opf_cpu_isa(const char **name, opf_error *error) {
    if (!name)
        return OPF_REFUSE(error, "opf_cpu_isa: name is NULL");
    int level = 0;
    OPF_TRY(opf_isa_level(&level, error));
    *name = names[level];
    return OPF_OK;
}
