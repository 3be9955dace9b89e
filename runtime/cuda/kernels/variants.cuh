/* What a generated file makes a row of its dispatch table with. Each takes the lanes of a pack, the
 * compute type, the spec's stages and the outputs' types, and gives its pattern's kernels a body.
 */
#ifndef OPF_CUDA_KERNELS_VARIANTS_CUH
#define OPF_CUDA_KERNELS_VARIANTS_CUH

#include "cuda/kernels/all_reduce.cuh"
#include "cuda/kernels/map.cuh"
#include "cuda/kernels/reduce.cuh"
#include "cuda/kernels/stage.cuh"

namespace opf {

/* A pack of what the stage returns: a value, or a struct with one for each output. */
template <class Compute, class Stage, class Place, class Operands>
OPF_DEVICE auto apply(const opf_cuda_map_plan &plan, Place at, Operands &operands,
                      const pack<stored_as<Compute>, Place::LANES> &merged = {}) {
    using context = lane_context<stored_as<Compute>>;
    operands.prepare(plan, at);
    pack<decltype(Stage::template lane<Compute, Place>(operands, context{plan, 0, {}})),
         Place::LANES>
        results;
    OPF_EACH(i, Place::LANES) {
        results[i] = Stage::template lane<Compute, Place>(operands, context{plan, i, {merged[i]}});
    }
    return results;
}

template <class Compute, class Stage, class Place>
OPF_DEVICE auto fetch_and_apply(const opf_cuda_map_plan &plan, Place at,
                                const pack<stored_as<Compute>, Place::LANES> &merged) {
    typename Stage::template operands<Place> operands;
    operands.fetch(plan, at);
    return apply<Compute, Stage>(plan, at, operands, merged);
}

template <class Compute, class... Outputs, class Place, class Results>
OPF_DEVICE void store_outputs(const opf_cuda_map_plan &plan, Place at, const Results &results) {
    int output = 0;
    ((store(plan.output[output], at, output_of<Compute, Outputs>(results, output)), output++), ...);
}

template <int N, class Compute, class Merge> struct merging {
    static constexpr int LANES = N;
    using sum = stored_as<Compute>;
    static OPF_DEVICE sum merge(const opf_cuda_map_plan &plan, sum a, sum b) {
        typename Merge::template operands<single> operands;
        operands.fetch(plan, single{0});
        return Merge::template lane<Compute, single>(operands, lane_context<sum>{plan, 0, {a, b}});
    }
};

template <int N, class Compute, class Map, class... Outputs> struct map_body {
    /* Four packs of 16 lanes would take so many registers that fewer bytes were in flight. */
    static constexpr int LANES = N, PLACES = Map::INPUTS == 1 && N < 16 ? 4 : 2;
    template <class Place> using operands = typename Map::template operands<Place>;
    template <class Place>
    static OPF_DEVICE void map(const opf_cuda_map_plan &plan, Place at, operands<Place> &fetched) {
        store_outputs<Compute, Outputs...>(plan, at, apply<Compute, Map>(plan, at, fetched));
    }
};

template <int N, class Compute, auto INIT, class Term, class Merge, class Finish, class... Outputs>
struct reduce_body : merging<N, Compute, Merge> {
    static constexpr int AHEAD = Term::INPUTS <= 1 ? 4 : 2;
    template <class Place> using operands = typename Term::template operands<Place>;
    static OPF_DEVICE stored_as<Compute> init() {
        return INIT();
    }
    template <class Place>
    static OPF_DEVICE auto term(const opf_cuda_map_plan &plan, operands<Place> &fetched) {
        return apply<Compute, Term>(plan, Place{}, fetched); /* a term has no per-channel input */
    }
    template <class Place>
    static OPF_DEVICE void finish(const opf_cuda_map_plan &plan, Place at,
                                  pack<stored_as<Compute>, 1> merged) {
        store_outputs<Compute, Outputs...>(plan, at,
                                           fetch_and_apply<Compute, Finish>(plan, at, merged));
    }
};

template <int N, class Compute, class Merge, class Finish, class Type, class Part>
struct all_reduce_body : merging<N, Compute, Merge> {
    using stored = stored_as<Part>;
    static OPF_DEVICE stored_as<Compute> widen(stored element) {
        return opf::widen<Compute, Part>(element);
    }
    template <class Place>
    static OPF_DEVICE auto finish(const opf_cuda_map_plan &plan, Place at,
                                  pack<stored_as<Compute>, Place::LANES> merged) {
        return output_of<Compute, Type>(fetch_and_apply<Compute, Finish>(plan, at, merged), 0);
    }
};

template <int LANES, class... Rest> constexpr opf_cuda_kernels map() {
    return fetching_map_row<map_body<LANES, Rest...>>();
}

template <int LANES, class Compute, auto INIT, class... Rest> constexpr opf_cuda_kernels reduce() {
    return fetching_reduce_row<reduce_body<LANES, Compute, INIT, Rest...>>();
}

/* Part is the type of the ranks' parts. */
template <int LANES, class Compute, class Merge, class Finish, class Type, class Part = Type,
          int ORDER = OPF_NO_ATTR>
constexpr opf_cuda_kernels all_reduce(opf_cuda_plain_merge plain_merge) {
    return all_reduce_row<all_reduce_body<LANES, Compute, Merge, Finish, Type, Part>, ORDER>(
        plain_merge, !std::is_same_v<Finish, just<param<0>>> || !std::is_same_v<Type, Part>);
}

} // namespace opf

#endif
