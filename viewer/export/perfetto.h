/*
 * Streams a recording to Perfetto: a process for each rank, a track for each thread, regions around
 * calls, counters, and an arrow for each message whose ends were both recorded.
 */
#pragma once

#include "profile/events.h"

#include <stdio.h>

struct perfetto_encoding;

/* Perfetto's own format, and the older Trace Event JSON that Chrome and speedscope also read. */
extern const struct perfetto_encoding perfetto_protobuf, perfetto_json;

/* Returns false if `progress` cancelled it, or `out` has an error. */
bool perfetto_write(FILE *out, const struct perfetto_encoding *encoding,
                    struct recording *recording, const struct progress *progress);
