/* A kernel that merges over each channel. OPF_KERNEL is: name, compute, init, term, merge, finish,
 * outputs. The first pass reads terms and the others sums, so the loops are made for both.
 *
 * OPF_EXACT_FOR_ONE_TERM says that the output is one bf16 which a single term needs no rounding
 * for. */
#define OPF_INIT OPF_ITEM(2, OPF_KERNEL)
#define OPF_READS_TERMS
#define OPF_MERGE OPF_ITEM(4, OPF_KERNEL)
#include "cpu/loops/merge.h"

#define OPF_FOLD OPF_NAMED
#define OPF_TERM (OPF_JUST, ELEMENT(0, OPF_COMPUTE))
#include "cpu/loops/fold.h"

#define OPF_STORE(suffix) OPF_NAMED(_finish##suffix)
#define OPF_PARAM_0 OPF_NAMED(_single)(terms, i)
#define OPF_RESULT OPF_ITEM(5, OPF_KERNEL)
#define OPF_OUTPUTS OPF_ITEM(6, OPF_KERNEL)
#include "cpu/loops/store.h"

#define OPF_FOLD(suffix) OPF_NAMED(_terms##suffix)
#define OPF_TERM OPF_ITEM(3, OPF_KERNEL)
enum {
    OPF_NAMED(_sum_size) = sizeof(OPF_LANE),
#if OPF_JOIN(OPF_IS_, OPF_FUNCTION_OF(OPF_TERM))
    OPF_NAMED(_terms_are_sums) = true
#else
    OPF_NAMED(_terms_are_sums) = false
#endif
};
#include "cpu/loops/fold.h"

#define OPF_STORE(suffix) OPF_NAMED(_terms_finish##suffix)
#define OPF_RESULT OPF_ITEM(5, OPF_KERNEL)
#ifdef OPF_EXACT_FOR_ONE_TERM
#define OPF_PARAM_0 OPF_NAMED(_terms_group)(terms, 0, 1, i)
#define OPF_OUTPUTS (OUTPUT(0, bf16_split_exact))
#else
#define OPF_PARAM_0 OPF_NAMED(_terms_single)(terms, i)
#define OPF_OUTPUTS OPF_ITEM(6, OPF_KERNEL)
#endif
#include "cpu/loops/store.h"

#undef OPF_INIT
#undef OPF_READS_TERMS
#undef OPF_EXACT_FOR_ONE_TERM
#undef OPF_KERNEL
