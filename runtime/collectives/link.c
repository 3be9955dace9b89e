/* Agreeing on a call over a link, and the collectives that only move bytes. */
#include "collectives/link.h"

#include "collectives/signature.h"

#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(opf_post) == OPF_CACHE_LINE, "a post's head is one cache line");
_Static_assert(sizeof(opf_signature) <= OPF_MIN_MAIL_BYTES, "a signature fits in the mail");

/* A second step costs less than reading more mail than 6 KiB on 2 ranks, or 4 KiB on 4. */
enum { ALL_MAIL_BYTES = 24576 };

size_t opf_link_mail_bytes(int size) {
    const size_t each = ALL_MAIL_BYTES / (size_t)(size + 2);
    return each > OPF_MIN_MAIL_BYTES ? each / OPF_CACHE_LINE * OPF_CACHE_LINE : OPF_MIN_MAIL_BYTES;
}

void opf_link_parallel(const opf_link *link, const opf_call *call, size_t count, size_t bytes,
                       opf_range_work *work, const void *job) {
    opf_context limited = *call->context;
    if (!limited.threads) /* the default of one for each CPU would starve the other ranks */
        limited.threads = link->spare_threads;
    opf_parallel_ranges(&limited, count, bytes, work, job);
}

/* ---- Agreeing */

static opf_status send_mail(opf_link *link, uint64_t digest, opf_step *step, const void *mail,
                            opf_error *error) {
    opf_post *post = opf_next_post(link);
    if (mail && step->mail)
        memcpy((char *)post + opf_mail_offset(step->mail), mail, step->mail);
    post->digest = digest;
    step->posts = true;
    return opf_link_step(link, step, error);
}

/* A rank does not read its own post: the peers have just taken that line from its cache. */
static uint64_t digest_of(const opf_link *link, int rank, uint64_t own) {
    return rank == link->group.rank ? own : opf_last_post(link, rank)->digest;
}

/* 0 if all agree. */
static int first_to_differ(const opf_link *link, uint64_t own) {
    for (int rank = 1; rank < link->group.size; rank++)
        if (digest_of(link, rank, own) != digest_of(link, 0, own))
            return rank;
    return 0;
}

/* Every rank has seen the same digests, so all come here together. */
static opf_status explain(opf_link *link, const opf_op *op, const opf_signature *own, int rank,
                          double timeout, opf_error *error) {
    opf_step step = {.caller = op->name, .timeout = timeout, .mail = sizeof *own};
    OPF_TRY(send_mail(link, 0, &step, own, error));
    opf_signature of_first, of_rank;
    memcpy(&of_first, opf_last_post(link, 0)->mail, sizeof of_first);
    memcpy(&of_rank, opf_last_post(link, rank)->mail, sizeof of_rank);
    return opf_signature_mismatch(op, &of_first, rank, &of_rank, error);
}

opf_status opf_link_open(opf_link *link, const opf_collective *collective, opf_step *step,
                         const void *mail, opf_error *error) {
    step->caller = collective->call->op->name;
    step->timeout = collective->timeout;
    OPF_TRY(send_mail(link, collective->digest, step, mail, error));
    const int odd_one = first_to_differ(link, collective->digest);
    if (!odd_one)
        return OPF_OK;
    opf_signature own;
    opf_signature_of(collective->call, &own);
    return explain(link, collective->call->op, &own, odd_one, step->timeout, error);
}

/* ---- Moving bytes */

opf_status opf_link_share(opf_group *group, const void *own, size_t bytes, void *all,
                          double timeout, opf_error *error) {
    static const opf_op sharing = {.name = "opf_group_share"};
    opf_link *link = (opf_link *)group;
    opf_step step = {.caller = sharing.name, .timeout = timeout};
    OPF_TRY(opf_link_ready(link, sharing.name, error));
    for (size_t done = 0; done < bytes; done += step.mail) {
        step.mail = opf_lesser(bytes - done, link->mail_bytes);
        OPF_TRY(send_mail(link, bytes, &step, (const char *)own + done, error));
        const int odd_one = first_to_differ(link, bytes);
        if (odd_one) {
            opf_signature signature = {.rank = 1, .shape = {(int64_t)bytes}};
            snprintf(signature.op, sizeof signature.op, "%s", sharing.name);
            return explain(link, &sharing, &signature, odd_one, timeout, error);
        }
        for (int rank = 0; rank < group->size; rank++)
            memcpy((char *)all + (size_t)rank * bytes + done,
                   (const char *)opf_last_post(link, rank) + opf_mail_offset(step.mail), step.mail);
    }
    return OPF_OK;
}

opf_status opf_link_permute(opf_group *group, const opf_collective *collective, opf_route route,
                            opf_error *error) {
    opf_link *link = (opf_link *)group;
    const opf_view *input = &collective->call->input_views[0];
    char *output = collective->call->output_views[0].data;
    const size_t bytes = input->elements * input->element_size;
    opf_step step = {.route = route};
    OPF_TRY(opf_link_ready(link, collective->call->op->name, error));
    if (bytes == 0)
        return opf_link_open(link, collective, &step, NULL, error);
    for (size_t done = 0; done < bytes; done += step.row) {
        step.row = opf_lesser(bytes - done, link->row_bytes);
        step.posts = false;
        if (route.target != OPF_NO_RANK)
            memcpy(opf_next_side(link)->parts_out.first, input->data + done, step.row);
        OPF_TRY(done ? opf_link_step(link, &step, error)
                     : opf_link_open(link, collective, &step, NULL, error));
        if (route.source == OPF_NO_RANK)
            memset(output + done, 0, step.row);
        else
            memcpy(output + done, opf_place(opf_last_side(link)->rows_in, route.source), step.row);
    }
    return OPF_OK;
}
