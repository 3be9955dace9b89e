/* Loading and storing elements. The arithmetic between is the CPU's scalar one, compiled for the
 * device, which is why both give the same bits. */
#ifndef OPF_CUDA_KERNELS_PACK_CUH
#define OPF_CUDA_KERNELS_PACK_CUH

#include "cuda/kernels/launch.cuh"

#define OPF_UNDERFLOWS_AT_FULL_SPEED
#include "cpu/vec/scalar.h"

#include "cpu/vec/bounds.h"
#include "cpu/vec/transcendental.h"

/* Unrolled, so that lanes stay in registers. */
#define OPF_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)

namespace opf {

template <class T, int LANES> struct pack {
    T lane[LANES];
    OPF_DEVICE T &operator[](int index) {
        return lane[index];
    }
    OPF_DEVICE const T &operator[](int index) const {
        return lane[index];
    }
};

/* The two kinds of place that a kernel's body is run on: an aligned pack, and one element. */
template <int N> struct packed {
    static constexpr int LANES = N;
    size_t index;
};

struct single {
    static constexpr int LANES = 1;
    size_t index;
};

/* Either kind, where operands may be views, or broadcast. */
template <class Place> struct walked : Place {
    const opf_cuda_map_plan *plan;
    const opf_cuda_walk *walk;
};

/* The type that moves so many bytes in one instruction. */
template <int BYTES> struct word;
// clang-format off
template <> struct word<1> { using type = uint8_t; };
template <> struct word<2> { using type = uint16_t; };
template <> struct word<4> { using type = uint32_t; };
template <> struct word<8> { using type = uint2; };
template <> struct word<16> { using type = uint4; };
// clang-format on

/* Narrow lanes stay side by side in a word. In a pack, the compiler parts them as they arrive, and
 * so waits for each load before it asks for the next. */
template <class T, int N> using word_of = typename word<sizeof(T) * N>::type;

template <class T, int N> OPF_DEVICE word_of<T, N> bits_of(pack<T, N> values) {
    word_of<T, N> bits;
    memcpy(&bits, &values, sizeof bits);
    return bits;
}

template <class T, int N> OPF_DEVICE pack<T, N> pack_of(word_of<T, N> bits) {
    pack<T, N> values;
    memcpy(&values, &bits, sizeof values);
    return values;
}

/* UBSan checks the alignment of a reference, but not that of a struct which is only copied. */
template <class T, int N> OPF_DEVICE auto &word_at(const char *data, packed<N> at) {
    return *(word_of<T, N> *)(data + at.index * sizeof(T));
}

template <class T, int N> OPF_DEVICE word_of<T, N> read_bits(const char *data, packed<N> at) {
    return word_at<T>(data, at);
}

template <class T> OPF_DEVICE word_of<T, 1> read_bits(const char *data, single at) {
    return bits_of(pack<T, 1>{{reinterpret_cast<const T *>(data)[at.index]}});
}

template <class T, int N> OPF_DEVICE pack<T, N> read(const char *data, packed<N> at) {
    return pack_of<T, N>(word_at<T>(data, at));
}

template <class T> OPF_DEVICE pack<T, 1> read(const char *data, single at) {
    return {{reinterpret_cast<const T *>(data)[at.index]}};
}

template <class T, int N> OPF_DEVICE void write(char *data, packed<N> at, pack<T, N> values) {
    word_at<T>(data, at) = bits_of(values);
}

template <class T> OPF_DEVICE void write(char *data, single at, pack<T, 1> value) {
    reinterpret_cast<T *>(data)[at.index] = value[0];
}

template <class Place> OPF_DEVICE Place within(const opf_cuda_operand &, Place at) {
    return at;
}

/* The view is one of the plan's, whose outputs follow its inputs as in the walk. */
template <class Place> OPF_DEVICE Place within(const opf_cuda_operand &view, walked<Place> at) {
    const size_t *gaps =
        at.walk->gaps[((const char *)&view - (const char *)at.plan->input) / sizeof view];
    size_t index = at.index;
#pragma unroll 1
    for (int term = 0; term < at.walk->count; term++)
        if (gaps[term])
            index += divide(at.index, at.walk->runs[term]).quotient * gaps[term];
    return {index};
}

template <class T, class Place> OPF_DEVICE auto load(const opf_cuda_operand &view, Place at) {
    return read<T>(view.data, within(view, at));
}

template <class Place, class Pack>
OPF_DEVICE void store(const opf_cuda_operand &view, Place at, Pack values) {
    write(view.data, within(view, at), values);
}

struct channel_place {
    size_t channel;
    uint32_t left; /* in the plane, from this element on; or else a great many */
};

OPF_DEVICE channel_place locate_channel(const opf_cuda_map_plan &plan, size_t index) {
    /* The slice of a merge may end before a plane does. */
    if ((plan.end | plan.plane.value | plan.channels.value) <= OPF_NARROW_ELEMENTS) {
        const narrow_division in_plane = divide_narrow((uint32_t)index, plan.plane);
        return {divide_narrow(in_plane.quotient, plan.channels).remainder,
                (uint32_t)plan.plane.value - in_plane.remainder};
    }
    const division in_plane = divide(index, plan.plane);
    return {divide(in_plane.quotient, plan.channels).remainder,
            (uint32_t)lesser(plan.plane.value - in_plane.remainder, UINT32_MAX)};
}

/* Each lane's value of a per-channel input. */
template <class T>
OPF_DEVICE pack<T, 1> load_channels(const opf_cuda_map_plan &plan, int input, single at) {
    return read<T>(plan.input[input].data, single{locate_channel(plan, at.index).channel});
}

/* Only the first lane's channel is divided for, and a warp takes one branch. */
template <class T, int N>
OPF_DEVICE pack<T, N> load_channels(const opf_cuda_map_plan &plan, int input, packed<N> at) {
    const T *data = reinterpret_cast<const T *>(plan.input[input].data);
    const channel_place first = locate_channel(plan, at.index);
    uint32_t channel = (uint32_t)first.channel, left = first.left;
    if (N == 1) /* as an element, since only the other operands are known to be aligned */
        return {{data[channel]}};
    if (plan.channels_in_packs)
        return read<T>(plan.input[input].data, packed<N>{channel});

    const uint32_t channels = (uint32_t)plan.channels.value;
    const auto after = [=](uint32_t one) { return one + 1 == channels ? 0 : one + 1; };
    pack<T, N> values;
    if (plan.plane.value >= N) {
        const T own = data[channel], next = data[after(channel)];
        OPF_EACH(i, N) values[i] = (uint32_t)i < left ? own : next;
    } else if (plan.plane.value == 1) {
        OPF_EACH(i, N) {
            values[i] = data[channel];
            channel = after(channel);
        }
    } else {
        OPF_EACH(i, N) {
            values[i] = data[channel];
            channel = left == 1 ? after(channel) : channel;
            left = left == 1 ? (uint32_t)plan.plane.value : left - 1;
        }
    }
    return values;
}

/* The hardware's conversions round as element.h's do, and keep subnormals. */
OPF_DEVICE float from_f16(uint16_t bits) {
#ifdef __CUDA_ARCH__
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
#else
    return opf_f16_get(bits);
#endif
}

OPF_DEVICE uint16_t to_f16(float value) {
#ifdef __CUDA_ARCH__
    uint16_t bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return opf_f16_of_float(value);
#endif
}

OPF_DEVICE uint16_t to_bf16(float value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    uint16_t bits;
    asm("cvt.rn.bf16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
#else
    return opf_bf16_of_float(value);
#endif
}

/* Two for the price of one: a GPU converts single values at a quarter of the rate. */
template <bool IS_BF16> OPF_DEVICE uint32_t to_16_bit_pair(float low, float high) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
    uint32_t bits;
    if constexpr (IS_BF16)
        asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    else
        asm("cvt.rn.f16x2.f32 %0, %1, %2;" : "=r"(bits) : "f"(high), "f"(low));
    return bits;
#else
    return IS_BF16 ? to_bf16(low) | (uint32_t)to_bf16(high) << 16
                   : to_f16(low) | (uint32_t)to_f16(high) << 16;
#endif
}

/* ---- Within a warp, all of which must call these */

template <class T> OPF_DEVICE T value_in_lane(T value, unsigned lane) {
    constexpr int WORDS = (sizeof(T) + 3) / 4;
    unsigned words[WORDS] = {};
    memcpy(words, &value, sizeof value);
    OPF_EACH(i, WORDS) words[i] = __shfl_sync(~0U, words[i], lane);
    memcpy(&value, words, sizeof value);
    return value;
}

OPF_DEVICE unsigned lane_in_warp() {
    return threadIdx.x % OPF_CUDA_WARP;
}

} // namespace opf

#endif
