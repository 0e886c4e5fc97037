/* The totals of each rank over the view's range, which several screens list or add up. */
#pragma once

#include "base/human.h"
#include "ui/state.h"
#include "ui/view.h"

struct rank {
    uint32_t process, node;
    float times[STATES];
    double order;  /* by step, then rank */
    double mpi;    /* the share of its time */
    double excess; /* of its time outside MPI over the median rank's, as a fraction */
    double wait, caused;
    double calls, sent; /* a second */
};

struct ranks {
    bool estimated; /* the waits */
    size_t count;
    struct rank rows[]; /* those in the scope, in order */
};

/* Valid until the draw ends. */
const struct ranks *ranks_get(struct view *view);

/* A meter of the time in MPI with its percentage, for a row that starts as a `struct rank`. */
void ranks_draw_mpi(struct view *view, struct pen pen, const void *row);

/* Sets `excess` in rows that each start as a `struct rank`. */
void ranks_compare(void *rows, size_t count, size_t row_size);

/* As in "+38%". */
struct short_text ranks_excess(double fraction);
