/*
 * The job's threads count in ticks of the processor's counter, which costs a third of
 * clock_gettime. The sender turns ticks into nanoseconds of CLOCK_MONOTONIC.
 */
#pragma once

#include "base/host.h"
#include "measure/shared.h"

#include <stdbool.h>

/* One instant on both clocks. */
struct instant {
    uint64_t ticks;
    int64_t time;
};

INTERNAL bool clock_has_counter;
INTERNAL _Atomic uint64_t clock_scale; /* nanoseconds a tick, times 2^32 */

/* Chooses the clock and takes a first estimate of its rate. Returns the instant of the start. */
struct instant clock_start(void);
const char *clock_name(void);

/* Reads both clocks, and improves the estimate of the rate. For one thread at a time. */
struct instant clock_now(void);

HOT uint64_t clock_ticks(void)
{
    if (UNLIKELY(!clock_has_counter))
        return (uint64_t)host_now();
    uint64_t ticks = 0;
#if defined(__x86_64__)
    ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return ticks;
}

HOT uint64_t clock_nanoseconds(uint64_t ticks)
{
    return (uint64_t)((unsigned __int128)ticks * PEEK(clock_scale) >> 32);
}

static inline uint64_t clock_ticks_in(int64_t nanoseconds)
{
    return (uint64_t)(((unsigned __int128)nanoseconds << 32) / PEEK(clock_scale));
}
