#include "collect/waits_match.h"

#include "collect/waits_ends.h"
#include "wire/array.h"

#include <string.h>

/* Samples on one grid end this close to each other. */
#define SKEW (5 * WIRE_MILLISECOND)

enum side { SIDE_SEND, SIDE_RECEIVE, SIDE_ROOT, SIDE_MEETING };

/* One collective operation. */
struct meeting {
    int64_t latest;     /* the last start that was seen */
    int64_t bound;      /* those present had started by then */
    int64_t first_exit; /* INT64_MAX while none has left */
    int32_t last;       /* the process that started at `latest` */
    int32_t counted;    /* the process that was last counted as present */
    int32_t present, timed;
};

/* What a frame holds of one process, or of all. */
struct heard {
    int64_t from, until; /* both 0 if nothing */
    int64_t since;       /* when it entered the call or stretch that it is in at the end */
    bool untraced;       /* short calls may be missing */
    bool unlisted;       /* open requests may be missing */
};

struct generation {
    /* For a meeting, its index. Otherwise twice the start, plus 1 if that is only an upper bound.
     */
    struct ends ends;
    struct meeting *meetings;
    struct heard *processes;
    struct heard all;
};

struct last_entry {
    int64_t time; /* INT64_MAX while some rank has yet to come */
    int32_t process;
};

struct matcher {
    const struct catalog *catalog;
    const struct wire_batch *frame;
    struct generation now, before;
    struct last_entry *finalize; /* by step */
};

struct matcher *matcher_new(void)
{
    return array_zeroed(1, sizeof(struct matcher));
}

static void generation_free(struct generation *generation)
{
    ends_free(&generation->ends);
    arrfree(generation->meetings);
    arrfree(generation->processes);
}

void matcher_free(struct matcher *matcher)
{
    generation_free(&matcher->now);
    generation_free(&matcher->before);
    arrfree(matcher->finalize);
    free(matcher);
}

static struct end_name message_name(const struct wire_leg *leg, int32_t rank, enum side side)
{
    bool sends = leg->role == WIRE_LEG_SEND;
    return (struct end_name){
        leg->comm,    sends ? rank : leg->peer, sends ? leg->peer : rank, leg->tag, side,
        leg->sequence};
}

static struct end_name collective_name(const struct wire_leg *leg, enum side side)
{
    return (struct end_name){.comm = leg->comm, .side = side, .sequence = leg->sequence};
}

static bool nameable(const struct wire_leg *leg)
{
    return leg->sequence && leg->comm >= WIRE_FIRST_ID;
}

static void add_start(struct generation *now, struct end_name name, int64_t time, bool exact)
{
    int64_t value = time * 2 + !exact;
    int64_t *known = ends_add(&now->ends, &name, value);
    *known = MIN(*known, value);
}

/* A leg was started at `time` or, if that is not exact, by then. Gives a collective's meeting. */
static struct meeting *add_leg(struct generation *now, const struct wire_leg *leg, int32_t rank,
                               int64_t time, bool exact)
{
    if (leg->role != WIRE_LEG_COLLECTIVE) {
        enum side side = leg->role == WIRE_LEG_SEND ? SIDE_SEND : SIDE_RECEIVE;
        if (leg->role != WIRE_LEG_PROBE)
            add_start(now, message_name(leg, rank, side), time, exact);
        return NULL;
    }
    if (leg->peer == rank)
        add_start(now, collective_name(leg, SIDE_ROOT), time, exact);

    struct end_name name = collective_name(leg, SIDE_MEETING);
    int64_t index = *ends_add(&now->ends, &name, arrlen(now->meetings));
    if (index == arrlen(now->meetings))
        arrput(now->meetings,
               ((struct meeting){.first_exit = INT64_MAX, .last = -1, .counted = -1}));
    now->meetings[index].bound = MAX(now->meetings[index].bound, time);
    return &now->meetings[index];
}

