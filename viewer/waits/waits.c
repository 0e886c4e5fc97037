#include "waits/waits.h"

#include "base/array.h"
#include "waits/blame.h"
#include "waits/estimate.h"
#include "waits/match.h"

#include <string.h>

/* A cell of the sample at hand. */
struct remainder {
    int64_t time, count; /* that no span accounts for */
    int64_t transfer;    /* estimator_transfer(), or -1 until it is needed */
    ptrdiff_t delay;     /* its last one, or -1 */
    bool awaits;         /* its calls depend on other ranks */
};

struct waits {
    struct ledger *ledger;
    struct estimator estimator;
    struct blamer *blamer;
    struct wire_batch held; /* by waits_fill_late() */

    /* For the frame at hand. */
    struct matcher matcher;
    const struct catalog *catalog;
    struct wire_batch *frame;
    const struct wire_sample *sample;
    struct remainder *remainders;
    struct delay *delays;
};

struct waits *waits_new(void)
{
    struct waits *waits = array_zeroed(1, sizeof *waits);
    waits->ledger = ledger_new();
    waits->blamer = blamer_new();
    return waits;
}

void waits_free(struct waits *waits)
{
    ledger_free(waits->ledger);
    wire_batch_free(&waits->held);
    estimator_free(&waits->estimator);
    blamer_free(waits->blamer);
    arrfree(waits->remainders);
    arrfree(waits->delays);
    free(waits);
}

static bool awaits_others(const struct catalog *catalog, const struct wire_key *key)
{
    if (key->kind == WIRE_KIND_LIFECYCLE)
        return strcmp(catalog_type_name(catalog, key->type), "MPI_Finalize") == 0;
    return wire_in_mpi(key->kind) && key->awaits != WIRE_AWAITS_NOTHING &&
           key->awaits != WIRE_AWAITS_POLL;
}

/* The size in a key says too little of the work in a fence or in I/O to estimate from. */
static bool estimable(const struct wire_key *key)
{
    return key->kind == WIRE_KIND_POINT_TO_POINT || key->kind == WIRE_KIND_COLLECTIVE ||
           key->kind == WIRE_KIND_MANAGEMENT;
}

static struct remainder *remainder_of(const struct waits *waits, uint32_t cell)
{
    return &waits->remainders[cell - waits->sample->cells.first];
}

static int64_t transfer_of(struct waits *waits, uint32_t cell)
{
    struct remainder *remainder = remainder_of(waits, cell);
    if (remainder->transfer < 0)
        remainder->transfer =
            estimator_transfer(&waits->estimator, waits->catalog, waits->sample->process,
                               &waits->frame->cells[cell].key);
    return remainder->transfer;
}

/* Like delays of one cell are joined, so that a trace makes no more of them than its totals. */
static void add_delay(struct waits *waits, struct delay delay)
{
    if (delay.time <= 0)
        return;
    delay.process = waits->sample->process;
    if (delay.awaits == WIRE_AWAITS_BOTH)
        delay.awaits = WIRE_AWAITS_SENDER;
    struct remainder *remainder = remainder_of(waits, delay.cell);
    struct delay *last = remainder->delay < 0 ? NULL : &waits->delays[remainder->delay];
    if (last && last->culprit == delay.culprit && last->awaits == delay.awaits &&
        last->running == delay.running) {
        last->time += delay.time;
        return;
    }
    remainder->delay = arrlen(waits->delays);
    arrput(waits->delays, delay);
}

/* The one rank that the calls under a key wait for, or -1. */
static int32_t culprit_of(const struct waits *waits, const struct wire_key *key)
{
    bool single = key->awaits == WIRE_AWAITS_SENDER || key->awaits == WIRE_AWAITS_RECEIVER ||
                  key->awaits == WIRE_AWAITS_BOTH || key->awaits == WIRE_AWAITS_ROOT ||
                  key->awaits == WIRE_AWAITS_POLL;
    return single ? catalog_peer(waits->catalog, waits->sample->process, key->peer) : -1;
}

static void fill_span(struct waits *waits, struct wire_span *span)
{
    struct wire_cell *cell = &waits->frame->cells[span->cell];
    struct match match = matcher_match(&waits->matcher, waits->sample->process, span);
    int64_t least = match.from - span->begin, most = match.to - span->begin;
    span->wait = least;
    if (most > least && (estimable(&cell->key) || most < span->duration)) {
        int64_t transfer = transfer_of(waits, span->cell);
        int64_t guess = estimate_wait(span->earlier + span->duration, transfer) -
                        estimate_wait(span->earlier, transfer);
        guess = MIN(guess, most);

        /* A leg that matched, and explains nearly all of the call, is believed over a guess. */
        if (guess - least > least / 16) {
            span->wait = guess;
            span->flags |= WIRE_SPAN_GUESSED;
            cell->value[WIRE_GUESSED] += guess;
        }
        if (guess > 2 * least && span->legs.count != 1) {
            match.culprit = culprit_of(waits, &cell->key);
            match.awaits = cell->key.awaits;
        }
    }
    cell->value[WIRE_WAIT] += span->wait;
    add_delay(waits, (struct delay){.time = span->wait,
                                    .cell = span->cell,
                                    .culprit = match.culprit,
                                    .awaits = match.awaits,
                                    .running = !(span->flags & WIRE_SPAN_COUNTED)});
}

