#include "waits/blame.h"

#include "base/array.h"
#include "waits/bursts.h"

#include <math.h>

/* The process behind more than half of some time, if there is one: Boyer and Moore's vote. */
struct vote {
    int32_t process;
    double lead;
};

/* What a process carries into the next frame, since a chain may take longer than one. */
struct history {
    int32_t cause;    /* whom it mostly waited for, or -1 */
    double debt;      /* the passable waiting that it last went through */
    int32_t creditor; /* whom that was for */
    double running;   /* the waiting so far of the call that it is in */
    double passable;  /* of that */
};

/*
 * A process in this frame. Waiting is passable unless it was shared with the whole job, as in a
 * barrier: that cannot be why one rank is later than another.
 */
struct account {
    double covered, outside, waited, passable;
    double tail, passable_tail; /* in calls that have not returned */
    int64_t finished;           /* calls that await others */
    struct vote cause;

    double accused, excused; /* the waiting for it, and how much of that its own waiting explains */
    struct blame passing;
    int32_t feeders; /* processes that have yet to pass blame to it */
    double lateness; /* scratch */
};

/* The calls of one type on one communicator, for waiting with no known culprit. */
struct group_name {
    uint32_t step, comm, type;
};

struct group {
    struct group_name key;
    struct blame blame;
    double total, waited, debt; /* the last two are its waiters', weighted by their waiting */
    struct vote waiter;
    int32_t latest;
    ptrdiff_t first_visit;
};

/* Time that a process spent in a group's calls. */
struct visit {
    uint32_t process;
    double time;
    ptrdiff_t next;
};

/* Waiting that is blamed on one process by one waiter, or by several on average. */
struct charge {
    int32_t culprit, waiter;
    uint8_t awaits;
    double time, waited, debt;
};

struct blamer {
    const struct catalog *catalog;
    struct history *histories;
    struct blame *owed;
    struct bursts bursts;

    /* For one frame. */
    struct account *accounts;
    struct group *groups;
    struct visit *visits;
    struct charge *charges;
};

struct blamer *blamer_new(void)
{
    return array_zeroed(1, sizeof(struct blamer));
}

void blamer_free(struct blamer *blamer)
{
    arrfree(blamer->histories);
    arrfree(blamer->owed);
    bursts_free(&blamer->bursts);
    arrfree(blamer->accounts);
    hmfree(blamer->groups);
    arrfree(blamer->visits);
    arrfree(blamer->charges);
    free(blamer);
}

static void vote_for(struct vote *vote, int32_t process, double weight)
{
    vote->lead += vote->process == process ? weight : -weight;
    if (vote->lead < 0)
        *vote = (struct vote){process, -vote->lead};
}

static struct group_name group_name(const struct blamer *blamer, uint32_t process,
                                    const struct wire_key *key)
{
    return (struct group_name){blamer->catalog->processes[process].record.step, key->comm,
                               key->type};
}

static bool passable(const struct blamer *blamer, const struct delay *delay,
                     const struct wire_key *key)
{
    if (delay->awaits != WIRE_AWAITS_ALL && delay->awaits != WIRE_AWAITS_ROOT)
        return true;
    return key->comm >= WIRE_FIRST_ID && catalog_comm(blamer->catalog, key->comm)->size <
                                             blamer->catalog->processes[delay->process].record.size;
}

static void open_accounts(struct blamer *blamer)
{
    size_t count = arrlenu(blamer->catalog->processes);
    while (arrlenu(blamer->histories) < count) {
        arrput(blamer->histories, ((struct history){.cause = -1}));
        arrput(blamer->owed, ((struct blame){{0}}));
    }
    arrsetlen(blamer->accounts, count);
    for (size_t id = 0; id < count; id++) {
        const struct history *history = &blamer->histories[id];
        blamer->accounts[id] =
            (struct account){.cause = {history->cause, (history->debt + history->passable) / 2}};
    }
    hmfree(blamer->groups);
    arrclear(blamer->visits);
    arrclear(blamer->charges);
}