static void add_spans(struct matcher *matcher, const struct wire_sample *sample, int32_t rank,
                      bool last)
{
    const struct wire_batch *frame = matcher->frame;
    for (uint32_t i = 0; i < sample->spans.count; i++) {
        const struct wire_span *span = &frame->spans[sample->spans.first + i];
        int64_t start = span->begin - span->earlier;
        for (uint32_t j = 0; j < span->legs.count; j++) {
            const struct wire_leg *leg = &frame->legs[span->legs.first + j];
            bool posted = leg->flags & WIRE_LEG_POSTED;
            struct meeting *meeting =
                nameable(leg) ? add_leg(&matcher->now, leg, rank, start, posted) : NULL;
            if (!meeting)
                continue;
            if (posted && start >= meeting->latest) {
                meeting->latest = start;
                meeting->last = (int32_t)sample->process;
            }
            meeting->timed += posted && (last || span->flags & WIRE_SPAN_COUNTED);
            if (leg->flags & WIRE_LEG_COMPLETED) {
                meeting->present++;
                meeting->first_exit = MIN(meeting->first_exit, span->begin + span->duration);
            }
        }
    }
}

static void add_states(struct matcher *matcher, const struct wire_sample *sample, int32_t rank)
{
    const struct wire_batch *frame = matcher->frame;
    struct heard *heard = &matcher->now.processes[sample->process];
    for (uint32_t i = 0; i < sample->states.count; i++) {
        const struct wire_state *state = &frame->states[sample->states.first + i];
        heard->unlisted |= (state->flags & WIRE_STATE_MORE) != 0;
        if (i == 0)
            heard->since = state->since;
        for (uint32_t j = 0; j < state->pending.count; j++) {
            const struct wire_leg *leg = &frame->pending[state->pending.first + j];
            if (!nameable(leg) || leg->flags & WIRE_LEG_COMPLETED)
                continue;
            int64_t by = leg->flags & WIRE_LEG_AWAITED ? state->since : sample->end;
            struct meeting *meeting = add_leg(&matcher->now, leg, rank, by, false);
            if (meeting && meeting->counted != (int32_t)sample->process) {
                meeting->counted = (int32_t)sample->process;
                meeting->present++;
            }
        }
    }
}

static void note_coverage(struct matcher *matcher)
{
    const struct wire_batch *frame = matcher->frame;
    struct generation *now = &matcher->now;
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++) {
        const struct wire_sample *sample = &frame->samples[i];
        struct heard *heard = &now->processes[sample->process];
        if (!heard->until)
            heard->from = sample->begin;
        heard->until = sample->end;
        heard->untraced |= !(sample->flags & WIRE_SAMPLE_TRACED);
    }
}

/* Both generations together. */
static struct heard heard_of(const struct matcher *matcher, int32_t process)
{
    struct heard now = matcher->now.processes[process];
    if (process >= arrlen(matcher->before.processes) || !matcher->before.processes[process].until)
        return now;
    struct heard before = matcher->before.processes[process];
    if (!now.until)
        return before;
    if (now.untraced || !before.untraced)
        now.from = before.from;
    return now;
}

/* Finds the time of which every running process has reported, and who was last to finalize. */
static void survey_processes(struct matcher *matcher)
{
    const struct catalog *catalog = matcher->catalog;
    struct heard *all = &matcher->now.all;
    *all = (struct heard){.until = INT64_MAX};
    arrsetlen(matcher->finalize, arrlenu(catalog->steps));
    for (ptrdiff_t step = 0; step < arrlen(catalog->steps); step++)
        matcher->finalize[step] = (struct last_entry){0, -1};

    for (int32_t id = 0; id < arrlen(catalog->processes); id++) {
        const struct wire_process *process = &catalog->processes[id].record;
        struct heard heard = heard_of(matcher, id);
        all->untraced |= heard.untraced;
        if (!process->ending) {
            all->from = MAX(all->from, heard.from);
            all->until = MIN(all->until, heard.until);
        }
        int64_t entry = process->finalize_entry ? process->finalize_entry
                        : process->ending       ? process->end
                                                : INT64_MAX;
        if (process->step < arrlenu(catalog->steps) &&
            entry > matcher->finalize[process->step].time)
            matcher->finalize[process->step] =
                (struct last_entry){entry, entry == INT64_MAX ? -1 : id};
    }
}

