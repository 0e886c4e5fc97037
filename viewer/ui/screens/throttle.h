/* Renews costly work only as often as its cost allows. */
#pragma once

#include "base/array.h"

/* When it was last renewed, in real time, and the cpu time that this took. */
struct throttle {
    int64_t renewed, cost;
};

/*
 * Whether the work would now stay a small share of a core: under 0.5% if `thrifty`, as beside a job
 * that needs its cores, and more in a replay, where the user wants to see things move.
 */
static inline bool throttle_due(struct throttle throttle, bool thrifty, int64_t clock,
                                int64_t soonest, int64_t latest)
{
    enum { THRIFTY_REST = 220, LEAST_REST = 6 }; /* between two renewals, in times their cost */
    int64_t rest = thrifty ? MIN(throttle.cost * THRIFTY_REST, latest) : 0;
    return clock - throttle.renewed >= MAX(MAX(rest, throttle.cost * LEAST_REST), soonest);
}
