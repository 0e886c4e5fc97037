/*
 * A recording as the stream of events that trace viewers want. The calls and regions of each thread
 * are in time order and nest, and every region that is entered is left. A call that outlasts
 * samples is one call. Memory follows the number of threads, not the length of the run.
 */
#pragma once

#include "profile/spans.h"

enum event_kind {
    EVENT_ENTER, /* a region */
    EVENT_LEAVE,
    EVENT_CALL,
    EVENT_COUNTERS,    /* of a process, from `begin` until the next */
    EVENT_TOTALS_ONLY, /* a range of time in which a trace lacks calls of a process */
};

enum counter {
    COUNTER_IN_MPI,
    COUNTER_WAITING,
    COUNTER_CALLS,
    COUNTER_SENT,
    COUNTER_RECEIVED,
    COUNTER_RESIDENT,
    COUNTERS
};

extern const struct counter_name {
    const char *name, *unit;
} event_counters[COUNTERS];

extern const char event_totals_only[];

struct event {
    enum event_kind kind;
    /* From the start of the run. Only a call has more than its process, time, thread and region. */
    struct span span;

    const double *counters; /* NAN is unknown */
};

/* Hears now and then what fraction of an export is done. Returns false to cancel it. */
struct progress {
    bool (*report)(void *context, double fraction);
    void *context;
};

/* Returns false if `take` or `progress` did. */
bool events_stream(struct recording *recording, bool (*take)(void *, const struct event *),
                   void *context, const struct progress *progress);

/* What an export must say of its recording, as a stb_ds array for text_free_all(). */
char **events_caveats(struct recording *recording);
