#include "profile/activity.h"

#include "base/array.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

/* By how much of a bin's time another member must be more unusual to take over a lane. */
#define TAKES_OVER 0.3F

const char *const grouping_names[GROUPINGS + 1] = {"rank", "node", "thread"};

size_t activity_members(const struct profile *profile, enum grouping grouping)
{
    const struct catalog *catalog = profile->catalog;
    const struct filter *nodes = scope_find(&profile->scope, DIMENSION_NODE);
    size_t count = 0,
           most = nodes ? (size_t)(nodes->high - nodes->low + 1) : arrlenu(catalog->nodes);
    for (uint32_t id = 0; id < arrlenu(catalog->processes); id++)
        if (scope_holds(&profile->scope, catalog, id))
            count += grouping == GROUPING_THREAD ? arrlenu(catalog->processes[id].threads) : 1;
    return grouping == GROUPING_NODE ? MIN(count, most) : count;
}

/* The rows are split by kind last, so those of a member follow each other. */
static struct member *list_members(const struct table *table, enum grouping grouping)
{
    struct member *members = NULL;
    for (size_t row = 0; row < table->rows.count; row++) {
        struct member member = {.row = row, .rows = 1};
        if (grouping == GROUPING_NODE)
            member.node = (uint32_t)table_key(&table->rows, row, 0);
        else {
            member.process = (uint32_t)table_key(&table->rows, row, 0);
            member.node = catalog_process(table->catalog, member.process)->node;
            member.thread =
                grouping == GROUPING_THREAD ? (uint32_t)table_key(&table->rows, row, 1) : 0;
        }
        struct member *last = members ? &arrlast(members) : NULL;
        if (last && last->node == member.node && last->process == member.process &&
            last->thread == member.thread)
            last->rows++;
        else
            arrput(members, member);
    }
    return members;
}

struct activity_cell activity_cell(const struct activity *activity, int member, int bin)
{
    const struct table *table = activity->table;
    size_t first = activity->members[member].row;
    struct activity_cell cell = {0};
    for (size_t row = first; row < first + activity->members[member].rows; row++)
        state_add(cell.times, table_last_key(&table->rows, row),
                  table_value(table, STATISTIC_TIME, row, (size_t)bin),
                  table_value(table, STATISTIC_WAIT, row, (size_t)bin));
    if (activity->grouping == GROUPING_THREAD)
        cell.times[STATE_IDLE] = MAX(0, (double)activity->step - state_total(cell.times));
    return cell;
}

/* Turns each member's share of MPI in a bin into its distance from their median. */
static void measure_distances(struct activity *activity, int bin)
{
    enum { LEVELS = 128 };
    int counts[LEVELS + 1] = {0}, known = 0, median = 0;
    float *distances = activity->distances + bin;
    size_t bins = (size_t)activity->bins;
    for (int i = 0; i < activity->count; i++) {
        float share = distances[i * bins];
        if (!isnan(share)) {
            counts[(int)(CLAMP(share, 0, 1) * LEVELS)]++;
            known++;
        }
    }
    for (int below = counts[0]; 2 * below < known; below += counts[median])
        median++;
    for (int i = 0; i < activity->count; i++) {
        /* To be silent while most others are heard is as unusual as can be. */
        float share = distances[i * bins];
        float distance =
            isnan(share) ? 2 * known > activity->count : fabsf(share - (float)median / LEVELS);
        distances[i * bins] = distance;
        activity->members[i].oddness += distance * distance;
        activity->mean_oddness += distance * distance / (float)activity->count;
    }
}

static struct activity *derive(const struct table *table, enum grouping grouping)
{
    struct member *members = list_members(table, grouping);
    size_t count = arrlenu(members), cells = count * (size_t)table->bins;
    struct activity *activity =
        array_zeroed(1, sizeof *activity + count * sizeof *members + cells * sizeof(float));
    *activity = (struct activity){grouping, table->bins, table_bin_edge(table, 1) - table->from,
                                  .count = (int)count, .table = table};
    activity->members = (struct member *)(activity + 1);
    float *share = activity->distances = (float *)(activity->members + count);
    for (size_t row = 0; row < table->rows.count; row++)
        activity->states |= WIRE_BIT(state_of(table_last_key(&table->rows, row)));
    for (int i = 0; i < activity->count; i++) {
        activity->members[i] = members[i];
        for (int bin = 0; bin < table->bins; bin++) {
            struct activity_cell cell = activity_cell(activity, i, bin);
            activity->states |= cell.times[STATE_WAIT] > 0 ? WIRE_BIT(STATE_WAIT) : 0;
            *share++ = (float)state_mpi_share(cell.times);
        }
    }
    for (int bin = 0; bin < table->bins; bin++)
        measure_distances(activity, bin);
    arrfree(members);
    return activity;
}

