/* It compiles only if what runtime/cuda/nccl/api.h declares is passed as nccl.h says. */
#include "cuda/nccl/api.h"

#include <nccl.h>
#include <type_traits>

/* Our spelling of NCCL's types. */
// clang-format off
template <class T, bool = std::is_enum_v<T>> struct ours { using type = T; };
template <class T> struct ours<T, true> { using type = std::enable_if_t<sizeof(T) == sizeof(int), int>; };
template <> struct ours<ncclComm_t> { using type = void *; };
template <> struct ours<ncclUniqueId> { using type = opf_nccl_id; };
template <class T> struct ours<T *, false> { using type = typename ours<T>::type *; };
template <class Result, class... Parameters> struct ours<Result(Parameters...), false> {
    using type = typename ours<Result>::type(typename ours<Parameters>::type...);
};
// clang-format on

#define CHECK(name) \
    static_assert(std::is_same_v<decltype(opf_nccl_api::name), ours<decltype(&nccl##name)>::type>);
OPF_NCCL_FUNCTIONS(CHECK)

static_assert(sizeof(opf_nccl_id) == sizeof(ncclUniqueId));
static_assert(alignof(opf_nccl_id) == alignof(ncclUniqueId));
static_assert(OPF_NCCL_LEAST_VERSION == NCCL_VERSION(2, 17, 0));

#define SAME(own, theirs) static_assert((int)OPF_NCCL_##own == (int)theirs)
SAME(REMOTE_ERROR, ncclRemoteError);
SAME(IN_PROGRESS, ncclInProgress);
SAME(SUM, ncclSum);
SAME(PRODUCT, ncclProd);
SAME(MAX, ncclMax);
SAME(MIN, ncclMin);
SAME(I8, ncclInt8);
SAME(U8, ncclUint8);
SAME(I32, ncclInt32);
SAME(U32, ncclUint32);
SAME(I64, ncclInt64);
SAME(U64, ncclUint64);
SAME(F16, ncclFloat16);
SAME(F32, ncclFloat32);
SAME(F64, ncclFloat64);
SAME(BF16, ncclBfloat16);
