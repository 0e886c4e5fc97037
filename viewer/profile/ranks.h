/* The totals of each rank, which screens list or add up. */
#pragma once

#include "profile/profile.h"
#include "profile/state.h"

/* All but `totals` is NAN for a rank with no time in the range. */
struct rank {
    uint32_t process, node;
    struct totals totals;
    double order;  /* by step, then rank */
    double mpi;    /* the share of its time */
    double excess; /* of its time outside MPI over the median rank's, as a fraction */
    double wait, caused;
    double calls, sent; /* a second */
};

struct ranks {
    bool caused_estimated;
    size_t count;
    struct rank rows[]; /* those in the scope, in order */
};

/* Valid until profile_trim(). */
const struct ranks *ranks_get(struct profile *profile);

/* Sets `excess` in rows that each start as a `struct rank`. */
void ranks_compare(void *rows, size_t count, size_t row_size);