const struct activity *activity_get(struct profile *profile, enum grouping grouping,
                                    struct interval range, int bins)
{
    const struct spec_axis rows[GROUPINGS] = {
        [GROUPING_RANK] = SPEC_AXIS(DIMENSION_PROCESS, DIMENSION_KIND),
        [GROUPING_NODE] = SPEC_AXIS(DIMENSION_NODE, DIMENSION_KIND),
        [GROUPING_THREAD] = SPEC_AXIS(DIMENSION_PROCESS, DIMENSION_THREAD, DIMENSION_KIND),
    };
    /* Threads that never call MPI would make a waiting rank look busy. */
    bool all_threads = grouping == GROUPING_THREAD || scope_find(&profile->scope, DIMENSION_THREAD);
    struct cached *result = profile_query(
        profile,
        (struct query){
            .spec = {rows[grouping], SPEC_AXIS(DIMENSION_BIN), STATISTIC_TIME},
            .also = WIRE_BIT(STATISTIC_WAIT),
            .filters = (struct filter[]){{DIMENSION_KIND, 0, WIRE_KINDS}, FILTER_MPI_THREADS},
            .filter_count = all_threads ? 1 : 2,
            .from = range.from,
            .to = range.to,
            .bins = bins,
            .sketch = true,
        });
    if (!result->derived)
        result->derived = derive(&result->table, grouping);
    return result->derived;
}

int activity_fold(int members, int rows)
{
    int least = (members + MAX(rows, 1) - 1) / MAX(rows, 1), fold = 1;
    while (fold < least)
        fold = fold < 4 ? fold + 1 : fold & (fold - 1) ? fold / 3 * 4 : fold / 2 * 3;
    return fold;
}

struct lane activity_lane(const struct activity *activity, int fold, int index)
{
    struct lane lane = {index * fold, MIN(fold, activity->count - index * fold), index * fold};
    for (int i = lane.first; i < lane.first + lane.count; i++)
        if (activity->members[i].oddness > activity->members[lane.shown].oddness)
            lane.shown = i;
    return lane;
}

int activity_shown(const struct activity *activity, struct lane lane, int bin)
{
    const float *distances = activity->distances + bin;
    size_t bins = (size_t)activity->bins;
    int shown = lane.shown;
    float farthest = distances[shown * bins] + TAKES_OVER;
    for (int i = lane.first; i < lane.first + lane.count; i++)
        if (distances[i * bins] > farthest) {
            farthest = distances[i * bins];
            shown = i;
        }
    return shown;
}

static const struct wire_process *process_of(const struct profile *profile,
                                             const struct member *member)
{
    return &catalog_process(profile->catalog, member->process)->record;
}

struct scope activity_scope(const struct profile *profile, const struct activity *activity,
                            int first, int count)
{
    const struct member *low = &activity->members[first], *high = low + count - 1;
    struct scope scope = profile->scope;
    if (activity->grouping == GROUPING_NODE)
        return scope_with(scope, (struct filter){DIMENSION_NODE, low->node, high->node});
    if (low->process == high->process) {
        scope = scope_with(scope, FILTER_IS(DIMENSION_PROCESS, low->process));
        bool one_thread = activity->grouping == GROUPING_THREAD && count == 1;
        return one_thread ? scope_with(scope, FILTER_IS(DIMENSION_THREAD, low->thread)) : scope;
    }
    const struct wire_process *one = process_of(profile, low), *other = process_of(profile, high);
    if (arrlen(profile->catalog->steps) > 1)
        scope = scope_with(scope, (struct filter){DIMENSION_STEP, one->step, other->step});
    if (one->step != other->step)
        return scope;
    return scope_with(scope, (struct filter){DIMENSION_RANK, one->rank, other->rank});
}

const char *activity_label(const struct profile *profile, const struct activity *activity,
                           int first, int count, char label[DIMENSION_LABEL_SIZE])
{
    const struct member *low = &activity->members[first], *high = low + count - 1;
    char ends[2][DIMENSION_LABEL_SIZE];
    if (activity->grouping == GROUPING_NODE) {
        if (count == 1)
            return dimension_label(profile->catalog, DIMENSION_HOST, low->node, label);
        snprintf(label, DIMENSION_LABEL_SIZE, "%u-%u", low->node, high->node);
        return label;
    }
    dimension_label(profile->catalog, DIMENSION_PROCESS, low->process, ends[0]);
    dimension_label(profile->catalog, DIMENSION_PROCESS, high->process, ends[1]);
    if (low->process != high->process)
        snprintf(label, DIMENSION_LABEL_SIZE, "%.99s-%.99s", ends[0], ends[1]);
    else if (activity->grouping == GROUPING_THREAD && count == 1)
        snprintf(label, DIMENSION_LABEL_SIZE, "%.99s t%u", ends[0], low->thread);
    else
        snprintf(label, DIMENSION_LABEL_SIZE, "%.99s", ends[0]);
    return label;
}
