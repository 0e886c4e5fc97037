/* Renews costly work only as often as its cost allows. Times are nanoseconds. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* When it was last renewed, in real time, and the cpu time that this took. */
struct pace {
    int64_t renewed, cost;
};

/*
 * Whether the work would now stay a small share of a core: under 0.5% if `thrifty`, as beside a job
 * that needs its cores, and more in a replay, where the user wants to see things move.
 */
bool pace_due(struct pace pace, bool thrifty, int64_t clock, int64_t soonest, int64_t latest);

int64_t pace_cpu_time(void);
