#include "cuda/nccl/watch.h"

#include "core/process.h"

#include <stdlib.h>
#include <time.h>
#include <unistd.h>

/* What the hub gives the others to answer. They give the hub twice that. */
static const double ANSWER_SECONDS = 1;

/* How long a call or a meeting may outlast a rank that saw it through, and then departed. */
static const double GRACE_SECONDS = 0.5;

typedef struct message {
    enum { TROUBLE, ROLL_CALL, ANSWER, VERDICT, DEPARTURE, HANGING_UP } kind;
    union {
        opf_trouble trouble;
        opf_progress progress;
        opf_departure departure;
    };
} message;

_Static_assert(sizeof(message) <= OPF_STAR_MESSAGE_BYTES, "a message is sent whole");

/* ---- The protocol. These are called with the lock held. */

static bool is_hub(const opf_watch *self) {
    return self->rank == 0;
}

static bool is_connected(const opf_watch *self) {
    return !self->is_over && self->star;
}

static void post(const opf_watch *self, const message *news) {
    if (is_connected(self))
        opf_star_send(self->star, news, sizeof *news);
}

/* A rank's own named reason stands. */
static void accept_verdict(opf_watch *self, const opf_trouble *verdict) {
    if (self->stage != OPF_DECIDED && (self->stage == OPF_WELL || self->trouble.cause != OPF_NAMED))
        self->trouble = *verdict;
    self->stage = OPF_DECIDED;
}

static void decide(opf_watch *self) {
    message news = {VERDICT, .trouble = self->trouble};
    const enum opf_cause cause = news.trouble.cause;
    if (self->departure.why.status != OPF_OK && (cause == OPF_TIMEOUT || cause == OPF_FAULT)) {
        news.trouble = (opf_trouble){OPF_NAMED, .why = self->departure.why};
        if (cause == OPF_FAULT)
            opf_error_set(&news.trouble.why, OPF_CANCELLED, "%s, and rank %d failed: %s",
                          self->departure.why.message, self->trouble.rank,
                          self->trouble.why.message);
    } else if (is_connected(self) && is_hub(self)) {
        self->tell(self->owner, &self->answers[0].progress);
        opf_judge(&news.trouble, self->answers, self->size);
    } else if (is_connected(self)) {
        opf_blame_silence(&news.trouble, "rank 0", self->size);
    }
    accept_verdict(self, &news.trouble);
    if (is_hub(self))
        post(self, &news);
}

static void start_asking(opf_watch *self, const opf_trouble *trouble) {
    self->trouble = *trouble;
    self->stage = OPF_ASKING;
    /* Without the hub, the others can only find out for themselves, which they do in the grace. */
    self->deadline = self->hub_is_gone ? self->departed_at + 2 * GRACE_SECONDS
                                       : opf_now() + ANSWER_SECONDS * (is_hub(self) ? 1 : 2);
    if (is_hub(self))
        post(self, &(message){ROLL_CALL, .trouble = *trouble});
}

static void raise_locked(opf_watch *self, const opf_trouble *trouble) {
    if (self->stage != OPF_WELL)
        return;
    start_asking(self, trouble);
    if (!is_hub(self))
        post(self, &(message){TROUBLE, .trouble = *trouble});
    if (self->star)
        opf_star_wake(self->star);
}

static void strike_off(opf_watch *self, int rank, const opf_progress *progress) {
    opf_answer *answer = &self->answers[rank];
    self->unanswered -= answer->state == OPF_SILENT;
    if (progress)
        *answer = (opf_answer){OPF_ANSWERED, *progress};
    else if (answer->state == OPF_SILENT)
        answer->state = OPF_GONE;
}

/* A rank that left in good order is not the cause, if another has died or has done less. */
static bool matters_more(const opf_watch *self, const opf_departure *news) {
    if (self->departure.why.status == OPF_OK)
        return true;
    return self->departure.calls != UINT64_MAX &&
           (news->calls == UINT64_MAX || news->calls < self->departure.calls);
}

/* A rank that has answered went after the trouble, and one that has left then hangs up too. */
static void lose(opf_watch *self, const opf_departure *news) {
    if (is_hub(self) ? self->answers[news->rank].state != OPF_SILENT : self->hub_is_gone)
        return;
    self->hub_is_gone = news->rank == 0;
    if (is_hub(self))
        strike_off(self, news->rank, NULL);
    if (!matters_more(self, news))
        return;
    self->departure = *news;
    self->departed_at = opf_now();
    self->grace_is_over = false;
    if (news->calls < self->calls_in_time)
        self->calls_in_time = news->calls;
    if (is_hub(self))
        post(self, &(message){DEPARTURE, .departure = *news});
}

