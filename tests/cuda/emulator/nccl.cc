/* The stand-in for NCCL, against its real header. Ranks are threads of one process. As the real one
 * does, it:
 * - notices that a peer has gone only while it connects, and hangs on transfers that do not match;
 * - connects at the first use of a peer or an algorithm, and waits for the other ranks to;
 * - makes one kernel of a group, with its collectives first, and runs a communicator's in order;
 * - starts a thread for each group of a communicator that does not block;
 * - lets an aborted kernel send whatever it has, without waiting for what it lacks;
 * - waits in ncclCommAbort for the communicator's graphs to go, and for the GPU to be idle. */
#include "cuda/emulator/machine.h"

#include <algorithm>
#include <map>
#include <nccl.h>
#include <set>
#include <tuple>
#include <utility>

using namespace emulator;

namespace {

enum kind { POINT_TO_POINT, GATHER, REDUCE };

constexpr size_t SMALL_BYTES = 1024; /* larger collectives take another algorithm */

struct message {
    kind sent_by;
    std::vector<char> bytes;
};

/* Source, target, and 0 for sends or else the algorithm. */
using connection = std::tuple<int, int, int>;

struct clique {
    std::map<int, int> gpus; /* by rank */
    bool has_lost_a_rank = false;
    std::map<int, std::vector<std::shared_ptr<stream>>> streams;
    std::map<int, std::set<connection>> wanted;
    std::map<std::tuple<int, int, bool>, std::deque<message>> mail; /* sends have their own */
};

struct transfer {
    int peer;
    const char *from; /* one of these is NULL */
    char *to;
    size_t bytes;
};

/* A collective, or all the sends and receives of a group. */
struct operation {
    kind which;
    std::vector<transfer> transfers;
    std::function<void()> then;
    bool has_sent = false;
};

std::map<int, std::weak_ptr<clique>> cliques;
int ids;

thread_local int group_depth;
thread_local ncclComm_t group_comm;
thread_local cudaStream_t group_stream;
thread_local std::vector<operation> collectives;
thread_local std::vector<transfer> sends_and_receives;

} // namespace

struct ncclComm {
    std::shared_ptr<clique> all;
    int rank, size, gpu;
    bool is_blocking, has_a_thread_inside = false;
    std::shared_ptr<bool> is_aborted = std::make_shared<bool>(false);
    std::shared_ptr<int> held_by_graphs = std::make_shared<int>();
    std::shared_ptr<stream> last_stream;
    size_t last_task = 0;
    std::function<void()> unfinished; /* a non-blocking call queues its work only when polled */
    int polls_left = 0;
};

static ncclResult_t state_of(ncclComm_t comm) {
    LOCKED;
    if ((int)comm->all->gpus.size() < comm->size)
        return ncclInProgress;
    for (const auto &[rank, gpu] : comm->all->gpus)
        if (rank != comm->rank && gpu == comm->gpu)
            return ncclInvalidUsage;
    return comm->unfinished ? ncclInProgress : ncclSuccess;
}

static bool is_connected(ncclComm_t comm) {
    for (const connection &each : comm->all->wanted[comm->rank])
        for (const int end : {std::get<0>(each), std::get<1>(each)})
            if (!comm->all->wanted[end].count(each))
                return false;
    return true;
}

static void wait_inside(ncclComm_t comm, const std::function<bool()> &attempt) {
    wait_until([&] { return !(comm->has_a_thread_inside = !attempt()); });
}

static void check_use(ncclComm_t comm, cudaStream_t handle, const void *data, size_t bytes) {
    LOCKED;
    if (state_of(comm) != ncclSuccess || comm->has_a_thread_inside)
        broken_rule("a communicator is used before its last call is over");
    if (!is_on_gpu(comm->gpu, data, bytes) && !is_pinned(data, bytes))
        broken_rule("a buffer lies neither on the communicator's GPU nor in pinned memory");
    group_comm = comm;
    group_stream = handle;
}

static void send_once(clique &all, int rank, operation &work) {
    for (const transfer &each : work.transfers)
        if (each.from && !work.has_sent)
            with_memory_of(ANY_GPU, [&] {
                all.mail[{rank, each.peer, work.which == POINT_TO_POINT}].push_back(
                    {work.which, {each.from, each.from + each.bytes}});
            });
    work.has_sent = true;
}

/* Returns false, to be tried again, while something has not arrived. */
static bool advance(clique &all, int rank, operation &work) {
    const bool is_send = work.which == POINT_TO_POINT;
    for (const transfer &each : work.transfers) {
        const auto &box = all.mail[{each.peer, rank, is_send}];
        for (const auto &peer : all.streams[each.peer])
            if (each.to && box.empty())
                peer->run_until(peer->queued);
        if (each.to &&
            (box.empty() || box[0].sent_by != work.which || box[0].bytes.size() != each.bytes))
            return false;
    }
    with_memory_of(ANY_GPU, [&] {
        for (const transfer &each : work.transfers) {
            if (auto &box = all.mail[{each.peer, rank, is_send}]; each.to) {
                memcpy(each.to, box[0].bytes.data(), each.bytes);
                box.pop_front();
            }
        }
        if (work.then)
            work.then();
    });
    return true;
}

