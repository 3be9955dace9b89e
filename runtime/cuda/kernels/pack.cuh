/* Loading and storing elements. The arithmetic between is the CPU's scalar one, compiled for the
 * device, which is why both give the same bits. */
#ifndef OPF_CUDA_KERNELS_PACK_CUH
#define OPF_CUDA_KERNELS_PACK_CUH

#include "cuda/kernels/launch.cuh"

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

/* The type that moves so many bytes in one instruction. */
template <int BYTES> struct word;
// clang-format off
template <> struct word<1> { using type = uint8_t; };
template <> struct word<2> { using type = uint16_t; };
template <> struct word<4> { using type = uint32_t; };
template <> struct word<8> { using type = uint2; };
template <> struct word<16> { using type = uint4; };
// clang-format on

/* UBSan checks the alignment of a reference, but not that of a struct which is only copied. */
template <class T, int N> OPF_DEVICE auto &word_at(const char *data, packed<N> at) {
    return *(typename word<sizeof(T) * N>::type *)(data + at.index * sizeof(T));
}

template <class T, int N> OPF_DEVICE pack<T, N> read(const char *data, packed<N> at) {
    const auto loaded = word_at<T>(data, at);
    pack<T, N> values;
    memcpy(&values, &loaded, sizeof values);
    return values;
}

template <class T> OPF_DEVICE pack<T, 1> read(const char *data, single at) {
    return {{reinterpret_cast<const T *>(data)[at.index]}};
}

template <class T, int N> OPF_DEVICE void write(char *data, packed<N> at, pack<T, N> values) {
    typename word<sizeof(T) * N>::type bits;
    memcpy(&bits, &values, sizeof bits);
    word_at<T>(data, at) = bits;
}

template <class T> OPF_DEVICE void write(char *data, single at, pack<T, 1> value) {
    reinterpret_cast<T *>(data)[at.index] = value[0];
}

template <class Place> OPF_DEVICE Place within(const opf_cuda_operand &view, Place at) {
    return {view.gap ? at.index + divide(at.index, view.run).quotient * view.gap : at.index};
}

template <class T, class Place> OPF_DEVICE auto load(const opf_cuda_operand &view, Place at) {
    return read<T>(view.data, within(view, at));
}

template <class Place, class Pack>
OPF_DEVICE void store(const opf_cuda_operand &view, Place at, Pack values) {
    write(view.data, within(view, at), values);
}

/* Each lane's value of a per-channel input. Only the first lane's channel is divided for. */
template <class T, class Place>
OPF_DEVICE auto load_channels(const opf_cuda_map_plan &plan, int input, Place at) {
    const char *data = plan.input[input].data;
    const division in_plane = divide(at.index, plan.plane);
    size_t channel = divide(in_plane.quotient, plan.channels).remainder;
    if (Place::LANES == 1 || plan.channels_in_packs)
        return read<T>(data, Place{channel});

    pack<T, Place::LANES> values;
    T value = read<T>(data, single{channel})[0];
    size_t left = plan.plane.value - in_plane.remainder;
    if (left >= Place::LANES) {
        OPF_EACH(i, Place::LANES) values[i] = value;
        return values;
    }
    OPF_EACH(i, Place::LANES) {
        if (left == 0) {
            channel = channel + 1 == plan.channels.value ? 0 : channel + 1;
            value = read<T>(data, single{channel})[0];
            left = plan.plane.value;
        }
        values[i] = value;
        left--;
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

} // namespace opf

#endif
