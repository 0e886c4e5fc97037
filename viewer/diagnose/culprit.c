#include "diagnose/culprit.h"

#include "base/array.h"

#include <math.h>

/* A burst has no end while it lasts, so it goes by its beginning. */
struct burst_name {
    uint32_t region, after;
};

struct burst {
    struct burst_name key;
    double time, caused;
    uint32_t until;
    double until_time;
};

/* The rows of a table are as those of a survey's places. Returns a stb_ds map. */
static struct burst *list_bursts(const struct table *table, unsigned awaits)
{
    struct burst *bursts = NULL;
    for (size_t row = 0; row < table->rows.count; row++) {
        if (table_key(&table->rows, row, SURVEY_TYPE) >= WIRE_FIRST_ID)
            continue;
        struct burst_name name = {(uint32_t)table_key(&table->rows, row, SURVEY_REGION),
                                  (uint32_t)table_key(&table->rows, row, SURVEY_AFTER)};
        if (hmgeti(bursts, name) < 0)
            hmputs(bursts, (struct burst){.key = name});
        struct burst *burst = hmgetp(bursts, name);
        double time = survey_sum(table, STATISTIC_TIME, row, ~0U);
        burst->time += time;
        burst->caused += survey_sum(table, STATISTIC_CAUSED, row, awaits);
        uint32_t until = (uint32_t)table_key(&table->rows, row, SURVEY_UNTIL);
        if (until != WIRE_NONE && time > burst->until_time) {
            burst->until = until;
            burst->until_time = time;
        }
    }
    return bursts;
}

/* The collector has charged the waiting to bursts, so the one with the most is the cause. */
static struct burst most_blamed(const struct table *table, unsigned awaits)
{
    struct burst *bursts = list_bursts(table, awaits), best = {0};
    for (ptrdiff_t i = 0; i < hmlen(bursts); i++)
        best = bursts[i].caused > best.caused ? bursts[i] : best;
    hmfree(bursts);
    return best;
}

static struct phrase describe(const struct survey *survey, struct burst burst)
{
    return phrase_stretch(survey->catalog, burst.key.region, burst.key.after, burst.until);
}

struct culprit_stretch culprit_stretch(struct survey *survey, uint32_t process)
{
    struct filter filters[] = {FILTER_IS(DIMENSION_PROCESS, process), FILTER_MPI_THREADS};
    struct table table;
    survey_query(
        survey,
        (struct query){{survey->places.rows.split, survey->places.columns.split, STATISTIC_TIME},
                       WIRE_BIT(STATISTIC_CAUSED),
                       filters,
                       .filter_count = COUNT_OF(filters)},
        &table);
    struct burst own = most_blamed(&table, ~0U), *all = list_bursts(&survey->places, 0);
    double others = all ? hmgets(all, own.key).time - own.time : 0;
    hmfree(all);
    table_free(&table);
    return (struct culprit_stretch){describe(survey, own), own.time,
                                    others / fmax(survey->ranks - 1, 1)};
}

struct phrase culprit_common_stretch(const struct survey *survey, unsigned awaits)
{
    return describe(survey, most_blamed(&survey->places, awaits));
}
