#include "waits/ledger.h"

#include "base/array.h"
#include "waits/ends.h"

#include <string.h>

enum { PAGES = 3 };

enum side { SIDE_SEND, SIDE_RECEIVE, SIDE_ROOT, SIDE_INSTANCE };

/* One collective operation in one frame. A member is present if it left, or is in it at the end. */
struct roll {
    int64_t latest, bound, first_exit;
    int32_t last;
    int32_t present, timed;
    int32_t counted; /* the process that was last counted as present */
};

/* The span of a call that began in an earlier sample. */
struct piece {
    int64_t end;
    struct wire_range legs; /* in its page; none while the call runs */
    uint16_t thread;
    bool returned;
};

/* One frame. */
struct page {
    /* The index of a roll, or twice a start, plus 1 if that is only a bound. */
    struct ends ends;
    struct roll *rolls;
    struct coverage *coverage; /* by process */
    struct piece **pieces;     /* likewise, in the order of time */
    struct wire_leg *legs;
};

struct ledger {
    struct page pages[PAGES]; /* the newest first */
    int lag;
    struct coverage *coverage, all; /* over all pages */
};

struct ledger *ledger_new(void)
{
    return array_zeroed(1, sizeof(struct ledger));
}

void ledger_free(struct ledger *ledger)
{
    for (struct page *page = ledger->pages; page < ledger->pages + PAGES; page++) {
        ends_free(&page->ends);
        arrfree(page->rolls);
        arrfree(page->coverage);
        for (ptrdiff_t id = 0; id < arrlen(page->pieces); id++)
            arrfree(page->pieces[id]);
        arrfree(page->pieces);
        arrfree(page->legs);
    }
    arrfree(ledger->coverage);
    free(ledger);
}

static struct end_name message_name(const struct wire_leg *leg, int32_t rank, bool own)
{
    bool sends = leg->role == WIRE_LEG_SEND;
    return (struct end_name){wire_envelope_of(leg, rank), sends == own ? SIDE_SEND : SIDE_RECEIVE};
}

static struct end_name collective_name(const struct wire_leg *leg, enum side side)
{
    return (struct end_name){{leg->comm, .sequence = leg->sequence}, side};
}

static void add_start(struct page *page, struct end_name name, int64_t time, bool exact)
{
    int64_t value = time * 2 + !exact;
    int64_t *known = ends_add(&page->ends, &name, value);
    *known = MIN(*known, value);
}

/* Gives the roll of a collective, and NULL for a message. */
static struct roll *add_leg(struct page *page, const struct wire_leg *leg, int32_t rank,
                            int64_t time, bool exact)
{
    if (!wire_leg_named(leg) || leg->role == WIRE_LEG_PROBE)
        return NULL;
    if (leg->role != WIRE_LEG_COLLECTIVE) {
        add_start(page, message_name(leg, rank, true), time, exact);
        return NULL;
    }
    if (leg->peer == rank)
        add_start(page, collective_name(leg, SIDE_ROOT), time, exact);

    struct end_name name = collective_name(leg, SIDE_INSTANCE);
    int64_t index = *ends_add(&page->ends, &name, arrlen(page->rolls));
    if (index >= arrlen(page->rolls))
        arrput(page->rolls, ((struct roll){.first_exit = INT64_MAX, .last = -1, .counted = -1}));
    page->rolls[index].bound = MAX(page->rolls[index].bound, time);
    return &page->rolls[index];
}

static void add_piece(struct page *page, const struct wire_batch *frame,
                      const struct wire_span *span, uint32_t process)
{
    struct piece piece = {span->begin + span->duration,
                          {(uint32_t)arrlenu(page->legs), 0},
                          frame->cells[span->cell].key.thread,
                          span->flags & WIRE_SPAN_COUNTED};
    for (; piece.returned && piece.legs.count < span->legs.count; piece.legs.count++)
        arrput(page->legs, frame->legs[span->legs.first + piece.legs.count]);
    arrput(page->pieces[process], piece);
}