static void hear(opf_watch *self, int rank, const message *news) {
    message reply = {.kind = ANSWER};
    if (!news) {
        opf_departure death = {rank, .calls = UINT64_MAX};
        opf_error_set(&death.why, OPF_CANCELLED, "rank %d has died", rank);
        lose(self, &death);
        return;
    }
    if ((news->kind == TROUBLE || news->kind == ROLL_CALL) && self->stage == OPF_WELL)
        start_asking(self, &news->trouble);
    if (news->kind == ROLL_CALL) {
        if (self->stage == OPF_ASKING && self->trouble.cause != OPF_NAMED)
            self->trouble = news->trouble; /* in case the hub goes before its verdict */
        self->tell(self->owner, &reply.progress);
        post(self, &reply);
    } else if (news->kind == ANSWER) {
        strike_off(self, rank, &news->progress);
    } else if (news->kind == VERDICT) {
        accept_verdict(self, &news->trouble);
    } else if (news->kind == DEPARTURE) {
        lose(self, &news->departure);
    } else if (news->kind == HANGING_UP) {
        post(self, news);
        self->is_over = true;
    }
}

/* Does what is due. Returns the seconds until more is, or -1. */
static double keep_time(opf_watch *self) {
    const bool is_quiet = self->stage != OPF_ASKING;
    const bool is_in_grace = self->departure.why.status != OPF_OK && !self->grace_is_over;
    if (is_quiet && !is_in_grace)
        return -1;
    const double now = opf_now(), grace_left = self->departed_at + GRACE_SECONDS - now;
    if (is_in_grace && grace_left <= 0) {
        opf_progress progress;
        self->tell(self->owner, &progress);
        if (self->departure.calls == UINT64_MAX && progress.ended < self->calls_in_time)
            self->calls_in_time = progress.ended;
        self->grace_is_over = true;
    }
    if (is_quiet)
        return self->grace_is_over ? -1 : grace_left;
    if (is_connected(self) && now < self->deadline && (!is_hub(self) || self->unanswered))
        return self->deadline - now;
    decide(self);
    return -1;
}

