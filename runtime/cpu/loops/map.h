/* A kernel with no reduction. OPF_KERNEL is: name, compute, stage, outputs. */
#define OPF_STORE OPF_NAMED
#define OPF_RESULT OPF_ITEM(2, OPF_KERNEL)
#define OPF_OUTPUTS OPF_ITEM(3, OPF_KERNEL)
#include "cpu/loops/store.h"

#undef OPF_KERNEL
