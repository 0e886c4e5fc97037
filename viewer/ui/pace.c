#include "ui/pace.h"

#include "base/array.h"
#include "wire/sample.h"

#include <time.h>

/* The rest between two renewals, as a multiple of their cost. */
enum { THRIFTY_REST = 220, LEAST_REST = 6 };

bool pace_due(struct pace pace, bool thrifty, int64_t clock, int64_t soonest, int64_t latest)
{
    int64_t rest = MAX(pace.cost * LEAST_REST, thrifty ? MIN(pace.cost * THRIFTY_REST, latest) : 0);
    return clock - pace.renewed >= MAX(rest, soonest);
}

int64_t pace_cpu_time(void)
{
    return host_clock(CLOCK_THREAD_CPUTIME_ID);
}