static void launch(ncclComm_t comm, const std::shared_ptr<stream> &on, std::vector<operation> all) {
    auto &used = comm->all->streams[comm->rank];
    if (std::find(used.begin(), used.end(), on) == used.end())
        used.push_back(on);
    emulator_kernels++;
    on->add([clique = comm->all, rank = comm->rank, is_aborted = comm->is_aborted, all,
             held = on->is_captured ? comm->held_by_graphs : nullptr, done = size_t(0),
             before = on->is_captured ? nullptr : comm->last_stream,
             task_before = comm->last_task]() mutable {
        if (before && !before->run_until(task_before))
            return false;
        for (; done < all.size(); done++) {
            send_once(*clique, rank, all[done]);
            if (!*is_aborted && !advance(*clique, rank, all[done]))
                return false;
        }
        return true;
    });
    if (!on->is_captured) {
        comm->last_stream = on;
        comm->last_task = on->last_transfer = on->queued;
    }
}

static void want_connections(ncclComm_t comm, const operation &work) {
    for (const transfer &each : work.transfers) {
        const int algorithm =
            work.which == POINT_TO_POINT ? 0 : 2 * work.which + (each.bytes > SMALL_BYTES);
        comm->all->wanted[comm->rank].insert(
            {each.from ? comm->rank : each.peer, each.from ? each.peer : comm->rank, algorithm});
    }
}

static ncclResult_t add_transfer(transfer one, ncclDataType_t type, ncclComm_t comm,
                                 cudaStream_t handle) {
    check_use(comm, handle, one.from ? one.from : one.to, one.bytes);
    if (type != ncclUint8 || one.peer < 0 || one.peer >= comm->size)
        return ncclInvalidArgument;
    if (!group_depth)
        broken_rule("a send or receive outside a group may wait for ever");
    sends_and_receives.push_back(one);
    return ncclSuccess;
}

static ncclResult_t add_collective(kind which, int size, const void *from, char *to, size_t bytes,
                                   std::function<void()> then) {
    operation work = {which, {}, then};
    for (int peer = 0; peer < size; peer++) {
        work.transfers.push_back({peer, static_cast<const char *>(from), nullptr, bytes});
        work.transfers.push_back({peer, nullptr, to + peer * bytes, bytes});
    }
    ncclGroupStart();
    collectives.push_back(work);
    return ncclGroupEnd();
}

/* It starts from the last rank, so that a test can tell its result from the op's own. */
template <class T>
static ncclResult_t reduce(const void *from, void *to, size_t count, ncclRedOp_t merge,
                           ncclComm_t comm, cudaStream_t handle) {
    const size_t bytes = count * sizeof(T), size = comm->size;
    check_use(comm, handle, from, bytes);
    check_use(comm, handle, to, bytes);
    const auto parts = std::make_shared<std::vector<T>>(count * size);
    return add_collective(REDUCE, size, from, reinterpret_cast<char *>(parts->data()), bytes, [=] {
        for (size_t i = 0; i < count; i++) {
            T merged = (*parts)[(size - 1) * count + i];
            for (size_t rank = size - 1; rank-- > 0;) {
                const T next = (*parts)[rank * count + i];
                merged = merge == ncclSum ? merged + next : std::max(merged, next);
            }
            static_cast<T *>(to)[i] = merged;
        }
    });
}

ncclResult_t ncclGetVersion(int *version) {
    *version = NCCL_VERSION_CODE;
    return ncclSuccess;
}

const char *ncclGetErrorString(ncclResult_t result) {
    return result == ncclInvalidUsage ? "invalid usage" : "an error of the emulated NCCL";
}

ncclResult_t ncclGetUniqueId(ncclUniqueId *id) {
    LOCKED;
    *id = {};
    id->internal[NCCL_UNIQUE_ID_BYTES - 1] = (char)++ids;
    return ncclSuccess;
}

ncclResult_t ncclCommInitRankConfig(ncclComm_t *comm, int size, ncclUniqueId id, int rank,
                                    ncclConfig_t *config) {
    const ncclConfig_t fresh = NCCL_CONFIG_INITIALIZER;
    if (config &&
        (config->magic != fresh.magic || config->size < offsetof(ncclConfig_t, splitShare) ||
         config->maxCTAs != fresh.maxCTAs || config->netName != fresh.netName))
        return ncclInvalidArgument;
    {
        LOCKED;
        auto &known = cliques[id.internal[NCCL_UNIQUE_ID_BYTES - 1]];
        const auto all = known.expired() ? std::make_shared<clique>() : known.lock();
        known = all;
        all->gpus[rank] = current_gpu();
        *comm = new ncclComm;
        (*comm)->all = all;
        (*comm)->rank = rank;
        (*comm)->size = size;
        (*comm)->gpu = current_gpu();
        (*comm)->is_blocking = !config || config->blocking != 0;
    }
    if (!(*comm)->is_blocking)
        return ncclInProgress;
    wait_inside(*comm, [&] { return state_of(*comm) != ncclInProgress; });
    return state_of(*comm);
}

