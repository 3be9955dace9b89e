/* Binds a function of a spec's arithmetic to what it is given: stage<function, argument...>. */
#ifndef OPF_CUDA_KERNELS_STAGE_CUH
#define OPF_CUDA_KERNELS_STAGE_CUH

#include "cuda/kernels/pack.cuh"

#include "cpu/vec/casts.h"

#include <type_traits>

namespace opf {

/* ---- The types of elements, under the names that specs use */

// clang-format off
struct f16     { using stored = uint16_t; };
struct bf16    { using stored = uint16_t; };
struct f32     { using stored = float; };
struct f64     { using stored = double; };
struct c64     { using stored = opf_c64; };
struct c128    { using stored = opf_c128; };
struct i8      { using stored = int8_t; };
struct i16     { using stored = int16_t; };
struct i32     { using stored = int32_t; };
struct i64     { using stored = int64_t; };
struct u8      { using stored = uint8_t; };
struct u16     { using stored = uint16_t; };
struct u32     { using stored = uint32_t; };
struct u64     { using stored = uint64_t; };
struct f8e4m3  { using stored = uint8_t; };
struct f8e5m2  { using stored = uint8_t; };
struct boolean { using stored = uint8_t; };
// clang-format on

template <class Type> using stored_as = typename Type::stored;

template <class Compute, class Type> OPF_DEVICE stored_as<Compute> widen(stored_as<Type> element) {
    if constexpr (std::is_same_v<Type, f16>)
        return from_f16(element);
    else if constexpr (std::is_same_v<Type, bf16>)
        return opf_bf16_get(element);
    else if constexpr (std::is_same_v<Type, f8e4m3>)
        return (element & 0x7F) == 0x7F
                   ? NAN
                   : from_f16((uint16_t)((int8_t)element * 128 & 0xBFFF)) * 256;
    else if constexpr (std::is_same_v<Type, f8e5m2>)
        return from_f16((uint16_t)(element << 8));
    else if constexpr (std::is_same_v<Type, boolean>)
        return opf_bool_get(element);
    else
        return (stored_as<Compute>)element;
}

/* One of the elements that lie side by side in bits. */
template <class Compute, class Type, class Bits>
OPF_DEVICE stored_as<Compute> widen_lane(const Bits &bits, int lane) {
    if constexpr (std::is_same_v<Type, bf16> && sizeof bits >= 4) {
        uint32_t pairs[sizeof bits / 4];
        memcpy(pairs, &bits, sizeof bits);
        return vf32_of_bits(lane % 2 ? pairs[lane / 2] & 0xFFFF0000 : pairs[lane / 2] << 16);
    } else {
        stored_as<Type> elements[sizeof bits / sizeof(stored_as<Type>)];
        memcpy(elements, &bits, sizeof bits);
        return widen<Compute, Type>(elements[lane]);
    }
}

template <class Integer, class Real> OPF_DEVICE Integer saturated(Real whole) {
    return OPF_SATURATED(Integer, Real, whole);
}

/* Rounds once. A float is stored as cast would leave it. */
template <class Type, class Value> OPF_DEVICE stored_as<Type> narrow(Value value) {
    constexpr bool IS_FLOAT = std::is_same_v<Value, float>;
    if constexpr (std::is_same_v<Type, f16>)
        return IS_FLOAT ? to_f16((float)value) : opf_f16_put(value);
    else if constexpr (std::is_same_v<Type, bf16>)
        return IS_FLOAT ? to_bf16((float)value) : opf_bf16_put(value);
    else if constexpr (std::is_same_v<Type, boolean>)
        return opf_bool_put(value);
    else if constexpr (std::is_same_v<Type, f8e4m3>)
        return IS_FLOAT ? opf_f8e4m3_of_float((float)value) : opf_f8e4m3_put(value);
    else if constexpr (std::is_same_v<Type, f8e5m2>)
        return IS_FLOAT ? opf_f8e5m2_of_float((float)value) : opf_f8e5m2_put(value);
    else if constexpr (std::is_integral_v<stored_as<Type>> && IS_FLOAT)
        return saturated<stored_as<Type>>(vf32_round(value));
    else if constexpr (std::is_integral_v<stored_as<Type>> && std::is_same_v<Value, double>)
        return saturated<stored_as<Type>>(vf64_round(value));
    else
        return (stored_as<Type>)value;
}

template <class Value, class Number> OPF_DEVICE Value splat(Number number) {
    if constexpr (std::is_class_v<Value>)
        return {(decltype(Value::real))number, 0};
    else
        return (Value)number;
}

/* ---- Arguments. Each has a held<Place>, whose fetch asks memory for a tensor's elements, whose
 * prepare does what may wait until they are needed, and whose lane gives one value. */

/* What a stage is applied to, beside its inputs. */
template <class Value> struct lane_context {
    const opf_cuda_map_plan &plan;
    int lane;
    Value params[2];
};

struct from_no_input {
    static constexpr bool IS_FETCHED = false;
    template <class Place> OPF_DEVICE void fetch(const opf_cuda_map_plan &, Place) {}
    template <class Place> OPF_DEVICE void prepare(const opf_cuda_map_plan &, Place) {}
};

/* An input that is indexed as the place is. */
template <int INPUT, class Type> struct each {
    static constexpr bool IS_FETCHED = true;
    template <class Place> struct held : from_no_input {
        word_of<stored_as<Type>, Place::LANES> bits;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &plan, Place at) {
            const opf_cuda_operand &view = plan.input[INPUT];
            bits = read_bits<stored_as<Type>>(view.data, within(view, at));
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
            return widen_lane<Compute, Type>(bits, at.lane);
        }
    };
};

