/*
 * The states of each rank, node or thread over time, and how more of them than there are rows fold
 * into lanes. A lane never shows an average. It shows its most unusual member, the one farthest
 * from the median of all, and gives way to another member in any bin where that one stands out
 * more.
 */
#pragma once

#include "ui/ruler.h"
#include "ui/state.h"

enum grouping { GROUPING_RANK, GROUPING_NODE, GROUPING_THREAD, GROUPINGS };

/* "rank", "node" and "thread", then NULL. */
extern const char *const grouping_names[GROUPINGS + 1];

struct member {
    uint32_t node;
    uint32_t process; /* unless it is a node */
    uint32_t thread;  /* if it is one: its number within the node */
    int64_t order;
    size_t row, rows; /* in the table that it came from */
    float oddness;    /* the sum of its squared distances */
};

struct activity {
    enum grouping grouping;
    struct ruler ruler;
    unsigned states; /* the set of those that occur */
    bool estimated;  /* the waits */
    int count;
    float mean_oddness;
    struct member *members;
    float (*times)[STATES]; /* member after member, bin after bin */
    float *distances;       /* from the median share of MPI, likewise */
};

/* About how many members the view's scope has, for a ruler. */
size_t activity_members(const struct view *view, enum grouping grouping);

/* Valid until the draw ends. */
const struct activity *activity_get(struct view *view, enum grouping grouping, struct ruler ruler);

static inline const float *activity_times(const struct activity *activity, int member, int bin)
{
    return activity->times[(size_t)member * (size_t)activity->ruler.bins + (size_t)bin];
}

struct lane {
    int first, count;
    int shown; /* its most unusual member */
};

/* The members in each lane if there are that many rows: a round number. */
int activity_fold(int members, int rows);
struct lane activity_lane(const struct activity *activity, int fold, int index);

/* The member that a lane shows in a bin. */
int activity_shown(const struct activity *activity, struct lane lane, int bin);

/* The scope narrowed to some members, and what to call them. */
struct scope activity_scope(const struct view *view, const struct activity *activity, int first,
                            int count);
const char *activity_label(const struct view *view, const struct activity *activity, int first,
                           int count, char label[DIMENSION_LABEL_SIZE]);
