/* One hardware register, as each element type. An instruction set's header defines
 * OPF_REGISTER_BYTES, includes this, and supplies what C's vector operators cannot say:
 *
 *   reg_stream(to, x)             an aligned store that bypasses the cache
 *   reg_shift_down(x, bytes)      for a power of two up to half a register; the rest is unspecified
 *   reg_f32_min, max, capped, raised, sqrt, fma, round, floor, ceil, and the same for f64
 *   reg_load_i8(from), u8, i16, u16              as many as a register has 32-bit lanes, widened
 *   reg_load_signed_bytes(from)   half a register of memory, widened to 16 bits
 *   reg_store_low_bytes(to, a, b) of each 32-bit lane, a's and then b's
 *   reg_through_f16(x)            rounded to f16 and widened again
 *   reg_load_f16(from), reg_load_bf16(from)      half a register of memory, widened
 *   reg_pack_f16(a, b)            two registers rounded into one
 *   reg_high_halves(a, b), reg_low_halves(a, b)  of each 32-bit lane, a's and then b's
 *   reg_interleave_high(a, b), reg_interleave_low(a, b)   the same, a's and b's in turn
 *   reg_zip_low(a, b), reg_zip_high(a, b)        f32 lanes from a and b in turn, in two halves
 *   reg_raise_low_halves(x)       x << 16
 *   reg_saturating_sub(a, b)      on unsigned 16-bit lanes
 *
 * It may define OPF_FLOAT_CONDITIONS, in place of simd.h's OPF_SIMD_CONDITIONS for floats. */
#ifndef OPF_CPU_VEC_REGISTERS_H
#define OPF_CPU_VEC_REGISTERS_H

#include "cpu/vec/element.h"

#define OPF_REGISTER __attribute__((vector_size(OPF_REGISTER_BYTES)))

typedef float reg_f32 OPF_REGISTER;
typedef double reg_f64 OPF_REGISTER;
typedef int8_t reg_i8 OPF_REGISTER;
typedef int16_t reg_i16 OPF_REGISTER;
typedef int32_t reg_i32 OPF_REGISTER;
typedef int64_t reg_i64 OPF_REGISTER;
typedef uint8_t reg_u8 OPF_REGISTER;
typedef uint16_t reg_u16 OPF_REGISTER;
typedef uint32_t reg_u32 OPF_REGISTER;
typedef uint64_t reg_u64 OPF_REGISTER;

#endif
