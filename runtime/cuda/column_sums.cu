#include "cuda/column_sums.h"

#include "cuda/kernels/stage.cuh"

namespace {

using namespace opf;

/* A block takes a few adjacent columns, and each of its lanes some adjacent rows of them. */
constexpr unsigned COLUMNS = 8, LANES = OPF_CUDA_THREADS / COLUMNS, LANE_ROWS = 16;
constexpr size_t BLOCK_ROWS = (size_t)LANES * LANE_ROWS;

/* The rows that are still to be added lie apart. A block leaves its sum in the first of its own. */
struct sum_plan {
    opf_column_terms matrices[OPF_MAX_OUTPUTS];
    size_t apart, row_blocks, column_blocks, blocks;
};

template <int COUNT, class Sum, class Term> OPF_DEVICE Sum sum_of_pairs(Term term, unsigned first) {
    if constexpr (COUNT == 1)
        return term(first);
    else
        return sum_of_pairs<COUNT / 2, Sum>(term, first) +
               sum_of_pairs<COUNT / 2, Sum>(term, first + COUNT / 2);
}

template <class Sum> OPF_DEVICE void store_sum(const opf_column_terms &m, size_t column, Sum sum) {
    if (m.dtype == OPF_F64)
        static_cast<double *>(m.sums)[column] = sum;
    else if (m.dtype == OPF_F32)
        static_cast<float *>(m.sums)[column] = (float)sum;
    else
        static_cast<uint16_t *>(m.sums)[column] =
            m.dtype == OPF_F16 ? narrow<f16>(sum) : narrow<bf16>(sum);
}

template <class Sum> OPF_GLOBAL sum_kernel(const __grid_constant__ sum_plan plan) {
    OPF_SHARED(Sum, of_lanes, OPF_CUDA_THREADS);
    const unsigned lane = threadIdx.x / COLUMNS;
    for (size_t block = blockIdx.x; block < plan.blocks; block += gridDim.x) {
        const size_t outer = block / plan.column_blocks;
        const opf_column_terms &m = plan.matrices[outer / plan.row_blocks];
        const size_t column = block % plan.column_blocks * COLUMNS + threadIdx.x % COLUMNS;
        const size_t first = outer % plan.row_blocks * BLOCK_ROWS;
        Sum *const terms = static_cast<Sum *>(m.terms);
        /* Adding -0 changes no bit, and so carries an odd one up. */
        const auto of_row = [&](unsigned own) {
            const size_t row = (first + own) * plan.apart;
            return row < m.rows && column < m.columns ? terms[row * m.columns + column] : -(Sum)0;
        };
        of_lanes[threadIdx.x] = sum_of_pairs<LANE_ROWS, Sum>(of_row, lane * LANE_ROWS);
        __syncthreads(); /* until all lanes have their sums */
        if (lane == 0 && column < m.columns) {
            const Sum sum = sum_of_pairs<LANES, Sum>(
                [&](unsigned other) { return of_lanes[other * COLUMNS + threadIdx.x]; }, 0);
            if (plan.row_blocks > 1)
                terms[first * plan.apart * m.columns + column] = sum;
            else
                store_sum(m, column, m.rows ? sum : (Sum)0);
        }
        __syncthreads(); /* until those have been read */
    }
}

} // namespace

cudaError_t opf_cuda_sum_columns(const opf_cuda_target *target, const opf_column_terms *matrices,
                                 size_t count) {
    sum_plan plan = {};
    memcpy(plan.matrices, matrices, count * sizeof *matrices);
    plan.column_blocks = (matrices->columns + COLUMNS - 1) / COLUMNS;
    plan.row_blocks = matrices->rows ? matrices->rows : 1;
    cudaError_t result = cudaSuccess;
    for (plan.apart = 1; result == cudaSuccess; plan.apart *= BLOCK_ROWS) {
        plan.row_blocks = (plan.row_blocks + BLOCK_ROWS - 1) / BLOCK_ROWS;
        plan.blocks = count * plan.row_blocks * plan.column_blocks;
        result =
            launch(target, plan.blocks,
                   matrices->compute == OPF_F32 ? sum_kernel<float> : sum_kernel<double>, plan);
        if (plan.row_blocks == 1)
            break;
    }
    return result;
}