void matcher_load(struct matcher *matcher, const struct catalog *catalog,
                  const struct wire_batch *frame)
{
    struct generation oldest = matcher->before;
    matcher->before = matcher->now;
    matcher->now = oldest;
    matcher->catalog = catalog;
    matcher->frame = frame;

    /* Only a collective's root adds two entries. */
    size_t entries = arrlenu(frame->legs) + 2 * arrlenu(frame->pending);
    for (ptrdiff_t i = 0; i < arrlen(frame->legs); i++)
        entries += frame->legs[i].role == WIRE_LEG_COLLECTIVE && frame->legs[i].peer >= 0;
    struct generation *now = &matcher->now;
    ends_reset(&now->ends, entries);
    arrclear(now->meetings);
    arrsetlen(now->processes, arrlenu(catalog->processes));
    memset(now->processes, 0, arrlenu(now->processes) * sizeof *now->processes);

    note_coverage(matcher);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++) {
        const struct wire_sample *sample = &frame->samples[i];
        int32_t rank = catalog->processes[sample->process].record.rank;
        bool last = sample->end == now->processes[sample->process].until;
        add_spans(matcher, sample, rank, last);
        if (last)
            add_states(matcher, sample, rank);
    }
    survey_processes(matcher);
}

/* One span being matched. */
struct call {
    const struct matcher *matcher;
    uint32_t id;
    const struct catalog_process *process;
    int64_t begin, end, length; /* of the span; the length is the whole call's so far */
    uint8_t awaits;
};

static struct match between(const struct call *call, int64_t from, int64_t to, int32_t culprit)
{
    from = MAX(call->begin, MIN(from, call->end));
    return (struct match){from, MAX(from, MIN(to, call->end)), culprit, call->awaits};
}

static struct match until(const struct call *call, int64_t time, int32_t culprit)
{
    return between(call, time, time, culprit);
}

static struct match unmatched(const struct call *call, int32_t culprit)
{
    return between(call, call->begin, call->end, culprit);
}

/* Whether an end that was not found cannot have begun during the span. */
static bool saw_every_call(const struct call *call, struct heard heard)
{
    return !heard.untraced && heard.from <= call->begin && heard.until >= call->end;
}

static bool clocks_too_coarse(const struct call *call, const struct catalog_process *other)
{
    return other->node != call->process->node &&
           other->record.clock_error + call->process->record.clock_error > call->length;
}

static struct match match_peer(const struct call *call, const struct wire_leg *leg,
                               struct end_name name)
{
    const struct matcher *matcher = call->matcher;
    int32_t peer = catalog_peer(matcher->catalog, call->id, leg->peer);
    if (peer < 0 || !nameable(leg) || clocks_too_coarse(call, &matcher->catalog->processes[peer]))
        return unmatched(call, peer);

    const int64_t *found = ends_find(&matcher->now.ends, &name);
    if (!found || *found & 1) {
        const int64_t *earlier = ends_find(&matcher->before.ends, &name);
        found = earlier ? earlier : found;
    }
    bool completed = leg->flags & WIRE_LEG_COMPLETED;
    if (found && *found & 1)
        return between(call, call->begin, *found / 2, peer);
    if (found) {
        bool buffered = completed && leg->role == WIRE_LEG_SEND && *found / 2 > call->end;
        return until(call, buffered ? call->begin : *found / 2, peer);
    }
    struct heard heard = heard_of(matcher, peer);
    if (completed)
        return saw_every_call(call, heard) ? until(call, call->begin, peer) : unmatched(call, peer);
    bool absent = !heard.unlisted && heard.until >= call->end - SKEW;
    return absent ? until(call, call->end, peer) : unmatched(call, peer);
}

static struct meeting find_meeting(const struct generation *generation, const struct wire_leg *leg)
{
    struct end_name name = collective_name(leg, SIDE_MEETING);
    const int64_t *index = ends_find(&generation->ends, &name);
    return index ? generation->meetings[*index]
                 : (struct meeting){.first_exit = INT64_MAX, .last = -1};
}

static struct match match_meeting(const struct call *call, const struct wire_leg *leg)
{
    const struct matcher *matcher = call->matcher;
    const struct wire_comm *comm = catalog_comm(matcher->catalog, leg->comm);
    if (!nameable(leg) || comm->size <= 0 || *comm->remote)
        return unmatched(call, -1);

