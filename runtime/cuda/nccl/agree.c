/* NCCL hangs or corrupts data when ranks disagree, so every call starts by merging a witness of a
 * fixed size. The first call of each kind does that alone, waits, and can refuse cleanly. In later
 * ones it shares a kernel with the data, and the next wait looks at it. */
#include "cuda/nccl/group.h"

static bool is_whole(const volatile opf_nccl_witness *witness) {
    return witness->digest == ~witness->inverse;
}

static opf_nccl_witness known_witness(uint64_t digest) {
    return (opf_nccl_witness){digest, ~digest, .has_queued = true};
}

void opf_nccl_clear_board(opf_nccl_board *board) {
    for (size_t i = 0; i < OPF_COUNT(board->known); i++)
        board->known[i] = known_witness(0);
}

/* Known witnesses are alike on all ranks, so among many only the watch can say whose call was
 * which. */
static void disagree(opf_nccl_member *self, const volatile opf_nccl_witness *broken) {
    const int met = (int)broken->meeting_rank_plus_1 - 1;
    opf_phrase how = {""};
    if (met >= 0)
        opf_phrase_add(
            &how, ": rank %d made a barrier or a new call, and another rank repeated a call", met);
    else if (self->group.size == 2)
        opf_phrase_add(&how, ": rank 1's was not rank 0's");
    opf_error why;
    opf_error_set(&why, OPF_FAILED_PRECONDITION, "the ranks made different collective calls%s",
                  how.text);
    opf_watch_raise(&self->watch, OPF_DISAGREEMENT, 0, &why);
}

void opf_nccl_check_witnesses(opf_nccl_member *self) {
    const opf_nccl_witness *known = self->board->known;
    size_t place = 0;
    while (place < OPF_NCCL_KINDS && is_whole(&known[place]))
        place++;
    if (place < OPF_NCCL_KINDS)
        disagree(self, &known[place]);
}

/* The digest's own, or else a free one near it, or else one to take over. All ranks pick alike. */
static opf_nccl_witness *place_of(opf_nccl_board *board, uint64_t digest) {
    enum { PROBES = 16 };
    for (size_t probe = 0; probe < PROBES; probe++) {
        opf_nccl_witness *witness = &board->known[(digest + probe) % OPF_COUNT(board->known)];
        if (witness->digest == digest || witness->digest == 0)
            return witness;
    }
    return &board->known[digest % OPF_COUNT(board->known)];
}

static void add_witness(const opf_nccl_turn *turn, opf_nccl_witness *witness) {
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_REDUCE, (char *)witness, (char *)witness,
                                       sizeof *witness, .count = sizeof *witness / sizeof(uint64_t),
                                       OPF_NCCL_U64, OPF_NCCL_MAX});
}

static opf_status run_round(const opf_nccl_turn *turn, opf_error *error) {
    OPF_TRY(opf_nccl_queue_round(turn, turn->member->own_stream, error));
    return opf_nccl_await(turn, error);
}

opf_status opf_nccl_share_notices(const opf_nccl_turn *turn, opf_error *error) {
    opf_nccl_member *self = turn->member;
    opf_nccl_add(turn, (opf_nccl_step){OPF_NCCL_GATHER, .to = (char *)self->notices,
                                       .bytes = (size_t)self->group.size * sizeof *self->notices});
    self->round.may_connect = true;
    return run_round(turn, error);
}

static opf_status explain(const opf_nccl_turn *turn, uint64_t digest, opf_error *error) {
    const opf_group *group = &turn->member->group;
    opf_nccl_notice *notices = turn->member->notices;
    notices[group->rank].digest = digest;
    opf_signature_of(turn->plan, &notices[group->rank].signature);
    OPF_TRY(opf_nccl_share_notices(turn, error));
    int dissenter = 1;
    while (dissenter < group->size - 1 && notices[dissenter].digest == notices[0].digest)
        dissenter++;
    opf_signature_mismatch(turn->plan->op, &notices[0].signature, dissenter,
                           &notices[dissenter].signature, error);
    return error->status = OPF_INVALID_ARGUMENT;
}

/* It is on the member's own stream, so the call's may be captured meanwhile. NCCL runs a
 * communicator's kernels in order, so afterwards none of the earlier ones is left. */
opf_status opf_nccl_meet(const opf_nccl_turn *turn, uint64_t digest, opf_error *error) {
    opf_nccl_member *self = turn->member;
    opf_nccl_open_meeting(turn, digest);
    opf_nccl_witness *meeting = &self->board->meeting;
    *meeting =
        (opf_nccl_witness){digest, ~digest, .meeting_rank_plus_1 = (uint64_t)self->group.rank + 1};
    add_witness(turn, meeting);
    self->round.may_connect = !self->has_met;
    self->has_met = true;
    OPF_TRY(run_round(turn, error));
    if (meeting->has_queued) /* those will never be matched */
        disagree(self, meeting);
    OPF_TRY(opf_nccl_report(self, turn->queue.who, error));
    opf_nccl_close_meeting(self);
    return is_whole(meeting) ? OPF_OK : explain(turn, digest, error);
}

opf_status opf_nccl_agree(opf_nccl_turn *turn, uint64_t digest, opf_error *error) {
    digest += digest == 0;
    opf_nccl_witness *witness = place_of(turn->member->board, digest);
    turn->is_first = witness->digest != digest;
    if (turn->is_first) {
        OPF_TRY(opf_nccl_meet(turn, digest, error));
        *witness = known_witness(digest);
    }
    OPF_TRY(opf_nccl_mark_beginning(turn, (size_t)(witness - turn->member->board->known), error));
    add_witness(turn, witness);
    return OPF_OK;
}
