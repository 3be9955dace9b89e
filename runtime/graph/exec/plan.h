/* A prepared function. Calls and regions are written out into steps, each verified once for the
 * real shapes. Steps run in order on lanes, which are threads: the caller's, and one more for each
 * further replica or branch. Lanes meet only by waiting for each other's signals, and steps are
 * planned in an order in which they could all run, so no lane can wait forever. */
#ifndef OPF_GRAPH_EXEC_PLAN_H
#define OPF_GRAPH_EXEC_PLAN_H

#include "core/wait.h"
#include "graph/ir.h"

#include <fenv.h>
#include <pthread.h>

#define OPF_MAX_LANES 256

typedef struct opf_plan_lane opf_plan_lane;
typedef struct opf_plan_step opf_plan_step;

/* A value on one device. */
typedef struct opf_plan_slot {
    opf_tensor tensor; /* first, so that a list of slots can be one of tensors */
    opf_view view;
    enum { OPF_SLOT_TEMPORARY, OPF_SLOT_CONSTANT, OPF_SLOT_CALLERS } kind;
    bool is_shared; /* several lanes use it, so its buffer is never used again */
    opf_plan_lane *maker;
    const opf_plan_step *last_user;
    struct opf_plan_slot *next_copy;
    struct opf_plan_buffer *buffer;
} opf_plan_slot;

typedef OPF_LIST_OF(opf_plan_slot *) opf_plan_slots;

typedef enum opf_step_kind {
    OPF_STEP_LAUNCH,
    OPF_STEP_CHECKED, /* its shapes depend on a value that may change: verified in each run */
    OPF_STEP_COPY,
    OPF_STEP_SYNC,
    OPF_STEP_SIGNAL,
    OPF_STEP_WAIT
} opf_step_kind;

/* The moment at which a lane has given a number of signals. */
typedef struct opf_plan_moment {
    opf_plan_lane *lane;
    uint32_t signals;
} opf_plan_moment;

struct opf_plan_step {
    opf_plan_step *next;
    opf_step_kind kind;
    bool syncs; /* of a signal: it first waits for its context's queued work */
    uint16_t input_count, output_count;
    const opf_tensor **operands; /* of slots: the inputs, and then the outputs */
    opf_context *context;
    const opf_op *op;
    const opf_attr_value *attrs;
    size_t variant;
    opf_device device;
    const opf_device_ops *device_ops;
    uint64_t state;
    opf_plan_moment awaited;
    opf_ir_position position;
};

static inline opf_plan_slot *opf_step_slot(const opf_plan_step *step, size_t operand) {
    return (opf_plan_slot *)step->operands[operand];
}

struct opf_plan_lane {
    opf_prepared *prepared;
    opf_plan_step *first, *last;
    opf_event progress; /* the signals given in this run */
    opf_error error;    /* of this run */
    pthread_t thread;

    /* While planning: */
    const opf_plan_lane *parent; /* the only lane that gives it work */
    bool is_taken;
    uint32_t signals;
    opf_context *busy; /* a GPU's, on which its work may still be queued */
};

/* The memberships of the replicas that use one group key. */
typedef struct opf_plan_group {
    int64_t key;
    opf_group **members;
    /* While planning, the last collective that stands in a branch: */
    int last_rank;
    opf_plan_moment last_done;
    opf_plan_step *last_signal;
    size_t turns_of; /* the group whose record counts: the first with the same membership */
} opf_plan_group;

/* The context with which one lane uses one device, as one rank of a team. */
typedef struct opf_plan_seat {
    const opf_plan_lane *lane;
    int rank;
    opf_context *context;
} opf_plan_seat;

/* The replicas of a replicate or parallel device. The caller's team has size 0 and no members: its
 * groups are those of the caller's context. */
typedef struct opf_plan_team {
    int size;
    OPF_LIST_OF(opf_plan_group) groups;
    OPF_LIST_OF(opf_plan_seat) seats;
} opf_plan_team;

struct opf_prepared {
    opf_arena arena;
    const char *name, *source;
    opf_context *context; /* the caller's */
    opf_plan_slots inputs, outputs;
    const char **input_names;
    opf_tensor *output_types;
    OPF_LIST_OF(opf_plan_lane *) lanes;
    OPF_LIST_OF(opf_plan_team *) teams;
    opf_plan_team *callers_team;
    OPF_LIST_OF(opf_tensor *) memory;

