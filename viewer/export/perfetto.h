/*
 * Streams a recording to Perfetto: a process for each rank, a track for each thread, regions around
 * calls, counters, and an arrow for each message whose ends were both recorded.
 */
#pragma once

#include "export/perfetto_encoding.h"
#include "profile/events.h"

/* Stops early if `progress` cancels it, or `out` has an error. */
void perfetto_write(FILE *out, const struct perfetto_encoding *encoding,
                    struct recording *recording, const struct progress *progress);
