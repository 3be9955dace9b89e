/* Transpose. The plane of the input's last axis and the output's goes through shared memory in
 * tiles, so that a warp both reads and writes adjacent elements. If the last axis stays last, or
 * the plane is thin, each thread fetches the elements that it writes. */
#include "cpu/native/transpose.h"
#include "cuda/kernels/launch.cuh"

namespace {

constexpr unsigned SIDE = OPF_CUDA_WARP, ROWS_AT_ONCE = OPF_CUDA_THREADS / SIDE, THIN = 8;

/* A complex element is aligned only for its parts. */
template <class Part, int PARTS> struct element { Part parts[PARTS]; };

/* An item is a tile, or else one element. Strides count elements from one item to the next. */
struct item_plan {
    const char *from;
    char *to;
    size_t items;
    int rank, along;
    opf_cuda_divisor counts[OPF_MAX_RANK];
    size_t from_strides[OPF_MAX_RANK], to_strides[OPF_MAX_RANK];
    size_t rows, columns, from_pitch, to_pitch; /* of the output's plane */
};

struct item {
    size_t from, to, row, column;
};

OPF_DEVICE item locate(const item_plan &plan, size_t index) {
    item found = {};
    for (int axis = plan.rank - 1; axis >= 0; axis--) {
        const opf::division at = opf::divide(index, plan.counts[axis]);
        found.from += at.remainder * plan.from_strides[axis];
        found.to += at.remainder * plan.to_strides[axis];
        found.row = axis == plan.along ? at.remainder * SIDE : found.row;
        found.column = axis == plan.rank - 1 ? at.remainder * SIDE : found.column;
        index = at.quotient;
    }
    return found;
}

template <class Element> OPF_GLOBAL gather(const __grid_constant__ item_plan plan) {
    const Element *from = reinterpret_cast<const Element *>(plan.from);
    for (size_t i = opf::thread_index(); i < plan.items; i += opf::thread_count())
        reinterpret_cast<Element *>(plan.to)[i] = from[locate(plan, i).from];
}

/* A tile's rows are one element longer than they need be, to spread a column over the banks. */
template <class Element> OPF_GLOBAL turn_tiles(const __grid_constant__ item_plan plan) {
    OPF_SHARED(Element, tile, SIDE * (SIDE + 1));
    const unsigned lane = threadIdx.x % SIDE, first = threadIdx.x / SIDE;
    for (size_t index = blockIdx.x; index < plan.items; index += gridDim.x) {
        const item at = locate(plan, index);
        const Element *from = reinterpret_cast<const Element *>(plan.from) + at.from;
        Element *to = reinterpret_cast<Element *>(plan.to) + at.to;
        for (unsigned column = first; column < SIDE; column += ROWS_AT_ONCE)
            if (at.row + lane < plan.rows && at.column + column < plan.columns)
                tile[column * (SIDE + 1) + lane] = from[column * plan.from_pitch + lane];
        __syncthreads();
        for (unsigned row = first; row < SIDE; row += ROWS_AT_ONCE)
            if (at.row + row < plan.rows && at.column + lane < plan.columns)
                to[row * plan.to_pitch + lane] = tile[lane * (SIDE + 1) + row];
        __syncthreads();
    }
}

template <class Part, int PARTS = 1>
cudaError_t queue(const opf_call *call, const opf_cuda_target *target) {
    opf_axis_walk walk;
    opf_axis_walk_of(call, &walk);
    const int last = walk.rank - 1;
    item_plan plan = {};
    plan.from = call->input_views[0].data;
    plan.to = call->output_views[0].data;
    plan.rank = walk.rank;
    plan.along = walk.along;
    plan.rows = walk.sizes[walk.along];
    plan.columns = walk.sizes[last];
    plan.from_pitch = walk.from_strides[last];
    plan.to_pitch = walk.to_strides[walk.along];
    plan.items = 1;
    const bool in_tiles = walk.along != last && plan.rows >= THIN && plan.columns >= THIN;
    for (int axis = 0; axis <= last; axis++) {
        const size_t step = in_tiles && (axis == walk.along || axis == last) ? SIDE : 1;
        plan.counts[axis] = opf_cuda_divisor_of((walk.sizes[axis] + step - 1) / step);
        plan.from_strides[axis] = walk.from_strides[axis] * step;
        plan.to_strides[axis] = walk.to_strides[axis] * step;
        plan.items *= plan.counts[axis].value;
    }
    if (in_tiles)
        return opf::launch(target, plan.items, turn_tiles<element<Part, PARTS>>, plan);
    return opf::launch(target, (plan.items + OPF_CUDA_THREADS - 1) / OPF_CUDA_THREADS,
                       gather<element<Part, PARTS>>, plan);
}

} // namespace

extern "C" opf_status opf_transpose_cuda(const opf_call *call, const opf_cuda_target *target,
                                         opf_error *error) {
    const opf_view &x = call->input_views[0];
    if (x.elements == 0)
        return OPF_OK;
    const cudaError_t result = call->inputs[0]->dtype == OPF_C64 ? queue<uint32_t, 2>(call, target)
                               : x.element_size == 1             ? queue<uint8_t>(call, target)
                               : x.element_size == 2             ? queue<uint16_t>(call, target)
                               : x.element_size == 4             ? queue<uint32_t>(call, target)
                               : x.element_size == 8             ? queue<uint64_t>(call, target)
                                                                 : queue<uint64_t, 2>(call, target);
    return opf_cuda_check(result, call->op->name, error);
}
