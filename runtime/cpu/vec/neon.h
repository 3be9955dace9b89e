/* NEON as every AArch64 CPU has it, without the fp16 and bf16 extensions.
 * registers.h says what each function does. */
#ifndef OPF_CPU_VEC_NEON_H
#define OPF_CPU_VEC_NEON_H

#define OPF_REGISTER_BYTES 16
#include "cpu/vec/registers.h"

#include <arm_neon.h>

/* Arm cores notice whole-line writes and stop allocating by themselves. */
OPF_INLINE void reg_stream(void *to, reg_u8 x) {
    vst1q_u8(to, (uint8x16_t)x);
}

OPF_INLINE reg_u8 reg_shift_down(reg_u8 x, size_t bytes) {
    const uint8x16_t all = (uint8x16_t)x;
    return (reg_u8)(bytes == 8   ? vextq_u8(all, all, 8)
                    : bytes == 4 ? vextq_u8(all, all, 4)
                    : bytes == 2 ? vextq_u8(all, all, 2)
                                 : vextq_u8(all, all, 1));
}

#define reg_f32_min vminq_f32
#define reg_f32_max vmaxq_f32
#define reg_f64_min vminq_f64
#define reg_f64_max vmaxq_f64
#define reg_f32_sqrt vsqrtq_f32
#define reg_f64_sqrt vsqrtq_f64
#define reg_f32_fma(a, b, c) vfmaq_f32(c, a, b)
#define reg_f64_fma(a, b, c) vfmaq_f64(c, a, b)
#define reg_f32_capped vminq_f32
#define reg_f32_raised vmaxq_f32
#define reg_f64_capped vminq_f64
#define reg_f64_raised vmaxq_f64
#define reg_f32_round vrndnq_f32
#define reg_f32_floor vrndmq_f32
#define reg_f32_ceil vrndpq_f32
#define reg_f64_round vrndnq_f64
#define reg_f64_floor vrndmq_f64
#define reg_f64_ceil vrndpq_f64

OPF_INLINE uint8x8_t reg_load_four_bytes(const void *from) {
    uint32_t four;
    memcpy(&four, from, sizeof four);
    return vcreate_u8(four);
}

#define reg_load_i8(from) vmovl_s16(vget_low_s16(vmovl_s8((int8x8_t)reg_load_four_bytes(from))))
#define reg_load_u8(from) (reg_i32) vmovl_u16(vget_low_u16(vmovl_u8(reg_load_four_bytes(from))))
#define reg_load_i16(from) vmovl_s16(vld1_s16(from))
#define reg_load_u16(from) (reg_i32) vmovl_u16(vld1_u16(from))

OPF_INLINE reg_u16 reg_load_signed_bytes(const void *from) {
    return (reg_u16)vmovl_s8(vld1_s8(from));
}

OPF_INLINE void reg_store_low_bytes(void *to, reg_u32 a, reg_u32 b) {
    vst1_u8(to, vmovn_u16(vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b)));
}

OPF_INLINE reg_f32 reg_through_f16(reg_f32 x) {
    return vcvt_f32_f16(vcvt_f16_f32(x));
}

OPF_INLINE reg_f32 reg_load_f16(const uint16_t *from) {
    return vcvt_f32_f16(vreinterpret_f16_u16(vld1_u16(from)));
}

OPF_INLINE reg_u16 reg_pack_f16(reg_f32 a, reg_f32 b) {
    return (reg_u16)vcvt_high_f16_f32(vcvt_f16_f32(a), b);
}

OPF_INLINE reg_f32 reg_load_bf16(const uint16_t *from) {
    return (reg_f32)vshll_n_u16(vld1_u16(from), 16);
}

OPF_INLINE reg_u16 reg_high_halves(reg_u32 a, reg_u32 b) {
    return vuzp2q_u16((uint16x8_t)a, (uint16x8_t)b);
}

OPF_INLINE reg_u16 reg_low_halves(reg_u32 a, reg_u32 b) {
    return vuzp1q_u16((uint16x8_t)a, (uint16x8_t)b);
}

OPF_INLINE reg_u32 reg_raise_low_halves(reg_u32 x) {
    return x << 16;
}

OPF_INLINE reg_u16 reg_interleave_high(reg_u32 a, reg_u32 b) {
    return vtrn2q_u16((uint16x8_t)a, (uint16x8_t)b);
}

OPF_INLINE reg_u16 reg_interleave_low(reg_u32 a, reg_u32 b) {
    return vtrn1q_u16((uint16x8_t)a, (uint16x8_t)b);
}

#define reg_zip_low vzip1q_f32
#define reg_zip_high vzip2q_f32
#define reg_saturating_sub vqsubq_u16

#endif