static void sum_delay(struct blamer *blamer, const struct delay *delay, const struct wire_key *key)
{
    struct account *account = &blamer->accounts[delay->process];
    double time = (double)delay->time, part = passable(blamer, delay, key) ? time : 0;
    account->waited += time;
    account->passable += part;
    account->tail += delay->running ? time : 0;
    account->passable_tail += delay->running ? part : 0;
    if (delay->culprit >= 0)
        vote_for(&account->cause, delay->culprit, part);
}

static void charge_delay(struct blamer *blamer, const struct delay *delay,
                         const struct wire_key *key)
{
    const struct history *history = &blamer->histories[delay->process];
    struct charge charge = {delay->culprit,
                            (int32_t)delay->process,
                            delay->awaits,
                            (double)delay->time,
                            blamer->accounts[delay->process].waited + history->running,
                            history->debt};
    if (delay->culprit >= 0) {
        /* An earlier wait for this same culprit was not one that the two shared. */
        charge.debt = history->creditor == delay->culprit ? 0 : charge.debt;
        arrput(blamer->charges, charge);
        return;
    }
    struct group_name name = group_name(blamer, delay->process, key);
    if (hmgeti(blamer->groups, name) < 0)
        hmputs(blamer->groups, ((struct group){name, .latest = -1, .first_visit = -1}));
    struct group *group = hmgetp(blamer->groups, name);
    group->blame.time[delay->awaits] += charge.time;
    group->total += charge.time;
    group->waited += charge.time * charge.waited;
    group->debt += charge.time * charge.debt;
    vote_for(&group->waiter, charge.waiter, charge.time);
}

static void sum_cells(struct blamer *blamer, const struct wire_batch *frame,
                      const struct wire_sample *sample)
{
    struct account *account = &blamer->accounts[sample->process];
    account->covered += (double)(sample->end - sample->begin);
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        const struct wire_cell *cell = &frame->cells[sample->cells.first + i];
        const struct wire_key *key = &cell->key;
        if (!wire_in_mpi(key->kind)) {
            if (key->thread == 0)
                account->outside += (double)(cell->value[WIRE_TIME] - cell->value[WIRE_WAIT]);
            continue;
        }
        if (key->awaits != WIRE_AWAITS_NOTHING && key->awaits != WIRE_AWAITS_POLL)
            account->finished += cell->value[WIRE_COUNT];
        if (key->kind == WIRE_KIND_POINT_TO_POINT)
            continue;
        struct group *group = hmgetp_null(blamer->groups, group_name(blamer, sample->process, key));
        if (group) {
            struct visit visit = {sample->process, (double)cell->value[WIRE_TIME],
                                  group->first_visit};
            group->first_visit = arrlen(blamer->visits);
            arrput(blamer->visits, visit);
        }
    }
}

/* Those of a group's processes that are in the frame or have ended, as a new stb_ds array. */
static int32_t *members_of(const struct blamer *blamer, const struct group *group)
{
    const struct catalog *catalog = blamer->catalog;
    if (group->key.step >= arrlenu(catalog->steps))
        return NULL;
    const struct catalog_step *step = &catalog->steps[group->key.step];
    const struct wire_comm *comm = catalog_comm(catalog, group->key.comm);
    int32_t *ranks = catalog_members(*comm->remote ? comm->remote : comm->members), *members = NULL;
    for (ptrdiff_t i = 0; i < (ranks ? arrlen(ranks) : step->size); i++) {
        int32_t rank = ranks ? ranks[i] : (int32_t)i;
        int32_t id = rank >= 0 && rank < step->size ? step->processes[rank] : -1;
        if (id >= 0 && (blamer->accounts[id].covered > 0 || catalog->processes[id].record.ending))
            arrput(members, id);
    }
    arrfree(ranks);
    return members;
}

/*
 * Where all must meet, the latest spend the least time in the call. Elsewhere the best sign is that
 * they spend the most time outside MPI.
 */