static void *listen_to_star(void *watch) {
    opf_watch *self = watch;
    pthread_mutex_lock(&self->lock);
    while (!self->is_over) {
        const double seconds = keep_time(self);
        pthread_mutex_unlock(&self->lock);
        opf_star_wait(self->star, seconds);
        pthread_mutex_lock(&self->lock);
        for (opf_star_event event; !self->is_over && opf_star_next(self->star, &event);)
            hear(self, event.rank, event.message);
    }
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

/* ---- A process that exits leaves its groups, so that it is not taken for dead */

static opf_forkable_lock listing;
static LIST_HEAD(, opf_watch) running;

/* It cannot, if exit() came from a signal that interrupted its holder. */
static bool can_be_locked(opf_watch *self) {
    const struct timespec limit = {time(NULL) + 2, 0};
    return pthread_mutex_timedlock(&self->lock, &limit) == 0 &&
           pthread_mutex_unlock(&self->lock) == 0;
}

static __attribute__((destructor)) void leave_all(void) {
    opf_forkable_lock_take(&listing);
    for (opf_watch *each = LIST_FIRST(&running); each; each = LIST_NEXT(each, among_running)) {
        opf_error why;
        opf_error_set(&why, OPF_CANCELLED, "rank %d has exited", each->rank);
        if (each->process == getpid() && can_be_locked(each))
            opf_watch_leave(each, &why);
    }
    opf_forkable_lock_release(&listing);
}

static void set_running(opf_watch *self, bool is_running) {
    opf_forkable_lock_take(&listing);
    self->process = getpid();
    if (is_running)
        LIST_INSERT_HEAD(&running, self, among_running);
    else
        LIST_REMOVE(self, among_running);
    opf_forkable_lock_release(&listing);
}

/* ---- For the member's threads */

void opf_watch_init(opf_watch *self, int rank, int size, opf_progress_teller *tell, void *owner) {
    *self =
        (opf_watch){rank, size, tell, owner, .unanswered = size - 1, .calls_in_time = UINT64_MAX};
    pthread_mutex_init(&self->lock, NULL);
}

static bool forms_in_time(opf_watch *self, opf_star *star, double seconds) {
    const double deadline = opf_now() + seconds;
    opf_star_state state = OPF_STAR_FORMING;
    while (state == OPF_STAR_FORMING && opf_now() < deadline && opf_watch_is_well(self))
        state = opf_star_form(star);
    return state == OPF_STAR_FORMED;
}

bool opf_watch_start(opf_watch *self, opf_star *star, double seconds) {
    if (!star)
        return false;
    const bool is_formed = forms_in_time(self, star, seconds);
    pthread_mutex_lock(&self->lock);
    if (is_hub(self) && (self->answers = calloc((size_t)self->size, sizeof *self->answers)))
        self->answers[0].state = OPF_ANSWERED;
    const bool is_watched = is_formed && self->stage == OPF_WELL &&
                            (self->answers || !is_hub(self)) &&
                            opf_thread_start(&self->thread, listen_to_star, self) == 0;
    self->star = is_watched ? star : NULL;
    pthread_mutex_unlock(&self->lock);
    if (is_watched) {
        set_running(self, true);
    } else { /* those for whom it has formed must not take this rank for dead */
        opf_star_send(star, &(message){.kind = HANGING_UP}, sizeof(message));
        opf_star_free(star);
    }
    return is_watched;
}

void opf_watch_raise(opf_watch *self, enum opf_cause cause, double timeout, const opf_error *why) {
    pthread_mutex_lock(&self->lock);
    raise_locked(self, &(opf_trouble){cause, self->rank, timeout, *why});
    pthread_mutex_unlock(&self->lock);
}

static bool needs_the_departed(const opf_watch *self, opf_situation situation) {
    opf_progress progress;
    self->tell(self->owner, &progress);
    return situation == OPF_TO_CALL || (situation == OPF_IN_MEETING && self->grace_is_over) ||
           progress.calls > self->calls_in_time;
}

void opf_watch_heed_departure(opf_watch *self, opf_situation situation) {
    pthread_mutex_lock(&self->lock);
    if (self->departure.why.status != OPF_OK && needs_the_departed(self, situation))
        raise_locked(self, &(opf_trouble){OPF_NAMED, self->rank, .why = self->departure.why});
    pthread_mutex_unlock(&self->lock);
}

bool opf_watch_is_well(opf_watch *self) {
    pthread_mutex_lock(&self->lock);
    const bool is_well = self->stage == OPF_WELL;
    pthread_mutex_unlock(&self->lock);
    return is_well;
}

bool opf_watch_look(opf_watch *self, opf_error *why) {
    const opf_trouble *trouble = &self->trouble;
    pthread_mutex_lock(&self->lock);
    keep_time(self);
    const bool is_in = self->stage != OPF_ASKING;
    if (self->stage == OPF_WELL)
        why->status = OPF_OK;
    else if (trouble->cause == OPF_FAULT && trouble->rank != self->rank)
        opf_error_set(why, OPF_CANCELLED, "rank %d failed: %s", trouble->rank,
                      trouble->why.message);
    else
        *why = trouble->why;
    pthread_mutex_unlock(&self->lock);
    return is_in;
}

void opf_watch_await(opf_watch *self) {
    for (;; nanosleep(&(struct timespec){0, 200000}, NULL)) {
        pthread_mutex_lock(&self->lock);
        keep_time(self);
        const bool is_asking = self->stage == OPF_ASKING;
        pthread_mutex_unlock(&self->lock);
        if (!is_asking)
            return;
    }
}

bool opf_watch_leave(opf_watch *self, const opf_error *why) {
    opf_progress progress;
    pthread_mutex_lock(&self->lock);
    const bool tells = self->stage == OPF_WELL && is_connected(self);
    if (tells) {
        self->tell(self->owner, &progress);
        post(self, why ? &(message){DEPARTURE, .departure = {self->rank, progress.ended, *why}}
                       : &(message){.kind = HANGING_UP});
        self->is_over = true;
    }
    pthread_mutex_unlock(&self->lock);
    return tells;
}

void opf_watch_stop(opf_watch *self) {
    opf_watch_await(self);
    pthread_mutex_lock(&self->lock);
    self->is_over = true;
    pthread_mutex_unlock(&self->lock);
    if (self->star) {
        set_running(self, false);
        opf_star_wake(self->star);
        pthread_join(self->thread, NULL);
    }
    opf_star_free(self->star);
    free(self->answers);
}