static void add_span(struct page *page, const struct wire_batch *frame,
                     const struct wire_span *span, const struct wire_process *process, bool last)
{
    if (span->earlier > 0 && span->legs.count)
        add_piece(page, frame, span, process->id);
    int64_t start = span->begin - span->earlier;
    for (uint32_t i = 0; i < span->legs.count; i++) {
        const struct wire_leg *leg = &frame->legs[span->legs.first + i];
        bool posted = leg->flags & WIRE_LEG_POSTED;
        struct roll *roll = add_leg(page, leg, process->rank, start, posted);
        if (!roll)
            continue;
        if (posted && start >= roll->latest) {
            roll->latest = start;
            roll->last = (int32_t)process->id;
        }
        /* A call that outlasts samples has a span in each, and counts once. */
        roll->timed += posted && (last || span->flags & WIRE_SPAN_COUNTED);
        if (leg->flags & WIRE_LEG_COMPLETED) {
            roll->present++;
            roll->first_exit = MIN(roll->first_exit, span->begin + span->duration);
        }
    }
}

static void add_states(struct page *page, const struct wire_batch *frame,
                       const struct wire_sample *sample, int32_t rank)
{
    struct coverage *coverage = &page->coverage[sample->process];
    for (uint32_t i = 0; i < sample->states.count; i++) {
        const struct wire_state *state = &frame->states[sample->states.first + i];
        coverage->unlisted |= (state->flags & WIRE_STATE_MORE) != 0;
        if (i == 0)
            coverage->since = state->since;
        for (uint32_t j = 0; j < state->pending.count; j++) {
            const struct wire_leg *leg = &frame->pending[state->pending.first + j];
            int64_t by = leg->flags & WIRE_LEG_AWAITED ? state->since : sample->end;
            struct roll *roll =
                leg->flags & WIRE_LEG_COMPLETED ? NULL : add_leg(page, leg, rank, by, false);
            if (roll && roll->counted != (int32_t)sample->process) {
                roll->counted = (int32_t)sample->process;
                roll->present++;
            }
        }
    }
}

static void clear_page(struct page *page, size_t processes, size_t entries)
{
    ends_reset(&page->ends, entries);
    arrclear(page->rolls);
    arrclear(page->legs);
    arrclear(page->coverage);
    for (size_t id = 0; id < processes; id++) {
        arrput(page->coverage, (struct coverage){0});
        if (id < arrlenu(page->pieces))
            arrclear(page->pieces[id]);
        else
            arrput(page->pieces, NULL);
    }
}

static void fill_page(struct page *page, const struct catalog *catalog,
                      const struct wire_batch *frame)
{
    /* Only a collective's root adds two entries. */
    size_t entries = arrlenu(frame->legs) + 2 * arrlenu(frame->pending);
    for (ptrdiff_t i = 0; i < arrlen(frame->legs); i++)
        entries += frame->legs[i].role == WIRE_LEG_COLLECTIVE;
    clear_page(page, arrlenu(catalog->processes), entries);

    for (ptrdiff_t i = 0; page->coverage && i < arrlen(frame->samples); i++) {
        const struct wire_sample *sample = &frame->samples[i];
        struct coverage *coverage = &page->coverage[sample->process];
        coverage->from = coverage->until ? coverage->from : sample->begin;
        coverage->until = sample->end;
        coverage->untraced |= !(sample->flags & WIRE_SAMPLE_TRACED);
    }
    for (ptrdiff_t i = 0; page->coverage && i < arrlen(frame->samples); i++) {
        const struct wire_sample *sample = &frame->samples[i];
        const struct wire_process *process = &catalog->processes[sample->process].record;
        bool last = sample->end == page->coverage[sample->process].until;
        for (uint32_t j = 0; j < sample->spans.count; j++)
            add_span(page, frame, &frame->spans[sample->spans.first + j], process, last);
        if (last)
            add_states(page, frame, sample, process->rank);
    }
}

static struct coverage join_pages(const struct ledger *ledger, ptrdiff_t process)
{
    struct coverage joined = {0};
    for (int age = PAGES - 1; age >= 0; age--) {
        const struct coverage *coverage = ledger->pages[age].coverage;
        if (process >= arrlen(coverage) || !coverage[process].until)
            continue;
        if (age >= ledger->lag || !joined.until) {
            joined.since = coverage[process].since;
            joined.unlisted = coverage[process].unlisted;
        }
        joined.from = joined.until ? joined.from : coverage[process].from;
        joined.until = coverage[process].until;
        joined.untraced |= coverage[process].untraced;
    }
    return joined;
}