static void rate_lateness(struct blamer *blamer, const struct group *group, const int32_t *members)
{
    const double *time = group->blame.time;
    bool meets = group->first_visit >= 0 &&
                 time[WIRE_AWAITS_ALL] + time[WIRE_AWAITS_ROOT] > group->total / 2;
    for (ptrdiff_t i = 0; i < arrlen(members); i++) {
        struct account *account = &blamer->accounts[members[i]];
        account->lateness = meets ? 0 : account->outside / fmax(account->covered, 1);
    }
    for (ptrdiff_t at = group->first_visit; meets && at >= 0; at = blamer->visits[at].next) {
        struct account *account = &blamer->accounts[blamer->visits[at].process];
        account->lateness -= blamer->visits[at].time / fmax(account->covered, 1);
    }
}

/* Shares a group's waiting among the members that are nearer to the latest than to the mean. */
static void charge_group(struct blamer *blamer, struct group *group)
{
    int32_t *members = members_of(blamer, group);
    rate_lateness(blamer, group, members);
    double mean = 0, most = -INFINITY, sum = 0;
    for (ptrdiff_t i = 0; i < arrlen(members); i++) {
        double lateness = blamer->accounts[members[i]].lateness;
        mean += lateness / (double)arrlen(members);
        if (lateness > most) {
            most = lateness;
            group->latest = members[i];
        }
    }
    double bar = (mean + most) / 2 - 1e-9;
    for (ptrdiff_t i = 0; i < arrlen(members); i++)
        sum += fmax(blamer->accounts[members[i]].lateness - bar, 0);

    struct charge charge = {.waiter =
                                group->waiter.lead > group->total / 2 ? group->waiter.process : -1,
                            .waited = group->waited / group->total,
                            .debt = group->debt / group->total};
    for (ptrdiff_t i = 0; i < arrlen(members); i++) {
        double share = (blamer->accounts[members[i]].lateness - bar) / sum;
        charge.culprit = members[i];
        for (charge.awaits = 0; share > 0 && charge.awaits < WIRE_AWAITS_COUNT; charge.awaits++) {
            charge.time = share * group->blame.time[charge.awaits];
            if (charge.time > 0)
                arrput(blamer->charges, charge);
        }
    }
    arrfree(members);
}

static void vote_for_latest(struct blamer *blamer, const struct delay *delay,
                            const struct wire_key *key)
{
    if (delay->culprit >= 0 || !passable(blamer, delay, key))
        return;
    int32_t latest = hmgetp(blamer->groups, group_name(blamer, delay->process, key))->latest;
    if (latest != (int32_t)delay->process)
        vote_for(&blamer->accounts[delay->process].cause, latest, (double)delay->time);
}

static void accuse(struct blamer *blamer, const struct charge *charge)
{
    struct account *account = &blamer->accounts[charge->culprit];
    const struct history *history = &blamer->histories[charge->culprit];
    int32_t cause = account->cause.process;
    double excuse = account->passable + history->passable + fmax(history->debt - charge->debt, 0);
    if (cause < 0 || cause == charge->waiter || cause == charge->culprit)
        excuse = 0;
    double share = excuse / charge->waited;

    /* A wait of many frames outgrows any one excuse, but the culprit may be waiting all along. */
    if (excuse > 0 && account->covered > 0)
        share = fmax(share, account->passable / account->covered);
    double passed = charge->time * fmin(share, 1);
    account->accused += charge->time;
    account->excused += passed;
    account->passing.time[charge->awaits] += passed;
    blamer->owed[charge->culprit].time[charge->awaits] += charge->time - passed;
}

/* The share that a process passes on of the blame that reaches it from further down a chain. */
static double innocence(const struct account *account)
{
    return account->excused > 0 ? account->excused / account->accused : 0;
}

