#include "cuda/nccl_crew.h"

#include "cuda/nccl/group.h"

#include <dlfcn.h>
#include <limits.h>
#include <netinet/in.h>

int most_ranks(void) {
    return gpu_count() < 3 ? gpu_count() : 3;
}

crew *members_new(int size) {
    if (gpu_count() < size)
        skip();
    crew *own = crew_new(size, (int[]){gpu_count() > 1, 0, 2, 3});
    opf_nccl_id id;
    ASSERT_OK(opf_nccl_id_new(&id, &error));
    for (int rank = 0; rank < size; rank++)
        ASSERT_OK(opf_group_new_nccl(GPU(own->gpus[rank]), &id, rank, size, &own->all->groups[rank],
                                     &error));
    crew_use_groups(own);
    return own;
}

static void join(team *all, int rank, void *argument) {
    (void)argument;
    opf_group_join(all->groups[rank], 60, &all->errors[rank]);
}

crew *joined_new(int size) {
    crew *own = members_new(size);
    team_run(own->all, join, NULL);
    assert_team_succeeded(own->all);
    return own;
}

crew *knowing_two_instances(int size) {
    crew *own = joined_new(size);
    for (int instance = 0; instance < 2; instance++) {
        opf_collective_reduce_attrs attrs = sum_attrs(size);
        attrs.instance_key = instance;
        crew_load(own, OPF_F32, 9, attrs);
        crew_run_and_check(own);
    }
    return own;
}

static void initialise(team *all, int rank, void *argument) {
    enum { IN_PROGRESS = 7 };
    lender *nccl = argument;
    struct { /* ncclConfig_t, as of 2.17 */
        size_t size;
        unsigned magic, version;
        int blocking, others[3];
        const char *network;
    } config = {sizeof config, 0xCAFEBEEF, 21700, nccl->blocks, {INT_MIN, INT_MIN, INT_MIN}, NULL};
    int state =
        cudaSetDevice(nccl->own->gpus[rank]) ||
        nccl->initialise(&nccl->comms[rank], all->size, nccl->id, rank, &config) % IN_PROGRESS;
    for (bool goes_on = !state; goes_on; goes_on = state == IN_PROGRESS)
        nccl->state_of(nccl->comms[rank], &state);
    all->errors[rank].status = state ? OPF_INTERNAL : OPF_OK;
}

lender lender_new(const crew *own, bool blocks) {
    lender nccl = {.own = own, .size = own->all->size, .blocks = blocks};
    void *library = dlopen("libnccl.so.2", RTLD_NOW);
    *(void **)&nccl.initialise = dlsym(library, "ncclCommInitRankConfig");
    *(void **)&nccl.state_of = dlsym(library, "ncclCommGetAsyncError");
    *(void **)&nccl.abort = dlsym(library, "ncclCommAbort");
    ASSERT_OK(opf_nccl_id_new(&nccl.id, &error));
    team_run(own->all, initialise, &nccl);
    assert_team_succeeded(own->all);
    return nccl;
}

void abort_all(const lender *nccl) {
    for (int rank = 0; rank < nccl->size; rank++)
        assert_int_equal(nccl->abort(nccl->comms[rank]), 0);
}

void borrow_groups(crew *own, const lender *nccl) {
    for (int rank = 0; rank < own->all->size; rank++) {
        opf_group_free(own->all->groups[rank]);
        ASSERT_OK(opf_group_from_nccl(nccl->comms[rank], &own->all->groups[rank], &error));
    }
    crew_use_groups(own);
}

opf_status call(const crew *own, int rank, opf_error *error) {
    return opf_collective_reduce(own->all->contexts[rank], own->inputs[rank], &own->attrs[rank],
                                 own->outputs[rank], error);
}

void call_and_wait(team *all, int rank, void *own) {
    if (call(own, rank, &all->errors[rank]) == OPF_OK)
        opf_sync(all->contexts[rank], &all->errors[rank]);
}

static in_port_t port_of(int descriptor) {
    struct sockaddr_in own = {0};
    socklen_t size = sizeof own;
    const bool is_tcp =
        getsockname(descriptor, (struct sockaddr *)&own, &size) == 0 && own.sin_family == AF_INET;
    return is_tcp ? own.sin_port : 0;
}

/* Rank 0's ends share the port on which it listened. */
int cut_connections(whose_connections whose) {
    in_port_t ports[256];
    int ends = 0;
    for (size_t i = 0; i < COUNT(ports); i++)
        ends += (ports[i] = port_of((int)i)) != 0;
    for (size_t i = 0; i < COUNT(ports); i++) {
        int sharers = 0;
        for (size_t other = 0; ports[i] && other < COUNT(ports); other++)
            sharers += ports[other] == ports[i];
        if (whose == OF_RANK_0 ? sharers > 1 : whose == OF_ANOTHER_RANK && sharers == 1) {
            shutdown((int)i, SHUT_RDWR);
            whose = whose == OF_RANK_0 ? whose : OF_NOBODY;
        }
    }
    return ends / 2;
}

void cut_off_rank_0(opf_group *group) {
    pthread_mutex_t *lock = &((opf_nccl_member *)group)->watch.lock;
    pthread_mutex_lock(lock);
    cut_connections(OF_RANK_0);
    pthread_mutex_unlock(lock);
}

typedef struct studio {
    crew *own;
    recording *recordings;
} studio;

static void record(team *all, int rank, void *argument) {
    const studio *both = argument;
    cudaStream_t stream = both->own->lanes[rank].stream;
    recording *made = &both->recordings[rank];
    bool failed = cudaSetDevice(both->own->gpus[rank]) ||
                  cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal);
    crew_reduce(all, rank, both->own);
    failed |= cudaStreamEndCapture(stream, &made->graph) ||
              cudaGraphInstantiate(&made->runnable, made->graph, 0);
    if (failed && all->errors[rank].status == OPF_OK)
        all->errors[rank] = (opf_error){OPF_INTERNAL, "the capture failed"};
}

void record_all(crew *own, recording *recordings) {
    team_run(own->all, record, &(studio){own, recordings});
    assert_team_succeeded(own->all);
}

void recording_free(recording *own) {
    ASSERT_CUDA(cudaGraphExecDestroy(own->runnable));
    ASSERT_CUDA(cudaGraphDestroy(own->graph));
}
