/* The stand-in for NCCL, against its real header. Ranks are threads of one process. It never
 * notices that a peer has gone, and transfers that do not match hang, as real ones may. */
#include "cuda/emulator/machine.h"

#include <map>
#include <nccl.h>
#include <thread>

using namespace emulator;

namespace {

enum kind { TRANSFER, GATHER, REDUCE };

struct message {
    kind sent_by;
    std::vector<char> bytes;
};

struct clique {
    std::map<int, int> gpus; /* by rank */
    std::map<int, std::shared_ptr<stream>> streams;
    std::map<std::pair<int, int>, std::deque<message>> mail;
};

struct transfer {
    int peer;
    const char *from; /* one of these is NULL */
    char *to;
    size_t bytes;
};

std::map<int, std::weak_ptr<clique>> cliques;
int ids;

thread_local int group_depth;
thread_local ncclComm_t group_comm;
thread_local cudaStream_t group_stream;
thread_local std::vector<transfer> grouped;

} // namespace

struct ncclComm {
    std::shared_ptr<clique> all;
    int rank, size, gpu;
    bool is_blocking;
    std::shared_ptr<bool> is_aborted = std::make_shared<bool>(false);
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

static void check_use(ncclComm_t comm, const void *data, size_t bytes) {
    LOCKED;
    if (state_of(comm) != ncclSuccess)
        broken_rule("a communicator is used before ncclCommGetAsyncError gives ncclSuccess");
    if (!is_on_gpu(comm->gpu, data, bytes))
        broken_rule("a buffer does not lie on the communicator's GPU");
}

static ncclResult_t queue(ncclComm_t comm, cudaStream_t handle, kind which,
                          const std::vector<transfer> &transfers, std::function<void()> then) {
    LOCKED;
    const auto on = stream_of(handle)->shared_from_this();
    if (on->gpu != comm->gpu)
        return ncclInvalidArgument;
    comm->all->streams[comm->rank] = on;
    const task work = [=, all = comm->all, rank = comm->rank, is_aborted = comm->is_aborted,
                       has_sent = false]() mutable {
        if (*is_aborted)
            return true;
        for (const transfer &each : transfers)
            if (each.from && !has_sent)
                with_memory_of(ANY_GPU, [&] {
                    all->mail[{rank, each.peer}].push_back(
                        {which, {each.from, each.from + each.bytes}});
                });
        has_sent = true;
        for (const transfer &each : transfers) {
            const auto &box = all->mail[{each.peer, rank}];
            if (const auto peer = all->streams[each.peer]; each.to && box.empty() && peer)
                peer->run_until(peer->queued);
            if (each.to &&
                (box.empty() || box[0].sent_by != which || box[0].bytes.size() != each.bytes))
                return false;
        }
        with_memory_of(ANY_GPU, [&] {
            for (const transfer &each : transfers) {
                if (auto &box = all->mail[{each.peer, rank}]; each.to) {
                    memcpy(each.to, box[0].bytes.data(), each.bytes);
                    box.pop_front();
                }
            }
            if (then)
                then();
        });
        return true;
    };
    const auto add = [=] {
        on->add(work);
        if (!on->is_captured)
            on->last_transfer = on->queued;
    };
    if (comm->is_blocking) {
        add();
        return ncclSuccess;
    }
    comm->unfinished = add;
    comm->polls_left = 2;
    return ncclInProgress;
}

static ncclResult_t add_transfer(transfer one, ncclDataType_t type, ncclComm_t comm,
                                 cudaStream_t handle) {
    check_use(comm, one.from ? one.from : one.to, one.bytes);
    if (type != ncclUint8 || one.peer < 0 || one.peer >= comm->size)
        return ncclInvalidArgument;
    if (!group_depth)
        broken_rule("a send or receive outside a group may wait for ever");
    group_comm = comm;
    group_stream = handle;
    grouped.push_back(one);
    return ncclSuccess;
}

static std::vector<transfer> all_to_all(int size, const void *from, char *to, size_t bytes) {
    std::vector<transfer> transfers;
    for (int peer = 0; peer < size; peer++) {
        transfers.push_back({peer, static_cast<const char *>(from), nullptr, bytes});
        transfers.push_back({peer, nullptr, to + peer * bytes, bytes});
    }
    return transfers;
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
    while ((*comm)->is_blocking && state_of(*comm) == ncclInProgress)
        std::this_thread::yield();
    return (*comm)->is_blocking ? state_of(*comm) : ncclInProgress;
}

ncclResult_t ncclCommGetAsyncError(ncclComm_t comm, ncclResult_t *result) {
    LOCKED;
    if (comm->unfinished && --comm->polls_left == 0) {
        comm->unfinished();
        comm->unfinished = nullptr;
    }
    *result = state_of(comm);
    return ncclSuccess;
}

/* ASan reports any later use. */
ncclResult_t ncclCommAbort(ncclComm_t comm) {
    LOCKED;
    *comm->is_aborted = true;
    comm->all->streams.erase(comm->rank);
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
    if (--group_depth > 0 || grouped.empty())
        return ncclSuccess;
    std::vector<transfer> transfers;
    transfers.swap(grouped);
    return queue(group_comm, group_stream, TRANSFER, transfers, nullptr);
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
    check_use(comm, from, count);
    check_use(comm, to, count * comm->size);
    if (type != ncclUint8)
        return ncclInvalidArgument;
    return queue(comm, handle, GATHER, all_to_all(comm->size, from, static_cast<char *>(to), count),
                 nullptr);
}

/* It starts from the last rank, so that a test can tell its result from the op's own. */
ncclResult_t ncclAllReduce(const void *from, void *to, size_t count, ncclDataType_t type,
                           ncclRedOp_t merge, ncclComm_t comm, cudaStream_t handle) {
    if (type != ncclFloat32 || (merge != ncclSum && merge != ncclMax))
        broken_rule("only the sum and the maximum of f32 are emulated");
    const size_t bytes = count * sizeof(float), size = comm->size;
    check_use(comm, from, bytes);
    check_use(comm, to, bytes);
    const auto parts = std::make_shared<std::vector<float>>(count * size);
    const auto transfers = all_to_all(size, from, reinterpret_cast<char *>(parts->data()), bytes);
    return queue(comm, handle, REDUCE, transfers, [=] {
        for (size_t i = 0; i < count; i++) {
            float merged = (*parts)[(size - 1) * count + i];
            for (size_t rank = size - 1; rank-- > 0;) {
                const float next = (*parts)[rank * count + i];
                merged = merge == ncclSum ? merged + next : std::max(merged, next);
            }
            static_cast<float *>(to)[i] = merged;
        }
    });
}
