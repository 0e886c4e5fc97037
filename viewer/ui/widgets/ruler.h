/* How time lies along the columns of a chart. */
#pragma once

#include "profile/profile.h"
#include "ui/term/canvas.h"

struct ruler {
    int64_t from, step; /* where the first bin begins, and the time of each */
    int bins;
    int stretch; /* the columns of a bin */
};

/*
 * For a profile's range, in at most that many columns. While the range grows, bins keep their edges
 * and the chart grows to the right, so that what was drawn stays still. The more `members` there
 * are to query, the fewer and wider the bins.
 */
struct ruler ruler_whole(const struct profile *profile, int columns, size_t members);

/* The same, but always across all the columns. */
struct ruler ruler_fit(const struct profile *profile, int columns, size_t members);

/* For about `span` of a profile's range, ending near `until`. */
struct ruler ruler_window(const struct profile *profile, int columns, size_t members, int64_t span,
                          int64_t until);

static inline int64_t ruler_end(struct ruler ruler)
{
    return ruler.from + ruler.step * ruler.bins;
}

static inline struct interval ruler_range(struct ruler ruler)
{
    return (struct interval){ruler.from, ruler_end(ruler)};
}

/* The column of a time, with its fraction; it may lie outside the chart. */
static inline double ruler_column(struct ruler ruler, int64_t time)
{
    return (double)(time - ruler.from) * ruler.stretch / (double)ruler.step;
}

/* Marks round times, counted from `origin`, along a border. The pen starts at the first column. */
void ruler_draw(struct ruler ruler, struct pen pen, int64_t origin);

/* Marks a column of a ruler that was drawn. A label in the way goes, or it would be misread. */
void ruler_point(struct canvas *canvas, int x, int y);
