/* Transpose. The plane of the input's last axis and the output's goes through shared memory in
 * tiles, so that a warp both reads and writes adjacent elements. If the last axis stays last, or
 * the plane is thin, each thread fetches the elements that it writes. */
#include "cpu/native/transpose.h"
#include "cuda/kernels/pack.cuh"

namespace {

constexpr unsigned THIN = 8;

/* A complex element is aligned only for its parts. */
template <class Part, int PARTS> struct element { Part parts[PARTS]; };

/* These keep about as many bytes in flight for small elements as for large ones. */
template <class Element> constexpr unsigned SIDE = sizeof(Element) <= 4 ? 64 : 32;
template <class Element> constexpr int GATHERED = sizeof(Element) <= 4 ? 8 : 4;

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

OPF_DEVICE opf::division divide(size_t number, const opf_cuda_divisor &divisor) {
    return opf::divide(number, divisor);
}

OPF_DEVICE opf::narrow_division divide(uint32_t number, const opf_cuda_divisor &divisor) {
    return opf::divide_narrow(number, divisor);
}

template <class Element, class Index> OPF_GLOBAL gather(const __grid_constant__ item_plan plan) {
    constexpr int EACH = GATHERED<Element>;
    constexpr Index STEP = OPF_CUDA_THREADS, TILE = EACH * STEP;
    const Index items = (Index)plan.items;
#pragma unroll 1
    for (Index first = blockIdx.x * TILE + threadIdx.x; first < items; first += gridDim.x * TILE) {
        /* Past the end the first is read again, so that no branch parts the loads. */
        Index outer[EACH], from[EACH] = {};
        OPF_EACH(i, EACH) outer[i] = first + i * STEP < items ? first + i * STEP : first;
#pragma unroll 1
        for (int axis = plan.rank - 1; axis > 0; axis--) {
            OPF_EACH(i, EACH) {
                const auto at = divide(outer[i], plan.counts[axis]);
                from[i] += at.remainder * (Index)plan.from_strides[axis];
                outer[i] = at.quotient;
            }
        }
        Element values[EACH];
        OPF_EACH(i, EACH) {
            const Index index = from[i] + outer[i] * (Index)plan.from_strides[0];
            values[i] = reinterpret_cast<const Element *>(plan.from)[index];
        }
        OPF_EACH(i, EACH) {
            if (first + i * STEP < items)
                reinterpret_cast<Element *>(plan.to)[first + i * STEP] = values[i];
        }
    }
}

struct tile_place {
    size_t from, to;
    unsigned rows, columns;
};

OPF_DEVICE tile_place locate(const item_plan &plan, size_t index, unsigned side) {
    tile_place found = {};
#pragma unroll 1
    for (int axis = plan.rank - 1; axis >= 0; axis--) {
        const opf::division at = divide(index, plan.counts[axis]);
        found.from += at.remainder * plan.from_strides[axis];
        found.to += at.remainder * plan.to_strides[axis];
        if (axis == plan.along)
            found.rows = (unsigned)opf::lesser(plan.rows - at.remainder * side, side);
        if (axis == plan.rank - 1)
            found.columns = (unsigned)opf::lesser(plan.columns - at.remainder * side, side);
        index = at.quotient;
    }
    return found;
}

/* A tile's rows are a word longer than they need be, to spread a column over the banks. */
template <class Element> OPF_GLOBAL turn_tiles(const __grid_constant__ item_plan plan) {
    constexpr unsigned WIDTH = SIDE<Element>,
                       PITCH = WIDTH + (3 + sizeof(Element)) / sizeof(Element);
    constexpr int AT_ONCE = OPF_CUDA_THREADS / WIDTH, EACH = WIDTH / AT_ONCE;
    OPF_SHARED(Element, tile, WIDTH * PITCH);
    const unsigned lane = threadIdx.x % WIDTH, first = threadIdx.x / WIDTH;
#pragma unroll 1
    for (size_t index = blockIdx.x; index < plan.items; index += gridDim.x) {
        const tile_place at = locate(plan, index, WIDTH);
        const Element *from =
            reinterpret_cast<const Element *>(plan.from) + at.from + lane + first * plan.from_pitch;
        Element *to = reinterpret_cast<Element *>(plan.to) + at.to + lane + first * plan.to_pitch;
        const int to_read = lane < at.rows ? (int)(at.columns - first) : 0;
        const int to_write = lane < at.columns ? (int)(at.rows - first) : 0;
        Element values[EACH] = {};
        OPF_EACH(i, EACH) {
            if (i * AT_ONCE < to_read)
                values[i] = *from;
            from += AT_ONCE * plan.from_pitch;
        }
        OPF_EACH(i, EACH) tile[(first + i * AT_ONCE) * PITCH + lane] = values[i];
        __syncthreads();
        OPF_EACH(i, EACH) {
            const Element value = tile[lane * PITCH + first + i * AT_ONCE];
            if (i * AT_ONCE < to_write)
                *to = value;
            to += AT_ONCE * plan.to_pitch;
        }
        __syncthreads();
    }
}

template <class Part, int PARTS = 1>
cudaError_t queue(const opf_call *call, const opf_axis_walk &walk, const opf_cuda_target *target) {
    using Element = element<Part, PARTS>;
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
        const size_t step = in_tiles && (axis == walk.along || axis == last) ? SIDE<Element> : 1;
        plan.counts[axis] = opf_cuda_divisor_of((walk.sizes[axis] + step - 1) / step);
        plan.from_strides[axis] = walk.from_strides[axis] * step;
        plan.to_strides[axis] = walk.to_strides[axis] * step;
        plan.items *= plan.counts[axis].value;
    }
    if (in_tiles)
        return opf::launch(target, plan.items, turn_tiles<Element>, plan);
    const size_t each = GATHERED<Element> * OPF_CUDA_THREADS;
    const auto kernel =
        plan.items <= OPF_NARROW_ELEMENTS ? gather<Element, uint32_t> : gather<Element, size_t>;
    return opf::launch(target, (plan.items + each - 1) / each, kernel, plan);
}

/* If the last axis stays last and is whole aligned words of 16 bytes, those become the elements. */
bool widen_elements(const opf_call *call, opf_axis_walk *walk) {
    const int last = walk->rank - 1;
    const size_t each = sizeof(uint4) / call->input_views[0].element_size;
    const uintptr_t addresses =
        (uintptr_t)call->input_views[0].data | (uintptr_t)call->output_views[0].data;
    if (walk->along != last || walk->sizes[last] % each || addresses % sizeof(uint4))
        return false;
    walk->sizes[last] /= each;
    for (int axis = 0; axis < last; axis++) {
        walk->from_strides[axis] /= each;
        walk->to_strides[axis] /= each;
    }
    return true;
}

} // namespace

extern "C" opf_status opf_transpose_cuda(const opf_call *call, const opf_cuda_target *target,
                                         opf_error *error) {
    const opf_view &x = call->input_views[0];
    if (x.elements == 0)
        return OPF_OK;
    opf_axis_walk walk;
    opf_axis_walk_of(call, &walk);
    const auto chosen = widen_elements(call, &walk)         ? queue<uint4>
                        : call->inputs[0]->dtype == OPF_C64 ? queue<uint32_t, 2>
                        : x.element_size == 1               ? queue<uint8_t>
                        : x.element_size == 2               ? queue<uint16_t>
                        : x.element_size == 4               ? queue<uint32_t>
                        : x.element_size == 8               ? queue<uint64_t>
                                                            : queue<uint64_t, 2>;
    return opf_cuda_check(chosen(call, walk, target), call->op->name, error);
}
