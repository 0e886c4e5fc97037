/* Charts: lanes of states over time, and bars of plain values. */
#pragma once

#include "profile/activity.h"
#include "ui/widgets/ruler.h"
#include "ui/widgets/state_look.h"
#include "ui/widgets/widget.h"

struct lane_shape {
    int tallest, gap; /* the most rows that a lane fills, and that lie between two */
    double fade;      /* of computing, towards the top */
};

#define CHART_HISTORY_SHAPE ((struct lane_shape){CANVAS_MAX_SIDE, 1, 0.5})

/* Where the lanes of a chart lie. */
struct lanes {
    struct profile *profile;
    enum grouping grouping;
    struct ruler ruler;
    const struct activity *activity;
    struct rect labels, plot;
    struct rect names; /* of the members that folded lanes show */
    struct lane_shape shape;
    int fold, count;
    int pitch, height; /* the rows from one lane to the next, and those that it fills */
};

/* Splits the inside of a panel, leaving the rest of `lanes` for chart_lanes(). */
struct lanes chart_split(struct profile *profile, struct rect inside, enum grouping grouping);

/* How many of `rows` the lanes would use, since they share them evenly. */
int chart_rows(size_t members, int rows, struct lane_shape shape);

/* Draws the lanes, with their axis and legend. */
void chart_lanes(struct panel *panel, struct lanes *lanes, struct ruler ruler,
                 struct lane_shape shape);

static inline struct rect chart_lane(const struct lanes *lanes, int index)
{
    return (struct rect){lanes->plot.x, lanes->plot.y + index * lanes->pitch, lanes->plot.width,
                         lanes->height};
}

static inline struct fade chart_fade(const struct lanes *lanes, int index)
{
    bool apart = lanes->pitch > lanes->height || lanes->count == 1;
    return (struct fade){!apart && index % 2 ? 0.16 : 0, apart ? lanes->shape.fade : 0};
}

/* A panel of a profile's whole range. */
void chart_history(struct surface *surface, struct profile *profile, struct rect rect,
                   enum grouping grouping);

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
