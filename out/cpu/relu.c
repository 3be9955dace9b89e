/* Generated from specs/relu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* activations = max(features, 0) */
OPF_INLINE vf32 relu_vf32(vf32 features) {
    return vf32_at_least(features, vf32_splat(0.0));
}

static void relu_f16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *features = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *activations = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = relu_vf32(vf32_load_f16(features + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(features + i, VF32_LANES * sizeof *features, block->ahead);
            const vf32 result = relu_vf32(vf32_load_f16(features + i));
            vf32_store_f16(activations + i, result, block->stream);
        }
        vf32_store_f16(activations + last, tail, block->stream);
    }
}

static void relu_bf16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *features = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *activations = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = relu_vf32(vf32_load_bf16_split(features + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(features + i, VF32_LANES * sizeof *features, block->ahead);
            const vf32 result = relu_vf32(vf32_load_bf16_split(features + i));
            vf32_store_bf16_split(activations + i, result, block->stream);
        }
        vf32_store_bf16_split(activations + last, tail, block->stream);
    }
}

static void relu_f32_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *features = OPF_INPUT_ROW(float, block, 0, row);
        float *activations = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = relu_vf32(vf32_load(features + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(features + i, VF32_LANES * sizeof *features, block->ahead);
            const vf32 result = relu_vf32(vf32_load(features + i));
            vf32_store(activations + i, result, block->stream);
        }
        vf32_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vf64 relu_vf64(vf64 features) {
    return vf64_at_least(features, vf64_splat(0.0));
}

static void relu_f64_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *features = OPF_INPUT_ROW(double, block, 0, row);
        double *activations = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = relu_vf64(vf64_load(features + last));
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(features + i, VF64_LANES * sizeof *features, block->ahead);
            const vf64 result = relu_vf64(vf64_load(features + i));
            vf64_store(activations + i, result, block->stream);
        }
        vf64_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vi8 relu_vi8(vi8 features) {
    return vi8_max(features, vi8_splat(0));
}

static void relu_i8_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int8_t *features = OPF_INPUT_ROW(int8_t, block, 0, row);
        int8_t *activations = OPF_OUTPUT_ROW(int8_t, block, 0, row);
        const vi8 tail = relu_vi8(vi8_load(features + last));
        for (size_t i = 0; i < last; i += VI8_LANES) {
            opf_prefetch(features + i, VI8_LANES * sizeof *features, block->ahead);
            const vi8 result = relu_vi8(vi8_load(features + i));
            vi8_store(activations + i, result, block->stream);
        }
        vi8_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vi16 relu_vi16(vi16 features) {
    return vi16_max(features, vi16_splat(0));
}

static void relu_i16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int16_t *features = OPF_INPUT_ROW(int16_t, block, 0, row);
        int16_t *activations = OPF_OUTPUT_ROW(int16_t, block, 0, row);
        const vi16 tail = relu_vi16(vi16_load(features + last));
        for (size_t i = 0; i < last; i += VI16_LANES) {
            opf_prefetch(features + i, VI16_LANES * sizeof *features, block->ahead);
            const vi16 result = relu_vi16(vi16_load(features + i));
            vi16_store(activations + i, result, block->stream);
        }
        vi16_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vi32 relu_vi32(vi32 features) {
    return vi32_max(features, vi32_splat(0));
}

static void relu_i32_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *features = OPF_INPUT_ROW(int32_t, block, 0, row);
        int32_t *activations = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = relu_vi32(vi32_load(features + last));
        for (size_t i = 0; i < last; i += VI32_LANES) {
            opf_prefetch(features + i, VI32_LANES * sizeof *features, block->ahead);
            const vi32 result = relu_vi32(vi32_load(features + i));
            vi32_store(activations + i, result, block->stream);
        }
        vi32_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vi64 relu_vi64(vi64 features) {
    return vi64_max(features, vi64_splat(0));
}

