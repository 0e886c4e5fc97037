#include "measure/clock.h"

#include <stdlib.h>
#include <string.h>

#if defined(__x86_64__)
static const char counter_name[] = "tsc", counter_source[] = "tsc\n";
#else
static const char counter_name[] = "cntvct", counter_source[] = "arch_sys_counter\n";
#endif

enum { FIRST_ESTIMATE = 100000 }; /* nanoseconds; good to one part in a thousand */

bool clock_has_counter;
_Atomic uint64_t clock_scale = UINT64_C(1) << 32;
static struct instant origin;

/* The kernel keeps time by the counter only while it finds it steady, and equal on all cpus. */
static bool counter_is_trusted(void)
{
    const char *choice = getenv("MPITOP_CLOCK");
    if (choice && strcmp(choice, "clock_gettime") == 0)
        return false;
    char source[64];
    host_read("/sys/devices/system/clocksource/clocksource0/current_clocksource", source,
              sizeof source);
    return strcmp(source, counter_source) == 0;
}

/* Takes the closest of a few pairs of readings, since an interrupt can come between any two. */
static struct instant read_both(void)
{
    struct instant best = {0};
    uint64_t narrowest = UINT64_MAX;
    for (int attempt = 0; attempt < 3; attempt++) {
        uint64_t before = clock_ticks();
        int64_t time = host_now();
        uint64_t width = clock_ticks() - before;
        if (width <= narrowest) {
            narrowest = width;
            best = (struct instant){.ticks = before + width / 2, .time = time};
        }
    }
    return best;
}

struct instant clock_now(void)
{
    struct instant now = read_both();
    if (clock_has_counter && now.ticks > origin.ticks && now.time > origin.time) {
        unsigned __int128 elapsed = (unsigned __int128)(now.time - origin.time) << 32;
        STORE(clock_scale, (uint64_t)(elapsed / (now.ticks - origin.ticks)));
    }
    return now;
}

struct instant clock_start(void)
{
    clock_has_counter = counter_is_trusted();
    origin = read_both();
    struct instant now;
    do
        now = clock_now();
    while (clock_has_counter && now.time - origin.time < FIRST_ESTIMATE);
    return now;
}

const char *clock_name(void)
{
    return clock_has_counter ? counter_name : "clock_gettime";
}
