/* What a reader asks of recording_walk(). */
#pragma once

#include "wire/batch.h"

/* A way through the samples that overlap the time from `from` to `to`, in the order of the file. */
struct recording_walk {
    int64_t from, to;
    unsigned tables;  /* to read, besides the samples */
    unsigned columns; /* of the tables of cells; WIRE_ALL_COLUMNS if 0 */
    bool newest_first;

    /*
     * Whether totals are enough for the time from `begin` to `end`. If so, the walk may give one
     * summary, which has no spans, for many frames. NULL visits every frame.
     */
    bool (*totals_suffice)(void *context, int64_t begin, int64_t end);

    /* The tables to read instead where totals do not suffice for a frame; `tables` if 0. */
    unsigned detail_tables;
    unsigned detail_columns; /* besides `columns` */
    double detail_budget; /* unless they take more stored bytes a nanosecond than this; 0 for any */

    /*
     * The batch is valid during the call, has one sample for each of its processes, which the
     * catalog has, in the order of their ids, and may reach beyond the range. Returns false to end
     * the walk.
     */
    bool (*visit)(void *context, const struct wire_batch *batch);
    void *context;
};

struct recording_cancel {
    bool (*wanted)(void *context);
    void *context;
};
