#include "diagnose/culprit.h"

#include "base/array.h"

/* A stretch has no end while it lasts, so it goes by its beginning. */
struct stretch_name {
    uint32_t region, after;
};

struct stretch {
    struct stretch_name key;
    double own, all;
    uint32_t until;
    double until_time;
};

/* The stretch of a row whose last three parts are the region, `after` and `until`. */
static struct stretch *stretch_of(struct stretch **stretches, const struct table *table, size_t row,
                                  double weight)
{
    int last = table->rows.split.count - 1;
    struct stretch_name name = {(uint32_t)table_key(&table->rows, row, last - 2),
                                (uint32_t)table_key(&table->rows, row, last - 1)};
    if (hmgeti(*stretches, name) < 0)
        hmputs(*stretches, (struct stretch){.key = name});
    struct stretch *stretch = hmgetp(*stretches, name);
    uint32_t until = (uint32_t)table_key(&table->rows, row, last);
    if (until != WIRE_NONE && weight > stretch->until_time) {
        stretch->until = until;
        stretch->until_time = weight;
    }
    return stretch;
}

static bool outside_mpi(const struct table *places, size_t row)
{
    return table_key(&places->rows, row, SURVEY_TYPE) < WIRE_FIRST_ID;
}

static double usual_time(const struct stretch *stretch, double others)
{
    return others > 0 ? (stretch->all - stretch->own) / others : 0;
}

/*
 * The stretch whose `own` most exceeds the mean of the others, but by no more than its region's
 * does: senders and receivers may do the same work between different calls. Frees the stretches.
 */
static struct culprit_stretch best_of(const struct catalog *catalog, struct stretch *stretches,
                                      double others)
{
    struct {
        uint32_t key;
        double value;
    } *regions = NULL;
    for (ptrdiff_t i = 0; i < hmlen(stretches); i++) {
        double sum = hmget(regions, stretches[i].key.region);
        hmput(regions, stretches[i].key.region,
              sum + stretches[i].own - usual_time(&stretches[i], others));
    }
    struct culprit_stretch best = {{""}, 0, 0};
    double most = 0;
    for (ptrdiff_t i = 0; i < hmlen(stretches); i++) {
        const struct stretch *stretch = &stretches[i];
        double excess = stretch->own - usual_time(stretch, others);
        double in_region = hmget(regions, stretch->key.region);
        double score = MAX(MIN(excess, in_region), 0) + excess / 256;
        if (score > most) {
            most = score;
            best = (struct culprit_stretch){
                phrase_stretch(catalog, stretch->key.region, stretch->key.after, stretch->until),
                stretch->own, stretch->own - excess};
        }
    }
    hmfree(regions);
    hmfree(stretches);
    return best;
}

struct culprit_stretch culprit_stretch(struct survey *survey, uint32_t process)
{
    struct filter filters[] = {FILTER_IS(DIMENSION_PROCESS, process),
                               {DIMENSION_ROLE, WIRE_ROLE_MPI, WIRE_ROLE_MAIN},
                               {DIMENSION_KIND, WIRE_KIND_RUNNING, WIRE_KIND_MARKED}};
    struct table own;
    survey_query(
        survey,
        (struct query){.spec = {SPEC_AXIS(DIMENSION_REGION, DIMENSION_AFTER, DIMENSION_UNTIL),
                                .statistic = STATISTIC_TIME},
                       .filters = filters,
                       .filter_count = COUNT_OF(filters)},
        &own);
    struct stretch *stretches = NULL;
    for (size_t row = 0; row < own.rows.count; row++) {
        double time = table_value(&own, STATISTIC_TIME, row, 0);
        stretch_of(&stretches, &own, row, time)->own += time;
    }
    table_free(&own);

    const struct table *places = &survey->places;
    for (size_t row = 0; row < places->rows.count; row++)
        if (outside_mpi(places, row))
            stretch_of(&stretches, places, row, 0)->all +=
                survey_sum(places, STATISTIC_TIME, row, ~0U);
    return best_of(survey->catalog, stretches, survey->ranks - 1);
}

struct phrase culprit_common_stretch(const struct survey *survey, unsigned awaits)
{
    const struct table *places = &survey->places;
    struct stretch *stretches = NULL;
    for (size_t row = 0; row < places->rows.count; row++)
        if (outside_mpi(places, row))
            stretch_of(&stretches, places, row, survey_sum(places, STATISTIC_TIME, row, ~0U))
                ->own += survey_sum(places, STATISTIC_CAUSED, row, awaits);
    return best_of(survey->catalog, stretches, 0).where;
}
