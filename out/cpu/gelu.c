/* Generated from specs/gelu.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* t1 = fma(features * features, 0.035677408136300125, 0.7978845608028654); activations = 0.5 *
 * max(features, -100) * (1 + tanh(features * t1)) */
OPF_INLINE vf32 gelu_vf32(vf32 features) {
    const vf32 t1 = vf32_fma(vf32_mul(features, features), vf32_splat((float)0.035677408136300125), vf32_splat((float)0.7978845608028654));
    const vf32 t2 = vf32_at_least(features, vf32_splat(-100.0));
    const vf32 t3 = vf32_add(vf32_splat(1.0), vf32_tanh(vf32_mul(features, t1)));
    return vf32_mul(vf32_mul(vf32_splat((float)0.5), t2), t3);
}

static void gelu_f16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *features = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *activations = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = gelu_vf32(vf32_load_f16(features + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(features + i, VF32_LANES * sizeof *features, block->ahead);
            const vf32 result = gelu_vf32(vf32_load_f16(features + i));
            vf32_store_f16(activations + i, result, block->stream);
        }
        vf32_store_f16(activations + last, tail, block->stream);
    }
}

static void gelu_bf16_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *features = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *activations = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = gelu_vf32(vf32_load_bf16_split(features + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(features + i, VF32_LANES * sizeof *features, block->ahead);
            const vf32 result = gelu_vf32(vf32_load_bf16_split(features + i));
            vf32_store_bf16_split(activations + i, result, block->stream);
        }
        vf32_store_bf16_split(activations + last, tail, block->stream);
    }
}

static void gelu_f32_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *features = OPF_INPUT_ROW(float, block, 0, row);
        float *activations = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = gelu_vf32(vf32_load(features + last));
        for (size_t i = 0; i < last; i += VF32_LANES) {
            opf_prefetch(features + i, VF32_LANES * sizeof *features, block->ahead);
            const vf32 result = gelu_vf32(vf32_load(features + i));
            vf32_store(activations + i, result, block->stream);
        }
        vf32_store(activations + last, tail, block->stream);
    }
}

/* t1 = fma(features * features, 0.035677408136300125, 0.7978845608028654); activations = 0.5 *
 * max(features, -100) * (1 + tanh(features * t1)) */
OPF_INLINE vf64 gelu_vf64(vf64 features) {
    const vf64 t1 = vf64_fma(vf64_mul(features, features), vf64_splat(0.035677408136300125), vf64_splat(0.7978845608028654));
    const vf64 t2 = vf64_at_least(features, vf64_splat(-100.0));
    const vf64 t3 = vf64_add(vf64_splat(1.0), vf64_tanh(vf64_mul(features, t1)));
    return vf64_mul(vf64_mul(vf64_splat(0.5), t2), t3);
}

static void gelu_f64_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *features = OPF_INPUT_ROW(double, block, 0, row);
        double *activations = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = gelu_vf64(vf64_load(features + last));
        for (size_t i = 0; i < last; i += VF64_LANES) {
            opf_prefetch(features + i, VF64_LANES * sizeof *features, block->ahead);
            const vf64 result = gelu_vf64(vf64_load(features + i));
            vf64_store(activations + i, result, block->stream);
        }
        vf64_store(activations + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_gelu_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = gelu_f16_kernel},
    {.lanes = VF32_LANES, .by_column = gelu_bf16_kernel},
    {.lanes = VF32_LANES, .by_column = gelu_f32_kernel},
    {.lanes = VF64_LANES, .by_column = gelu_f64_kernel},
};

#endif