void ledger_enter(struct ledger *ledger, const struct catalog *catalog,
                  const struct wire_batch *frame, int lag)
{
    struct page oldest = ledger->pages[PAGES - 1];
    memmove(ledger->pages + 1, ledger->pages, (PAGES - 1) * sizeof oldest);
    ledger->pages[0] = oldest;
    ledger->lag = lag;
    fill_page(&ledger->pages[0], catalog, frame);

    arrclear(ledger->coverage);
    ledger->all = (struct coverage){.until = INT64_MAX};
    for (ptrdiff_t id = 0; id < arrlen(catalog->processes); id++) {
        struct coverage coverage = join_pages(ledger, id);
        arrput(ledger->coverage, coverage);
        ledger->all.untraced |= coverage.untraced;
        const struct wire_process *process = &catalog->processes[id].record;
        if (!process->ending || (coverage.until && coverage.until < process->end)) {
            ledger->all.from = MAX(ledger->all.from, coverage.from);
            ledger->all.until = MIN(ledger->all.until, coverage.until);
        }
    }
}

/* The pages from the likeliest to have an entry, which is the current one. */
static const struct page *page_at(const struct ledger *ledger, int turn)
{
    return &ledger->pages[(ledger->lag + turn) % PAGES];
}

struct start ledger_other_end(const struct ledger *ledger, const struct wire_leg *leg, int32_t rank)
{
    struct end_name name = leg->role == WIRE_LEG_COLLECTIVE ? collective_name(leg, SIDE_ROOT)
                                                            : message_name(leg, rank, false);
    int64_t best = INT64_MAX;
    for (int turn = 0; turn < PAGES && best & 1; turn++) {
        const int64_t *value = ends_find(&page_at(ledger, turn)->ends, &name);
        if (value)
            best = MIN(best, *value);
    }
    return (struct start){best != INT64_MAX, !(best & 1), best >> 1};
}

struct instance ledger_instance(const struct ledger *ledger, const struct wire_leg *leg,
                                int32_t members)
{
    struct end_name name = collective_name(leg, SIDE_INSTANCE);
    struct instance instance = {.last = -1, .all_in = INT64_MAX, .first_exit = INT64_MAX};
    for (int turn = 0; turn < PAGES && !instance.exact; turn++) {
        const struct page *page = page_at(ledger, turn);
        const int64_t *index = ends_find(&page->ends, &name);
        if (!index)
            continue;
        const struct roll *roll = &page->rolls[*index];
        instance.exact = roll->timed >= members;
        if (roll->latest > instance.latest) {
            instance.latest = roll->latest;
            instance.last = roll->last;
        }
        if (roll->present >= members)
            instance.all_in = MIN(instance.all_in, roll->bound);
        instance.first_exit = MIN(instance.first_exit, roll->first_exit);
    }
    return instance;
}

struct continuation ledger_continuation(const struct ledger *ledger, uint32_t process,
                                        uint16_t thread, int64_t time)
{
    struct continuation continuation = {0};
    for (int age = ledger->lag; age >= 0; age--) {
        const struct page *page = &ledger->pages[age];
        const struct piece *pieces = process < arrlenu(page->pieces) ? page->pieces[process] : NULL;
        for (ptrdiff_t i = 0; i < arrlen(pieces); i++) {
            if (pieces[i].thread != thread || pieces[i].end <= time)
                continue;
            continuation.end = pieces[i].end;
            if (pieces[i].returned)
                return (struct continuation){continuation.end, &page->legs[pieces[i].legs.first],
                                             pieces[i].legs.count};
        }
    }
    return continuation;
}

const struct coverage *ledger_coverage(const struct ledger *ledger, int32_t process)
{
    return &ledger->coverage[process];
}

const struct coverage *ledger_coverage_all(const struct ledger *ledger)
{
    return &ledger->all;
}
