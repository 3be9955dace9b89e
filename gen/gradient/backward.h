/* The op that a gradient key yields. */
#ifndef GEN_GRADIENT_BACKWARD_H
#define GEN_GRADIENT_BACKWARD_H

#include "spec/model.h"

/* For an op that has been traced. Returns NULL if it has no such key, or a fault is reported. */
Op *backward_of(Op *forward);

#endif
