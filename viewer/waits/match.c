#include "waits/match.h"

#include "base/array.h"

/* Samples on one grid end this close to each other. */
#define SKEW (5 * MILLISECOND)

enum { SLOWEST_NS_PER_BYTE = 20 };

struct last_entry {
    int64_t time;    /* INT64_MAX while some rank has yet to come */
    int32_t process; /* then -1 */
};

struct matcher matcher_open(const struct ledger *ledger, const struct catalog *catalog,
                            const struct wire_batch *frame)
{
    size_t steps = arrlenu(catalog->steps);
    struct last_entry *finalize = array_zeroed(steps + 1, sizeof *finalize);
    for (int32_t id = 0; id < arrlen(catalog->processes); id++) {
        const struct wire_process *process = &catalog->processes[id].record;
        int64_t entry = process->finalize_entry ? process->finalize_entry
                        : process->ending       ? process->end
                                                : INT64_MAX;
        if (process->step < steps && entry > finalize[process->step].time)
            finalize[process->step] = (struct last_entry){entry, entry == INT64_MAX ? -1 : id};
    }
    return (struct matcher){ledger, catalog, frame, finalize};
}

void matcher_close(struct matcher *matcher)
{
    free(matcher->finalize);
}

/* One span being matched. */
struct call {
    const struct matcher *matcher;
    uint32_t id;
    const struct catalog_process *process;
    int64_t begin, end, length; /* of the span; the length is the whole call's so far */
    uint8_t awaits;
    bool returned;
};

static struct match between(const struct call *call, int64_t from, int64_t to, int32_t culprit)
{
    from = CLAMP(from, call->begin, call->end);
    return (struct match){from, CLAMP(to, from, call->end), culprit, call->awaits};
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
static bool saw_every_call(const struct call *call, const struct coverage *coverage)
{
    return !coverage->untraced && coverage->from <= call->begin && coverage->until >= call->end;
}

static bool clocks_too_coarse(const struct call *call, const struct catalog_process *other)
{
    return other->node != call->process->node &&
           other->record.clock_error + call->process->record.clock_error > call->length;
}

static struct match match_peer(const struct call *call, const struct wire_leg *leg)
{
    const struct matcher *matcher = call->matcher;
    int32_t peer = catalog_peer(matcher->catalog, call->id, leg->peer);
    if (peer < 0 || !wire_leg_named(leg) ||
        clocks_too_coarse(call, &matcher->catalog->processes[peer]))
        return unmatched(call, peer);

    struct start other = ledger_other_end(matcher->ledger, leg, call->process->record.rank);
    if (other.found && !other.exact)
        return between(call, call->begin, other.time, peer);
    if (other.found) {
        bool buffered = call->returned && leg->role == WIRE_LEG_SEND && other.time > call->end;
        return until(call, buffered ? call->begin : other.time, peer);
    }
    const struct coverage *coverage = ledger_coverage(matcher->ledger, peer);
    if (call->returned)
        return saw_every_call(call, coverage) ? until(call, call->begin, peer)
                                              : unmatched(call, peer);
    bool absent = !coverage->unlisted && coverage->until >= call->end - SKEW;
    return absent ? until(call, call->end, peer) : unmatched(call, peer);
}

static struct match match_instance(const struct call *call, const struct wire_leg *leg)
{
    const struct matcher *matcher = call->matcher;
    const struct wire_comm *comm = catalog_comm(matcher->catalog, leg->comm);
    if (!wire_leg_named(leg) || comm->size <= 0 || *comm->remote)
        return unmatched(call, -1);
    struct instance instance = ledger_instance(matcher->ledger, leg, comm->size);
    if (instance.last >= 0 && clocks_too_coarse(call, &matcher->catalog->processes[instance.last]))
        return unmatched(call, -1);

    /* The root of a broadcast, or a leaf of a reduction, need not stay until all have come. */
    bool rooted = leg->peer >= 0, gives = rooted && call->awaits == WIRE_AWAITS_ALL;
    const struct coverage *coverage = ledger_coverage_all(matcher->ledger);
    bool saw_all = instance.exact || saw_every_call(call, coverage);
    if (gives && call->returned && !(saw_all && instance.latest <= call->end))
        return saw_all && comm->size == 2 ? until(call, call->begin, -1) : unmatched(call, -1);
    if (instance.exact)
        return until(call, instance.latest, instance.last);

    int64_t all_in = MIN(instance.all_in, rooted ? INT64_MAX : instance.first_exit);
    if (call->returned)
        all_in = MIN(all_in, call->end);

    if (all_in >= coverage->until && !call->returned)
        return coverage->until >= call->end - SKEW ? until(call, call->end, -1)
                                                   : unmatched(call, -1);
    if (saw_all)
        return until(call, instance.latest, instance.last);
    return between(call, instance.latest, all_in, -1);
}

static struct match match_leg(struct call call, const struct wire_leg *leg)
{
    if (leg->role != WIRE_LEG_COLLECTIVE) {
        call.awaits = leg->role == WIRE_LEG_SEND ? WIRE_AWAITS_RECEIVER : WIRE_AWAITS_SENDER;
        return match_peer(&call, leg);
    }
    if (call.awaits == WIRE_AWAITS_BOTH)
        call.awaits = WIRE_AWAITS_ALL;
    return call.awaits == WIRE_AWAITS_ROOT ? match_peer(&call, leg) : match_instance(&call, leg);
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
    return ledger_coverage(call->matcher->ledger, first.culprit)->since <
           ledger_coverage(call->matcher->ledger, second.culprit)->since;
}

/* A call waits as long as its longest leg. */
static struct match match_legs(const struct call *call, const struct wire_leg *legs, uint32_t count)
{
    struct match longest = unmatched(call, -1);
    int64_t from = call->begin, to = -1;
    for (const struct wire_leg *leg = legs; leg < legs + count; leg++) {
        if (!(leg->flags & (WIRE_LEG_COMPLETED | WIRE_LEG_AWAITED)))
            continue;
        struct match match = match_leg(*call, leg);
        if (to < 0 || held_longer(call, match, longest))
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
                        key->awaits,
                        span->flags & WIRE_SPAN_COUNTED};
    if (key->kind == WIRE_KIND_LIFECYCLE) {
        uint32_t step = call.process->record.step;
        call.awaits = WIRE_AWAITS_ALL;
        return step < arrlenu(matcher->catalog->steps)
                   ? until(&call, matcher->finalize[step].time, matcher->finalize[step].process)
                   : until(&call, call.begin, -1);
    }

    if (!span->legs.count)
        return unmatched(&call, -1);
    const struct wire_leg *legs = &matcher->frame->legs[span->legs.first];
    struct match match = match_legs(&call, legs, span->legs.count);
    if (match.from == match.to || call.returned)
        return match;

    /* A receive from any source gets its name only as it returns. */
    struct continuation continuation =
        ledger_continuation(matcher->ledger, process, key->thread, call.end);
    if (continuation.legs)
        return match_legs(&call, continuation.legs, continuation.count);
    bool outlasts_transfer =
        span->legs.count == 1 && legs->role != WIRE_LEG_COLLECTIVE &&
        (continuation.end - call.end - SKEW) / SLOWEST_NS_PER_BYTE > legs->bytes;
    if (outlasts_transfer)
        match.from = match.to;
    return match;
}
