#include "ui/pace.h"

#include "wire/array.h"
#include "wire/sample.h"

#include <time.h>

/* The rest between two renewals, as a multiple of their cost. */
enum { THRIFTY_REST = 220, LEAST_REST = 6 };

bool pace_due(struct pace pace, bool thrifty, int64_t clock, int64_t soonest, int64_t latest)
{
    int64_t rest = MAX(pace.cost * LEAST_REST, thrifty ? MIN(pace.cost * THRIFTY_REST, latest) : 0);
    return clock - pace.renewed >= MAX(rest, soonest);
}

static int64_t read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * WIRE_SECOND + time.tv_nsec;
}

int64_t pace_real_time(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

int64_t pace_cpu_time(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}
