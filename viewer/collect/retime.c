#include "collect/retime.h"

#include "base/array.h"

/* Corrections are spread so thinly that they change no duration by more than this fraction. */
enum { SLEW = 200 };

/* What a thread's `since` was moved to: it must not waver while the thread stays in one call. */
struct retime_since {
    int64_t from, to;
};

static int64_t stretched(const struct retime_stretch *stretch, int64_t duration)
{
    int64_t from = stretch->from_end - stretch->from_begin, to = stretch->end - stretch->begin;
    if (from == to || from == 0)
        return duration;
    __int128 result = (__int128)duration * to / from;
    return result < WIRE_MAX_VALUE ? (int64_t)result : WIRE_MAX_VALUE;
}

static int64_t moved(const struct retime_stretch *stretch, int64_t time)
{
    int64_t inside = CLAMP(time, stretch->from_begin, stretch->from_end);
    int64_t result = stretch->begin + stretched(stretch, inside - stretch->from_begin);
    return CLAMP(result + time - inside, 1, WIRE_MAX_VALUE);
}

int64_t retime_time(const struct retime *retime, int64_t time)
{
    return time ? moved(&retime->last, time) : 0;
}

static struct retime_stretch plan(const struct retime *retime, const struct wire_sample *sample,
                                  struct clock_estimate estimate)
{
    const struct retime_stretch *last = &retime->last;
    int64_t offset = last->end ? last->end - last->from_end : estimate.offset;
    int64_t duration = sample->end - sample->begin;

    /* Within half the uncertainty, following the estimate would only follow its noise. */
    int64_t correction = estimate.offset - offset;
    correction -= CLAMP(correction, -estimate.error / 2, estimate.error / 2);
    correction = CLAMP(correction, -duration / SLEW, duration / SLEW);

    int64_t begin = sample->begin + offset > 0 ? sample->begin + offset : 1;
    return (struct retime_stretch){sample->begin, sample->end, begin,
                                   begin + duration + correction};
}

static void add(int64_t *sum, int64_t amount)
{
    *sum = CLAMP(*sum + amount, 0, WIRE_MAX_VALUE);
}

/* A thread's time before and after stretching. */
struct thread_time {
    int64_t from, to;
    int64_t *largest; /* of its cells' times outside spans */
};

static struct thread_time *sum_threads(const struct wire_batch *batch, size_t *count)
{
    *count = 0;
    for (size_t i = 0; i < arrlenu(batch->cells); i++)
        *count = MAX(*count, batch->cells[i].key.thread + 1U);
    struct thread_time *threads = array_zeroed(*count, sizeof *threads);
    for (size_t i = 0; i < arrlenu(batch->cells); i++)
        add(&threads[batch->cells[i].key.thread].from, batch->cells[i].value[WIRE_TIME]);
    return threads;
}

/*
 * A cell's new time is that of its moved spans, plus the stretched rest. What rounding leaves over
 * goes to the thread's largest rest.
 */
static void stretch_cells(const struct retime_stretch *stretch, struct wire_batch *batch)
{
    size_t count;
    struct thread_time *threads = sum_threads(batch, &count);
    for (size_t i = 0; i < arrlenu(batch->spans); i++)
        add(&batch->cells[batch->spans[i].cell].value[WIRE_TIME], -batch->spans[i].duration);

    for (size_t i = 0; i < arrlenu(batch->cells); i++) {
        struct thread_time *thread = &threads[batch->cells[i].key.thread];
        int64_t *value = batch->cells[i].value;
        for (int measure = 0; measure < WIRE_MEASURES; measure++)
            if (wire_measures[measure].unit == UNIT_TIME && value[measure])
                value[measure] = stretched(stretch, value[measure]);
        add(&thread->to, value[WIRE_TIME]);
        if (!thread->largest || value[WIRE_TIME] > *thread->largest)
            thread->largest = &value[WIRE_TIME];
    }
    for (size_t i = 0; i < arrlenu(batch->spans); i++) {
        struct wire_span *span = &batch->spans[i];
        span->duration = moved(stretch, span->begin + span->duration) - moved(stretch, span->begin);
        add(&batch->cells[span->cell].value[WIRE_TIME], span->duration);
        add(&threads[batch->cells[span->cell].key.thread].to, span->duration);
    }
    for (size_t i = 0; i < count; i++)
        if (threads[i].largest)
            add(threads[i].largest, stretched(stretch, threads[i].from) - threads[i].to);
    free(threads);
}

static void move_states(struct retime *retime, struct wire_batch *batch)
{
    for (size_t i = 0; i < arrlenu(batch->states); i++) {
        struct wire_state *state = &batch->states[i];
        while (arrlenu(retime->states) <= state->key.thread)
            arrput(retime->states, (struct retime_since){0});
        struct retime_since *since = &retime->states[state->key.thread];
        if (since->from != state->since)
            *since = (struct retime_since){state->since, retime_time(retime, state->since)};
        state->since = since->to;
    }
}

static bool spans_inside(const struct wire_batch *batch)
{
    const struct wire_sample *sample = batch->samples;
    for (size_t i = 0; i < arrlenu(batch->spans); i++)
        if (batch->spans[i].begin < sample->begin ||
            batch->spans[i].duration > sample->end - batch->spans[i].begin)
            return false;
    return true;
}

bool retime_sample(struct retime *retime, const struct clock *clock, struct wire_batch *batch,
                   int64_t latest)
{
    struct wire_sample *sample = batch->samples;
    struct clock_estimate estimate = clock_estimate(clock, sample->end);
    struct retime_stretch stretch = plan(retime, sample, estimate);
    if (sample->begin < retime->last.from_end || stretch.end > latest || !spans_inside(batch))
        return false;
    retime->last = stretch;

    int64_t error = estimate.error + llabs(stretch.end - sample->end - estimate.offset);
    retime->error = CLAMP(error, retime->error, WIRE_MAX_VALUE);

    if (stretch.end - stretch.begin != sample->end - sample->begin)
        stretch_cells(&stretch, batch);
    for (size_t i = 0; i < arrlenu(batch->spans); i++)
        batch->spans[i].begin = moved(&stretch, batch->spans[i].begin);
    move_states(retime, batch);
    sample->begin = stretch.begin;
    sample->end = stretch.end;
    return true;
}

void retime_free(struct retime *retime)
{
    arrfree(retime->states);
}
