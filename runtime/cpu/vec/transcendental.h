/* exp, expm1, tanh, erf, log and log1p, within 4 ulp. They are made of operations that IEEE 754
 * defines exactly, so every target that includes this after its vf32 and vf64 gets the same bits.
 * A NaN that they return is their argument's, or the default one.
 *
 * A product that underflows takes many CPUs far longer, so all but tanh make none unless their
 * argument or result is subnormal. */
#ifndef OPF_CPU_VEC_TRANSCENDENTAL_H
#define OPF_CPU_VEC_TRANSCENDENTAL_H

#include "cpu/vec/exponential.h"
#include "cpu/vec/logarithm.h"

#endif
