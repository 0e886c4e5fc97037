#include "collect/clock.h"

#include "base/host.h"

#include <stdlib.h>

/* Crystals stay within 50 parts in a million each; NTP may slew a clock by ten times as much. */
#define WANDER    100e-6
#define MAX_DRIFT 1000e-6

#define GOOD_ENOUGH (MILLISECOND / 5)
enum { MAX_PROBES = 24 };

static int64_t slack(const struct clock_bound *bound, int64_t time)
{
    return (int64_t)(WANDER * (double)llabs(time - bound->time));
}

static int64_t carried(const struct clock *clock, const struct clock_bound *bound, int64_t time)
{
    return bound->offset + (int64_t)(clock->drift * (double)(time - bound->time));
}

static int64_t highest(const struct clock *clock, int64_t time)
{
    return carried(clock, &clock->high, time) + slack(&clock->high, time);
}

static int64_t lowest(const struct clock *clock, int64_t time)
{
    return carried(clock, &clock->low, time) - slack(&clock->low, time);
}

struct clock_estimate clock_estimate(const struct clock *clock, int64_t time)
{
    if (clock->exact)
        return (struct clock_estimate){.offset = clock->high.offset};
    if (!clock->low.time)
        return (struct clock_estimate){carried(clock, &clock->high, time), SECOND};
    int64_t low = lowest(clock, time), high = highest(clock, time);
    return (struct clock_estimate){low + (high - low) / 2, llabs(high - low) / 2 + 1};
}

static void measure_drift(struct clock *clock, int64_t time)
{
    struct clock_estimate now = clock_estimate(clock, time);
    double baseline = (double)(time - clock->anchor.time);
    if (!clock->anchor.time || now.error < clock->anchor_error / 2) {
        clock->anchor = (struct clock_bound){now.offset, time};
        clock->anchor_error = now.error;
    } else if ((double)(now.error + clock->anchor_error) < baseline * WANDER / 2) {
        double drift = (double)(now.offset - clock->anchor.offset) / baseline;
        if (drift > -MAX_DRIFT && drift < MAX_DRIFT)
            clock->drift = drift;
        else
            clock->anchor.time = 0; /* the clock jumped, as when a virtual machine is paused */
    }
}

void clock_observe(struct clock *clock, const struct clock_exchange *exchange)
{
    if (clock->exact)
        return;
    struct clock_bound high = {exchange->message_heard - exchange->message_sent,
                               exchange->message_sent};
    struct clock_bound low = {exchange->answer_sent - exchange->answer_heard,
                              exchange->answer_heard};
    if (!clock->high.time || high.offset < highest(clock, high.time))
        clock->high = high;
    if (low.time && (!clock->low.time || low.offset > lowest(clock, low.time)))
        clock->low = low;
    if (!clock->low.time)
        return;

    /* Bounds that contradict each other have aged faster than expected: start over. */
    if (lowest(clock, high.time) > highest(clock, high.time)) {
        clock->low = low;
        clock->high = high;
    }
    if (clock->low.time)
        measure_drift(clock, high.time);
}

bool clock_wants_probe(struct clock *clock, int64_t time)
{
    if (clock_estimate(clock, time).error <= GOOD_ENOUGH)
        return false;
    return !clock->low.time || (clock->probes < MAX_PROBES && ++clock->probes);
}