static void keep_blame(struct blamer *blamer, int32_t id)
{
    struct account *account = &blamer->accounts[id];
    for (int awaits = 0; awaits < WIRE_AWAITS_COUNT; awaits++)
        blamer->owed[id].time[awaits] += account->passing.time[awaits];
    account->passing = (struct blame){{0}};
    account->excused = 0;
}

/* Passes blame up from a process for as long as each next one has heard from all below it. */
static void pass_up(struct blamer *blamer, int32_t id)
{
    struct account *account = &blamer->accounts[id];
    while (account->feeders == 0 && account->excused > 0) {
        id = account->cause.process;
        struct account *cause = &blamer->accounts[id];
        for (int awaits = 0; awaits < WIRE_AWAITS_COUNT; awaits++) {
            double time = account->passing.time[awaits], passed = time * innocence(cause);
            cause->passing.time[awaits] += passed;
            blamer->owed[id].time[awaits] += time - passed;
        }
        account->feeders = -1;
        cause->feeders--;
        account = cause;
    }
}

/* A circle has its first cause in its least innocent member. If all are innocent, it has none. */
static void break_circle(struct blamer *blamer, int32_t start)
{
    struct account *accounts = blamer->accounts;
    int32_t guilty = start;
    for (int32_t id = accounts[start].cause.process; id != start; id = accounts[id].cause.process)
        if (innocence(&accounts[id]) < innocence(&accounts[guilty]))
            guilty = id;

    int32_t next = accounts[guilty].cause.process;
    if (innocence(&accounts[guilty]) < 0.5) {
        keep_blame(blamer, guilty);
        accounts[next].feeders--;
        pass_up(blamer, next);
        return;
    }
    for (; accounts[next].excused > 0; next = accounts[next].cause.process)
        keep_blame(blamer, next);
}

static void follow_chains(struct blamer *blamer)
{
    struct account *accounts = blamer->accounts;
    int32_t count = (int32_t)arrlen(accounts);
    for (int32_t id = 0; id < count; id++)
        if (accounts[id].excused > 0)
            accounts[accounts[id].cause.process].feeders++;
    for (int32_t id = 0; id < count; id++)
        pass_up(blamer, id);
    for (int32_t id = 0; id < count; id++)
        if (accounts[id].feeders > 0 && accounts[id].excused > 0)
            break_circle(blamer, id);
}

static void remember(struct history *history, const struct account *account)
{
    history->cause = account->cause.process;
    if (account->finished) {
        /* Of many calls, only the last can still be making it late. */
        history->debt = history->passable +
                        (account->passable - account->passable_tail) / (double)account->finished;
        history->creditor = history->cause;
        history->running = account->tail;
        history->passable = account->passable_tail;
    } else {
        history->running += account->waited;
        history->passable += account->passable;
    }
}

void blamer_fill(struct blamer *blamer, const struct catalog *catalog, struct wire_batch *frame,
                 const struct delay *delays)
{
    blamer->catalog = catalog;
    open_accounts(blamer);
    for (ptrdiff_t i = 0; i < arrlen(delays); i++)
        sum_delay(blamer, &delays[i], &frame->cells[delays[i].cell].key);
    for (ptrdiff_t i = 0; i < arrlen(delays); i++)
        charge_delay(blamer, &delays[i], &frame->cells[delays[i].cell].key);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        sum_cells(blamer, frame, &frame->samples[i]);
    for (ptrdiff_t i = 0; i < hmlen(blamer->groups); i++)
        charge_group(blamer, &blamer->groups[i]);
    for (ptrdiff_t i = 0; i < arrlen(delays); i++)
        vote_for_latest(blamer, &delays[i], &frame->cells[delays[i].cell].key);

    for (ptrdiff_t i = 0; i < arrlen(blamer->charges); i++)
        accuse(blamer, &blamer->charges[i]);
    follow_chains(blamer);
    for (ptrdiff_t id = 0; id < arrlen(blamer->accounts); id++)
        remember(&blamer->histories[id], &blamer->accounts[id]);

    bursts_charge(&blamer->bursts, frame, blamer->owed);
}
