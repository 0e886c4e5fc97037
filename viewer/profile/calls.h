/* The totals of each MPI function, call site or region, and how they spread over the ranks. */
#pragma once

#include "profile/profile.h"
#include "profile/state.h"

enum calls_by { CALLS_FUNCTIONS, CALLS_SITES, CALLS_REGIONS, CALLS_LISTS };

/* A region includes those inside it. */
struct call {
    enum calls_by by;
    uint32_t id;   /* the type, or the region */
    uint32_t site; /* of a function, the one with the most time */
    enum wire_kind kind;
    struct totals totals;
    double site_time, count, bytes;
    double each;  /* the time of one */
    double share; /* of the table's time */

    /* Only if the table's columns are processes. */
    double least, mean, most;
    uint32_t slowest;
    double *times; /* of each rank, in their order */
};

/* One malloc'ed block. Functions and sites go by name, and regions by id. */
struct calls {
    enum calls_by by;
    size_t count, ranks;
    struct call rows[];
};

/* From a table for totals_add_row(), whose rows start with type:site or have a region. */
struct calls *calls_of_table(const struct table *table, enum calls_by by);

/* Within a profile's scope and range, and spread over the ranks. Valid until profile_trim(). */
const struct calls *calls_get(struct profile *profile, enum calls_by by);

/* The rows of calls_get()'s table, and whether a row of a table with those is part of a call. */
struct spec_axis calls_axis(enum calls_by by);
bool calls_holds(const struct call *call, const struct table *table, size_t row);
