/*
 * The states of each rank, node or thread over time, and how more of them than there are rows fold
 * into lanes. A lane never shows an average. It shows its most unusual member, the one farthest
 * from the median of all, and gives way to another member in any bin where that one stands out
 * more.
 */
#pragma once

#include "profile/profile.h"
#include "profile/state.h"

enum grouping { GROUPING_RANK, GROUPING_NODE, GROUPING_THREAD, GROUPINGS };

/* "rank", "node" and "thread", then NULL. */
extern const char *const grouping_names[GROUPINGS + 1];

struct member {
    uint32_t node;
    uint32_t process; /* unless it is a node */
    uint32_t thread;  /* if it is one: its number within the node */
    size_t row, rows; /* in the table that it came from */
    float oddness;    /* the sum of its squared distances */
};

struct activity {
    enum grouping grouping;
    int bins;
    int64_t step;    /* the time of each */
    unsigned states; /* the set of those that occur */
    int count;
    float mean_oddness;
    struct member *members;
    float *distances; /* from the median share of MPI: member after member, bin after bin */
    const struct table *table;
};

/* About how many members the profile's scope has, for a ruler. */
size_t activity_members(const struct profile *profile, enum grouping grouping);

/* A sketch (query.h), so its waits are estimates. Valid until profile_trim(). */
const struct activity *activity_get(struct profile *profile, enum grouping grouping,
                                    struct interval range, int bins);

struct activity_cell {
    double times[STATES];
};

struct activity_cell activity_cell(const struct activity *activity, int member, int bin);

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
struct scope activity_scope(const struct profile *profile, const struct activity *activity,
                            int first, int count);
const char *activity_label(const struct profile *profile, const struct activity *activity,
                           int first, int count, char label[DIMENSION_LABEL_SIZE]);
