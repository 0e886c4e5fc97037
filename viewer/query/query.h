/*
 * The one way from a recording to a table. Totals come from the recording's summaries, so the cost
 * follows the size of the table and hardly the length of the run. Splitting by no more than bin,
 * process, thread, kind and what derives from them (rank, node, role) is several times quicker than
 * the rest, and each statistic adds to the cost.
 */
#pragma once

#include "query/table.h"
#include "store/recording.h"

enum { QUERY_DEFAULT_BINS = 50, QUERY_MAX_BINS = 100000 };

struct query {
    struct spec spec;
    unsigned also; /* more measures to fill, as a set of WIRE_BIT(); not with a gauge */

    const struct filter *filters;
    size_t filter_count;

    /* In the recording's time, like the catalog's origin. If both are 0, the whole run. */
    int64_t from, to;
    int bins; /* QUERY_DEFAULT_BINS if 0 */

    /*
     * For drawing: lets a summary about as long as a bin be spread evenly over those that it
     * overlaps, in place of reading the frames at each edge. Sums over all bins stay exact, but for
     * a large frame at either end of the range, which is spread evenly too.
     */
    bool sketch;
};

/*
 * Rows and columns are those with anything in the range, and every bin. They are in ascending
 * order, except that MPI functions go by name, before the marker and Running.
 */
bool query_run(struct recording *recording, const struct query *query, struct table *table,
               struct error *error);