    size_t threads_started;
    pid_t process;
    opf_event runs;
    fenv_t float_mode;
    bool is_closing, needs_groups;
    atomic_bool is_running;
};

/* Where the next step goes. */
typedef struct opf_plan_site {
    opf_prepared *prepared;
    opf_plan_lane *lane;
    opf_plan_team *team;
    int rank;
    opf_device device;
    const opf_device_name *cores; /* of this replica, if assigned */
    size_t core_count;
    bool in_branch; /* of a parallel_execute */
    bool has_cores; /* in a cluster or replicate; until they are assigned, all are its device */
    opf_ir_position position;
} opf_plan_site;

/* Until opf_plan_make_groups, these end the attempt if they fail. */

/* plan.c. With devices, it plans a parallel device. scratch may be freed afterwards. */
void opf_plan_function(opf_prepared *prepared, opf_arena *scratch, const opf_function *function,
                       const opf_device *devices, size_t device_count,
                       const opf_tensor *const *inputs, size_t input_count);

/* plan_sites.c. The site of a node that stands at outer. */
opf_plan_site opf_plan_site_of(const opf_graph *graph, const opf_plan_site *outer,
                               const opf_node *node);

/* Sites that run at once. The first stays on the lane that it is forked from. */
opf_plan_site *opf_plan_fork(opf_arena *scratch, const opf_plan_site *site, size_t count);
opf_plan_site *opf_plan_fork_replicas(opf_arena *scratch, const opf_plan_site *site, size_t count);
void opf_plan_join(const opf_plan_site *sites, size_t count);

/* plan_steps.c */
void opf_plan_check(const opf_plan_site *site, opf_status status, const opf_error *why);
opf_plan_team *opf_plan_new_team(opf_prepared *prepared, int size);
opf_plan_lane *opf_plan_take_lane(const opf_plan_site *site);
opf_context *opf_plan_context(const opf_plan_site *site, opf_device device);
opf_plan_step *opf_plan_add_step(const opf_plan_site *site, opf_step_kind kind,
                                 opf_context *context, opf_plan_slot *const *operands,
                                 size_t inputs, size_t outputs);
opf_plan_moment opf_plan_signal(const opf_plan_site *site);
void opf_plan_wait(const opf_plan_site *site, opf_plan_moment moment);
void opf_plan_copy(const opf_plan_site *site, opf_plan_slot *from, opf_plan_slot *to);

/* The slot itself, or a copy of it on the device. */
opf_plan_slot *opf_plan_bring(const opf_plan_site *site, opf_plan_slot *slot, opf_device device);

/* plan_groups.c. These go around the adding of a collective's step. */
opf_plan_group *opf_plan_begin_turn(const opf_plan_site *site, int64_t key);
void opf_plan_end_turn(const opf_plan_site *site, opf_plan_group *group);

/* Gives every team of replicas new groups, in place of any that it had. */
opf_status opf_plan_make_groups(opf_prepared *prepared, opf_error *error);

/* Gives every lane the groups that the caller's context holds now. */
opf_status opf_plan_lend_callers_groups(const opf_prepared *prepared, opf_error *error);

/* Tells the other ranks of the caller's groups that this one will not come. */
void opf_plan_abort_callers_groups(const opf_prepared *prepared, const char *reason);

/* plan_memory.c */
opf_plan_slot *opf_plan_new_slot(const opf_plan_site *site, const opf_tensor *type,
                                 opf_device device);
opf_plan_slot *opf_plan_new_constant(const opf_plan_site *site, const opf_tensor *type,
                                     opf_device device);
void opf_plan_assign_memory(opf_prepared *prepared, opf_arena *scratch);

static inline void opf_slot_bind(opf_plan_slot *slot, void *data) {
    slot->tensor.data = slot->view.data = data;
}

/* run.c */
opf_status opf_plan_start_threads(opf_prepared *prepared, opf_error *error);
void opf_plan_stop_threads(opf_prepared *prepared);

/* Runs the steps, once the caller's tensors are bound. */
opf_status opf_plan_run(opf_prepared *prepared, opf_error *error);

#endif