template <int INPUT, class Type> struct per_channel {
    static constexpr bool IS_FETCHED = false;
    template <class Place> struct held : from_no_input {
        pack<stored_as<Type>, Place::LANES> values;
        OPF_DEVICE void prepare(const opf_cuda_map_plan &plan, Place at) {
            values = load_channels<stored_as<Type>>(plan, INPUT, at);
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
            return widen<Compute, Type>(values[at.lane]);
        }
    };
};

/* An input of rank 0. */
template <int INPUT, class Type> struct per_call {
    static constexpr bool IS_FETCHED = false;
    template <class Place> struct held : from_no_input {
        stored_as<Type> value;
        OPF_DEVICE void fetch(const opf_cuda_map_plan &plan, Place) {
            value = read<stored_as<Type>>(plan.input[INPUT].data, single{0})[0];
        }
        template <class Compute, class Context> OPF_DEVICE auto lane(const Context &) const {
            return widen<Compute, Type>(value);
        }
    };
};

template <int ATTR> struct int_attr : from_no_input {
    template <class Place> using held = int_attr;
    template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
        return splat<stored_as<Compute>>(at.plan.attrs[ATTR].integer);
    }
};

template <int ATTR> struct float_attr : from_no_input {
    template <class Place> using held = float_attr;
    template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
        return splat<stored_as<Compute>>(at.plan.attrs[ATTR].real);
    }
};

/* One of a merge's two sides, what a finish is given, or a value that a row has one of. */
template <int INDEX> struct param : from_no_input {
    template <class Place> using held = param;
    template <class Compute, class Context> OPF_DEVICE auto lane(const Context &at) const {
        return at.params[INDEX];
    }
};

/* ---- Stages */

template <class... Arguments> struct arguments {
    static constexpr int INPUTS = (Arguments::IS_FETCHED + ... + 0);
    template <class Place> struct operands : Arguments::template held<Place>... {
        OPF_DEVICE void fetch(const opf_cuda_map_plan &plan, Place at) {
            (Arguments::template held<Place>::fetch(plan, at), ...);
        }
        OPF_DEVICE void prepare(const opf_cuda_map_plan &plan, Place at) {
            (Arguments::template held<Place>::prepare(plan, at), ...);
        }
    };
};

template <auto FUNCTION, class... Arguments> struct stage : arguments<Arguments...> {
    template <class Compute, class Place, class Operands, class Context>
    static OPF_DEVICE auto lane(const Operands &operands, const Context &at) {
        return FUNCTION(static_cast<const typename Arguments::template held<Place> &>(operands)
                            .template lane<Compute>(at)...);
    }
};

/* A stage that computes nothing. */
template <class Argument> struct just : arguments<Argument> {
    template <class Compute, class Place, class Operands, class Context>
    static OPF_DEVICE auto lane(const Operands &operands, const Context &at) {
        return operands.template lane<Compute>(at);
    }
};

/* A stage returns a value, or a struct of them. */
template <class Value, class Result> OPF_DEVICE Value field_of(const Result &result, int field) {
    Value fields[sizeof(Result) / sizeof(Value)];
    memcpy(fields, &result, sizeof fields);
    return fields[field];
}

template <class Compute, class Type, class Result, int LANES>
OPF_DEVICE auto output_of(const pack<Result, LANES> &results, int output) {
    pack<stored_as<Type>, LANES> values;
    const auto value = [&](int i) { return field_of<stored_as<Compute>>(results[i], output); };
    constexpr bool IS_BF16 = std::is_same_v<Type, bf16>, IS_F16 = std::is_same_v<Type, f16>;
    if constexpr ((IS_BF16 || IS_F16) && std::is_same_v<Compute, f32> && LANES % 2 == 0) {
        uint32_t pairs[LANES / 2];
        OPF_EACH(i, LANES / 2) pairs[i] = to_16_bit_pair<IS_BF16>(value(2 * i), value(2 * i + 1));
        memcpy(&values, pairs, sizeof values);
    } else {
        OPF_EACH(i, LANES) values[i] = narrow<Type>(value(i));
    }
    return values;
}

} // namespace opf

#endif