static void relu_i64_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *features = OPF_INPUT_ROW(int64_t, block, 0, row);
        int64_t *activations = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = relu_vi64(vi64_load(features + last));
        for (size_t i = 0; i < last; i += VI64_LANES) {
            opf_prefetch(features + i, VI64_LANES * sizeof *features, block->ahead);
            const vi64 result = relu_vi64(vi64_load(features + i));
            vi64_store(activations + i, result, block->stream);
        }
        vi64_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vu8 relu_vu8(vu8 features) {
    return vu8_max(features, vu8_splat(0));
}

static void relu_u8_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU8_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint8_t *features = OPF_INPUT_ROW(uint8_t, block, 0, row);
        uint8_t *activations = OPF_OUTPUT_ROW(uint8_t, block, 0, row);
        const vu8 tail = relu_vu8(vu8_load(features + last));
        for (size_t i = 0; i < last; i += VU8_LANES) {
            opf_prefetch(features + i, VU8_LANES * sizeof *features, block->ahead);
            const vu8 result = relu_vu8(vu8_load(features + i));
            vu8_store(activations + i, result, block->stream);
        }
        vu8_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vu16 relu_vu16(vu16 features) {
    return vu16_max(features, vu16_splat(0));
}

static void relu_u16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU16_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *features = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *activations = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vu16 tail = relu_vu16(vu16_load(features + last));
        for (size_t i = 0; i < last; i += VU16_LANES) {
            opf_prefetch(features + i, VU16_LANES * sizeof *features, block->ahead);
            const vu16 result = relu_vu16(vu16_load(features + i));
            vu16_store(activations + i, result, block->stream);
        }
        vu16_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vu32 relu_vu32(vu32 features) {
    return vu32_max(features, vu32_splat(0));
}

static void relu_u32_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint32_t *features = OPF_INPUT_ROW(uint32_t, block, 0, row);
        uint32_t *activations = OPF_OUTPUT_ROW(uint32_t, block, 0, row);
        const vu32 tail = relu_vu32(vu32_load(features + last));
        for (size_t i = 0; i < last; i += VU32_LANES) {
            opf_prefetch(features + i, VU32_LANES * sizeof *features, block->ahead);
            const vu32 result = relu_vu32(vu32_load(features + i));
            vu32_store(activations + i, result, block->stream);
        }
        vu32_store(activations + last, tail, block->stream);
    }
}

/* activations = max(features, 0) */
OPF_INLINE vu64 relu_vu64(vu64 features) {
    return vu64_max(features, vu64_splat(0));
}

static void relu_u64_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VU64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint64_t *features = OPF_INPUT_ROW(uint64_t, block, 0, row);
        uint64_t *activations = OPF_OUTPUT_ROW(uint64_t, block, 0, row);
        const vu64 tail = relu_vu64(vu64_load(features + last));
        for (size_t i = 0; i < last; i += VU64_LANES) {
            opf_prefetch(features + i, VU64_LANES * sizeof *features, block->ahead);
            const vu64 result = relu_vu64(vu64_load(features + i));
            vu64_store(activations + i, result, block->stream);
        }
        vu64_store(activations + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_relu_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = relu_f16_kernel},
    {.lanes = VF32_LANES, .by_column = relu_bf16_kernel},
    {.lanes = VF32_LANES, .by_column = relu_f32_kernel},
    {.lanes = VF64_LANES, .by_column = relu_f64_kernel},
    {.lanes = VI8_LANES, .by_column = relu_i8_kernel},
    {.lanes = VI16_LANES, .by_column = relu_i16_kernel},
    {.lanes = VI32_LANES, .by_column = relu_i32_kernel},
    {.lanes = VI64_LANES, .by_column = relu_i64_kernel},
    {.lanes = VU8_LANES, .by_column = relu_u8_kernel},
    {.lanes = VU16_LANES, .by_column = relu_u16_kernel},
    {.lanes = VU32_LANES, .by_column = relu_u32_kernel},
    {.lanes = VU64_LANES, .by_column = relu_u64_kernel},
};

#endif
