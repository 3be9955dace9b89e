/* Generated from specs/nccl_all_reduce.lua by templates/cpu.c.in. Edit those, then run `ninja`. */
#include "cpu/vec.h"

#ifdef OPF_ISA

/* min(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Min(vf32 a, vf32 b) {
    return vf32_min(a, b);
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f16_in_f32_Min(const opf_map_block *block, const uint16_t *at) {
    vf32 merged = vf32_load_f16(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Min(merged,
                                                vf32_load_f16(OPF_PART(uint16_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f16_Min_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *input = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *data = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f16_in_f32_Min(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f16_in_f32_Min(block, input + i);
            vf32_store_f16(data + i, result, block->stream);
        }
        vf32_store_f16(data + last, tail, block->stream);
    }
}

/* max(a, b) */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Max(vf32 a, vf32 b) {
    return vf32_max(a, b);
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f16_in_f32_Max(const opf_map_block *block, const uint16_t *at) {
    vf32 merged = vf32_load_f16(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Max(merged,
                                                vf32_load_f16(OPF_PART(uint16_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f16_Max_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *input = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *data = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f16_in_f32_Max(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f16_in_f32_Max(block, input + i);
            vf32_store_f16(data + i, result, block->stream);
        }
        vf32_store_f16(data + last, tail, block->stream);
    }
}

/* a * b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Prod(vf32 a, vf32 b) {
    return vf32_mul(a, b);
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f16_in_f32_Prod(const opf_map_block *block, const uint16_t *at) {
    vf32 merged = vf32_load_f16(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Prod(
            merged, vf32_load_f16(OPF_PART(uint16_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f16_Prod_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *input = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *data = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f16_in_f32_Prod(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f16_in_f32_Prod(block, input + i);
            vf32_store_f16(data + i, result, block->stream);
        }
        vf32_store_f16(data + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vf32 nccl_all_reduce_merge_vf32_Sum(vf32 a, vf32 b) {
    return vf32_add(a, b);
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f16_in_f32_Sum(const opf_map_block *block, const uint16_t *at) {
    vf32 merged = vf32_load_f16(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Sum(merged,
                                                vf32_load_f16(OPF_PART(uint16_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f16_Sum_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const uint16_t *input = OPF_INPUT_ROW(uint16_t, block, 0, row);
        uint16_t *data = OPF_OUTPUT_ROW(uint16_t, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f16_in_f32_Sum(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f16_in_f32_Sum(block, input + i);
            vf32_store_f16(data + i, result, block->stream);
        }
        vf32_store_f16(data + last, tail, block->stream);
    }
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f32_Min(const opf_map_block *block, const float *at) {
    vf32 merged = vf32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Min(merged,
                                                vf32_load(OPF_PART(float, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f32_Min_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *input = OPF_INPUT_ROW(float, block, 0, row);
        float *data = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f32_Min(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f32_Min(block, input + i);
            vf32_store(data + i, result, block->stream);
        }
        vf32_store(data + last, tail, block->stream);
    }
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f32_Max(const opf_map_block *block, const float *at) {
    vf32 merged = vf32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Max(merged,
                                                vf32_load(OPF_PART(float, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f32_Max_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *input = OPF_INPUT_ROW(float, block, 0, row);
        float *data = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f32_Max(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f32_Max(block, input + i);
            vf32_store(data + i, result, block->stream);
        }
        vf32_store(data + last, tail, block->stream);
    }
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f32_Prod(const opf_map_block *block, const float *at) {
    vf32 merged = vf32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Prod(merged,
                                                 vf32_load(OPF_PART(float, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f32_Prod_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *input = OPF_INPUT_ROW(float, block, 0, row);
        float *data = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f32_Prod(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f32_Prod(block, input + i);
            vf32_store(data + i, result, block->stream);
        }
        vf32_store(data + last, tail, block->stream);
    }
}

OPF_INLINE vf32 nccl_all_reduce_ranks_f32_Sum(const opf_map_block *block, const float *at) {
    vf32 merged = vf32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf32_Sum(merged,
                                                vf32_load(OPF_PART(float, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f32_Sum_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const float *input = OPF_INPUT_ROW(float, block, 0, row);
        float *data = OPF_OUTPUT_ROW(float, block, 0, row);
        const vf32 tail = nccl_all_reduce_ranks_f32_Sum(block, input + last);
        for (size_t i = 0; i < last; i += VF32_LANES) {
            const vf32 result = nccl_all_reduce_ranks_f32_Sum(block, input + i);
            vf32_store(data + i, result, block->stream);
        }
        vf32_store(data + last, tail, block->stream);
    }
}

/* min(a, b) */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Min(vf64 a, vf64 b) {
    return vf64_min(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_ranks_f64_Min(const opf_map_block *block, const double *at) {
    vf64 merged = vf64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf64_Min(merged,
                                                vf64_load(OPF_PART(double, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f64_Min_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *input = OPF_INPUT_ROW(double, block, 0, row);
        double *data = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = nccl_all_reduce_ranks_f64_Min(block, input + last);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            const vf64 result = nccl_all_reduce_ranks_f64_Min(block, input + i);
            vf64_store(data + i, result, block->stream);
        }
        vf64_store(data + last, tail, block->stream);
    }
}

/* max(a, b) */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Max(vf64 a, vf64 b) {
    return vf64_max(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_ranks_f64_Max(const opf_map_block *block, const double *at) {
    vf64 merged = vf64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf64_Max(merged,
                                                vf64_load(OPF_PART(double, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f64_Max_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *input = OPF_INPUT_ROW(double, block, 0, row);
        double *data = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = nccl_all_reduce_ranks_f64_Max(block, input + last);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            const vf64 result = nccl_all_reduce_ranks_f64_Max(block, input + i);
            vf64_store(data + i, result, block->stream);
        }
        vf64_store(data + last, tail, block->stream);
    }
}

/* a * b */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Prod(vf64 a, vf64 b) {
    return vf64_mul(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_ranks_f64_Prod(const opf_map_block *block, const double *at) {
    vf64 merged = vf64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf64_Prod(merged,
                                                 vf64_load(OPF_PART(double, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f64_Prod_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *input = OPF_INPUT_ROW(double, block, 0, row);
        double *data = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = nccl_all_reduce_ranks_f64_Prod(block, input + last);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            const vf64 result = nccl_all_reduce_ranks_f64_Prod(block, input + i);
            vf64_store(data + i, result, block->stream);
        }
        vf64_store(data + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vf64 nccl_all_reduce_merge_vf64_Sum(vf64 a, vf64 b) {
    return vf64_add(a, b);
}

OPF_INLINE vf64 nccl_all_reduce_ranks_f64_Sum(const opf_map_block *block, const double *at) {
    vf64 merged = vf64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vf64_Sum(merged,
                                                vf64_load(OPF_PART(double, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_f64_Sum_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VF64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const double *input = OPF_INPUT_ROW(double, block, 0, row);
        double *data = OPF_OUTPUT_ROW(double, block, 0, row);
        const vf64 tail = nccl_all_reduce_ranks_f64_Sum(block, input + last);
        for (size_t i = 0; i < last; i += VF64_LANES) {
            const vf64 result = nccl_all_reduce_ranks_f64_Sum(block, input + i);
            vf64_store(data + i, result, block->stream);
        }
        vf64_store(data + last, tail, block->stream);
    }
}

/* min(a, b) */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Min(vi32 a, vi32 b) {
    return vi32_min(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_ranks_i32_Min(const opf_map_block *block, const int32_t *at) {
    vi32 merged = vi32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi32_Min(merged,
                                                vi32_load(OPF_PART(int32_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i32_Min_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *input = OPF_INPUT_ROW(int32_t, block, 0, row);
        int32_t *data = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = nccl_all_reduce_ranks_i32_Min(block, input + last);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            const vi32 result = nccl_all_reduce_ranks_i32_Min(block, input + i);
            vi32_store(data + i, result, block->stream);
        }
        vi32_store(data + last, tail, block->stream);
    }
}

/* max(a, b) */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Max(vi32 a, vi32 b) {
    return vi32_max(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_ranks_i32_Max(const opf_map_block *block, const int32_t *at) {
    vi32 merged = vi32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi32_Max(merged,
                                                vi32_load(OPF_PART(int32_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i32_Max_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *input = OPF_INPUT_ROW(int32_t, block, 0, row);
        int32_t *data = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = nccl_all_reduce_ranks_i32_Max(block, input + last);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            const vi32 result = nccl_all_reduce_ranks_i32_Max(block, input + i);
            vi32_store(data + i, result, block->stream);
        }
        vi32_store(data + last, tail, block->stream);
    }
}

/* a * b */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Prod(vi32 a, vi32 b) {
    return vi32_mul(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_ranks_i32_Prod(const opf_map_block *block, const int32_t *at) {
    vi32 merged = vi32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi32_Prod(merged,
                                                 vi32_load(OPF_PART(int32_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i32_Prod_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *input = OPF_INPUT_ROW(int32_t, block, 0, row);
        int32_t *data = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = nccl_all_reduce_ranks_i32_Prod(block, input + last);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            const vi32 result = nccl_all_reduce_ranks_i32_Prod(block, input + i);
            vi32_store(data + i, result, block->stream);
        }
        vi32_store(data + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi32 nccl_all_reduce_merge_vi32_Sum(vi32 a, vi32 b) {
    return vi32_add(a, b);
}

OPF_INLINE vi32 nccl_all_reduce_ranks_i32_Sum(const opf_map_block *block, const int32_t *at) {
    vi32 merged = vi32_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi32_Sum(merged,
                                                vi32_load(OPF_PART(int32_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i32_Sum_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI32_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int32_t *input = OPF_INPUT_ROW(int32_t, block, 0, row);
        int32_t *data = OPF_OUTPUT_ROW(int32_t, block, 0, row);
        const vi32 tail = nccl_all_reduce_ranks_i32_Sum(block, input + last);
        for (size_t i = 0; i < last; i += VI32_LANES) {
            const vi32 result = nccl_all_reduce_ranks_i32_Sum(block, input + i);
            vi32_store(data + i, result, block->stream);
        }
        vi32_store(data + last, tail, block->stream);
    }
}

/* min(a, b) */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Min(vi64 a, vi64 b) {
    return vi64_min(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_ranks_i64_Min(const opf_map_block *block, const int64_t *at) {
    vi64 merged = vi64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi64_Min(merged,
                                                vi64_load(OPF_PART(int64_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i64_Min_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *input = OPF_INPUT_ROW(int64_t, block, 0, row);
        int64_t *data = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = nccl_all_reduce_ranks_i64_Min(block, input + last);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            const vi64 result = nccl_all_reduce_ranks_i64_Min(block, input + i);
            vi64_store(data + i, result, block->stream);
        }
        vi64_store(data + last, tail, block->stream);
    }
}

/* max(a, b) */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Max(vi64 a, vi64 b) {
    return vi64_max(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_ranks_i64_Max(const opf_map_block *block, const int64_t *at) {
    vi64 merged = vi64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi64_Max(merged,
                                                vi64_load(OPF_PART(int64_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i64_Max_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *input = OPF_INPUT_ROW(int64_t, block, 0, row);
        int64_t *data = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = nccl_all_reduce_ranks_i64_Max(block, input + last);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            const vi64 result = nccl_all_reduce_ranks_i64_Max(block, input + i);
            vi64_store(data + i, result, block->stream);
        }
        vi64_store(data + last, tail, block->stream);
    }
}

/* a * b */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Prod(vi64 a, vi64 b) {
    return vi64_mul(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_ranks_i64_Prod(const opf_map_block *block, const int64_t *at) {
    vi64 merged = vi64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi64_Prod(merged,
                                                 vi64_load(OPF_PART(int64_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i64_Prod_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *input = OPF_INPUT_ROW(int64_t, block, 0, row);
        int64_t *data = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = nccl_all_reduce_ranks_i64_Prod(block, input + last);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            const vi64 result = nccl_all_reduce_ranks_i64_Prod(block, input + i);
            vi64_store(data + i, result, block->stream);
        }
        vi64_store(data + last, tail, block->stream);
    }
}

/* a + b */
OPF_INLINE vi64 nccl_all_reduce_merge_vi64_Sum(vi64 a, vi64 b) {
    return vi64_add(a, b);
}

OPF_INLINE vi64 nccl_all_reduce_ranks_i64_Sum(const opf_map_block *block, const int64_t *at) {
    vi64 merged = vi64_load(at);
    for (size_t rank = 1; rank < block->part_count; rank++)
        merged = nccl_all_reduce_merge_vi64_Sum(merged,
                                                vi64_load(OPF_PART(int64_t, block, rank, at)));
    return merged;
}

static void nccl_all_reduce_i64_Sum_kernel(const opf_map_block *given) {
    const opf_map_block *block = OPF_PRIVATE_COPY(given);
    const size_t last = block->columns - VI64_LANES;
    for (size_t row = 0; row < block->rows; row++) {
        const int64_t *input = OPF_INPUT_ROW(int64_t, block, 0, row);
        int64_t *data = OPF_OUTPUT_ROW(int64_t, block, 0, row);
        const vi64 tail = nccl_all_reduce_ranks_i64_Sum(block, input + last);
        for (size_t i = 0; i < last; i += VI64_LANES) {
            const vi64 result = nccl_all_reduce_ranks_i64_Sum(block, input + i);
            vi64_store(data + i, result, block->stream);
        }
        vi64_store(data + last, tail, block->stream);
    }
}

const opf_cpu_kernels OPF_ISA(opf_nccl_all_reduce_kernels)[] = {
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f16_Min_kernel},
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f16_Max_kernel},
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f16_Prod_kernel},
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f16_Sum_kernel},
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f32_Min_kernel},
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f32_Max_kernel},
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f32_Prod_kernel},
    {.lanes = VF32_LANES, .by_column = nccl_all_reduce_f32_Sum_kernel},
    {.lanes = VF64_LANES, .by_column = nccl_all_reduce_f64_Min_kernel},
    {.lanes = VF64_LANES, .by_column = nccl_all_reduce_f64_Max_kernel},
    {.lanes = VF64_LANES, .by_column = nccl_all_reduce_f64_Prod_kernel},
    {.lanes = VF64_LANES, .by_column = nccl_all_reduce_f64_Sum_kernel},
    {.lanes = VI32_LANES, .by_column = nccl_all_reduce_i32_Min_kernel},
    {.lanes = VI32_LANES, .by_column = nccl_all_reduce_i32_Max_kernel},
    {.lanes = VI32_LANES, .by_column = nccl_all_reduce_i32_Prod_kernel},
    {.lanes = VI32_LANES, .by_column = nccl_all_reduce_i32_Sum_kernel},
    {.lanes = VI64_LANES, .by_column = nccl_all_reduce_i64_Min_kernel},
    {.lanes = VI64_LANES, .by_column = nccl_all_reduce_i64_Max_kernel},
    {.lanes = VI64_LANES, .by_column = nccl_all_reduce_i64_Prod_kernel},
    {.lanes = VI64_LANES, .by_column = nccl_all_reduce_i64_Sum_kernel},
};

#endif