static void fill_remainder(struct waits *waits, uint32_t index)
{
    struct wire_cell *cell = &waits->frame->cells[index];
    const struct remainder *remainder = remainder_of(waits, index);
    if (remainder->time <= 0 || !estimable(&cell->key))
        return;
    int64_t transfer;
    if (__builtin_mul_overflow(MAX(remainder->count, 1), transfer_of(waits, index), &transfer))
        return;
    int64_t wait = estimate_wait(remainder->time, transfer);
    cell->value[WIRE_WAIT] += wait;
    cell->value[WIRE_GUESSED] += wait;
    add_delay(waits, (struct delay){.time = wait,
                                    .cell = index,
                                    .culprit = culprit_of(waits, &cell->key),
                                    .awaits = cell->key.awaits});
}

/* What a thread polls for at the end of the sample is the best sign of what it spun on. */
static const struct wire_leg *polled_leg(const struct waits *waits, uint16_t thread)
{
    const struct wire_batch *frame = waits->frame;
    for (uint32_t i = 0; i < waits->sample->states.count; i++) {
        const struct wire_state *state = &frame->states[waits->sample->states.first + i];
        if (state->key.thread == thread && state->key.awaits == WIRE_AWAITS_POLL &&
            state->pending.count && frame->pending[state->pending.first].flags & WIRE_LEG_AWAITED)
            return &frame->pending[state->pending.first];
    }
    return NULL;
}

static void add_spin(struct waits *waits, uint32_t index)
{
    const struct wire_cell *cell = &waits->frame->cells[index];
    const struct wire_leg *leg = polled_leg(waits, cell->key.thread);
    struct delay delay = {.time = cell->value[WIRE_WAIT],
                          .cell = index,
                          .culprit = culprit_of(waits, &cell->key),
                          .awaits = WIRE_AWAITS_SENDER};
    if (leg && leg->role == WIRE_LEG_COLLECTIVE)
        delay.awaits = WIRE_AWAITS_ALL;
    else if (leg && leg->role == WIRE_LEG_SEND)
        delay.awaits = WIRE_AWAITS_RECEIVER;
    if (leg && leg->role != WIRE_LEG_COLLECTIVE && delay.culprit < 0)
        delay.culprit = catalog_peer(waits->catalog, waits->sample->process, leg->peer);
    add_delay(waits, delay);
}

static void fill_sample(struct waits *waits, const struct wire_sample *sample)
{
    struct wire_batch *frame = waits->frame;
    waits->sample = sample;
    arrsetlen(waits->remainders, sample->cells.count);
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        const struct wire_cell *cell = &frame->cells[sample->cells.first + i];
        waits->remainders[i] =
            (struct remainder){cell->value[WIRE_TIME], cell->value[WIRE_COUNT], -1, -1,
                               awaits_others(waits->catalog, &cell->key)};
    }

    for (uint32_t i = 0; i < sample->spans.count; i++) {
        struct wire_span *span = &frame->spans[sample->spans.first + i];
        struct remainder *remainder = remainder_of(waits, span->cell);
        span->flags &= (uint8_t)~WIRE_SPAN_GUESSED;
        span->wait = 0;
        if (remainder->awaits) {
            remainder->time -= span->duration;
            remainder->count -= span->flags & WIRE_SPAN_COUNTED;
            fill_span(waits, span);
        } else if (frame->cells[span->cell].value[WIRE_WAIT]) {
            span->wait = span->duration;
            span->flags |= WIRE_SPAN_GUESSED;
        }
    }
    for (uint32_t i = 0; i < sample->cells.count; i++) {
        if (waits->remainders[i].awaits)
            fill_remainder(waits, sample->cells.first + i);
        else if (frame->cells[sample->cells.first + i].value[WIRE_WAIT])
            add_spin(waits, sample->cells.first + i);
    }
}

static void fill_frame(struct waits *waits, const struct catalog *catalog, struct wire_batch *frame)
{
    waits->catalog = catalog;
    waits->frame = frame;
    waits->matcher = matcher_open(waits->ledger, catalog, frame);
    arrclear(waits->delays);
    estimator_learn(&waits->estimator, catalog, frame);
    estimator_fill_spins(&waits->estimator, frame);
    for (ptrdiff_t i = 0; i < arrlen(frame->samples); i++)
        fill_sample(waits, &frame->samples[i]);
    matcher_close(&waits->matcher);
    blamer_fill(waits->blamer, catalog, frame, waits->delays);
}

void waits_fill(struct waits *waits, const struct catalog *catalog, struct wire_batch *frame)
{
    if (!arrlen(frame->samples))
        return;
    ledger_enter(waits->ledger, catalog, frame, 0);
    fill_frame(waits, catalog, frame);
}

void waits_fill_late(struct waits *waits, const struct catalog *catalog, struct wire_batch *frame)
{
    if (!arrlen(frame->samples) && !arrlen(waits->held.samples))
        return;
    ledger_enter(waits->ledger, catalog, frame, 1);
    struct wire_batch earlier = waits->held;
    waits->held = *frame;
    *frame = earlier;
    if (arrlen(frame->samples))
        fill_frame(waits, catalog, frame);
}
