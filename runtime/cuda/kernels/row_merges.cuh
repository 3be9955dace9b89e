/* A reduction along a row, in the order of core/row_order.h. Where that has nothing to merge, this
 * merges with a reduction's first value, which changes no bit. A merge gives the same either way
 * round, so all the row's threads get the result. */
#ifndef OPF_CUDA_KERNELS_ROW_MERGES_CUH
#define OPF_CUDA_KERNELS_ROW_MERGES_CUH

#include "cuda/kernels/row_access.cuh"

namespace opf {

/* Whether every order gives the same bits. */
template <auto MERGE> constexpr bool IS_ORDERLESS = false;
template <> inline constexpr bool IS_ORDERLESS<vf32_min> = true;
template <> inline constexpr bool IS_ORDERLESS<vf32_max> = true;

/* Step 1, for one lane of a thread's packs. A team that is narrower than the leaf's lanes has
 * several of them in turn, and so begins step 2 as well. */
template <auto MERGE, class Sum>
OPF_DEVICE Sum merge_slots(const pack<Sum, OPF_CUDA_LEAF_PACKS> &terms, unsigned team_lanes) {
    const auto in_turn = [&](int first, int step, int count) {
        Sum sum = terms[first];
        OPF_EACH(i, count - 1) sum = MERGE(sum, terms[first + (i + 1) * step]);
        return sum;
    };
    if (IS_ORDERLESS<MERGE> || team_lanes == OPF_LEAF_LANES)
        return in_turn(0, 1, 8);
    if (team_lanes == OPF_LEAF_LANES / 2)
        return MERGE(in_turn(0, 2, 4), in_turn(1, 2, 4));
    return MERGE(MERGE(in_turn(0, 4, 2), in_turn(2, 4, 2)),
                 MERGE(in_turn(1, 4, 2), in_turn(3, 4, 2)));
}

/* Step 2, for a team whose threads each have N adjacent lanes of a leaf. */
template <auto MERGE, class Sum, int N> OPF_DEVICE Sum fold_leaf(pack<Sum, N> sums, unsigned team) {
    constexpr bool IS_PUT_OFF = IS_ORDERLESS<MERGE> && N > 1;
#pragma unroll 1
    for (unsigned apart = IS_PUT_OFF ? 0 : team / 2; apart > 0; apart /= 2) {
        OPF_EACH(i, N) sums[i] = MERGE(sums[i], value_in_lane(sums[i], lane_in_warp() ^ apart));
    }
    if constexpr (N == 1) {
        return sums[0];
    } else {
        pack<Sum, N / 2> half;
        OPF_EACH(i, N / 2) half[i] = MERGE(sums[i], sums[i + N / 2]);
        return fold_leaf<MERGE>(half, IS_PUT_OFF ? team : 1);
    }
}

/* Step 3, for the sums that threads have `apart` from each other. */
template <auto MERGE, class Sum> OPF_DEVICE Sum merge_pairs(Sum sum, unsigned apart, unsigned end) {
#pragma unroll 1
    for (; apart < end; apart *= 2)
        sum = MERGE(sum, value_in_lane(sum, lane_in_warp() ^ apart));
    return sum;
}

/* Step 3, for rounds. Lane k's `tree` has 2^k of them if that bit of `round` is set. A round takes
 * up those that it completes, and the last round all. */
template <auto MERGE, class Sum>
OPF_DEVICE Sum merge_rounds(Sum &tree, Sum sum, unsigned round, bool is_last) {
    unsigned level = 0;
#pragma unroll 1
    for (unsigned left = is_last ? round : round & ~(round + 1); left; left /= 2, level++)
        if (left % 2)
            sum = MERGE(value_in_lane(tree, level), sum);
    tree = lane_in_warp() == level ? sum : tree;
    return sum;
}

/* What takes a reduction's terms, and leaves their sum in a param. */
template <int PARAM, auto MERGE, auto INIT> struct merged {
    template <class Way> struct taking {
        using Sum = decltype(INIT());
        using row_of = const row_of_thread<Way> &;
        /* Taken singly, a thread's lanes lie a warp's width apart. */
        static constexpr int LANES = Way::LANES > 1 ? Way::LANES : OPF_LEAF_LANES / OPF_CUDA_WARP;
        pack<Sum, LANES> sums;
        Sum tree, sum;

        OPF_DEVICE void begin_leaf() {
            OPF_EACH(i, LANES) sums[i] = INIT();
        }
        template <class Result>
        OPF_DEVICE void take(row_place<Way> at, int lane, const Result &result, int field) {
            const Sum both = MERGE(sums[lane], field_of<Sum>(result, field));
            sums[lane] = at.exists() ? both : sums[lane];
        }
        template <class Results>
        OPF_DEVICE void take_slots(row_place<Way> at, int lane, const Results &results, int field) {
            pack<Sum, Way::SLOTS> terms;
            OPF_EACH(slot, Way::SLOTS) {
                terms[slot] =
                    at.after(slot).exists() ? field_of<Sum>(results[slot], field) : INIT();
            }
            sums[lane] = merge_slots<MERGE>(terms, LANES << at.row->plan->team_bits);
        }
        OPF_DEVICE void end_leaf(row_of row, unsigned round, bool is_last) {
            const unsigned team = 1U << row.plan->team_bits;
            if constexpr (Way::LANES > 1)
                sum = MERGE(fold_leaf<MERGE>(sums, team), INIT());
            else
                sum = fold_leaf<MERGE>(pack<Sum, 1>{{MERGE(sums[0], sums[1])}}, team);
            sum = merge_pairs<MERGE>(sum, team, (unsigned)lesser(row.threads, OPF_CUDA_WARP));
            sum = merge_rounds<MERGE>(tree, sum, round, is_last);
        }

        static OPF_DEVICE Sum *of_stretch(row_of row) {
            return static_cast<Sum *>(row.plan->stretch_sums) + PARAM * row.plan->tiles + row.tile;
        }
        OPF_DEVICE void save_stretch(row_of row) const {
            *of_stretch(row) = sum;
        }
        /* Each thread brings the sum of one stretch. */
        OPF_DEVICE void recall_stretches(row_of row) {
            const bool has_one = row.thread < row.plan->stretches.value;
            sum = has_one ? (of_stretch(row) - row.stretch)[row.thread] : INIT();
            sum = merge_pairs<MERGE>(sum, 1, OPF_CUDA_WARP);
        }

        static OPF_DEVICE Sum *of_warps(row_of row) {
            return reinterpret_cast<Sum *>(row.shared) + PARAM * OPF_CUDA_WARP;
        }
        OPF_DEVICE void publish(row_of row) const {
            of_warps(row)[threadIdx.x / OPF_CUDA_WARP] = sum;
        }
        OPF_DEVICE void collect(row_of row) {
            const unsigned whole = (1U << row.plan->row_bits) / OPF_CUDA_WARP;
            const unsigned warp = lane_in_warp() & (whole - 1);
            sum =
                merge_pairs<MERGE>(warp < row.plan->warps ? of_warps(row)[warp] : INIT(), 1, whole);
        }
        OPF_DEVICE void give(Sum *params) const {
            params[PARAM] = sum;
        }
    };
};

} // namespace opf

#endif