    struct meeting now = find_meeting(&matcher->now, leg);
    if (now.last >= 0 && clocks_too_coarse(call, &matcher->catalog->processes[now.last]))
        return unmatched(call, -1);
    if (now.timed >= comm->size)
        return until(call, now.latest, now.last);

    struct meeting before = find_meeting(&matcher->before, leg);
    if (before.latest > now.latest) {
        now.latest = before.latest;
        now.last = before.last;
    }
    int64_t all_in = leg->flags & WIRE_LEG_COMPLETED ? call->end : INT64_MAX;
    if (call->awaits == WIRE_AWAITS_ALL)
        all_in = MIN(all_in, MIN(now.first_exit, before.first_exit));
    if (now.present >= comm->size)
        all_in = MIN(all_in, now.bound);
    if (before.present >= comm->size)
        all_in = MIN(all_in, before.bound);

    if (all_in == INT64_MAX)
        return matcher->now.all.until >= call->end - SKEW ? until(call, call->end, -1)
                                                          : unmatched(call, -1);
    if (saw_every_call(call, matcher->now.all))
        return until(call, now.latest, now.last);
    return between(call, now.latest, all_in, -1);
}

static struct match match_leg(struct call call, const struct wire_leg *leg)
{
    int32_t rank = call.process->record.rank;
    if (leg->role != WIRE_LEG_COLLECTIVE) {
        bool sends = leg->role == WIRE_LEG_SEND;
        call.awaits = sends ? WIRE_AWAITS_RECEIVER : WIRE_AWAITS_SENDER;
        return match_peer(&call, leg, message_name(leg, rank, sends ? SIDE_RECEIVE : SIDE_SEND));
    }
    if (call.awaits == WIRE_AWAITS_ROOT)
        return match_peer(&call, leg, collective_name(leg, SIDE_ROOT));
    if (call.awaits != WIRE_AWAITS_BOTH)
        return match_meeting(&call, leg);
    if (leg->peer >= 0)
        return unmatched(&call, -1);
    call.awaits = WIRE_AWAITS_ALL;
    return match_meeting(&call, leg);
}

/* Of two legs of one call, whether the first is more likely the one that held it up. */
static bool held_longer(const struct call *call, struct match first, struct match second)
{
    /* Small sends finish whether or not they are received, so a near tie goes against them. */
    int64_t margin = (call->end - call->begin) / 8;
    int64_t lead = first.from - second.from;
    lead -= first.awaits == WIRE_AWAITS_RECEIVER && first.from > call->begin + margin ? margin : 0;
    lead +=
        second.awaits == WIRE_AWAITS_RECEIVER && second.from > call->begin + margin ? margin : 0;
    if (lead || first.culprit < 0 || second.culprit < 0)
        return lead > 0;

    /* A running call does not know which of its legs are done. Those peers have moved on since. */
    return heard_of(call->matcher, first.culprit).since <
           heard_of(call->matcher, second.culprit).since;
}

struct match matcher_match(const struct matcher *matcher, uint32_t process,
                           const struct wire_span *span)
{
    const struct wire_key *key = &matcher->frame->cells[span->cell].key;
    struct call call = {matcher,
                        process,
                        &matcher->catalog->processes[process],
                        span->begin,
                        span->begin + span->duration,
                        span->earlier + span->duration,
                        key->awaits};
    if (key->kind == WIRE_KIND_LIFECYCLE) {
        uint32_t step = call.process->record.step;
        call.awaits = WIRE_AWAITS_ALL;
        return step < arrlenu(matcher->finalize)
                   ? until(&call, matcher->finalize[step].time, matcher->finalize[step].process)
                   : until(&call, call.begin, -1);
    }

    struct match longest = unmatched(&call, -1);
    int64_t from = call.begin, to = -1;
    for (uint32_t i = 0; i < span->legs.count; i++) {
        const struct wire_leg *leg = &matcher->frame->legs[span->legs.first + i];
        if (!(leg->flags & (WIRE_LEG_COMPLETED | WIRE_LEG_AWAITED)))
            continue;
        struct match match = match_leg(call, leg);
        if (to < 0 || held_longer(&call, match, longest))
            longest = match;
        from = MAX(from, match.from);
        to = MAX(to, match.to);
    }
    if (to >= 0) {
        longest.from = from;
        longest.to = to;
    }
    return longest;
}
