/* The totals of each MPI function, call site or region, and how they spread over the ranks. */
#pragma once

#include "ui/list.h"

enum calls_sort { CALLS_FUNCTIONS, CALLS_SITES, CALLS_REGIONS, CALLS_SORTS };

struct call {
    enum calls_sort sort;
    uint32_t type, region;
    uint32_t site; /* of a function, the one with the most time */
    enum wire_kind kind;
    double site_time;
    double count, time, wait, bytes;
    double each;              /* the time of one */
    double share;             /* of all time in MPI; for a region, of all time */
    double least, mean, most; /* of the ranks' times */
    uint32_t slowest;         /* the process with the most */
    double *times;            /* of each rank, in their order */
};

struct calls {
    bool estimated; /* the waits */
    size_t count, ranks;
    struct call *rows;
};

/* Within the view's scope and range. Valid until the draw ends. */
const struct calls *calls_get(struct view *view, enum calls_sort sort);

/* The rows of a query that calls_holds() can tell about. */
struct spec_axis calls_axis(enum calls_sort sort);

/* Whether a row of such a table is part of a call. A region includes those inside it. */
bool calls_holds(const struct call *call, const struct table *table, size_t row);

/* Lists them in a panel, and returns the one under the cursor or NULL. */
const struct call *calls_list(struct panel *panel, struct cursor *cursor, enum calls_sort sort);

/* A panel with the functions that take most time. */
void calls_panel(struct view *view, struct rect rect);