ncclResult_t ncclCommInitRank(ncclComm_t *comm, int size, ncclUniqueId id, int rank) {
    return ncclCommInitRankConfig(comm, size, id, rank, nullptr);
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *result) {
    LOCKED;
    if (comm->unfinished && is_connected(comm) && --comm->polls_left == 0) {
        comm->unfinished();
        comm->unfinished = nullptr;
    }
    *result = state_of(comm);
    return ncclSuccess;
}

/* ASan reports any later use. */
ncclResult_t ncclCommAbort(ncclComm_t comm) {
    {
        LOCKED;
        if (comm->has_a_thread_inside)
            broken_rule("a communicator is aborted while a thread is inside NCCL");
        *comm->is_aborted = comm->all->has_lost_a_rank = true;
    }
    const int before = current_gpu();
    cudaSetDevice(comm->gpu);
    wait_until([&] {
        for (const auto &each : comm->all->streams[comm->rank])
            each->run_until(each->queued);
        return comm->held_by_graphs.use_count() == 1;
    });
    cudaDeviceSynchronize(); /* as cudaFree does */
    cudaSetDevice(before);
    LOCKED;
    comm->all->streams[comm->rank].clear();
    delete comm;
    return ncclSuccess;
}

ncclResult_t ncclCommCount(const ncclComm_t comm, int *size) {
    *size = comm->size;
    return ncclSuccess;
}

ncclResult_t ncclCommUserRank(const ncclComm_t comm, int *rank) {
    *rank = comm->rank;
    return ncclSuccess;
}

ncclResult_t ncclCommCuDevice(const ncclComm_t comm, int *gpu) {
    *gpu = comm->gpu;
    return ncclSuccess;
}

ncclResult_t ncclGroupStart() {
    group_depth++;
    return ncclSuccess;
}

ncclResult_t ncclGroupEnd() {
    if (--group_depth > 0)
        return ncclSuccess;
    std::vector<operation> all = std::exchange(collectives, {});
    if (!sends_and_receives.empty())
        all.push_back({POINT_TO_POINT, std::exchange(sends_and_receives, {}), nullptr});
    if (all.empty())
        return ncclSuccess;
    const ncclComm_t comm = group_comm;
    std::shared_ptr<stream> on;
    {
        LOCKED;
        on = stream_of(group_stream)->shared_from_this();
        if (on->gpu != comm->gpu)
            return ncclInvalidArgument;
        for (const operation &each : all)
            want_connections(comm, each);
        if (!comm->is_blocking) {
            emulator_threads++;
            comm->unfinished = [=] { launch(comm, on, all); };
            comm->polls_left = 2;
            return ncclInProgress;
        }
    }
    wait_inside(comm, [&] { return is_connected(comm) || comm->all->has_lost_a_rank; });
    LOCKED;
    if (!is_connected(comm))
        return ncclRemoteError;
    launch(comm, on, all);
    return ncclSuccess;
}

ncclResult_t ncclSend(const void *from, size_t count, ncclDataType_t type, int peer,
                      ncclComm_t comm, cudaStream_t handle) {
    return add_transfer({peer, static_cast<const char *>(from), nullptr, count}, type, comm,
                        handle);
}

ncclResult_t ncclRecv(void *to, size_t count, ncclDataType_t type, int peer, ncclComm_t comm,
                      cudaStream_t handle) {
    return add_transfer({peer, nullptr, static_cast<char *>(to), count}, type, comm, handle);
}

ncclResult_t ncclAllGather(const void *from, void *to, size_t count, ncclDataType_t type,
                           ncclComm_t comm, cudaStream_t handle) {
    check_use(comm, handle, from, count);
    check_use(comm, handle, to, count * comm->size);
    if (type != ncclUint8)
        return ncclInvalidArgument;
    return add_collective(GATHER, comm->size, from, static_cast<char *>(to), count, nullptr);
}

ncclResult_t ncclAllReduce(const void *from, void *to, size_t count, ncclDataType_t type,
                           ncclRedOp_t merge, ncclComm_t comm, cudaStream_t handle) {
    if ((type != ncclFloat32 && type != ncclUint64) || (merge != ncclSum && merge != ncclMax))
        broken_rule("only the sum and the maximum of f32 and u64 are emulated");
    return (type == ncclFloat32 ? reduce<float> : reduce<uint64_t>)(from, to, count, merge, comm,
                                                                    handle);
}
