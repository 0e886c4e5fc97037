/* Charts: lanes of states over time, and bars of plain values. */
#pragma once

#include "ui/activity.h"
#include "ui/widgets.h"

/* Where the lanes of a chart lie. */
struct lanes {
    const struct activity *activity;
    struct rect labels, plot;
    struct rect names; /* of the members that folded lanes show */
    int fold, count;
    int pitch, height; /* the rows from one lane to the next, and those that it fills */
};

/* Splits the inside of a panel, leaving the rest of `lanes` for chart_lanes(). */
struct lanes chart_split(const struct view *view, struct rect inside, enum grouping grouping);

/* Draws lanes of at most `tallest` rows, `gap` rows apart if there is room, with axis and legend.
 */
void chart_lanes(struct panel *panel, struct lanes *lanes, enum grouping grouping,
                 struct ruler ruler, int tallest, int gap);

static inline struct rect chart_lane(const struct lanes *lanes, int index)
{
    return (struct rect){lanes->plot.x, lanes->plot.y + index * lanes->pitch, lanes->plot.width,
                         lanes->height};
}

/* A panel of the view's whole range. */
void chart_history(struct view *view, struct rect rect, enum grouping grouping);

/* A bar that rises by a fraction of the rectangle. Anything above zero shows. */
void chart_bar(struct canvas *canvas, struct rect rect, double fraction, enum role role);

/*
 * Bars for `count` values, `stride` apart, as fractions of `top`. Where several must share a
 * column, it shows the one farthest from `usual`. Returns the columns used.
 */
int chart_values(struct canvas *canvas, struct rect rect, const double *values, int count,
                 size_t stride, double top, double usual, enum role role);

/* A table whose rows are time bins, as a histogram for each column. */
void chart_table(struct panel *panel, struct cursor *cursor, const struct table *table);
