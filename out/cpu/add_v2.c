/* Generated from specs/add_v2.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* z = x + y */
OPF_INLINE vf32 add_v2_vf32(vf32 x, vf32 y) {
    return vf32_add(x, y);
}

static void add_v2_f16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *x = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *y = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *z = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = add_v2_vf32(vf32_load_f16(x + last), vf32_load_f16(y + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(x + i, VF32_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VF32_LANES * sizeof *y, block->ahead);
            const vf32 result = add_v2_vf32(vf32_load_f16(x + i), vf32_load_f16(y + i));
            vf32_store_f16(z + i, result, block->stream);
        }
        vf32_store_f16(z + last, tail, block->stream);
    }
}

static void add_v2_bf16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *x = OPF_INPUT_ROW(uint16_t, block, 0, row);
        const uint16_t *y = OPF_INPUT_ROW(uint16_t, block, 1, row);
        uint16_t *z = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = add_v2_vf32(vf32_load_bf16_split(x + last),
                                      vf32_load_bf16_split(y + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(x + i, VF32_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VF32_LANES * sizeof *y, block->ahead);
            const vf32 result = add_v2_vf32(vf32_load_bf16_split(x + i),
                                            vf32_load_bf16_split(y + i));
            vf32_store_bf16_split(z + i, result, block->stream);
        }
        vf32_store_bf16_split(z + last, tail, block->stream);
    }
}

static void add_v2_f32_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *x = OPF_INPUT_ROW(float, block, 0, row);
        const float *y = OPF_INPUT_ROW(float, block, 1, row);
        float *z = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = add_v2_vf32(vf32_load(x + last), vf32_load(y + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(x + i, VF32_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VF32_LANES * sizeof *y, block->ahead);
            const vf32 result = add_v2_vf32(vf32_load(x + i), vf32_load(y + i));
            vf32_store(z + i, result, block->stream);
        }
        vf32_store(z + last, tail, block->stream);
    }
}

/* z = x + y */
OPF_INLINE vf64 add_v2_vf64(vf64 x, vf64 y) {
    return vf64_add(x, y);
}

static void add_v2_f64_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *x = OPF_INPUT_ROW(double, block, 0, row);
        const double *y = OPF_INPUT_ROW(double, block, 1, row);
        double *z = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = add_v2_vf64(vf64_load(x + last), vf64_load(y + last));
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(x + i, VF64_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VF64_LANES * sizeof *y, block->ahead);
            const vf64 result = add_v2_vf64(vf64_load(x + i), vf64_load(y + i));
            vf64_store(z + i, result, block->stream);
        }
        vf64_store(z + last, tail, block->stream);
    }
}

/* z = x + y */
OPF_INLINE vi8 add_v2_vi8(vi8 x, vi8 y) {
    return vi8_add(x, y);
}

static void add_v2_i8_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int8_t *x = OPF_INPUT_ROW(int8_t, block, 0, row);
        const int8_t *y = OPF_INPUT_ROW(int8_t, block, 1, row);
        int8_t *z = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = add_v2_vi8(vi8_load(x + last), vi8_load(y + last));
        for (size_t i = 0; i < last; i += VI8_LANES) {
            opf_prefetch(x + i, VI8_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VI8_LANES * sizeof *y, block->ahead);
            const vi8 result = add_v2_vi8(vi8_load(x + i), vi8_load(y + i));
            vi8_store(z + i, result, block->stream);
        }
        vi8_store(z + last, tail, block->stream);
    }
}

/* z = x + y */
OPF_INLINE vi16 add_v2_vi16(vi16 x, vi16 y) {
    return vi16_add(x, y);
}

static void add_v2_i16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int16_t *x = OPF_INPUT_ROW(int16_t, block, 0, row);
        const int16_t *y = OPF_INPUT_ROW(int16_t, block, 1, row);
        int16_t *z = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = add_v2_vi16(vi16_load(x + last), vi16_load(y + last));
        for (size_t i = 0; i < last; i += VI16_LANES) {
            opf_prefetch(x + i, VI16_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VI16_LANES * sizeof *y, block->ahead);
            const vi16 result = add_v2_vi16(vi16_load(x + i), vi16_load(y + i));
            vi16_store(z + i, result, block->stream);
        }
        vi16_store(z + last, tail, block->stream);
    }
}

/* z = x + y */
OPF_INLINE vi32 add_v2_vi32(vi32 x, vi32 y) {
    return vi32_add(x, y);
}

static void add_v2_i32_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *x = OPF_INPUT_ROW(int32_t, block, 0, row);
        const int32_t *y = OPF_INPUT_ROW(int32_t, block, 1, row);
        int32_t *z = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = add_v2_vi32(vi32_load(x + last), vi32_load(y + last));
        for (size_t i = 0; i < last; i += VI32_LANES) {
            opf_prefetch(x + i, VI32_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VI32_LANES * sizeof *y, block->ahead);
            const vi32 result = add_v2_vi32(vi32_load(x + i), vi32_load(y + i));
            vi32_store(z + i, result, block->stream);
        }
        vi32_store(z + last, tail, block->stream);
    }
}

/* z = x + y */
OPF_INLINE vi64 add_v2_vi64(vi64 x, vi64 y) {
    return vi64_add(x, y);
}

static void add_v2_i64_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *x = OPF_INPUT_ROW(int64_t, block, 0, row);
        const int64_t *y = OPF_INPUT_ROW(int64_t, block, 1, row);
        int64_t *z = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = add_v2_vi64(vi64_load(x + last), vi64_load(y + last));
        for (size_t i = 0; i < last; i += VI64_LANES) {
            opf_prefetch(x + i, VI64_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VI64_LANES * sizeof *y, block->ahead);
            const vi64 result = add_v2_vi64(vi64_load(x + i), vi64_load(y + i));
            vi64_store(z + i, result, block->stream);
        }
        vi64_store(z + last, tail, block->stream);
    }
}

/* z = x + y */
OPF_INLINE vc64 add_v2_vc64(vc64 x, vc64 y) {
    return vc64_add(x, y);
}

static void add_v2_c64_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c64 *x = OPF_INPUT_ROW(opf_c64, block, 0, row);
        const opf_c64 *y = OPF_INPUT_ROW(opf_c64, block, 1, row);
        opf_c64 *z = OPF_OUTPUT_ROW(opf_c64, block, 0, row);
        const vc64 tail = add_v2_vc64(vc64_load(x + last), vc64_load(y + last));
        for (size_t i = 0; i < last; i += VC64_LANES) {
            opf_prefetch(x + i, VC64_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VC64_LANES * sizeof *y, block->ahead);
            const vc64 result = add_v2_vc64(vc64_load(x + i), vc64_load(y + i));
            vc64_store(z + i, result, block->stream);
        }
        vc64_store(z + last, tail, block->stream);
    }
}

/* z = x + y */
OPF_INLINE vc128 add_v2_vc128(vc128 x, vc128 y) {
    return vc128_add(x, y);
}

static void add_v2_c128_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VC128_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const opf_c128 *x = OPF_INPUT_ROW(opf_c128, block, 0, row);
        const opf_c128 *y = OPF_INPUT_ROW(opf_c128, block, 1, row);
        opf_c128 *z = OPF_OUTPUT_ROW(opf_c128, block, 0, row);
        const vc128 tail = add_v2_vc128(vc128_load(x + last), vc128_load(y + last));
        for (size_t i = 0; i < last; i += VC128_LANES) {
            opf_prefetch(x + i, VC128_LANES * sizeof *x, block->ahead);
            opf_prefetch(y + i, VC128_LANES * sizeof *y, block->ahead);
            const vc128 result = add_v2_vc128(vc128_load(x + i), vc128_load(y + i));
            vc128_store(z + i, result, block->stream);
        }
        vc128_store(z + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_add_v2_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = add_v2_f16_kernel},
    {.lanes = VF32_LANES, .by_column = add_v2_bf16_kernel},
    {.lanes = VF32_LANES, .by_column = add_v2_f32_kernel},
    {.lanes = VF64_LANES, .by_column = add_v2_f64_kernel},
    {.lanes = VI8_LANES, .by_column = add_v2_i8_kernel},
    {.lanes = VI16_LANES, .by_column = add_v2_i16_kernel},
    {.lanes = VI32_LANES, .by_column = add_v2_i32_kernel},
    {.lanes = VI64_LANES, .by_column = add_v2_i64_kernel},
    /* add_v2_u8 computes the same bits as add_v2_i8. */
    {.lanes = VI8_LANES, .by_column = add_v2_i8_kernel},
    /* add_v2_u16 computes the same bits as add_v2_i16. */
    {.lanes = VI16_LANES, .by_column = add_v2_i16_kernel},
    /* add_v2_u32 computes the same bits as add_v2_i32. */
    {.lanes = VI32_LANES, .by_column = add_v2_i32_kernel},
    /* add_v2_u64 computes the same bits as add_v2_i64. */
    {.lanes = VI64_LANES, .by_column = add_v2_i64_kernel},
    {.lanes = VC64_LANES, .by_column = add_v2_c64_kernel},
    {.lanes = VC128_LANES, .by_column = add_v2_c128_kernel},
};

#endif
